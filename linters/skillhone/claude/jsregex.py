"""JavaScript regular expressions, as in hook matchers and graders."""


def syntax_error(pattern: str, flags: str = "") -> str | None:
    """Why `new RegExp(pattern, flags)` would throw. The pattern is only compiled, never run."""
    import regress

    try:
        regress.Regex(pattern, flags)
    except (regress.RegressError, UnicodeError) as error:
        return str(error)
    return None
