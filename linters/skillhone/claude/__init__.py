"""What Claude Code does when it loads a project: known values, parsers and discovery."""
