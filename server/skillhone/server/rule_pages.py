"""A Markdown page for each rule, written to the user's cache so that a diagnostic can link to it."""

from functools import cache

from lsprotocol import types

from skillhone.base.atomic import write_atomically
from skillhone.jobs import store
from skillhone.lint.registry import all_rules
from skillhone.lint.rule_docs import to_markdown


@cache
def link(rule: str) -> types.CodeDescription | None:
    """None where the cache cannot be written."""
    page = store.folder("rules", f"{rule}.md").absolute()
    text = to_markdown(all_rules()[rule]).encode()
    try:
        if not page.is_file() or page.read_bytes() != text:
            write_atomically(page, text)
    except OSError:
        return None
    return types.CodeDescription(page.as_uri())
