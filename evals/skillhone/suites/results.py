"""The parts of `claude plugin eval`'s result file that skillhone reads."""

import json
from pathlib import Path
from typing import Any

import msgspec

from skillhone.base.errors import SkillhoneError

SCHEMA_VERSION = 1
NOTES_FORMAT = 1


class _Record(msgspec.Struct, rename="camel", kw_only=True):
    pass


class Verdict(_Record):
    name: str
    passed: bool
    scored: bool = True
    explanation: str = ""
    judge_votes: list[bool] | None = None
    evidence: str | None = None


class Run(_Record):
    score: float = 0
    judge_cost_usd: float = 0
    error: str | None = None
    graders: list[Verdict] = []


class Grader(_Record):
    name: str
    type: str
    config: dict[str, Any] = {}


class Aggregates(_Record):
    score: float | None = None
    score_without: float | None = None


class CaseResult(_Record):
    name: str
    dir: str = ""
    graders: list[Grader] = []
    arms: dict[str, list[Run]] = {}
    aggregates: Aggregates = msgspec.field(default_factory=Aggregates)


class SuiteSettings(_Record):
    threshold: float = 0.7
    case_filter: str | None = None


class PlannedCase(_Record):
    name: str
    dir: str
    fingerprint: str = ""
    load_error: str | None = None


class Notes(_Record):
    """What skillhone adds, since Claude Code leaves out the cases that it did not load or start."""

    format: int = NOTES_FORMAT
    cases: list[PlannedCase] = []
    failure: str | None = None
    counted_usd: float = 0  # Claude Code's own cost leaves out the runs that were stopped.
    hit_ceiling: bool = False
    is_estimate: bool = False  # Some replies had no token counts, or their model has no price.
    used_own_prices: bool = False  # The config's, of which Claude Code knows nothing.


class Results(_Record):
    cases: list[CaseResult]
    schema_version: int = SCHEMA_VERSION
    started_at: str = ""
    cost_usd: float = 0
    partial: bool = False
    partial_reason: str | None = None
    suite: SuiteSettings = msgspec.field(default_factory=SuiteSettings)
    skillhone: Notes = msgspec.field(default_factory=Notes)


def parse(content: bytes, path: Path) -> Results:
    try:
        # msgspec's own decoder refuses the half of an emoji that JavaScript leaves when it cuts evidence.
        results = msgspec.convert(json.loads(content), Results)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise SkillhoneError(f"{path} is not a result of `claude plugin eval`: {error}") from error
    if results.schema_version > SCHEMA_VERSION or results.skillhone.format > NOTES_FORMAT:
        raise SkillhoneError(f"{path} is in a newer format. Update skillhone to read it.")
    return results


def with_notes(content: bytes, notes: Notes) -> bytes:
    """Claude Code's file, whole, with one more key."""
    return json.dumps(json.loads(content) | {"skillhone": msgspec.to_builtins(notes)}, indent=2).encode()
