"""Where Claude Code finds its files, and what each one says."""
