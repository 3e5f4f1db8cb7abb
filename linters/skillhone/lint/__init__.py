"""Rules, findings, configuration and fixes."""
