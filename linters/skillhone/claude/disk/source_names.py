"""The names under which chezmoi and GNU Stow keep files, and those that they install them as."""

import re

_ATTRIBUTES = r"(?:(?:create|modify|encrypted|external|exact|private|readonly|empty|executable|symlink)_)*+"


def may_be_managed(path: str) -> bool:
    """All that either puts into `~/.claude` lies below such a folder."""
    return "dot" in path and bool(re.search(rf"(?:^|[/\\]){_ATTRIBUTES}dot[_-]", path))


def installed_name(name: str) -> str:
    """`.env` for `private_dot_env.tmpl`, and `.claude` for `dot-claude`."""
    name = re.sub(rf"^{_ATTRIBUTES}|(\.tmpl)?(\.age|\.asc)?$|\.literal$", "", name)
    return "." + name[4:] if name.startswith(("dot_", "dot-")) else name.removeprefix("literal_")


def has_attribute(name: str, *attributes: str) -> bool:
    found = re.match(_ATTRIBUTES, name)
    return bool(found and set(found[0].split("_")).intersection(attributes))
