"""All that there is to say of one trial, as plain data. `try --format json` prints it."""

from collections.abc import Iterator
from typing import Any

from skillhone.base.paths import relative
from skillhone.base.redaction import redact, redact_address
from skillhone.base.wording import code, count
from skillhone.claude.disk.components import File
from skillhone.claude.known.permissions import MAIN_FIELDS
from skillhone.claude.setup.decisions.policy import Decision, Policy
from skillhone.claude.setup.handlers import Handler
from skillhone.claude.setup.losses import scope_loss
from skillhone.claude.setup.occasions import hooks_on
from skillhone.lint.cases import Trial
from skillhone.lint.positions import locate
from skillhone.syntax.document import KeyPath
from skillhone.trials.bench import Bench
from skillhone.trials.respell import respellings
from skillhone.trials.results import HookRun, Result

Data = dict[str, Any]
_OTHER_OUTCOME = {"PostToolUse": "PostToolUseFailure", "PostToolUseFailure": "PostToolUse"}


def describe(bench: Bench, trial: Trial, folder: str) -> Data:
    """Paths are given from `folder`."""
    result, policy = bench.run(trial), bench.policy(trial)
    call, plain = result.occasion.call, result.without_hooks
    subject = call.text(MAIN_FIELDS.get(call.tool, "")) if call else ""
    title = trial.title if not call or "(" in trial.title or not subject else f"{call.tool}({subject})"
    return {
        **_decision(result.decision, folder),
        "title": title,
        "event": result.occasion.event,
        "input": result.occasion.fields,
        "mode": policy.mode,
        "without_hooks": plain and plain.verdict,
        "parts": [{"command": text, **_decision(part, folder)} for text, part in plain.parts]
        if plain
        else [],
        "hooks": [_run(run, folder) for run in result.hooks],
        "other_hooks": [_handler(handler, folder) | {"why_not": why} for handler, why in result.silent],
        "tells_claude": result.tells_claude,
        "tells_user": result.tells_user,
        "respellings": list(_respelled(bench, trial, result)),
        "notes": list(_notes(bench, policy, result, folder)),
    }


def _place(file: File, keys: KeyPath, folder: str) -> Data:
    return {"path": relative(file.path, folder), "line": locate(file.document, keys).line}


def _decision(decision: Decision, folder: str) -> Data:
    rule, shown = decision.rule, None
    if rule and rule.file:
        shown = {"text": str(rule.permission), "list": rule.verdict, **_place(rule.file, rule.keys, folder)}
    return {"decision": decision.verdict, "reason": decision.reason, "rule": shown}


def _handler(handler: Handler, folder: str) -> Data:
    words = [handler.text("command"), *map(str, handler.fields.get("args") or ())]
    target = redact_address(handler.text("url")) or handler.text("tool") or handler.text("prompt")
    return {
        **_place(handler.file, handler.keys, folder),
        "event": handler.event,
        "matcher": handler.matcher,
        "type": handler.type,
        "command": " ".join(words) or target,
    }


def _run(run: HookRun, folder: str) -> Data:
    return _handler(run.handler, folder) | {
        "ran": run.seconds is not None,
        "exit_code": run.status,
        "seconds": run.seconds and round(run.seconds, 3),
        "stdout": redact(run.stdout)[:10_000],
        "stderr": redact(run.stderr)[:10_000],
        "decision": run.outcome.decision or None if run.outcome else None,
        "notes": run.notes,
    }


def _respelled(bench: Bench, trial: Trial, result: Result) -> Iterator[Data]:
    call, verdict, plain = result.occasion.call, result.decision.verdict, result.without_hooks
    if call and plain and (verdict == "deny" or (verdict == "unknown" and plain.verdict == "deny")):
        for written in respellings(bench.policy(trial), call):
            other = bench.run(trial._replace(call=written, event=None, input={}))
            assert other.without_hooks
            verdicts = {"decision": other.decision.verdict, "without_hooks": other.without_hooks.verdict}
            yield {"call": written, **verdicts}


def _notes(bench: Bench, policy: Policy, result: Result, folder: str) -> Iterator[str]:
    setup = bench.setup
    if not setup.scopes:
        yield "There is no project or plugin here, so these are Claude Code's defaults."
    for scope in setup.scopes:
        if loss := scope_loss(scope):
            yield f"{code(scope.name)} does not load: {loss.cause}."
        for file in scope.of_kind("settings"):
            if setup.loss(file):
                path = relative(file.path, folder)
                yield f"Claude Code skips {path}, with its rules and hooks. `skillhone check` says why."
    if not bench.runs_hooks and result.hooks:
        yield "No hook was run. Add --run-hooks for that."
    other = _OTHER_OUTCOME.get(result.occasion.event)
    if not other or result.hooks:
        return
    on_other = hooks_on(setup, policy, result.occasion._replace(event=other))
    if found := [handler for handler, why_not in on_other if not why_not]:
        yield (
            f"A call that fails fires only PostToolUseFailure, and one that succeeds only PostToolUse. "
            f"{other} has {count(len(found), 'hook')} for this tool."
        )
