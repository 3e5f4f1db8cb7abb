"""Renames a skill, a command or an agent: its folder or file, its `name`, and every resolved reference."""

import os
import re
from collections.abc import Iterator
from urllib.parse import unquote

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from skillhone.base.paths import ancestors, is_inside, resolve
from skillhone.claude.disk.components import Component, File
from skillhone.claude.setup import variables
from skillhone.claude.setup.session import Setup
from skillhone.lint import edits
from skillhone.lint.findings import Edit
from skillhone.server import mentions
from skillhone.server.folder import Folder
from skillhone.server.links import Link, link_at, links_in
from skillhone.server.navigation import files_naming, name_span, target_at
from skillhone.server.session import Session, Spot
from skillhone.syntax import yaml_text
from skillhone.syntax.document import Span
from skillhone.syntax.markdown import line_before

# A variable or `~`, then folders; or else folders that are not the end of an absolute path or an address.
_PATH_SO_FAR = re.compile(
    r"""(?:(?:(?:\$\{?|\{)(?P<variable>\w++)\}?\\?"?|(?P<home>~))/|(?<![^\s`'"(\[=@*,])(?!/))"""
    r"(?P<folders>(?:[\w.+-]++/)*+)\Z"
)
_INTENDED_OVERLAPS = re.compile(r"(?ms)^[ \t]*+intended[-_]overlaps\s*+=\s*+\[(?!\s*+\]).*?\][\s,]*+\]")


class Refusal(JsonRpcException):
    """The client shows the message."""

    CODE = types.LSPErrorCodes.RequestFailed.value


def prepare(session: Session, params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder | None:
    spot = session.spot(params.text_document, params.position)
    component = _component_at(spot)
    if not spot or not component:
        return None
    link = link_at(spot.file, spot.offset)
    start, end = link.span if link else name_span(component)
    if not start <= spot.offset <= end:
        start = end = spot.offset
    return types.PrepareRenamePlaceholder(spot.positions.range(start, end), component.name.rpartition(":")[2])


def rename(session: Session, params: types.RenameParams) -> types.WorkspaceEdit | None:
    if stale := session.spot(params.text_document):
        # An edit worked out from an old copy of a closed file would damage it.
        stale.folder.reload([stale.folder.root])
    spot = session.spot(params.text_document, params.position)
    component = _component_at(spot)
    if not spot or not component:
        return None
    name = params.new_name.strip()
    old = component.folder if component.is_skill_file else component.path
    new = os.path.join(os.path.dirname(old), name if component.is_skill_file else name + ".md")
    _check_name(component, name)
    if new != old:
        _check_move(session, component, old, new)
    by_path: dict[str, set[Edit]] = {}
    for path, edit in _edits(spot.folder, component, name, old, new):
        by_path.setdefault(path, set()).add(edit)
    old_name = component.name.rpartition(":")[2]
    if name != old_name and (
        left := mentions.mentions_left(spot.folder, old_name, component.scope.root, by_path)
    ):
        session.tell(mentions.describe(left, old_name, spot.folder.root, old, new))
    files = spot.folder.workspace.files
    changes = [session.changes(files.document(path), sorted(found)) for path, found in by_path.items()]
    if new == old:
        return session.edit(changes)
    # The move goes first: VS Code saves an edited file after a rename, which would bring the old one back.
    for path, change in zip(by_path, changes, strict=True):
        if is_inside(path, old):
            moved = session.uri(new + path[len(old) :])
            change.text_document = types.OptionalVersionedTextDocumentIdentifier(moved)
    move = types.RenameFile(session.uri(old), session.uri(new))
    return types.WorkspaceEdit(document_changes=[move, *changes])


def _component_at(spot: Spot | None) -> Component | None:
    target = spot and target_at(spot)
    return spot.folder.workspace.component(target) if spot and target else None


def _check_name(component: Component, name: str) -> None:
    plain = re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name) and "---" not in name
    if not plain or yaml_text.load(name)[0] != name:
        raise Refusal(
            "A name has up to 64 letters, digits, hyphens and underscores, and YAML must read it as text."
        )
    folders = component.name[: component.name.rfind(":") + 1]
    other = Setup.of(component).find(component.scope.prefix + folders + name, agent=component.kind == "agent")
    if other and other is not component:
        raise Refusal(f"The {other.kind} in {other.path} has that name already.")


