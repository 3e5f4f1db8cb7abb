"""The Markdown that a skill bundles and sends Claude to."""

import os
import re
from itertools import islice

from skillhone.base.limits import MAX_PLACES
from skillhone.base.memo import remembered
from skillhone.base.paths import ancestors, is_inside, resolve
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.workspace import Workspace
from skillhone.syntax.document import Span, occurrences

# What lies here is written for another place, where its links may well work.
_FOR_ELSEWHERE = r"(?i)template|example|sample|asset|fixture|vendor|(?-i:AGENTS)\.md"
_NOT_IN_A_PATH = re.compile(r"[^\w./-]")


@remembered
def pages_of(skill: File) -> dict[str, Span]:
    """Each with the first place that names it. One that SKILL.md never names is not read."""
    text, files = skill.document.text, skill.scope.workspace.files
    listed = files.folder(skill.folder)
    found: dict[str, Span] = {}
    if skill.kind != "skill" or len(listed.files) + len(listed.folders) < 2:
        return found
    ends: dict[str, int] = {}
    for end in islice(occurrences(text, ".md", skill.document.body_start), MAX_PLACES):
        before = text[max(end - 100, 0) : end]
        ends.setdefault(_NOT_IN_A_PATH.split(before[::-1], 1)[0][::-1] + ".md", end)
    for written, end in ends.items():
        first = written.lstrip("/").partition("/")[0]
        if first not in listed.files and first not in listed.folders and first not in (".", ".."):
            continue
        path = resolve(skill.folder, written.lstrip("/"))
        if path in found or not is_inside(path, skill.folder):
            continue
        folder, name = os.path.split(path)
        is_page = name in files.folder(folder).files and name != "SKILL.md" and path not in skill.scope.files
        if is_page and not re.search(_FOR_ELSEWHERE, written):
            found[path] = Span(end + 3 - len(written), end + 3)
    return found


def skills_bundling(workspace: Workspace, path: str) -> list[Component]:
    if not path.endswith(".md"):
        return []
    skills = (
        workspace.component(os.path.join(above, "SKILL.md")) for above in ancestors(os.path.dirname(path))
    )
    return [skill for skill in skills if skill and path in pages_of(skill)]
