"""What `skillhone tune` has to say."""

import difflib

import msgspec

from skillhone.base.escape import for_terminal
from skillhone.base.wording import excerpt
from skillhone.claude.disk.components import Component
from skillhone.cli.project import shown
from skillhone.jobs.encoding import indented
from skillhone.jobs.layout import aligned, as_comment, bullets, markdown_table
from skillhone.lint import edits
from skillhone.lint.description import description_edit
from skillhone.routing.tune.job import Tuning
from skillhone.routing.tune.search import Candidate, Finding

_VERDICTS = {"improved": "PROPOSED", "no-failures": "NOTHING TO FIX", "incomplete": "INCOMPLETE"}


def diff(subject: Component, description: str) -> str:
    old, path = subject.document.text, shown(subject.path)
    new = edits.apply(old, [description_edit(subject, description)])
    return "\n".join(
        difflib.unified_diff(old.splitlines(), new.splitlines(), f"a/{path}", f"b/{path}", lineterm="")
    )


def as_json(job: Tuning, diff: str) -> str:
    spend = msgspec.structs.asdict(job.spending.spend)
    limits = {"estimate_usd": job.estimate_usd, "limit_usd": job.spending.limit_usd}
    return indented(msgspec.structs.asdict(job.finding) | {"diff": diff or None} | limits | spend)


def as_text(job: Tuning, diff: str, write: bool) -> str:
    lines = []
    if job.finding.candidates:
        lines += aligned(_score_rows(job.finding, width=70))
        lines += [*(f"  {line}" for line in _rejections(job.finding)), ""]
    if diff:
        lines += [*diff.split("\n"), ""]
    lines += _totals(job)
    if diff and not write:
        lines.append("The file is unchanged. Paste the new line into it, or run this with --write.")
    return "\n".join(map(for_terminal, lines))


def as_markdown(job: Tuning) -> str:
    finding = job.finding
    proposed = [f"New description: {finding.after.description}"] if finding.after else []
    return as_comment(
        ["## Description tuning"],
        markdown_table(_score_rows(finding, width=400)),
        bullets(_rejections(finding)),
        bullets([*proposed, *_totals(job)]),
    )


def _by_round(finding: Finding) -> dict[str, Candidate]:
    rounds = {f"round {number}": candidate for number, candidate in enumerate(finding.candidates, 1)}
    return {"present": finding.before} | rounds


def _score_rows(finding: Finding, width: int) -> list[list[object]]:
    rows: list[list[object]] = [["", "Search", "Unseen", "Description"]]
    for name, tried in _by_round(finding).items():
        rows.append([name, tried.search or "-", tried.held_out or "-", excerpt(tried.description, width)])
    return rows


def _rejections(finding: Finding) -> list[str]:
    return [f"{name}: {tried.rejected}" for name, tried in _by_round(finding).items() if tried.rejected]


def _totals(job: Tuning) -> list[str]:
    verdict = _VERDICTS.get(job.finding.outcome, "NO PROPOSAL")
    return [f"Cost: {job.spending.spend}", f"{verdict}: {job.finding.reason}"]
