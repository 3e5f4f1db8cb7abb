"""The formats of `skillhone routing`."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any
from xml.etree import ElementTree

import msgspec

from skillhone.claude.files import relative
from skillhone.cli.style import paint
from skillhone.lint.atomic import write_atomically
from skillhone.lint.escape import for_markdown, for_terminal, workflow_command
from skillhone.lint.eval_queries import Addition
from skillhone.lint.wording import count
from skillhone.routing.cases import Selection
from skillhone.routing.plan import Plan
from skillhone.routing.results import Case, Report, Result

_STYLES = {"PASSED": "good", "FAIL": "error", "FAILED": "error", "ERROR": "warning", "FLAKY": "warning"}
_VERDICTS = ("PASSED", "FAILED", "INCOMPLETE")


@dataclass
class Summary:
    """All that there is to show. A run that stops before its last step has an empty report."""

    selection: Selection
    coverage_threshold: float
    threshold: float
    plan: Plan | None = None
    dry_run: bool = False
    report: Report = field(default_factory=lambda: Report([]))

    def verdict(self) -> tuple[int, str]:
        """The exit status, and the reason."""
        report, coverage = self.report, self.selection.coverage
        if self.selection.faults:
            return 1, f"{count(len(self.selection.faults), 'fault')} in eval files"
        if coverage.percent < self.coverage_threshold:
            return 1, f"coverage {_percent(coverage.percent)} is below {self.coverage_threshold:g}%"
        if report.stopped:
            return 2, f"{count(report.not_run, 'case')} did not run: {report.stopped}"
        if not report.complete:
            return 2, f"{count(report.count('error'), 'case')} got no verdict"
        if report.pass_rate is None:
            return (
                0,
                f"coverage {_percent(coverage.percent)} meets {self.coverage_threshold:g}%; no case was run",
            )
        missed = report.pass_rate < self.threshold
        comparison = "is below" if missed else "meets"
        return int(missed), f"pass rate {_percent(report.pass_rate)} {comparison} {self.threshold:g}%"


def show(summary: Summary, format: str, path: str | None) -> None:
    """With a path, the format goes there and stdout gets text."""
    if path or format == "text":
        print(as_text(summary, colour=True))
    else:
        print(FORMATS[format](summary))
    status, reason = summary.verdict()
    if status == 2:
        print(f"skillhone: {for_terminal(reason)}", file=sys.stderr)
    if path:
        write_atomically(path, (FORMATS[format](summary) + "\n").encode(errors="backslashreplace"))
    if format == "github" and (page := os.environ.get("GITHUB_STEP_SUMMARY")):
        with open(page, "a", encoding="utf-8") as file:
            print(as_markdown(summary), file=file)


def describe_addition(addition: Addition, cost_usd: float, format: str) -> str:
    path = shown_path(addition.document.path)
    if format == "json":
        added = [{"query": text, "should_trigger": wanted} for text, wanted in addition.added]
        return json.dumps({"path": path, "added": added, "cost_usd": cost_usd}, indent=2)
    lines = [f"{'should trigger' if wanted else 'should not':14}  {text}" for text, wanted in addition.added]
    lines.append(f"Added {len(lines)} to {path} for ${cost_usd:.4f}. A model wrote them: review each one.")
    return "\n".join(map(for_terminal, lines))


def as_text(summary: Summary, colour: bool = False) -> str:
    def painted(line: str) -> str:
        word = line.partition(" ")[0].rstrip(":")
        return paint(word, _STYLES[word]) + line[len(word) :] if word in _STYLES else line

    lines = map(for_terminal, _text_lines(summary))
    return "\n".join(map(painted, lines) if colour else lines)


def _text_lines(summary: Summary) -> Iterator[str]:
    selection, report = summary.selection, summary.report
    coverage = selection.coverage
    for fault in selection.faults:
        yield f"ERROR  {_where(fault.path, fault.line)}: {fault.message}"
    yield from (f"Note: {note}" for note in selection.notes)
    yield f"Cases: {len(selection.cases)} for {count(len({c.skill for c in selection.cases}), 'skill')}"
    if coverage.total:
        share = _percent(coverage.percent)
        yield f"Coverage: {coverage.covered}/{coverage.total} skills have evals ({share})"
    if coverage.percent < summary.coverage_threshold:
        yield from (f"  no evals: {shown_path(skill.folder)}" for skill in coverage.missing)
    yield ""
    if summary.dry_run and summary.plan:
        yield from _plan_lines(summary.plan)
    for result in report.results:
        if result.outcome != "pass" or result.flaky:
            yield f"{'FLAKY' if result.outcome == 'pass' else result.outcome.upper()}  {_title(result.case)}"
            yield f"  {_where(result.case.path, result.case.line)}: {_explain(result)}"
            yield ""
    if rows := _score_rows(report):
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        yield from ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        yield ""
    yield from _totals(summary)


def _plan_lines(plan: Plan) -> Iterator[str]:
    yield from (f"{'reuse' if case in plan.reused else 'run':5}  {_title(case)}" for case in plan.cases)
    estimate = plan.estimate()
    yield ""
    yield (
        f"Estimated cost: ${estimate.cost_usd:.2f} for {count(estimate.requests, 'request')} to "
        f"{plan.options.model}, or up to ${estimate.max_cost_usd:.2f} if every case takes all its turns"
    )


def _totals(summary: Summary) -> Iterator[str]:
    report, spend = summary.report, summary.report.spend
    for taken in report.taken():
        yield f"{taken.by} takes {count(taken.count, 'prompt')} from {taken.skill}"
    if report.results:
        yield (
            f"Results: {report.count('pass')} passed ({sum(r.cached for r in report.results)} reused), "
            f"{report.count('fail')} failed, {count(report.count('error'), 'error')}, "
            f"{sum(r.flaky for r in report.results)} flaky"
        )
        yield (
            f"Tokens: {spend.input_tokens:,} in, {spend.cache_write_tokens:,} cache write, "
            f"{spend.cache_read_tokens:,} cache read, {spend.output_tokens:,} out. "
            f"Cost: ${spend.cost_usd:.4f}"
        )
    status, reason = summary.verdict()
    yield f"{_VERDICTS[status]}: {reason}"


def as_json(summary: Summary) -> str:
    report, selection, plan = summary.report, summary.selection, summary.plan
    status, reason = summary.verdict()
    totals = {
        "exit_code": status,
        "reason": reason,
        "model": plan and plan.options.model,
        "cases": len(selection.cases),
        "passed": report.count("pass"),
        "failed": report.count("fail"),
        "errors": report.count("error"),
        "not_run": report.not_run,
        "cached": sum(result.cached for result in report.results),
        "flaky": sum(result.flaky for result in report.results),
        "partial": not report.complete,
        "pass_rate": report.pass_rate,
        "threshold": summary.threshold,
        "coverage": selection.coverage.percent,
        "coverage_threshold": summary.coverage_threshold,
        "missing_evals": [shown_path(skill.folder) for skill in selection.coverage.missing],
        "faults": [fault._asdict() | {"path": shown_path(fault.path)} for fault in selection.faults],
        "notes": selection.notes,
        "skills": report.scores(),
        "taken": report.taken(),
        **msgspec.structs.asdict(report.spend),
    }
    cases = [_case_json(result.case) | msgspec.structs.asdict(result) for result in report.results]
    if summary.dry_run and plan:
        cases = [
            _case_json(c) | {"chosen": None, "outcome": None, "cached": c in plan.reused} for c in plan.cases
        ]
        totals["estimate"] = plan.estimate()._asdict()
    for case in cases:
        case.pop("case", None)
    return json.dumps(msgspec.to_builtins({"cases": cases, "summary": totals}), indent=2)


def _case_json(case: Case) -> dict[str, Any]:
    return msgspec.structs.asdict(case) | {"path": shown_path(case.path)}


def as_junit(summary: Summary) -> str:
    def add(parent: ElementTree.Element, tag: str, **attributes: object) -> ElementTree.Element:
        # XML cannot hold control characters or these two, even escaped.
        values = {
            k: for_terminal(str(v)).translate({0xFFFE: "?", 0xFFFF: "?"}) for k, v in attributes.items()
        }
        return ElementTree.SubElement(parent, tag, values)

    root = ElementTree.Element("testsuites")
    suite = add(root, "testsuite", name="skillhone routing")
    for result in summary.report.results:
        case = result.case
        test = add(suite, "testcase", classname=case.skill, name=_title(case), file=shown_path(case.path))
        if result.outcome != "pass":
            add(test, "failure" if result.outcome == "fail" else "error", message=_explain(result))
    status, reason = summary.verdict()
    if status and (summary.report.stopped or not summary.report.results):
        # No case says that the run fell short, and the report must not look green.
        test = add(suite, "testcase", classname="skillhone", name="routing")
        add(test, "failure" if status == 1 else "error", message=reason)
    for attribute, path in {"tests": "testcase", "failures": "*/failure", "errors": "*/error"}.items():
        suite.set(attribute, str(len(suite.findall(path))))
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(root, encoding="unicode")


def as_github(summary: Summary) -> str:
    def annotation(level: str, path: str, line: int, message: str) -> str:
        return workflow_command(level, message, file=shown_path(path), line=line, title="skillhone routing")

    lines = [annotation("error", *fault) for fault in summary.selection.faults]
    if summary.selection.coverage.percent < summary.coverage_threshold:
        missing = summary.selection.coverage.missing
        lines += [annotation("error", skill.path, 1, "This skill has no routing evals.") for skill in missing]
    for result in summary.report.results:
        if result.outcome != "pass" or result.flaky:
            level, case = "warning" if result.outcome == "pass" else "error", result.case
            lines.append(annotation(level, case.path, case.line, f"{_title(case)}\n{_explain(result)}"))
    status, reason = summary.verdict()
    lines.append(workflow_command("error" if status else "notice", reason, title="skillhone routing"))
    return "\n".join(lines)


def as_markdown(summary: Summary) -> str:
    """For the summary page of a GitHub Actions job."""

    def table(rows: list[list[str]]) -> list[str]:
        lines = ["| " + " | ".join(map(for_markdown, row)) + " |" for row in rows]
        return [lines[0], "|---" * len(rows[0]) + "|", *lines[1:], ""] if rows[1:] else []

    missed = [r for r in summary.report.results if r.outcome != "pass" or r.flaky]
    cases = [["Case", "Outcome", "Why"], *([_title(r.case), r.outcome, _explain(r)] for r in missed)]
    totals = [f"- {for_markdown(line)}" for line in _totals(summary)]
    return "\n".join(
        ["## Routing evals", "", *totals, "", *table(cases), *table(_score_rows(summary.report))]
    )


def _score_rows(report: Report) -> list[list[str]]:
    rows = [
        [
            score.skill,
            "-"
            if score.recall is None
            else f"{score.triggered}/{score.positives} ({_percent(score.recall)})",
            f"{score.false_triggers}/{score.negatives}" if score.negatives else "-",
        ]
        for score in report.scores()
    ]
    return rows and [["Skill", "Recall", "False triggers"], *rows]


def _title(case: Case) -> str:
    return f'{case.skill} should {"" if case.should_trigger else "not "}trigger on "{case.query}"'


def _explain(result: Result) -> str:
    runs = f"{result.passes} of {result.runs} runs passed." if result.runs > 1 else ""
    flaky = "Flaky: it has both passed and failed on the same inputs." if result.flaky else ""
    return " ".join(filter(None, [result.message, runs, flaky]))


def _where(path: str, line: int) -> str:
    return f"{shown_path(path)}:{line}"


def _percent(value: float) -> str:
    # Rounded down, so that 94.99 never reads as "95% is below 95%".
    return f"{int(round(value * 10, 6)) / 10:g}%"


def shown_path(path: str) -> str:
    return relative(os.path.abspath(path), os.getcwd())


FORMATS: dict[str, Callable[[Summary], str]] = {
    "text": as_text,
    "json": as_json,
    "junit": as_junit,
    "github": as_github,
}
