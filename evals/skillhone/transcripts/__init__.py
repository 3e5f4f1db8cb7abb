"""Reports on Claude Code's session transcripts."""
