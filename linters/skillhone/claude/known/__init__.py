"""What Claude Code accepts, as data. Rules, completion, hover and the docs all read it."""

CLAUDE_CODE_VERSION = "2.1.358"
