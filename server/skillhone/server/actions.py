"""Quick fixes, fix-all, silencing a finding, and starting a skill's evals. The jobs add theirs."""

import os
import re
from collections.abc import Iterator, Sequence

from lsprotocol import types

from skillhone.base.errors import SkillhoneError
from skillhone.base.limits import MAX_SHOWN
from skillhone.claude.disk.components import Component
from skillhone.lint import eval_queries, fixes
from skillhone.lint.findings import Edit, Finding, Fix
from skillhone.lint.suppressions import suppress
from skillhone.server.additions import adding
from skillhone.server.diagnostics import as_diagnostics, findings_in
from skillhone.server.jobs.offers import job_actions
from skillhone.server.protocol import FIX_ALL, MAKE_EXECUTABLE, QUICK_FIX, SHOW_FILE, converter
from skillhone.server.session import Session, Spot
from skillhone.server.sync import Sync
from skillhone.syntax.document import Span

_FIRST_QUERIES = [
    ("Replace this with a request that should use the skill", True),
    ("Replace this with a similar request that should not", False),
]


def code_actions(
    session: Session, params: types.CodeActionParams
) -> list[types.CodeAction | types.Command] | None:
    spot = session.spot(params.text_document, params.range.start)
    if not spot:
        return None
    findings = findings_in(session, spot.folder, spot.file.path)
    here = _in_range(spot, params.range, findings)[:MAX_SHOWN]  # Editors ask on every move of the cursor.
    only = params.context.only
    actions: list[types.CodeAction | types.Command] = []
    if _is_wanted(QUICK_FIX, only):
        for make in (_fix, _create_evals, _silence):
            for finding, diagnostic in zip(here, as_diagnostics(session, spot.folder, here), strict=True):
                for action in make(session, spot, finding):
                    action.kind, action.diagnostics = QUICK_FIX, [diagnostic]
                    actions.append(action)
    if _is_wanted(FIX_ALL, only) and any(finding.fix and finding.fix.safe for finding in findings):
        actions += _fix_all(session, spot)
    if not only:
        actions += job_actions(session, spot, params.range.start.line)
    return actions


async def apply_edit(session: Session, edit: object) -> None:
    """For a client whose code actions can only be commands."""
    params = types.ApplyWorkspaceEditParams(converter().structure(edit, types.WorkspaceEdit))
    await session.server.workspace_apply_edit_async(params)


async def show_file(session: Session, path: str) -> None:
    await session.show(path, take_focus=True)


async def make_executable(sync: Sync, path: str, script: str) -> None:
    """Runs the fix of a finding in `path`. It changes no file that no finding names."""
    folder = sync.session.folder_of(path)
    findings = findings_in(sync.session, folder, path) if folder else []
    asking = [finding for finding in findings if finding.fix and finding.fix.make_executable == script]
    if folder and asking:
        fixes.write(fixes.Fixed(path, "", "", asking))
        sync.reload(folder.root, [script])


def _is_wanted(kind: str, only: Sequence[str] | None) -> bool:
    return not only or any((kind + ".").startswith(wanted + ".") for wanted in only)


def _in_range(spot: Spot, asked: types.Range, findings: list[Finding]) -> list[Finding]:
    """Those on the lines that were asked about, nearest the cursor first."""
    on_lines = [
        finding
        for finding in findings
        if finding.location.line - 1 <= asked.end.line and asked.start.line <= finding.location.end_line - 1
    ]
    return sorted(
        on_lines,
        key=lambda finding: not finding.location.span.start <= spot.offset <= finding.location.span.end,
    )


def _fix(session: Session, spot: Spot, finding: Finding) -> Iterator[types.CodeAction]:
    fix = fixes.judged(spot.folder.workspace, [finding]).get(finding)
    if fix and fix.make_executable:
        command = types.Command(
            fix.title, command=MAKE_EXECUTABLE, arguments=[finding.path, fix.make_executable]
        )
        yield types.CodeAction(fix.title, command=command)
    elif fix and fix.edits:
        action = _editing(session, spot, fix)
        action.is_preferred = fix.safe
        yield action


def _silence(session: Session, spot: Spot, finding: Finding) -> Iterator[types.CodeAction]:
    if fix := suppress(spot.file.document, finding):
        yield _editing(session, spot, fix)


def _create_evals(session: Session, spot: Spot, finding: Finding) -> Iterator[types.CodeAction]:
    if finding.rule != "evals-missing" or not isinstance(spot.file, Component) or not session.can("create"):
        return
    try:
        addition = eval_queries.add_queries(spot.file, _FIRST_QUERIES)
    except SkillhoneError:
        return  # The file that is in the way has a finding of its own.
    path = addition.document.path
    show = types.Command("Open it", command=SHOW_FILE, arguments=[path])
    yield types.CodeAction(
        f"Create evals/{os.path.basename(path)}", edit=adding(session, addition), command=show
    )


def _fix_all(session: Session, spot: Spot) -> Iterator[types.CodeAction]:
    before = spot.file.document.text
    after = fixes.fix_file(spot.folder.linter, spot.file.path).after.removeprefix("\ufeff")
    if after != before:
        action = _editing(session, spot, Fix("Apply all safe skillhone fixes", (_difference(before, after),)))
        action.kind = FIX_ALL
        yield action


def _editing(session: Session, spot: Spot, fix: Fix) -> types.CodeAction:
    return types.CodeAction(fix.title, edit=session.edit([session.changes(spot.file.document, fix.edits)]))


def _difference(before: str, after: str) -> Edit:
    """One edit over the lines that differ, so that the cursor and folds elsewhere stay."""
    old, new = (re.split(r"(?<=\n)", text) for text in (before, after))
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    start, kept = len("".join(old[:head])), len("".join(old[len(old) - tail :]))
    return Edit(Span(start, len(before) - kept), after[start : len(after) - kept])


def _shared(one: list[str], other: list[str]) -> int:
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), 0)
