"""Reads the queries in an eval file, whatever its shape."""

import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from skillhone.base.memo import remembered
from skillhone.base.paths import is_inside
from skillhone.base.wording import code
from skillhone.claude.disk.components import Component
from skillhone.lint.findings import Problem
from skillhone.lint.suggest import near_miss
from skillhone.syntax.document import Document, KeyPath, Span
from skillhone.syntax.schema import as_dict

_EXAMPLE = '`{"query": "...", "should_trigger": true}`'
# For each key that names an entry's subject: its kind, and whether it should trigger.
_SUBJECT_KEYS = {
    "expected_skill": ("skill", True),
    "unexpected_skill": ("skill", False),
    "expected_agent": ("agent", True),
    "unexpected_agent": ("agent", False),
}
# Other tools put the skill's name beside `should_trigger`, under one of these.
_LABEL_KEYS = ("skill", "skill_name", "target_skill", "target")
# A saved result repeats its query.
_RESULT_KEYS = {"pass", "passed", "triggered", "triggers", "trigger_rate"}
_TEXT_KEYS = ("query", "prompt")
_OF_OTHER_RUNNERS = ("turns", "messages", "conversation", "steps", "expect", "assert", "rubric", "criteria")
# Lists of bare queries.
_TEXT_LISTS = {"should_trigger": True, "should_not_trigger": False}


class Query(NamedTuple):
    text: str
    should_trigger: bool
    document: Document
    keys: KeyPath  # Of the text.
    max_turns: int | None = None
    # Set when the entry says what it is about, as those of `tests` do.
    name: str | None = None
    kind: str | None = None
    span: Span | None = None  # Instead of the keys, for the body of a suite's prompt.md.
    # The name is from a label, which in the skill's own folder may mean something else.
    is_labelled: bool = False

    @property
    def at(self) -> KeyPath | Span:
        return self.span or self.keys

    @property
    def entry(self) -> KeyPath:
        """In a list of bare queries, the text is the whole entry."""
        return self.keys if isinstance(self.keys[-1], int) else self.keys[:-1]

    def is_about(self, subject: Component) -> bool:
        if self.is_labelled and subject.is_skill_file and is_inside(self.document.path, subject.folder):
            return True
        return self.kind in (None, subject.kind) and self.name in (None, subject.name, subject.qualified_name)


class EvalFile(NamedTuple):
    """A file of another kind, such as saved results, has no queries and no faults."""

    queries: list[Query]
    problems: list[Problem]
    empty: bool = False


@remembered
def read(document: Document) -> EvalFile:
    """Several shapes share the name evals.json, so the content decides."""
    if fault := document.fault:
        return EvalFile([], [Problem(fault.span, f"This file cannot be read: {fault.message}.")])
    if (bare := _bare_queries(document)).queries:
        return bare
    keys = _entry_list(document)
    entries = [] if keys is None else document.get(keys)
    if os.path.basename(document.path) != "evals.json" and not any(map(_is_known_entry, entries)):
        return EvalFile([], [])
    if keys is None:
        lists = (value for value in as_dict(document.data).values() if isinstance(value, list))
        if any(_is_foreign(entry) for value in lists for entry in value):
            return EvalFile([], [])
        return EvalFile([], [Problem((), f"This must be a list of entries such as {_EXAMPLE}.")])
    if not entries:
        return EvalFile(
            [], [Problem(keys, f"This list is empty. Add entries such as {_EXAMPLE}.")], empty=True
        )
    found = [item for index in range(len(entries)) for item in _read_entry(document, (*keys, index))]
    return EvalFile(
        [item for item in found if isinstance(item, Query)],
        [item for item in found if isinstance(item, Problem)],
    )


def _bare_queries(document: Document) -> EvalFile:
    found = EvalFile([], [])
    for key, should_trigger in _TEXT_LISTS.items():
        if isinstance(texts := document.get((key,)), list):
            for index, text in enumerate(texts):
                if reason := why_unusable(text):
                    found.problems.append(Problem((key, index), reason))
                else:
                    found.queries.append(Query(text, should_trigger, document, (key, index)))
    return found


def _entry_list(document: Document) -> KeyPath | None:
    places: list[KeyPath] = [(), ("evals",), ("tests",)]
    if isinstance(document.data, dict):
        for key, entries in document.data.items():
            if isinstance(entries, list) and any(map(_is_routing_entry, entries)):
                places.append((key,))
    return next((keys for keys in places if isinstance(document.get(keys), list)), None)


