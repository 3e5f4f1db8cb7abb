"""JavaScript regular expressions, as in hook matchers and graders."""

from skillhone.base.limits import MAX_LINE


def syntax_error(pattern: str, flags: str = "") -> str | None:
    """Why `new RegExp(pattern, flags)` would throw. The pattern is only compiled, never run."""
    if len(pattern) > MAX_LINE:  # A far longer one overflows the stack of regress, and ends the process.
        return f"it is longer than {MAX_LINE:,} characters, which is skillhone's limit"
    import regress

    try:
        regress.Regex(pattern, flags)
    except (regress.RegressError, UnicodeError) as error:
        return str(error)
    return None
