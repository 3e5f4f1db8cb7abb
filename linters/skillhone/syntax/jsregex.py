"""JavaScript regular expressions, as in hook matchers and graders."""

# Far longer patterns overflow the stack of regress, and take the process down.
MAX_PATTERN = 20_000


def syntax_error(pattern: str, flags: str = "") -> str | None:
    """Why `new RegExp(pattern, flags)` would throw. The pattern is only compiled, never run."""
    if len(pattern) > MAX_PATTERN:
        return f"it is longer than {MAX_PATTERN:,} characters, which is skillhone's limit"
    import regress

    try:
        regress.Regex(pattern, flags)
    except (regress.RegressError, UnicodeError) as error:
        return str(error)
    return None
