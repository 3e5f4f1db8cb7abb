"""Tells the user where a rename leaves the old name."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from skillhone.base.paths import is_inside, relative
from skillhone.base.wording import code, count, excerpt
from skillhone.jobs import store
from skillhone.lint.findings import Edit
from skillhone.lint.positions import Lines
from skillhone.server.bundled import nearby_paths, text_of
from skillhone.server.folder import Folder

_MOST_NAMED = 5


class Mention(NamedTuple):
    path: str
    line: int
    text: str


def mentions_left(folder: Folder, name: str, home: str, edits: Mapping[str, set[Edit]]) -> list[Mention]:
    """Each line that holds the name as a word of its own, outside the edits.

    The likeliest references come first: those under `home`, and those written as a command or as code.
    """
    word = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])")
    mentions: dict[tuple[str, int], Mention] = {}
    for path in nearby_paths(folder):
        if name not in text_of(folder.workspace.files, path):
            continue
        text = folder.workspace.files.document(path).text
        lines, edited = Lines(text), {offset for edit in edits.get(path, ()) for offset in range(*edit.span)}
        for found in word.finditer(text):
            line = lines.position(found.start())[0]
            if found.start() not in edited and (path, line) not in mentions:
                mentions[path, line] = Mention(path, line, excerpt(lines.text_of(line), 200))
    as_name = re.compile(rf"[/:`]{word.pattern}")
    return sorted(
        mentions.values(),
        key=lambda mention: (not is_inside(mention.path, home), not as_name.search(mention.text)),
    )


def describe(mentions: list[Mention], name: str, root: str, old: str, new: str) -> str:
    """Their places once `old` has moved to `new`. A long list goes to a file."""
    paths = [new + path[len(old) :] if is_inside(path, old) else path for path, _, _ in mentions]
    places = [f"{relative(path, root)}:{mention.line}" for path, mention in zip(paths, mentions, strict=True)]
    said = f"the rename leaves {code(name)} on {count(len(places), 'line')}, where it is no sure reference: "
    said += ", ".join(places[:_MOST_NAMED])
    if len(places) <= _MOST_NAMED:
        return said
    said += f" and {len(places) - _MOST_NAMED:,} more."
    page = store.folder("pages", "mentions.txt").absolute()
    with suppress(OSError):
        rows = (f"{place}: {mention.text}\n" for place, mention in zip(places, mentions, strict=True))
        store.write(page, "".join(rows))
        said += f" All are in {page}"
    return said
