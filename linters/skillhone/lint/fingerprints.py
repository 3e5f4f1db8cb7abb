"""How a baseline knows a finding again: by its rule and what it marks, never by its line or its message."""

import bisect
import json
import re
import zlib

from skillhone.base.paths import relative
from skillhone.claude.disk.components import Component, File
from skillhone.lint.findings import Finding, Location
from skillhone.lint.registry import rule_named

_PROSE = (("description",), ("when_to_use",))


class Fingerprints:
    """Of the findings in one file."""

    def __init__(self, file: File) -> None:
        self.file = file
        starts = (((key or value).start, keys) for keys, (key, value) in file.document.places.items())
        self._key_starts = sorted(starts, key=lambda pair: (pair[0], len(pair[1])))

    def of(self, finding: Finding) -> list[str]:
        """One for each of its places in the file, and for each other skill that it involves."""
        subjects = [self._subject(finding.location)]
        for place, _ in finding.related:
            if place.path == self.file.path:
                subjects.append(self._subject(place))
            elif (rule := rule_named(finding.rule)) and "scope" in rule.on:
                other = self.file.scope.workspace.file(place.path)
                subjects.append([other.stem if isinstance(other, Component) else ""])
        return [f"{finding.rule} {digest(json.dumps(subject))}" for subject in subjects]

    def of_version_1(self, finding: Finding, folder: str) -> str:
        """Version 1 added the names in the message, so this fits only while those stay the same."""
        span = finding.location.span
        marked = " ".join(self.file.document.text[span.start : span.end].split())
        first_sentence = re.split(r"\. (?=[A-Z`])", finding.message, maxsplit=1)[0]
        quoted = [text for text in re.findall("`([^`]*)`", first_sentence) if text.rstrip("…") not in marked]
        own = re.split(r"[/:]", relative(self.file.path, folder).removesuffix(".md"))
        own.append(self.file.scope.prefix.rstrip(":"))
        parts = [part for text in quoted for part in re.split(r"[/:]", text)]
        names = [part for part in parts if part.removesuffix(".md") not in own]
        return f"{finding.rule} {digest(json.dumps([*self._subject(finding.location), names]))}"

    def _subject(self, location: Location) -> list[object]:
        """The innermost key around the place, and the text that it marks."""
        document, span = self.file.document, location.span
        at = bisect.bisect_right(self._key_starts, span.start, key=lambda pair: pair[0])
        keys = self._key_starts[at - 1][1] if at else ()
        while keys and document.span(keys).end < span.start:
            keys = keys[:-1]
        marked = " ".join(document.text[span.start : span.end].split())
        # Rewording a description, or the first line of a file, does not make an old fault new.
        is_whole_prose = keys in _PROSE and span in (document.span(keys), document.key_span(keys))
        if is_whole_prose or (span.start == 0 and location.end_line == 1):
            marked = ""
        return [[key for key in keys if isinstance(key, str)], marked]


def digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"
