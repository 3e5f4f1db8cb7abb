"""The formats of `skillhone routing` for scripts and CI."""

import os
import sys
from collections.abc import Callable
from typing import Any

import msgspec

from skillhone.base.escape import for_terminal, workflow_command
from skillhone.base.output import write_report
from skillhone.base.redaction import redact
from skillhone.cli.check.formats.github import checkout_path
from skillhone.cli.junit import Test, junit
from skillhone.cli.project import shown
from skillhone.cli.routing.output import (
    as_text,
    estimate_lines,
    evidence,
    explain,
    is_notable,
    is_open,
    prompts_taken,
    score_rows,
    title,
    totals,
)
from skillhone.jobs.encoding import indented
from skillhone.jobs.layout import as_comment, bullets, markdown_table
from skillhone.jobs.output import path_for_free_report
from skillhone.routing.job import Job
from skillhone.routing.results import Case

# How JSON, JUnit, Markdown and text show that cases were run.
_HAS_VERDICTS = rb'"(?:passed|failed)": [1-9]|classname="(?!skillhone")|(?m:^(?:- )?Results)'


def show(job: Job, format: str, path: str | None) -> None:
    """With a path, the format goes there and stdout gets text."""
    is_free = job.step in ("coverage", "plan")
    if path and is_free and (beside := path_for_free_report(path, _HAS_VERDICTS)) != path:
        print(for_terminal(f"Kept {path}, which has verdicts. This report is {beside}."), file=sys.stderr)
        path = beside
    try:
        print(as_text(job, colour=True) if path or format == "text" else FORMATS[format](job))
    finally:  # Also after `| head`.
        if path:
            write_report(path, FORMATS[format](job) + "\n")
    status, reason = job.verdict()
    if status == 2:
        print(f"skillhone: {for_terminal(reason)}", file=sys.stderr)
    if format == "github" and (page := os.environ.get("GITHUB_STEP_SUMMARY")):
        with open(page, "a", encoding="utf-8") as file:
            print(redact(as_markdown(job)), file=file)


def as_json(job: Job) -> str:
    report, selection = job.report, job.selection
    status, reason = job.verdict()
    figures = {
        "exit_code": status,
        "reason": reason,
        "model": job.options.model if job.step != "coverage" else None,
        "cases": len(selection.cases),
        "passed": report.count("pass"),
        "failed": report.count("fail"),
        "errors": report.count("error"),
        "not_run": report.not_run,
        "cached": sum(result.cached for result in report.results),
        "flaky": sum(result.flaky for result in report.results),
        "fixed": len(report.changed("fixed")),
        "broken": len(report.changed("broken")),
        "partial": not (report.complete and job.before.complete),
        "pass_rate": None if is_open(job) else report.pass_rate,
        "threshold": job.threshold,
        "coverage": selection.coverage.percent if selection.coverage.total else None,
        "coverage_threshold": job.coverage_threshold,
        "missing_evals": [shown(skill.folder) for skill in selection.coverage.missing],
        "faults": [problem._asdict() | {"path": shown(problem.path)} for problem in selection.problems],
        "notes": selection.notes,
        "skills": [] if is_open(job) else report.scores(),
        "taken": report.taken(),
        **msgspec.structs.asdict(report.spend),
    }
    cases = [_case_json(result.case) | msgspec.structs.asdict(result) for result in report.results]
    if job.step == "plan":
        plan = job.plan
        cases = [
            _case_json(case) | {"chosen": None, "outcome": None, "cached": case in plan.reused}
            for case in plan.cases
        ]
        figures["estimate"] = job.estimate._asdict()
    for case in cases:
        case.pop("case", None)
        if not case["skill"]:
            case |= {"skill": None, "should_trigger": None}
    return indented({"cases": cases, "summary": figures})


def _case_json(case: Case) -> dict[str, Any]:
    return msgspec.structs.asdict(case) | {"path": shown(case.path)}


def as_junit(job: Job) -> str:
    kinds = {"pass": "", "fail": "failure"}
    tests = []
    for result in job.report.results:
        case, kind = result.case, kinds.get(result.outcome, "error")
        tests.append(Test(case.skill, title(case), shown(case.path), kind, explain(result) if kind else ""))
    status, reason = job.verdict()
    kind = "failure" if status == 1 else "error"
    if status and all(test.kind != kind for test in tests):
        # No case says that the run fell short, and the report must not look green.
        tests.append(Test("skillhone", "routing", None, kind, reason))
    return junit("skillhone routing", tests)


def as_github(job: Job) -> str:
    def annotation(level: str, path: str, line: int, message: str) -> str:
        return workflow_command(
            level, message, file=checkout_path(path), line=line, title="skillhone routing"
        )

    lines = [annotation("error", *problem) for problem in job.selection.problems]
    if job.selection.coverage.percent < job.coverage_threshold:
        missing = job.selection.coverage.missing
        lines += [annotation("error", skill.path, 1, "This skill has no routing evals.") for skill in missing]
    for result in job.report.results:
        if result.outcome != "pass" or result.flaky:
            # Where only regressions count, an old failure must not look like the cause.
            counts = (
                result.outcome == "error"
                or result.change == "broken"
                or (result.outcome == "fail" and job.threshold)
            )
            message = "\n".join([title(result.case), explain(result), *evidence(result)])
            lines.append(
                annotation("error" if counts else "warning", result.case.path, result.case.line, message)
            )
    status, reason = job.verdict()
    lines.append(workflow_command("error" if status else "notice", reason, title="skillhone routing"))
    return "\n".join(lines)


def as_markdown(job: Job) -> str:
    """For a comment, or the summary page of a GitHub Actions job."""

    def table(rows: list[list[str]]) -> list[str]:
        return markdown_table(rows) if rows[1:] else []

    missed = filter(is_notable, job.report.results)
    cases = [
        ["Case", "Outcome", "Why"],
        *([title(result.case), result.change or result.outcome, explain(result)] for result in missed),
    ]
    estimate = list(estimate_lines(job)) if job.step == "plan" and job.selection.cases else []
    return as_comment(
        ["## Routing evals"],
        bullets(prompts_taken(job.report)),
        bullets([*estimate, *totals(job)]),
        table(cases),
        table(score_rows(job.report)),
    )


FORMATS: dict[str, Callable[[Job], str]] = {
    "text": as_text,
    "json": as_json,
    "markdown": as_markdown,
    "junit": as_junit,
    "github": as_github,
}
