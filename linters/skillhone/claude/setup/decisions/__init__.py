"""Whether Claude Code runs a tool call, asks first or refuses it. `decide` is the way in."""
