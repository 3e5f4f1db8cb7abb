"""What `skillhone tune` has to say."""

import difflib

import msgspec

from skillhone.base.escape import for_terminal
from skillhone.base.wording import excerpt
from skillhone.claude.disk.components import Component
from skillhone.cli.project import shown
from skillhone.jobs.encoding import indented
from skillhone.jobs.layout import aligned
from skillhone.lint import edits
from skillhone.lint.description import description_edit
from skillhone.routing.tune.job import Tuning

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
    finding, lines = job.finding, []
    if finding.candidates:
        named = {"present": finding.before} | {f"round {n}": c for n, c in enumerate(finding.candidates, 1)}
        rows = [
            [name, candidate.search or "-", candidate.held_out or "-", excerpt(candidate.description, 70)]
            for name, candidate in named.items()
        ]
        lines += aligned([["", "Search", "Unseen", "Description"], *rows])
        lines += [
            f"  {name}: {candidate.rejected}" for name, candidate in named.items() if candidate.rejected
        ]
        lines.append("")
    if diff:
        lines += [*diff.split("\n"), ""]
    lines.append(f"Cost: {job.spending.spend}")
    lines.append(f"{_VERDICTS.get(finding.outcome, 'NO PROPOSAL')}: {finding.reason}")
    if diff and not write:
        lines.append("The file is unchanged. Paste the new line into it, or run this with --write.")
    return "\n".join(map(for_terminal, lines))
