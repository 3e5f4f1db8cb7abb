"""Tries a tool call or an event against the rules and hooks of a project, for `try` and `test`."""
