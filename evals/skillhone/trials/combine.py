"""How the answers of hooks and the rules add up to one decision."""

from skillhone.base.wording import code, count, excerpt
from skillhone.claude.known.hook_output import PROTOCOLS
from skillhone.claude.known.permissions import MAIN_FIELDS
from skillhone.claude.setup.decisions.decide import by_rules, under_mode
from skillhone.claude.setup.decisions.policy import Call, Decision, Policy
from skillhone.trials.results import HookRun


def before_call(policy: Policy, call: Call, runs: list[HookRun]) -> tuple[Decision, Call]:
    """The decision after the PreToolUse hooks, and the call as they left it."""
    if refusal := _answer(runs, "deny"):
        return refusal, call
    if _answer(runs, "defer"):
        return Decision("unknown", "A hook defers the call, which only `claude -p` acts on."), call
    rewritten = _rewritten(call, runs)
    decision = _by_rules(policy, rewritten)
    answer = _answer(runs, "ask") or _answer(runs, "allow")
    is_planning = policy.mode == "plan" and answer and answer.verdict == "allow"
    if answer and not decision.firm and not is_planning:
        decision = answer
    else:
        decision = under_mode(policy, rewritten, decision)
    if rewritten is not call:
        shown = code(rewritten.text(MAIN_FIELDS.get(call.tool, "")) or rewritten.input)
        decision = decision._replace(reason=f"A hook rewrites the call to {shown}. {decision.reason}")
    # A model's verdict cannot lift a deny rule. Any other hook could, by rewriting the call.
    unheard = [run for run in _unheard(runs) if not (decision.verdict == "deny" and _asks_a_model(run))]
    return _unless(unheard, decision), rewritten


def on_request(policy: Policy, call: Call, asked: Decision, runs: list[HookRun]) -> Decision:
    """The first PermissionRequest hook to answer does so in the user's place."""
    for run in sorted(runs, key=lambda run: run.seconds or 0):
        if answer := _answer([run], "deny") or _answer([run], "allow"):
            rewritten = _by_rules(policy, _rewritten(call, [run]))
            return _unless(_unheard(runs), rewritten if rewritten.verdict == "deny" else answer)
    return _unless(_unheard(runs), asked)


def can_refuse(event: str) -> bool:
    """Whether a hook can keep what the event is about from happening."""
    protocol = PROTOCOLS[event]
    return protocol.prevents and bool(protocol.block or event == "PermissionRequest")


def on_event(event: str, runs: list[HookRun]) -> Decision:
    """Whether what the event is about goes ahead."""
    if answer := _answer(runs, "deny") or _answer(runs, "ask"):
        return answer
    if not can_refuse(event):
        return Decision("allow", f"No hook can prevent anything on {event}.")
    if any(run.outcome and run.outcome.stops for run in runs):
        return Decision("deny", 'A hook ends the turn with `"continue": false`.')
    return _unless(_unheard(runs), Decision("allow", "No hook blocks it."))


def _by_rules(policy: Policy, call: Call) -> Decision:
    main = MAIN_FIELDS.get(call.tool)
    if main in ("command", "file_path", "url") and not call.text(main):
        return Decision(
            "deny", f"The call has no {code(main)}: `updatedInput` replaces all of it.", firm=True
        )
    return by_rules(policy, call)


def _answer(runs: list[HookRun], answer: str) -> Decision | None:
    for run in runs:
        if run.outcome and run.outcome.decision == answer:
            reason = f": {excerpt(run.outcome.reason, 200).rstrip('.')}" if run.outcome.reason else ""
            verdict = answer if answer in ("allow", "ask", "deny") else "unknown"
            return Decision(verdict, f"A {run.handler.event} hook answers {answer}{reason}.")  # type: ignore[arg-type]
    return None


def _rewritten(call: Call, runs: list[HookRun]) -> Call:
    """The hook that finishes last has the last word."""
    for run in sorted(runs, key=lambda run: run.seconds or 0):
        if run.outcome and run.outcome.updated_input is not None:
            call = Call(call.tool, run.outcome.updated_input)
    return call


def _unheard(runs: list[HookRun]) -> list[HookRun]:
    return [run for run in runs if not run.outcome and not run.handler.in_background]


def _asks_a_model(run: HookRun) -> bool:
    return run.handler.type in ("prompt", "agent")


def _unless(unheard: list[HookRun], decision: Decision) -> Decision:
    if not unheard:
        return decision
    how = "rewrite the call" if decision.verdict == "deny" else "change that"
    rest = f"{count(len(unheard), 'hook')} could {how}, and gave no answer here."
    return decision._replace(verdict="unknown", reason=f"{decision.reason} But {rest}")
