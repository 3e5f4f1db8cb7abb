"""Which findings a person should see first."""

from functools import cache

from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.losses import marketplace_loss, own_loss, scope_loss
from skillhone.claude.setup.settings import is_skipped
from skillhone.lint.findings import SEVERITIES, Finding

# A rule that fires in more files than the first number is shown in as many as the second.
_MANY_FILES, _FEW_FILES = 5, 3


def costliest_first(workspace: Workspace, findings: list[Finding]) -> list[Finding]:
    """Errors by how much they lose, then warnings, then infos. Otherwise the order stays."""

    @cache
    def rank_of(path: str) -> int:
        file = workspace.file(path)
        return _rank(file) if file else 0

    def key(finding: Finding) -> tuple[int, int]:
        return SEVERITIES.index(finding.severity), rank_of(finding.path) if finding.severity == "error" else 0

    return sorted(findings, key=key)


def _rank(file: File) -> int:
    """From a whole marketplace down to a part of one skill."""
    if file.kind == "marketplace":
        return 0 if marketplace_loss(file.marketplace) else 1
    if file.kind in ("settings", "hooks", "plugin"):
        if (loss := scope_loss(file.scope)) and loss.path == file.path:
            return 1
        return 2 if file.document.fault or (file.kind == "settings" and is_skipped(file)) else 3
    is_lost = file.misplaced or file.kind == "unreadable" or (isinstance(file, Component) and own_loss(file))
    return 4 if is_lost else 5


def fold(findings: list[Finding]) -> tuple[list[Finding], list[Finding]]:
    """Those to show, and those that only repeat a rule in yet another file."""
    files: dict[tuple[str, str], dict[str, int]] = {}
    for finding in findings:
        numbered = files.setdefault((finding.rule, finding.severity), {})
        numbered.setdefault(finding.path, len(numbered))
    shown, repeats = [], []
    for finding in findings:
        numbered = files[finding.rule, finding.severity]
        if len(numbered) > _MANY_FILES and numbered[finding.path] >= _FEW_FILES:
            repeats.append(finding)
        else:
            shown.append(finding)
    return shown, repeats
