"""A Markdown page for each rule, written to the user's cache so that a diagnostic can link to it."""

from functools import cache

from lsprotocol import types

from skillhone.jobs import store
from skillhone.lint.registry import Rule, all_rules
from skillhone.lint.rule_docs import to_markdown


def link(rule: Rule) -> types.CodeDescription | None:
    """None where the cache cannot be written."""
    # Two projects may give one name to different house rules.
    parts = () if rule.name in all_rules() else ("house", store.digest(rule.doc))
    return _page((*parts, f"{rule.name}.md"), to_markdown(rule))


@cache
def _page(parts: tuple[str, ...], text: str) -> types.CodeDescription | None:
    page = store.folder("rules", *parts).absolute()
    try:
        store.write(page, text)
    except OSError:
        return None
    return types.CodeDescription(page.as_uri())
