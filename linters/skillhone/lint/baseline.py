"""The errors and warnings that a team has accepted for now, so that only new ones are reported.

A finding is known by its file, its rule and what it is about, never by its line. A file is known by its
path or, once that path is gone, by its content.
"""

import bisect
import json
import os
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import relative, resolve
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.workspace import Workspace
from skillhone.lint.findings import Finding
from skillhone.syntax.document import Document, KeyPath

VERSION = 1
_SAMPLED_LINES = 8
_PROSE = (("description",), ("when_to_use",))


class Entry(NamedTuple):
    identity: str  # A digest of the file's kind and description.
    sample: frozenset[str]  # Digests of its longest lines.
    findings: Counter[str]  # Fingerprints.


class Baseline(NamedTuple):
    folder: str
    entries: Mapping[str, Entry]  # By absolute path.


def read_baseline(path: str) -> Baseline:
    folder, name = os.path.dirname(path), relative(path, os.getcwd())
    try:
        with open(path, encoding="utf-8-sig") as file:
            stored = json.load(file)
        if stored["version"] != VERSION:
            raise SkillhoneError(f"{name} is no baseline, or one from another version of skillhone.")
        entries = {
            resolve(folder, each): Entry(
                str(entry["identity"]), frozenset(entry["sample"].split()), Counter(list(entry["findings"]))
            )
            for each, entry in stored["files"].items()
        }
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise SkillhoneError(
            f"{name} cannot be read as a baseline ({error}). Restore it, or delete it and run "
            "`skillhone check --write-baseline`."
        ) from error
    return Baseline(folder, entries)


def write_baseline(path: str, workspace: Workspace, findings: Iterable[Finding]) -> int:
    """Returns how many were recorded. The file is sorted, a finding a line, so that it merges well."""
    from skillhone.base.atomic import write_atomically

    folder = os.path.dirname(path)
    by_file: dict[File, list[str]] = {}
    for finding in findings:
        if finding.severity != "info" and (file := workspace.file(finding.path)):
            by_file.setdefault(file, []).append(_fingerprint(file, finding, folder))
    files = {
        relative(file.path, folder): {
            "identity": _identity(file),
            "sample": " ".join(sorted(map(_digest, _lines(file)[:_SAMPLED_LINES]))),
            "findings": sorted(fingerprints),
        }
        for file, fingerprints in by_file.items()
    }
    stored = {"version": VERSION, "files": dict(sorted(files.items()))}
    write_atomically(path, (json.dumps(stored, indent=2) + "\n").encode())
    return sum(map(len, by_file.values()))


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
        if all(finding.severity == "info" for finding in findings):
            return findings
        entry = self.baseline.entries.get(file.path) or self._before_its_move(file)
        if not entry:
            return findings
        left = entry.findings.copy()
        new = []
        for finding in findings:
            fingerprint = (
                "" if finding.severity == "info" else _fingerprint(file, finding, self.baseline.folder)
            )
            left[fingerprint] -= 1
            if left[fingerprint] < 0:
                new.append(finding)
        return new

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
        """New paths to old. Each vanished file has one heir at most, so that a copy counts as new."""
        gone = [path for path in self._by_identity.get(identity, ()) if not self.workspace.files.exists(path)]
        pairs = []
        for file in self._unrecorded_files().get(identity, ()) if gone else ():
            lines = set(map(_digest, _lines(file)))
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


def _fingerprint(file: File, finding: Finding, folder: str) -> str:
    """The rule, the key, the marked text, and the names in the message's first sentence."""
    document, span = file.document, finding.location.span
    keys = _keys_at(document, span.start)
    marked = " ".join(document.text[span.start : span.end].split())
    # Rewording a description, or the first line of a file, does not make an old fault new.
    whole_prose = keys in _PROSE and span in (document.span(keys), document.key_span(keys))
    about = "" if whole_prose or (span.start == 0 and finding.location.end_line == 1) else marked
    fault = re.split(r"\. (?=[A-Z`])", finding.message, maxsplit=1)[0]
    quoted = (each for each in re.findall("`([^`]*)`", fault) if each.rstrip("…") not in marked)
    # These change when a folder is renamed.
    own = {*re.split(r"[/:]", relative(file.path, folder).removesuffix(".md"))}
    own.add(file.scope.prefix.rstrip(":"))
    names = [
        part for each in quoted for part in re.split(r"[/:]", each) if part.removesuffix(".md") not in own
    ]
    fields = [key for key in keys if isinstance(key, str)]
    return f"{finding.rule} {_digest(json.dumps([fields, about, names]))}"


def _keys_at(document: Document, offset: int) -> KeyPath:
    """The innermost key or item around an offset."""
    starts = _key_starts(document)
    at = bisect.bisect_right(starts, offset, key=lambda pair: pair[0])
    keys = starts[at - 1][1] if at else ()
    while keys and document.span(keys).end < offset:
        keys = keys[:-1]
    return keys


@lru_cache(maxsize=1)
def _key_starts(document: Document) -> list[tuple[int, KeyPath]]:
    starts = (((key or value).start, keys) for keys, (key, value) in document.places.items())
    return sorted(starts, key=lambda pair: (pair[0], len(pair[1])))


def _identity(file: File) -> str:
    return _digest(f"{file.kind} {file.description if isinstance(file, Component) else ''}")


def _lines(file: File) -> list[str]:
    """The longest, which are the most telling, first."""
    lines = {line.strip() for line in file.document.text.split("\n")} - {"", "---"}
    return sorted(lines, key=lambda line: (-len(line), line))


def _digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"
