"""The one exception that reaches users."""


class SkillhoneError(Exception):
    """A command cannot do its job. The message says why and what to do; the exit code is 2."""
