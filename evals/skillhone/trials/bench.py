"""Tries calls and events in one session. The tool call itself never runs."""

import os
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Self

from skillhone.claude.disk.components import Component
from skillhone.claude.setup.decisions.decide import decide, is_withheld
from skillhone.claude.setup.decisions.policy import Policy
from skillhone.claude.setup.handlers import Handler, handlers
from skillhone.claude.setup.occasions import Occasion, event_of, hooks_on, occasion_for
from skillhone.claude.setup.session import Setup
from skillhone.lint.cases import Trial
from skillhone.trials import combine
from skillhone.trials.results import HookRun, Result

if TYPE_CHECKING:
    from skillhone.trials.runner import Runner

PATIENCE = 20.0  # Seconds. Claude Code's own limit is ten minutes.


class Bench(ExitStack):
    """Use it in a `with`, which removes the files that running hooks needs."""

    def __init__(self, setup: Setup, *, run_hooks: bool, patience: float = PATIENCE) -> None:
        super().__init__()
        self.setup, self.runs_hooks, self._patience = setup, run_hooks, patience
        self._policies: dict[tuple[object, ...], Policy] = {}
        self._fired: set[tuple[str, Component | None]] = set()

    def __enter__(self) -> Self:
        return self

    @property
    def in_reach(self) -> list[Handler]:
        """Every hook that could run, were the trials so far repeated with hooks."""
        # A hook's answer may lead to a question, and so to a PermissionRequest hook for any tool.
        fired = self._fired | {
            ("PermissionRequest", inside) for event, inside in self._fired if event == "PreToolUse"
        }
        return [
            handler
            for event, inside in fired
            for file in self.setup.hook_files(inside)
            for handler in handlers(file)
            if event_of(handler) == event and not self.setup.loss(handler)
        ]

    def policy(self, trial: Trial) -> Policy:
        key = (trial.mode, trial.skill, trial.agent, trial.host)
        if key not in self._policies:
            policy = trial.policy(self.setup)
            # A plugin is used in other people's projects, where none of its own files lie.
            if self.runs_hooks and {scope.kind for scope in self.setup.scopes} == {"plugin"}:
                policy = policy._replace(project=os.path.join(self._folder, "project"))
                os.makedirs(policy.project, exist_ok=True)
            self._policies[key] = policy
        return self._policies[key]

    def run(self, trial: Trial) -> Result:
        policy, inside = self.policy(trial), trial.inside(self.setup)
        occasion = trial.occasion(policy)
        call = occasion.call
        if not call or occasion.event not in ("PreToolUse", "PermissionRequest"):
            runs, silent = self._fire(policy, occasion, inside)
            return Result(occasion, combine.on_event(occasion.event, runs), None, runs, silent)
        plain = decide(policy, call)
        if is_withheld(policy, call):
            return Result(occasion, plain, plain, [], [])
        runs, silent = self._fire(policy, occasion, inside)
        if occasion.event == "PermissionRequest":
            asked = plain._replace(verdict="ask", reason="No hook answers, so the user is asked.", rule=None)
            return Result(occasion, combine.on_request(policy, call, asked, runs), plain, runs, silent)
        decision, call = combine.before_call(policy, call, runs) if runs else (plain, call)
        if decision.verdict == "ask":
            answers, unmatched = self._fire(policy, occasion_for("PermissionRequest", call), inside)
            decision = combine.on_request(policy, call, decision, answers)
            runs, silent = runs + answers, silent + unmatched
        return Result(occasion, decision, plain, runs, silent)

    def _fire(
        self, policy: Policy, occasion: Occasion, inside: Component | None
    ) -> tuple[list[HookRun], list[tuple[Handler, str]]]:
        found = list(hooks_on(self.setup, policy, occasion, inside))
        firing = [handler for handler, why_not in found if not why_not]
        silent = [(handler, why_not) for handler, why_not in found if why_not]
        if firing:
            self._fired.add((occasion.event, inside))
        if firing and self.runs_hooks:
            return self._runner.run(policy, occasion, firing), silent
        return [HookRun(handler) for handler in firing], silent

    @cached_property
    def _folder(self) -> str:
        import tempfile

        folder = tempfile.TemporaryDirectory(prefix="skillhone-", ignore_cleanup_errors=True)
        return os.path.realpath(self.enter_context(folder))

    @cached_property
    def _runner(self) -> "Runner":
        from skillhone.trials.runner import Runner

        return Runner(self.setup, self._folder, self._patience)
