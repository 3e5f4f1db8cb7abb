"""A Markdown page for each rule, written to the user's cache so that a diagnostic can link to it."""

from lsprotocol import types

from skillhone.jobs import store
from skillhone.lint.registry import Rule, all_rules
from skillhone.lint.rule_docs import to_markdown

_links: dict[tuple[str, str, str], types.CodeDescription | None] = {}


def link(rule: Rule) -> types.CodeDescription | None:
    """None where the cache cannot be written."""
    key = (rule.name, rule.severity, rule.doc)
    if key not in _links:
        _links[key] = _write(rule)
    return _links[key]


def _write(rule: Rule) -> types.CodeDescription | None:
    # Two projects may give one name to different house rules.
    parts = () if rule.name in all_rules() else ("house", store.digest(rule.doc))
    page = store.folder("rules", *parts, f"{rule.name}.md").absolute()
    try:
        store.write(page, to_markdown(rule))
    except OSError:
        return None
    return types.CodeDescription(page.as_uri())
