"""Turns what Claude did with a query into a case's result."""

from collections.abc import Sequence

from skillhone.base.wording import excerpt
from skillhone.jobs.agent_sdk import NoAnswer
from skillhone.routing.results import Case, Result
from skillhone.routing.stage import Stage
from skillhone.routing.worker import Call, Decision

_REPLY_CHARACTERS = 200


def passes(case: Case, decision: Decision) -> bool:
    """A skill that is wanted must be the first call. One that is not must be in no call of that reply."""
    own = Call(case.skill, agent=case.agent)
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
    if failures or not case.skill:
        result.reply = excerpt(decision.said, _REPLY_CHARACTERS)
        named = dict.fromkeys(
            [(case.skill, case.agent), *((call.name, call.agent) for call in decision.calls[:1])]
        )
        result.listed = [line for name, agent in named if (line := stage.line(name, agent, decision.budget))]
    if not case.skill:
        result.message = _what_happened(decision, "a skill or an agent")
    elif failures and case.should_trigger:
        reason = None if case.agent else stage.why_hard_to_choose(case.skill, decision.budget)
        happened = _what_happened(decision, "an agent" if case.agent else "a skill")
        result.outcome, result.message = "fail", f"{happened} {reason or ''}".strip()
    elif failures:
        result.outcome, result.chosen = "fail", case.skill
        result.message = f"Claude chose {case.skill}, which should not trigger."
    return result


def _what_happened(decision: Decision, wanted: str) -> str:
    if decision.out_of_turns:
        return f"Claude tried other tools, and its turns ran out before it chose {wanted}."
    if not decision.calls:
        return f"Claude answered without {wanted}."
    name, accepted, agent = decision.calls[0]
    if agent:
        return f"Claude delegated to {name}."
    return f"Claude chose {name}." if accepted else f"Claude asked for `{name}`, which Claude Code refused."
