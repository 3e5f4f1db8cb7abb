"""The pattern of a Read or Edit rule: a line of a .gitignore, in the folder that its start names."""

import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

_GLOB = r"\[.*\]|[*?]"


class PathPattern(NamedTuple):
    """In lower case, since case is ignored."""

    start: str  # `//`, `~/`, `/`, or empty for the working folder.
    segments: tuple[str, ...]
    only_folders: bool

    def matches(self, names: Sequence[str]) -> bool:
        """The names lead from its start to a file."""
        return self._reaches(names[:-1] if self.only_folders else names, fnmatchcase)

    def covers(self, other: "PathPattern", restricts: bool) -> bool:
        """Whether it surely matches all that the other does, in a project's settings."""
        # Without a start, a rule that restricts holds in the additional folders too.
        alike = [("", "/")] if restricts else [("", "/"), ("/", "")]
        if self.start != other.start and (self.start, other.start) not in alike:
            return False
        # These may lead out of the folder.
        if any(name not in self.segments for name in other.segments if name == ".." or "$" in name):
            return False
        is_too_deep = self.only_folders and not other.only_folders
        return self._reaches(other.segments[:-1] if is_too_deep else other.segments, _lies_within)

    def _reaches(self, names: Sequence[str], fits: Callable[[str, str], bool]) -> bool:
        """Whether the segments match the path or a folder above it."""
        reached = {0}
        for segment in self.segments:
            if segment == "**":
                reached = set(range(min(reached), len(names) + 1))
            else:
                reached = {at + 1 for at in reached if at < len(names) and fits(names[at], segment)}
            if not reached:
                return False
        return True


@cache
def path_pattern(text: str, restricts: bool) -> PathPattern:
    """`src/**` is any folder of that name to a rule that `restricts`, and only the top one to others."""
    start = next((start for start in ("//", "~/", "/") if text.startswith(start)), "")
    pattern = ("/" + text[len(start) :] if start else text.removeprefix("./")).lower()
    stem = pattern.removesuffix("/**")
    is_anchored = "/" in stem.rstrip("/") or (stem != pattern and not restricts)
    segments = tuple(filter(None, stem.split("/")))
    if stem in ("*", "**/*"):
        segments = ()
    return PathPattern(start, segments if is_anchored else ("**", *segments), stem.endswith("/"))


def _lies_within(narrow: str, wide: str) -> bool:
    """Both are segments. Only a `*` can stand for a glob."""
    if narrow == "**":
        return False
    is_plain = not re.search(_GLOB, narrow) or ("[" not in narrow and not re.search(r"[?[]", wide))
    return narrow == wide or (is_plain and fnmatchcase(narrow, wide))


class PathIndex:
    """Lists grow long, so each pattern is filed under the longest text that a match must hold."""

    def __init__(self, patterns: Iterable[PathPattern]) -> None:
        self._by_text: dict[str, list[int]] = {}
        for position, pattern in enumerate(patterns):
            texts = (text.strip("/") for text in re.split(_GLOB, "/".join(pattern.segments)))
            self._by_text.setdefault(max(texts, key=len), []).append(position)
        self._lengths = set(map(len, self._by_text))

    def candidates(self, path: str) -> list[int]:
        """The positions of the patterns that may match, in their order."""
        texts = {path[at : at + length] for length in self._lengths for at in range(len(path) - length + 1)}
        return sorted(position for text in texts & self._by_text.keys() for position in self._by_text[text])
