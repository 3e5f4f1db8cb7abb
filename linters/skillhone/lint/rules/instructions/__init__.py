"""Rules for CLAUDE.md, `.claude/rules` and output styles."""
