"""A README's steps that copy, link, clone or download files, and leave nothing that loads."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from skillhone.base.limits import MAX_MATCHES
from skillhone.base.paths import is_inside, resolve
from skillhone.base.wording import code
from skillhone.claude.disk.components import File
from skillhone.claude.disk.hosting import hosted_as, is_this_repository
from skillhone.claude.disk.plugins import repository_name
from skillhone.claude.known.plugins import OTHER_PARTS
from skillhone.lint.findings import Problem
from skillhone.lint.rules.shipping.install_steps import PLACEHOLDER
from skillhone.syntax.document import Span

_COPY = (
    r"(?m)^[ \t$]*+(?P<verb>git clone|cp|ln)(?: -[\w=-]++(?: \d++)?)*+ "
    r"(?P<source>[^\s#]++) ++\"?(?P<target>(?:~/|\$HOME/)?\.claude/[^\s\"]*+)\"?[ \t\r]*+(?:#.*+)?$"
)
_DOWNLOAD = (
    r"(?m)^[ \t$]*+(?:curl|wget) .{0,300}?(?:-[a-zA-Z]{0,5}[oO]|>) (\S{0,9}\.claude/skills/[\w-]++\.md)"
)
_RAW_FILE = (
    r"https://raw\.githubusercontent\.com/([\w.-]++/[\w.-]++)/(?:refs/heads/)?(?:main|master)/([\w./-]++)"
)
_LOAD_OF_CLONE = (
    r"(?m)^[ \t$]*+git clone (\S++)[ \t\r]*+\n"
    r"[ \t$]*+claude [\w ]{0,20}--plugin-dir[ =](?:\./)?([\w.-]++)/?\s"
)
_CATALOGS = ("skills", "agents", "commands")
_MANIFESTS = ("plugin.json", "marketplace.json")
_IN_CATALOG = r"(?:\./)?((?:skills|agents|commands)(?:/([\w.-]++))?)(?:/\*?)?"
_BUILDS = r"(?:make|just|p?npm|npx|yarn|bun|node|python3?|bash|sh|\./\S++)\s"
_PAGE = r"(?:.*/)?(?:README|INDEX|CLAUDE|AGENTS)\.md"  # It goes beside the skills, and is none.
_FLAT = "A skill needs a folder of its own, so this does not load. Put it at `skills/<name>/SKILL.md`."


def idle_steps(readme: File) -> Iterator[tuple[str, Problem]]:
    document = readme.document
    if document.has("raw.githubusercontent.com"):
        yield from _dead_downloads(readme)
    if document.has("--plugin-dir"):
        yield from _empty_loads(readme)
    if not document.has(".claude/"):
        return
    for found in islice(re.finditer(_DOWNLOAD, document.text), MAX_MATCHES):
        yield "flat", Problem(Span(*found.span(1)), _FLAT)
    for found in islice(re.finditer(_COPY, document.text), MAX_MATCHES):
        source, inside = found["source"].strip('"'), found["target"].partition(".claude/")[2].strip("/")
        target = Span(*found.span("target"))
        if "--branch" in found[0] or re.fullmatch(_PAGE, source):
            continue
        if found["verb"] == "git clone" and _clone_loads_nothing(readme, source, inside, found.end()):
            message = "The repository has no `SKILL.md` at its root, so no skill loads from this clone."
            yield "clone", Problem(target, f"{message} Copy or link each skill's folder instead.")
        elif source.endswith(".md") and re.fullmatch(r"skills(/[\w-]++\.md)?", inside):
            yield "flat", Problem(target, _FLAT)
        elif _is_put_aside(readme, source, inside):
            message = f"Claude Code reads nothing from {code(found['target'])}, and no later step uses it."
            yield (
                "aside",
                Problem(target, f"{message} Put its folders into `skills/`, `agents/` or `commands/`."),
            )
        elif found["verb"] != "git clone" and _is_gone(readme, source, found.start()):
            message = f"The repository has no {code(source)}, so this step fails. Correct the path."
            yield "gone", Problem(Span(*found.span("source")), message)


def _empty_loads(readme: File) -> Iterator[tuple[str, Problem]]:
    """A fresh clone of this repository is given to `--plugin-dir`, and its root is no plugin."""
    workspace = readme.scope.workspace
    top = workspace.files.folder(workspace.top)
    if not {*top.files, *top.folders}.isdisjoint(
        (*_CATALOGS, *OTHER_PARTS, "hooks", "SKILL.md", ".mcp.json")
    ):
        return
    folders = (workspace.top, *(os.path.join(workspace.top, name) for name in top.folders))
    if any(name in workspace.manifests(folder) for folder in folders for name in _MANIFESTS):
        return
    for found in islice(re.finditer(_LOAD_OF_CLONE, readme.document.text), MAX_MATCHES):
        if found[2].lower() == repository_name(found[1]) and is_this_repository(workspace, found[1]):
            message = "The repository's root has no manifest and no `skills/`, `commands/` or `agents/`"
            yield (
                "load",
                Problem(Span(*found.span(2)), f"{message}, so nothing loads. Name the plugin's folder."),
            )


def _clone_loads_nothing(readme: File, source: str, inside: str, end: int) -> bool:
    """In a folder below `skills/`, Claude Code finds one skill or one plugin."""
    workspace = readme.scope.workspace
    if not re.fullmatch(r"skills/[^/]++", inside) or not is_this_repository(workspace, source):
        return False
    names = {name.lower() for name in workspace.files.folder(workspace.top).files}
    if "skill.md" in names or "plugin.json" in workspace.manifests(workspace.top):
        return False
    # A further command in the block, or an installer in the clone, may put them in place.
    after = readme.document.text[end : end + 600]
    further = rf"(?m)^[ \t$]*+(?:(?:cd|cp|ln|mv|for|\S*/\S*)\s|{_BUILDS})"
    installer = rf"{re.escape(inside)}(?:/| && \S*)(?:setup|install)"
    return not re.search(further, after.partition("```")[0]) and not re.search(installer, after)


def _is_put_aside(readme: File, source: str, inside: str) -> bool:
    """A whole repository of skills or the like, in a folder of its own name that no file speaks of again."""
    workspace = readme.scope.workspace
    if inside != repository_name(source) or inside in _CATALOGS or inside not in _names(readme):
        return False
    if workspace.files.folder(workspace.top).folders.isdisjoint(_CATALOGS):
        return False
    return readme.document.text.count(f".claude/{inside}") == 1


def _is_gone(readme: File, source: str, start: int) -> bool:
    """A path into a catalog, where the steps before it lead to this repository's top and nowhere else."""
    workspace, found = readme.scope.workspace, re.fullmatch(_IN_CATALOG, source)
    if (
        not found
        or readme.folder != workspace.top
        or workspace.files.exists(resolve(readme.folder, found[1]))
    ):
        return False
    before = readme.document.text[max(start - 1000, 0) : start]
    if re.search(rf"(?m)(?:^[ \t$]*+|&& ){_BUILDS}", before.rpartition("git clone")[2]):
        return False
    places = set(map(repository_name, re.findall(r"\b(?:cd|git clone)(?: -\S++)*+ (\S++)", before)))
    return bool(places) and places <= _names(readme) and not re.search(PLACEHOLDER, found[2] or "")


def _names(readme: File) -> set[str]:
    return set(map(repository_name, hosted_as(readme.scope.workspace)))


def _dead_downloads(readme: File) -> Iterator[tuple[str, Problem]]:
    workspace, text = readme.scope.workspace, readme.document.text
    for found in islice(re.finditer(_RAW_FILE, text), MAX_MATCHES):
        path = resolve(workspace.top, found[2].rstrip("."))
        is_whole = os.path.splitext(path)[1] in (".md", ".sh", ".json", ".py", ".ps1")
        if not is_whole or not is_inside(path, workspace.top) or workspace.files.exists(path):
            continue
        has_gap = any(re.search(PLACEHOLDER, part) for part in found[2].split("/"))
        if not has_gap and is_this_repository(workspace, found[1]):
            message = f"The repository has no {code(found[2])}, so this download fails. Correct the path."
            yield "download", Problem(Span(*found.span(2)), message)
