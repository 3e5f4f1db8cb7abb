"""What earlier runs found: for reuse, to spot flaky cases, and for the editor to show.

Each case has a file of its own, so runs side by side keep each other's results.
"""

import time
from pathlib import Path

import msgspec

from skillhone.jobs import store
from skillhone.routing.results import Case, Result

# Enough to go back and forth between wordings, branches and models.
_ENTRIES_PER_CASE = 20


class Entry(msgspec.Struct):
    """A case's latest result on one set of inputs."""

    listing: str  # A digest of what the model was offered.
    setup: str  # A digest of the model, endpoint, options and Claude Code version.
    model: str
    time: float
    result: Result
    has_passed: bool
    has_failed: bool


def reusable(case: Case, listing: str, setup: str, *, failures: bool = False) -> Result | None:
    """An earlier pass, or with `failures` any verdict, unless the case is flaky on these inputs."""
    entry = _find(_load(case), listing, setup)
    if entry is None or entry.result.outcome == "error" or (entry.has_passed and entry.has_failed):
        return None
    if entry.has_failed and not failures:
        return None
    return msgspec.structs.replace(entry.result, case=case, cached=True)


def record(result: Result, listing: str, setup: str, model: str, *, failed: bool) -> Result:
    """Save a result, and return it marked as flaky if it is. `failed` says that one of its runs did."""
    entries = _load(result.case)
    earlier = _find(entries, listing, setup)
    has_passed = result.passes > 0 or bool(earlier and earlier.has_passed)
    has_failed = failed or bool(earlier and earlier.has_failed)
    result = msgspec.structs.replace(result, flaky=has_passed and has_failed)
    # An outage says nothing about the case, so the last verdict stands.
    kept = earlier.result if earlier and result.outcome == "error" and not failed else result
    others = [entry for entry in entries if entry is not earlier]
    latest = Entry(listing, setup, model, time.time(), kept, has_passed, has_failed)
    store.save(_path(result.case), [latest, *others][:_ENTRIES_PER_CASE])
    return result


def check_writable() -> None:
    store.check_writable(store.folder("routing"))


def latest(case: Case, listing: str) -> Entry | None:
    """The newest entry for this listing or, failing that, the newest of all."""
    entries = _load(case)
    return next((entry for entry in entries if entry.listing == listing), entries[0] if entries else None)


def _find(entries: list[Entry], listing: str, setup: str) -> Entry | None:
    return next((entry for entry in entries if (entry.listing, entry.setup) == (listing, setup)), None)


def _load(case: Case) -> list[Entry]:
    return store.load(_path(case), list[Entry]) or []


def _path(case: Case) -> Path:
    name = f"agent {case.skill}" if case.agent else case.skill
    return store.folder("routing", store.digest(name, case.query, case.should_trigger) + ".json")
