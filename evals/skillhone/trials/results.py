"""What came of a trial."""

from typing import NamedTuple

from skillhone.claude.setup.decisions.policy import Decision
from skillhone.claude.setup.handlers import Handler
from skillhone.claude.setup.hook_output import Outcome
from skillhone.claude.setup.occasions import Occasion


class HookRun(NamedTuple):
    handler: Handler
    # What Claude Code makes of it. None where that is not known, as for a hook that was not run.
    outcome: Outcome | None = None
    status: int | None = None
    seconds: float | None = None  # None if it was not run.
    stdout: str = ""
    stderr: str = ""
    notes: tuple[str, ...] = ()  # Whole sentences: why it was not run, what was stopped, what has no effect.

    @property
    def tells_claude(self) -> list[str]:
        if not self.outcome:
            return []
        told = [self.outcome.context]
        if self.outcome.decision in ("deny", "feedback"):
            told.append(self.outcome.reason or "No stderr output")
        return [text for text in told if text]

    @property
    def tells_user(self) -> list[str]:
        if not self.outcome:
            return []
        told = [self.outcome.message]
        decision, is_error = self.outcome.decision, self.outcome.failed or self.status == 2
        if decision in ("allow", "ask") or (decision == "deny" and self.handler.event in _REFUSED_TO_USER):
            told.append(self.outcome.reason)
        elif is_error and not decision:
            told.append(f"{self.handler.event} hook error: {self.stderr.strip()}".removesuffix(": "))
        return [text for text in told if text]


# On these events a refusal reaches only the user.
_REFUSED_TO_USER = (
    "UserPromptSubmit", "UserPromptExpansion", "PreCompact", "PreModelSwitch", "ConfigChange", "Elicitation",
    "ElicitationResult", "WorktreeCreate",
)  # fmt: skip


class Result(NamedTuple):
    occasion: Occasion
    decision: Decision
    without_hooks: Decision | None  # For a tool call.
    hooks: list[HookRun]
    silent: list[tuple[Handler, str]]  # The event's other hooks, and why each does not fire.

    @property
    def tells_claude(self) -> list[str]:
        if self.decision.verdict == "deny" and self.occasion.event in _REFUSED_TO_USER:
            return []
        return [text for run in self.hooks for text in run.tells_claude]

    @property
    def tells_user(self) -> list[str]:
        return [text for run in self.hooks for text in run.tells_user]
