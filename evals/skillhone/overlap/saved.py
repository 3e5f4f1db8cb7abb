"""The latest judged findings on each skill, kept so that an editor can show them.

They are filed under the skill's path, so a run from any folder, full or partial, adds to the same record.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import msgspec

from skillhone.jobs import store
from skillhone.overlap.catalog import Catalog, Skill
from skillhone.overlap.plan import Plan
from skillhone.overlap.report import Finding, OverlapReport
from skillhone.overlap.verdicts import fingerprint


class _Record(msgspec.Struct):
    finding: Finding
    model: str
    timestamp: str
    fingerprints: tuple[str, str]  # Of this skill and the other, when they were judged.


class SavedFinding(NamedTuple):
    other: Skill
    finding: Finding
    model: str
    timestamp: str
    stale: bool  # One of the two has changed since, in a way that the judge would see.


def save(plan: Plan, report: OverlapReport) -> None:
    """Record what the run found. Earlier findings that it did not settle stay."""
    found = {(finding.skill_a, finding.skill_b): finding for finding in report.findings}
    unjudged = {(pair.skill_a, pair.skill_b) for pair in report.not_judged}
    records = {skill: _read(skill) for skill in plan.catalog.skills}
    before = {skill: dict(own) for skill, own in records.items()}
    _drop_outgrown(records, plan)
    for pair in plan.pairs:
        folders = (pair.a.folder, pair.b.folder)
        for skill, other in ((pair.a, pair.b), (pair.b, pair.a)):
            if folders in found:
                seen = _fingerprints(skill, other)
                records[skill][_key(other)] = _Record(
                    found[folders], report.model_used, report.timestamp, seen
                )
            elif folders not in unjudged:
                records[skill].pop(_key(other), None)
    for skill, own in records.items():
        if own != before[skill]:
            store.save(_file(skill), own)


def paths_with_findings(skills: Iterable[Skill]) -> set[str]:
    """Those on either side of a finding on one of these skills."""
    return {path for skill in skills for other in _read(skill) for path in (skill.path, other)}


def load(skill: Skill, catalog: Catalog) -> list[SavedFinding]:
    """The findings on a skill, which may have unsaved edits, against those still in the catalog."""
    return [
        SavedFinding(other, record.finding, record.model, record.timestamp, _is_stale(record, skill, other))
        for path, record in _read(skill).items()
        if (other := catalog.by_path.get(path)) and not catalog.is_intended(skill, other)
    ]


def _drop_outgrown(records: dict[Skill, dict[str, _Record]], plan: Plan) -> None:
    """A skill that was rewritten until a pair left its shortlist will never have that pair judged again."""
    checked = set(plan.catalog.to_check)
    shortlisted = {frozenset((pair.a, pair.b)) for pair in plan.pairs}
    for skill, own in records.items():
        for other in filter(None, [plan.catalog.by_path.get(path) for path in own]):
            pair = frozenset((skill, other))
            if pair & checked and pair not in shortlisted and _is_stale(own[other.path], skill, other):
                del own[other.path]


def _is_stale(record: _Record, skill: Skill, other: Skill) -> bool:
    # A record from 0.1.0 was judged without the steps and the output.
    without = (side._replace(steps="", output="") for side in (skill, other))
    return record.fingerprints not in (_fingerprints(skill, other), _fingerprints(*without))


def _fingerprints(skill: Skill, other: Skill) -> tuple[str, str]:
    return fingerprint(skill), fingerprint(other)


def _key(skill: Skill) -> str:
    """Its path, unless that holds bytes that JSON cannot."""
    return skill.path.encode(errors="replace").decode()


def _read(skill: Skill) -> dict[str, _Record]:
    """By the path of the other skill."""
    return store.load(_file(skill), dict[str, _Record]) or {}


def _file(skill: Skill) -> Path:
    return store.folder("overlap", "findings", store.digest(skill.path) + ".json")
