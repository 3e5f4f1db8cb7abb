"""A plugin's eval suite: runs it, and puts its saved results on the graders and cases."""

import os

from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import is_inside
from skillhone.claude.disk.suites import case_around
from skillhone.jobs.layout import spent
from skillhone.server.jobs.messages import (
    RUN_SUITE,
    Last,
    Lens,
    Mark,
    Outcome,
    Place,
    Results,
    Snapshot,
    Target,
    Test,
    Verdict,
)
from skillhone.server.jobs.worker.editor import Editor
from skillhone.server.jobs.worker.project import Project
from skillhone.suites import driver, table
from skillhone.suites.choose import choose_suites
from skillhone.suites.marks import LastResult, last_results
from skillhone.suites.options import from_environment
from skillhone.suites.report import Row, SuiteReport
from skillhone.suites.run import run_suites


async def run(editor: Editor, snapshot: Snapshot, target: Target) -> Outcome:
    project = Project(snapshot)
    plugins, case = _plugins(project, target), _case(project, target)
    options = from_environment(os.environ, case=case)
    plans, lines = driver.prepare(project.workspace, project.config, plugins, options)
    question = f"Run the case {case}?" if case else "Run the eval suite?"
    await editor.confirm("Eval suite", [question, *lines])
    reports = await run_suites(plans, editor.progress)
    verdicts = tuple(
        _verdict(report.plugin, row, report.threshold) for report in reports for row in report.rows
    )
    status = max(report.status for report in reports)
    passed = sum(verdict.outcome == "pass" for verdict in verdicts)
    scored = sum(verdict.outcome != "error" for verdict in verdicts)
    score = f"{passed}/{scored}" if scored else "got no score"
    said = f"suite {score}, for {_cost(reports)}."
    if status == 2:
        return Outcome("error", f"{said} {_why_incomplete(reports)}", verdicts)
    if status or len(verdicts) > 1:
        page = "\n\n".join(map("\n".join, table.markdown_parts(reports)))
        said += await editor.show_page("eval-suite.md", page)
    return Outcome("failed" if status else "passed", said, verdicts)


def _cost(reports: list[SuiteReport]) -> str:
    if not all(report.cost_is_known or report.cost_is_estimate for report in reports):
        return "an unknown cost"
    total = sum(report.cost_usd for report in reports)
    return spent(total, any(report.cost_is_estimate for report in reports))


def _plugins(project: Project, target: Target) -> list[str]:
    """Their folders. An empty list stands for all."""
    if not project.snapshot.walks:
        raise SkillhoneError("only a plugin can have an eval suite.")
    if target.scope == "workspace" or target.path == project.root:
        return []
    around = [plugin.root for plugin in project.workspace.plugins if is_inside(target.path, plugin.root)]
    if not around:
        raise SkillhoneError("only a plugin can have an eval suite. Open one of its files first.")
    return [max(around, key=len)]


def _case(project: Project, target: Target) -> str | None:
    if target.case or target.scope:
        return target.case or None
    file = project.workspace.file(target.path)
    case = case_around(file) if file and file.kind == "suite" else None
    return case.name if case else None


def _verdict(plugin: str, row: Row, threshold: float) -> Verdict:
    details = [line for grader in row.failed_graders for line in table.describe(grader)]
    message = "\n".join([_scores(row), *details, *table.describe_lost(row)])
    if row.score is None:
        return Verdict(plugin, row.case, "error", message)
    return Verdict(plugin, row.case, "fail" if row.is_below(threshold) else "pass", message)


def _last(saved: LastResult | None) -> Last | None:
    if not saved:
        return None
    verdict = _verdict("", saved.row, saved.threshold)
    return Last(verdict.outcome, verdict.message, bool(saved.stale))


def _why_incomplete(reports: list[SuiteReport]) -> str:
    causes = [line for report in reports for row in report.rows for line in table.describe_lost(row)]
    causes += [remark for report in reports for remark in (*report.remarks, report.partial_reason) if remark]
    return f"It is incomplete: {causes[0]}" if causes else "It is incomplete."


def _scores(row: Row) -> str:
    if row.score is None:
        return "no score"
    without = "" if row.score_without is None else f", {row.score_without:.2f} without"
    return f"{row.score:.2f} with the plugin{without}"


def read(project: Project, results: Results) -> None:
    if not project.snapshot.walks:
        return
    for suite in choose_suites(project.workspace):
        saved = {last.path: last for last in last_results(suite)}
        for case in suite.cases:
            last, target = saved.get(case.main.path), Target(case.main.path, case=case.name)
            results.tests.append(
                Test(Place(case.main.path, 0, ""), suite.name, RUN_SUITE, target, _last(last))
            )
            title = f"Run case · {_scores(last.row)}" if last else "Run case"
            if last and last.stale:
                title += " (stale)"
            for path in filter(project.is_open, (document.path for document in case.documents)):
                results.lenses.append(Lens(Place(path, 0, ""), title, RUN_SUITE, target))
                results.lenses.append(
                    Lens(Place(path, 0, ""), "Run suite", RUN_SUITE, Target(path, "plugin"))
                )
            if last:
                results.marks.extend(_marks(project, last))


def _marks(project: Project, last: LastResult) -> list[Mark]:
    return [
        Mark(
            Place.of(project.workspace.files.document(mark.location.path), mark.location.span),
            "suite",
            "grader-failed" if mark.is_failure else "no-verdict",
            "Warning" if mark.is_failure else "Information",
            mark.message,
            bool(last.stale),
        )
        for mark in last.marks
    ]
