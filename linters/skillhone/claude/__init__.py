"""The model of Claude Code: what it knows, what it finds on disk, and what it has in effect."""
