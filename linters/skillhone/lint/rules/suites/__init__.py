"""Rules for plugin eval suites."""
