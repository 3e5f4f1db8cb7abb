"""How suites are run."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from skillhone.base.errors import SkillhoneError
from skillhone.claude.known.prices import Price


@dataclass(frozen=True)
class Options:
    max_cost_usd: float = 10  # For each plugin.
    concurrency: int = 2
    allow_bash: bool = True
    threshold: float = 0.7
    case: str | None = None  # Only the cases whose names match; `*` and `?` are wildcards.
    runs: int | None = None
    model: str | None = None
    # Left to itself, Claude Code judges with its largest model when it is behind a gateway.
    judge_model: str = "haiku"
    more_tools: tuple[str, ...] = ()
    prices: Mapping[str, Price] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not 0 <= self.max_cost_usd < math.inf:
            raise SkillhoneError("--max-cost-usd (EVALS_MAX_COST_USD) must be a number of dollars, 0 or more")
        if not 1 <= self.concurrency <= 8:
            raise SkillhoneError("--concurrency (EVALS_CONCURRENCY) must be from 1 to 8")
        if not 0 <= self.threshold <= 1:
            raise SkillhoneError("--threshold must be from 0 to 1")
        if self.runs is not None and not 1 <= self.runs <= 50:
            raise SkillhoneError("--runs must be from 1 to 50")
        if any(tool.startswith("-") for tool in self.more_tools):
            raise SkillhoneError("--allow-tool takes a tool's name, such as WebFetch")

    @property
    def tools(self) -> list[str]:
        usual = ["Write", "Edit", "Bash"] if self.allow_bash else ["Write", "Edit"]
        return [*usual, *self.more_tools]


_SWITCH = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}
_VARIABLES: dict[str, tuple[Callable[[str], object], str]] = {
    "max_cost_usd": (float, "a number of dollars, such as 2.50"),
    "concurrency": (int, "a whole number from 1 to 8"),
    "allow_bash": (lambda text: _SWITCH[text.lower()], "0 or 1"),
}


def from_environment(environment: Mapping[str, str], **chosen: Any) -> Options:
    """Options from the `EVALS_*` variables. A chosen value that is not None wins."""
    values = {name: value for name, value in chosen.items() if value is not None}
    for name, (convert, expected) in _VARIABLES.items():
        variable = f"EVALS_{name.upper()}"
        if name not in values and (text := environment.get(variable, "").strip()):
            try:
                values[name] = convert(text)
            except (ValueError, KeyError):
                raise SkillhoneError(f"{variable} must be {expected}, not {text!r}") from None
    return Options(**values)
