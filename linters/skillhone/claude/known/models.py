"""The model that Claude Code uses for a name."""

from collections.abc import Mapping

from skillhone.claude.known.prices import MODEL_OF_ALIAS

# Outside plan mode.
_FAMILY_OF_ALIAS = {"best": "opus", "default": "opus", "opusplan": "sonnet"}


def resolve(name: str, environ: Mapping[str, str]) -> str:
    """Its id on Anthropic's API. An account or a cloud provider may give another model for an alias."""
    name = name.strip().removesuffix("[1m]")
    family = _FAMILY_OF_ALIAS.get(name.lower(), name.lower())
    if family not in MODEL_OF_ALIAS:
        return name
    pinned = environ.get(f"ANTHROPIC_DEFAULT_{family.upper()}_MODEL", "")
    return pinned.removesuffix("[1m]") or MODEL_OF_ALIAS[family]