def why_unusable(text: Any) -> str | None:
    """Why this cannot be sent as a query."""
    if not isinstance(text, str) or not text.strip():
        return "A query must be text, and not blank."
    if re.match(r"\s*/[^\s/]*(\s|$)", text):  # A path, such as /var/log, goes to the model.
        return "A query that starts with `/name` may be run as a command, without being routed. Reword it."
    if re.search("[\ud800-\udfff\ufffd]", text):
        return "This query has a damaged character. Save the file as UTF-8."
    return None


def _is_routing_entry(entry: Any) -> bool:
    if not _is_known_entry(entry) or entry.keys() & _RESULT_KEYS:
        return False
    return not entry.keys().isdisjoint(("should_trigger", *_SUBJECT_KEYS))


def _is_known_entry(entry: Any) -> bool:
    """Other tools keep their files in `evals` too."""
    if not isinstance(entry, dict) or not {"query", "prompt"} & entry.keys():
        return False
    return any(key.startswith(("should", "expected_", "unexpected_")) for key in entry)


def _is_foreign(entry: Any) -> bool:
    """A case for a runner of the repository's own: a conversation or a task, with no word on triggering."""
    if not isinstance(entry, dict) or any(key.startswith("should") or key in _SUBJECT_KEYS for key in entry):
        return False
    is_misspelt = any(key not in _TEXT_KEYS and near_miss(key, _TEXT_KEYS) for key in entry)
    return not is_misspelt and any(key.startswith(_OF_OTHER_RUNNERS) for key in entry)


def _read_entry(document: Document, keys: KeyPath) -> Iterator[Query | Problem]:
    entry = document.get(keys)
    if not isinstance(entry, dict) or entry.keys().isdisjoint(_TEXT_KEYS):
        if not _is_foreign(entry):
            yield Problem(keys, f"This entry has no `query`. Write it as {_EXAMPLE}.")
        return
    key = "query" if "query" in entry else "prompt"
    text, turns = entry[key], entry.get("max_turns")
    expected = _expectation(entry, keys)
    if isinstance(expected, Problem):
        yield expected
    elif reason := why_unusable(text):
        # Tasks are written for other tools, where a slash command is a fine prompt.
        if not (is_task(entry, keys) and str(text).startswith("/")):
            yield Problem((*keys, key), reason)
    elif turns is not None and (type(turns) not in (int, float) or turns < 1 or turns % 1):
        yield Problem((*keys, "max_turns"), "`max_turns` must be a whole number from 1 up.")
    else:
        query = Query(text, expected[0], document, (*keys, key), turns and int(turns), *expected[1:])
        label = next((entry[name] for name in _LABEL_KEYS if isinstance(entry.get(name), str)), "")
        if label and not query.kind:
            query = query._replace(name=label.strip("/").rpartition("/")[2], kind="skill", is_labelled=True)
        yield query


def _expectation(entry: dict[str, Any], keys: KeyPath) -> tuple[bool, str | None, str | None] | Problem:
    """Whether the subject should trigger, and its name and kind if the entry gives them."""
    for key, (kind, should_trigger) in _SUBJECT_KEYS.items():
        if (name := entry.get(key)) is not None:
            wrong = Problem((*keys, key), f"`{key}` must be the name of one {kind}.")
            return (should_trigger, name, kind) if name and isinstance(name, str) else wrong
    for key in ("expected_skills", "expected_skill_one_of"):
        if entry.get(key):
            return Problem((*keys, key), "A case ends at the first skill. Name that one in `expected_skill`.")
    if "should_trigger" in entry:
        value = entry["should_trigger"]
        wrong = Problem(
            (*keys, "should_trigger"), "`should_trigger` must be `true` or `false`, without quotes."
        )
        return (value, None, None) if isinstance(value, bool) else wrong
    for kind in ("skill", "agent"):
        if f"expected_{kind}" in entry:
            return False, None, kind
    if misspelt := near_miss("should_trigger", entry):
        return Problem((*keys, misspelt), f"{code(misspelt)} must be spelt `should_trigger`.")
    if is_task(entry, keys):
        return "negative" not in str(entry.get("scenario_type")).lower(), None, None
    return Problem(keys, "This entry needs `should_trigger`, set to `true` or `false`.")


def is_task(entry: dict[str, Any], keys: KeyPath) -> bool:
    """An eval of what the skill produces, as skill-creator writes them."""
    if {"should_trigger", *_SUBJECT_KEYS} & entry.keys():
        return False
    return keys[0] == "evals" or any(key.startswith(("expect", "assert", "scenario")) for key in entry)
