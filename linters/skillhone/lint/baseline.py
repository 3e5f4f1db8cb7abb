"""The errors and warnings that a team has accepted for now, so that only new ones are reported.

A file is known by its path or, once that path is gone, by its content.
"""

import json
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeVar

from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import relative, resolve
from skillhone.claude.disk import checkout
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.workspace import Workspace
from skillhone.lint.findings import Finding
from skillhone.lint.fingerprints import Fingerprints, digest
from skillhone.lint.positions import Lines

Item = TypeVar("Item")

VERSION = 2
_SAMPLED_LINES = 8


class Entry(NamedTuple):
    identity: str  # A digest of the file's kind and description.
    sample: frozenset[str]  # Digests of its longest lines.
    findings: Counter[str]  # Fingerprints.


class Baseline(NamedTuple):
    folder: str
    version: int
    entries: Mapping[str, Entry]  # By absolute path.


def parse_baseline(path: str, content: bytes) -> Baseline:
    folder, name = os.path.dirname(path), relative(path, os.getcwd())
    try:
        stored = json.loads(content)
        if stored["version"] not in (1, VERSION):
            raise SkillhoneError(f"{name} is no baseline, or one from another version of skillhone.")
        entries = {
            resolve(folder, file): Entry(
                str(entry["identity"]),
                frozenset(entry["sample"].split()),
                Counter(map(str, entry["findings"])),
            )
            for file, entry in stored["files"].items()
        }
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise SkillhoneError(
            f"{name} cannot be read as a baseline ({error}). Restore it, or delete it and run "
            "`skillhone check --write-baseline`."
        ) from error
    return Baseline(folder, stored["version"], entries)


def write_baseline(path: str, workspace: Workspace, findings: Iterable[Finding]) -> int:
    """Returns how many were recorded. The file is sorted, a finding a line, so that it merges well."""
    from skillhone.base.atomic import write_atomically

    folder = os.path.dirname(path)
    by_file: dict[File, list[Finding]] = {}
    for finding in (finding.on_hook for finding in findings):
        if finding.severity != "info" and (file := workspace.file(finding.path)) and not _is_private(file):
            by_file.setdefault(file, []).append(finding)
    files = {}
    for file, accepted in by_file.items():
        fingerprints = Fingerprints(file)
        files[relative(file.path, folder)] = {
            "identity": _identity(file),
            "sample": " ".join(sorted(map(digest, _lines(file)[:_SAMPLED_LINES]))),
            "findings": sorted(part for finding in accepted for part in fingerprints.of(finding)),
        }
    stored = {"version": VERSION, "files": dict(sorted(files.items()))}
    write_atomically(path, (json.dumps(stored, indent=2) + "\n").encode())
    return sum(map(len, by_file.values()))


def _is_private(file: File) -> bool:
    """Personal settings can hold secrets, which a checksum of a line would give away."""
    return os.path.basename(file.path) == "settings.local.json" and not checkout.is_tracked(file.path)


class Filter:
    """Takes a baseline's findings out of a workspace's."""

    def __init__(self, baseline: Baseline, workspace: Workspace) -> None:
        self.baseline = baseline
        self.workspace = workspace
        self._by_identity: dict[str, list[str]] = {}
        for path, entry in baseline.entries.items():
            self._by_identity.setdefault(entry.identity, []).append(path)
        self._unrecorded: dict[str, list[File]] | None = None
        self._moves: dict[str, dict[str, str]] = {}

    def new_findings(self, file: File, findings: list[Finding]) -> list[Finding]:
        serious = [finding for finding in findings if finding.severity != "info"]
        entry = serious and (self.baseline.entries.get(file.path) or self._before_its_move(file))
        if not entry:
            return findings
        match = self._accepted_in_version_1 if self.baseline.version == 1 else self._accepted
        accepted = Counter(match(file, entry, serious))
        return [finding for finding in findings if not _take(accepted, finding)]

    def _accepted(self, file: File, entry: Entry, findings: list[Finding]) -> list[Finding]:
        fingerprints, left = Fingerprints(file), entry.findings.copy()
        accepted = []
        for finding in findings:
            parts = Counter(fingerprints.of(finding))
            if all(left[part] >= number for part, number in parts.items()):
                left.subtract(parts)
                accepted.append(finding)
        return accepted

    def _accepted_in_version_1(self, file: File, entry: Entry, findings: list[Finding]) -> list[Finding]:
        """An entry that fits no finding exactly stands for one of its rule, on a line that may be as old."""
        fingerprints, left = Fingerprints(file), entry.findings.copy()
        accepted, unmatched = [], []
        for finding in findings:
            if _take(left, fingerprints.of_version_1(finding, self.baseline.folder)):
                accepted.append(finding)
            else:
                unmatched.append(finding)
        rules = Counter(fingerprint.partition(" ")[0] for fingerprint in left.elements())
        lines, new_lines = Lines(file.document.text), _new_lines(file, entry)
        for finding in unmatched:
            if lines.text_of(finding.location.line).strip() not in new_lines and _take(rules, finding.rule):
                accepted.append(finding)
        return accepted

    def forget(self) -> None:
        """After files have come or gone."""
        self._unrecorded = None
        self._moves.clear()

    def _before_its_move(self, file: File) -> Entry | None:
        identity = _identity(file)
        if identity not in self._moves:
            self._moves[identity] = self._find_moves(identity)
        return self.baseline.entries.get(self._moves[identity].get(file.path, ""))

    def _find_moves(self, identity: str) -> dict[str, str]:
        """New paths to old. An old path is given to one file only, so that a copy counts as new."""
        gone = [path for path in self._by_identity.get(identity, ()) if not self.workspace.files.exists(path)]
        if not gone:
            return {}
        pairs = []
        for file in self._unrecorded_files().get(identity, ()):
            lines = set(map(digest, _lines(file)))
            for old in gone:
                sample = self.baseline.entries[old].sample
                if (shared := len(sample & lines)) * 2 > len(sample):
                    same_parts = len(set(old.split(os.sep)) & set(file.path.split(os.sep)))
                    pairs.append((-shared / len(sample), -same_parts, file.path, old))
        moves: dict[str, str] = {}
        unclaimed = set(gone)
        for *_, new, old in sorted(pairs):
            if new not in moves and old in unclaimed:
                moves[new] = old
                unclaimed.remove(old)
        return moves

    def _unrecorded_files(self) -> dict[str, list[File]]:
        if self._unrecorded is None:
            self._unrecorded = {}
            for file in self.workspace.all_files:
                if file.path not in self.baseline.entries:
                    self._unrecorded.setdefault(_identity(file), []).append(file)
        return self._unrecorded


def _take(stock: Counter[Item], item: Item) -> bool:
    """Use one up, if there is one."""
    if stock[item] <= 0:
        return False
    stock[item] -= 1
    return True


def _new_lines(file: File, entry: Entry) -> set[str]:
    """Those that would be in the entry's sample, had the file held them then."""
    lines = _lines(file)
    if len(entry.sample) == _SAMPLED_LINES:
        while lines and digest(lines[-1]) not in entry.sample:
            lines.pop()
    return {line for line in lines if digest(line) not in entry.sample}


def _identity(file: File) -> str:
    return digest(f"{file.kind} {file.description if isinstance(file, Component) else ''}")


def _lines(file: File) -> list[str]:
    """The longest, which are the most telling, first."""
    lines = {line.strip() for line in file.document.text.split("\n")} - {"", "---"}
    return sorted(lines, key=lambda line: (-len(line), line))