def _check_move(session: Session, component: Component, old: str, new: str) -> None:
    if not session.can("rename"):
        raise Refusal("This editor cannot rename files for a language server.")
    if old == component.scope.root or old in session.roots:
        raise Refusal(f"{old} is the whole plugin or workspace. Rename it outside the editor.")
    # Where file names ignore case, `Deploy` and `deploy` are one file.
    if os.path.lexists(new) and not (os.path.lexists(old) and os.path.samestat(os.lstat(old), os.lstat(new))):
        raise Refusal(f"{new} exists already.")


def _edits(folder: Folder, component: Component, name: str, old: str, new: str) -> Iterator[tuple[str, Edit]]:
    if component.declared_name and (fix := edits.set_value(component.document, ("name",), name)):
        yield from ((component.path, edit) for edit in fix.edits)
    for file in files_naming(folder, component.path):
        if not folder.workspace.files.is_utf8(file.path):
            continue  # The editor would count its characters in another way, and damage it on saving.
        for link in links_in(file):
            written = file.document.text[link.span.start : link.span.end]
            if not link.path and link.target == component.path:
                yield file.path, Edit(Span(link.span.start + written.rfind(":") + 1, link.span.end), name)
            elif link.path and (span := _segment(link, written, old)):
                yield file.path, Edit(span, os.path.basename(new))
        for span in _in_other_paths(folder, file, old):
            yield file.path, Edit(span, os.path.basename(new))
    config = folder.workspace.files.document(
        os.path.join(folder.config.root or folder.root, "skillhone.toml")
    )
    if component.kind == "skill" and (pairs := _INTENDED_OVERLAPS.search(config.text)):
        for quoted in re.compile(r"""["']([^"'\n]*+)["']""").finditer(config.text, *pairs.span()):
            if quoted[1] == component.qualified_name:
                span = Span(quoted.start(1) + len(component.scope.prefix), quoted.end(1))
                yield config.path, Edit(span, name)


def _in_other_paths(folder: Folder, file: File, moved: str) -> Iterator[Span]:
    """The moved name in any path that leads through it, from a place where such a path may start."""
    text, name, starts = file.document.text, os.path.basename(moved), _starts(folder, file)
    for found in re.finditer(rf"(?<=/){re.escape(name)}(?![\w-]|\.\w)", text):
        if lead := _PATH_SO_FAR.search(line_before(text, found.start())):
            bases = starts.get("HOME" if lead["home"] else lead["variable"] or "", [])
            if any(resolve(base, lead["folders"] + name) == moved for base in bases):
                yield Span(*found.span())


def _starts(folder: Folder, file: File) -> dict[str, list[str]]:
    """Where a path in the file may start: by its variable, or under "" if it has none."""
    skills = (folder.file(os.path.join(top, "SKILL.md")) for top in ancestors(file.path))
    skill, scope = next(filter(None, skills), file), file.scope
    project = os.path.dirname(scope.root) if scope.kind == "project" else folder.root
    # Claude Code fills in none of these. Claude or the shell works them out.
    starts = {
        "": [file.folder, skill.folder, scope.root, project],
        "baseDir": [skill.folder, scope.root],
        "HOME": [os.path.expanduser("~")],
    }
    # A bundled file may be read for its skill's body, or run by a hook.
    for known in (variables.folders(skill), variables.folders(file, hook=())):
        for variable, place in known.items():
            starts.setdefault(variable, []).append(place)
    return starts


def _segment(link: Link, written: str, moved: str) -> Span | None:
    """The part of a written path that names the moved file or folder. A path from inside it has none."""
    parts = list(re.finditer(r"[^/]+", written))
    depth = link.path.count(os.sep) - moved.count(os.sep)
    if not is_inside(link.path, moved) or depth >= len(parts):
        return None
    part = parts[-1 - depth]
    start = link.span.start
    is_its_name = unquote(part[0]) == os.path.basename(moved)
    return Span(start + part.start(), start + part.end()) if is_its_name else None
