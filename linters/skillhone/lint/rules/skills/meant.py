"""Works out what an unknown frontmatter key or model name was meant to be."""

import re
from functools import lru_cache

from skillhone.claude.disk.components import Component
from skillhone.claude.known.builtins import MODEL_ALIASES
from skillhone.claude.known.components import FRONTMATTER, WITHOUT_EFFECT
from skillhone.claude.known.tools import READING_TOOLS, TOOLS
from skillhone.claude.setup.tool_lists import tool_entries
from skillhone.lint.guesses import nearest_key
from skillhone.lint.suggest import near_miss, same_word
from skillhone.syntax.document import as_text
from skillhone.syntax.schema import departure

# Nothing is gained by pre-approving these.
SELDOM_ASKED = (*READING_TOOLS, "Agent", "AskUserQuestion", "Skill", "TaskList", "TodoWrite")


def intended_key(component: Component, key: str) -> str | None:
    """The known key that this one stands in for. None if it may be the author's own."""
    meant = _nearest_key(component.kind, key)
    if not meant or meant in component.fields or meant in WITHOUT_EFFECT:
        return None
    if same_word(key, meant):
        return meant
    # `mode: subagent` is no `model`, and `tools: [cursor, gemini]` no `allowed-tools`.
    value, shape = component.fields[key], FRONTMATTER[component.kind].fields[meant]
    if meant == "model":
        return meant if isinstance(value, str) and is_model(value) else None
    if meant == "agent":
        return meant if "context" in component.fields and isinstance(value, str) else None
    if shape.names == "tool":
        entries = tool_entries(component.document, key)
        return meant if any(entry.tool or near_miss(entry.name, TOOLS) for entry in entries[:20]) else None
    if meant == "arguments":  # `args: "[path]"` only describes them.
        names = as_text(value).replace(",", " ").split()[:20]
        return meant if any(f"${name}" in component.body for name in names) else None
    if key == "path":  # Catalogs use it for the file's own place.
        return meant if "*" in str(value) else None
    return None if value is None or departure(shape, value) else meant


def has_stand_in(component: Component, wanted: str) -> bool:
    """Whether a missing key is there under a wrong name, which has its own finding."""
    return any(intended_key(component, key) == wanted for key in component.fields)


def continues_description(component: Component, key: str) -> bool:
    """Whether this key reads like the start of a sentence, as in `Use when:` or `Triggers:`."""
    if key in FRONTMATTER[component.kind].fields or (key[:1].islower() and " " not in key and key != "user"):
        return False
    prose = re.match(
        r"(?i)trigger|use|when|example|keyword|context|note|also|not\b|do\b|includ|\w+ \w+ ", key
    )
    return bool(prose) and not intended_key(component, key)


def is_model(name: str) -> bool:
    """An alias, or a full id for the API, Bedrock or Vertex."""
    name = name.strip().lower().removesuffix("[1m]")
    found = re.fullmatch(r"arn:\S+|(?:[\w.-]+[./])?claude-(?P<family>[a-z]*+)[a-z-]*\d[\w:@-]*", name)
    if not found:
        return name in MODEL_ALIASES
    family = found["family"] or ""
    return near_miss(family, MODEL_ALIASES) in (None, family)


@lru_cache(maxsize=1024)  # A catalog repeats its own keys in every file.
def _nearest_key(kind: str, key: str) -> str | None:
    return nearest_key(FRONTMATTER[kind], key)
