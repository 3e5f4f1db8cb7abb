"""The command line, its output formats and the git hooks."""
