"""Rules for plugin manifests and marketplaces."""
