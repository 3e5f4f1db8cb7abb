"""Routing evals: runs them, and puts their saved results on the queries."""

from collections.abc import Iterator, Mapping

from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import relative
from skillhone.base.wording import listed
from skillhone.claude.disk.components import Component
from skillhone.claude.setup.session import Setup, rivals
from skillhone.jobs.layout import budget
from skillhone.lint import eval_format, eval_queries
from skillhone.routing import cases
from skillhone.routing.job import Job
from skillhone.routing.plan import Options
from skillhone.routing.results import Case, Result, RoutingReport
from skillhone.routing.saved import Saved, saved_results
from skillhone.server.jobs.messages import (
    RUN_ROUTING,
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
from skillhone.server.jobs.worker.project import Project, description_of

_SAID = {"pass": "passed", "fail": "failed", "error": "no verdict"}


async def run(editor: Editor, snapshot: Snapshot, target: Target) -> Outcome:
    project = Project(snapshot)
    skills = project.subjects_of(target)
    selection = cases.select_query(skills, target.query) if target.query else cases.select(skills)
    if selection.problems:
        problem = selection.problems[0]
        raise SkillhoneError(
            f"nothing was run. {relative(problem.path, project.root)}:{problem.line}: {problem.message}"
        )
    if not selection.cases:
        advice = "Write some in evals/evals.json, or use Suggest eval queries."
        raise SkillhoneError(f"there are no queries to run. {' '.join(selection.notes) or advice}")
    before = {saved.result.case: saved.result.outcome for saved in saved_results(skills)}
    job = Job(selection, Options(prices=project.config.prices))
    notes = [*selection.notes, *project.unsaved_note()]
    await job.run(lambda: editor.confirm("Routing evals", [*_describe(job), *notes]), editor.progress)
    results, (status, reason) = job.report.results, job.verdict()
    verdicts = tuple(Verdict(ran.case.skill, ran.case.query, ran.outcome, ran.message) for ran in results)
    if status == 2:
        return Outcome("error", reason, verdicts)
    return Outcome("failed" if status else "passed", _summary(job.report, before), verdicts)


def _queries(number: int) -> str:
    return f"{number:,} {'query' if number == 1 else 'queries'}"


def _describe(job: Job) -> list[str]:
    plan = job.plan
    to_run = [case for case in plan.cases if case not in plan.reused]
    skills = listed(dict.fromkeys(case.skill for case in to_run), most=3)
    _, likely, most = job.estimate
    lines = [
        f"Run {_queries(len(to_run))} of {skills} on {plan.options.model}?",
        f"This costs about {budget(likely)}, or {budget(most)} with every turn used.",
        f"It stops at {budget(job.spending.limit_usd)}.",
        listed((case.query for case in to_run), most=4) + ".",
    ]
    if plan.reused:
        lines.append(f"{len(plan.reused):,} more passed on this text before, and cost nothing.")
    return lines


def _summary(report: RoutingReport, before: Mapping[Case, str]) -> str:
    said = f"routing {report.count('pass')}/{len(report.results)}."
    for old, new, label in (("fail", "pass", "Now passing"), ("pass", "fail", "Now failing")):
        changed = [
            ran.case.query for ran in report.results if (before.get(ran.case), ran.outcome) == (old, new)
        ]
        if changed:
            said += f" {label}: {listed(changed, most=5)}."
    if all(result.cached for result in report.results):
        return f"{said} Each had passed on this text before, so nothing was sent."
    return f"{said} It cost {report.spend}."


def read(project: Project, results: Results) -> dict[str, str]:
    """Adds to `results`. Returns the score of each skill that has queries, by its path."""
    skills = [*project.skills(), *project.open_components("skill"), *project.agents_with_evals()]
    queries = {skill: own for skill in skills if (own := eval_queries.queries_of(skill))}
    saved = {}
    for kept in saved_results(list(queries)):
        case = kept.result.case
        saved[case.skill, case.path, case.query, case.should_trigger] = kept
    scores = {}
    for skill, own in queries.items():
        found = [
            saved.get((skill.qualified_name, query.document.path, query.text, query.should_trigger))
            for query in own
        ]
        scores[skill.path] = _score(found)
        for document in eval_queries.own_eval_files(skill):
            if project.is_open(document.path) and eval_format.read(document).queries:
                title = f"Run all · {scores[skill.path]}"
                results.lenses.append(
                    Lens(Place(document.path, 0, ""), title, RUN_ROUTING, Target(skill.path))
                )
        for query, last in zip(own, found, strict=True):
            place, target = Place.of(query.document, query.at), Target(skill.path, query=query.text)
            results.tests.append(Test(place, skill.qualified_name, RUN_ROUTING, target, _last(last)))
            # A suite's prompt has the lens of its case.
            if project.is_open(place.path) and query not in eval_queries.suite_queries(skill):
                results.lenses.append(Lens(place, _title(last), RUN_ROUTING, target))
            if last:
                results.marks.extend(_marks(skill, place, last))
    return scores


def _score(found: list[Saved | None]) -> str:
    """A query that got no verdict, as in an outage, is no part of the score."""
    ran = [saved for saved in found if saved]
    judged = [saved for saved in ran if saved.result.outcome != "error"]
    if not judged:
        return "routing got no verdict" if ran else "routing not run"
    notes = []
    if len(judged) < len(ran):
        notes.append(f"{len(ran) - len(judged)} without a verdict")
    if len(ran) < len(found):
        notes.append(f"{len(found) - len(ran)} not run")
    if any(saved.stale for saved in judged):
        notes.append("stale")
    score = f"routing {sum(saved.result.outcome == 'pass' for saved in judged)}/{len(judged)}"
    return f"{score} ({', '.join(notes)})" if notes else score


def _last(saved: Saved | None) -> Last | None:
    return Last(saved.result.outcome, saved.result.message, saved.stale) if saved else None


def _title(last: Saved | None) -> str:
    if not last:
        return "Run"
    title = f"Run · {_SAID[last.result.outcome]}"
    if last.result.flaky:
        title += " (flaky)"
    return f"{title} (stale)" if last.stale else title


def _marks(skill: Component, place: Place, last: Saved) -> Iterator[Mark]:
    result = last.result
    if result.outcome == "error":
        yield Mark(place, "routing", "no-verdict", "Information", f"No verdict: {result.message}", last.stale)
    elif result.outcome == "fail":
        sentences = [result.message]
        if result.case.should_trigger:
            sentences.insert(0, f"This should trigger {result.case.skill}.")
        if result.reply:
            sentences.append(f"It said: “{result.reply}”")
        if result.flaky:
            sentences.append("It has also passed on this text.")
        yield Mark(
            place, "routing", "query-failed", "Warning", " ".join(sentences), last.stale, _link(skill, result)
        )


def _link(skill: Component, result: Result) -> tuple[Place, str]:
    """To the skill that won. If none did, to the description that should have."""
    setup, chosen = Setup(rivals(skill.scope)), result.chosen or ""
    winner = setup.find(chosen, agent=result.case.agent) or setup.find(chosen, agent=not result.case.agent)
    if winner:
        return description_of(winner), f"{winner.qualified_name} won this query"
    return description_of(skill), f"{skill.qualified_name} was passed over"
