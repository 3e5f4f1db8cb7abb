"""Turns what Claude did with a query into a case's result."""

from collections.abc import Sequence

from skillhone.jobs.agent_sdk import NoAnswer
from skillhone.routing.results import Case, Result
from skillhone.routing.stage import Stage
from skillhone.routing.worker import Decision, SkillCall


def passes(case: Case, decision: Decision) -> bool:
    """A skill that is wanted must be the first call. One that is not must be in no call of that reply."""
    own = SkillCall(case.skill, accepted=True)
    return decision.calls[:1] == [own] if case.should_trigger else own not in decision.calls


def judge(case: Case, answers: Sequence[Decision | NoAnswer], stage: Stage) -> Result:
    """The result over all runs of a case, which must all pass."""
    decisions = [answer for answer in answers if isinstance(answer, Decision)]
    failures = [decision for decision in decisions if not passes(case, decision)]
    result = Result(case, "pass", runs=len(answers), passes=len(decisions) - len(failures))
    if error := next((answer for answer in answers if isinstance(answer, NoAnswer)), None):
        result.outcome, result.message = "error", str(error)
        return result
    decision = (failures or decisions)[0]
    result.chosen = decision.calls[0].name if decision.calls else None
    if failures and case.should_trigger:
        handicap = stage.handicap(case.skill, decision.budget)
        result.outcome, result.message = "fail", " ".join(filter(None, [_miss(decision), handicap]))
    elif failures:
        result.outcome, result.chosen = "fail", case.skill
        result.message = f"Claude chose {case.skill}, which should not trigger."
    return result


def _miss(decision: Decision) -> str:
    if decision.out_of_turns:
        return "Claude tried other tools and chose no skill before its turns ran out."
    if not decision.calls:
        return "Claude answered without a skill."
    name, accepted = decision.calls[0]
    return f"Claude chose {name}." if accepted else f"Claude asked for `{name}`, which Claude Code refused."
