"""The queries in a skill's eval files, whatever their shape, and how many skills have any."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from skillhone.base.errors import SkillhoneError
from skillhone.base.wording import code
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.scopes import Project
from skillhone.claude.setup.losses import own_loss
from skillhone.claude.setup.session import unlisted
from skillhone.lint import edits
from skillhone.lint.findings import Edit, Problem
from skillhone.lint.suggest import near_miss
from skillhone.syntax.document import Document, KeyPath, Span

_EXAMPLE = '`{"query": "...", "should_trigger": true}`'


class Query(NamedTuple):
    text: str
    should_trigger: bool
    document: Document
    keys: KeyPath  # Of the text. Its entry is at `keys[:-1]`.
    max_turns: int | None = None
    skill: str | None = None  # Set when the entry names its skill, as those of `tests` do.

    def is_about(self, skill: Component) -> bool:
        return self.skill in (None, skill.name, skill.qualified_name)


class EvalFile(NamedTuple):
    """A file of another kind, such as saved results, has no queries and no faults."""

    queries: list[Query]
    faults: list[Problem]
    empty: bool = False


class Coverage(NamedTuple):
    total: int
    missing: list[Component]

    @property
    def covered(self) -> int:
        return self.total - len(self.missing)

    @property
    def percent(self) -> float:
        return 100 * self.covered / self.total if self.total else 100


class Addition(NamedTuple):
    """An insertion into a file, which may not exist yet."""

    document: Document
    edit: Edit
    added: list[tuple[str, bool]]

    @property
    def text(self) -> str:
        return "\ufeff" * self.document.bom + edits.apply(self.document.text, [self.edit])


def own_eval_files(skill: Component) -> list[Document]:
    """The files in the skill's `evals` folder that are named like evals."""
    workspace = skill.scope.workspace
    if "evals" not in workspace.files.folder(skill.folder).folders:
        return []
    folder = os.path.join(skill.folder, "evals")
    files = (workspace.file(os.path.join(folder, name)) for name in workspace.files.folder(folder).files)
    return [file.document for file in files if file and file.kind == "evals"]


def eval_files(skill: Component) -> list[Document]:
    """Its own files, then the YAML `tests` in the `evals` folder of its plugin, marketplace or project."""
    scope, files = skill.scope, skill.scope.workspace.files
    roots = [scope.directory if isinstance(scope, Project) else scope.root]
    if isinstance(scope, Plugin) and scope.marketplace:
        roots.append(scope.marketplace.root)
    found = own_eval_files(skill)
    for root in roots:
        if "evals" in files.folder(root).folders:
            folder = os.path.join(root, "evals")
            names = (name for name in files.folder(folder).files if name.endswith((".yaml", ".yml")))
            documents = (files.document(os.path.join(folder, name)) for name in names)
            found += [each for each in documents if "expected_skill" in each.text and each not in found]
    return found


def queries_of(skill: Component) -> list[Query]:
    return [
        query for document in eval_files(skill) for query in read(document).queries if query.is_about(skill)
    ]


def needs_evals(skill: Component) -> bool:
    """Not a skill that its author keeps from the model, with `disable-model-invocation` or `paths`."""
    kept_back = not skill.model_invocable or (unlisted(skill) and not skill.in_plugin)
    return skill.kind == "skill" and not own_loss(skill) and not kept_back


def has_evals(skill: Component) -> bool:
    if not eval_files(skill):
        return False
    own = own_eval_files(skill)
    if any(read(document).faults for document in own):
        return False
    return any(query.skill or query.document in own for query in queries_of(skill))


def coverage(skills: Iterable[Component]) -> Coverage:
    needing = list(filter(needs_evals, skills))
    return Coverage(len(needing), [skill for skill in needing if not has_evals(skill)])


@lru_cache(maxsize=64)
def read(document: Document) -> EvalFile:
    """Several shapes share the name evals.json, so the content decides."""
    if fault := document.fault:
        return EvalFile([], [Problem(fault.span, f"This file cannot be read: {fault.message}.")])
    keys = next((keys for keys in ((), ("evals",), ("tests",)) if isinstance(document.get(keys), list)), None)
    entries = [] if keys is None else document.get(keys)
    if os.path.basename(document.path) != "evals.json" and not any(map(_is_known_entry, entries)):
        return EvalFile([], [])
    if keys is None:
        return EvalFile([], [Problem((), f"This must be a list of entries such as {_EXAMPLE}.")])
    if not entries:
        return EvalFile(
            [], [Problem(keys, f"This list is empty. Add entries such as {_EXAMPLE}.")], empty=True
        )
    found = [each for index in range(len(entries)) for each in _read_entry(document, (*keys, index))]
    return EvalFile([e for e in found if isinstance(e, Query)], [e for e in found if isinstance(e, Problem)])


def why_unusable(text: Any) -> str | None:
    """Why this cannot be sent as a query."""
    if not isinstance(text, str) or not text.strip():
        return "A query must be text, and not blank."
    if text.lstrip().startswith("/"):
        return "Claude Code runs a query that starts with `/` as a command, without routing it. Reword it."
    if re.search("[\ud800-\udfff\ufffd]", text):
        return "This query has a damaged character. Save the file as UTF-8."
    return None


def _is_known_entry(entry: Any) -> bool:
    """Other tools keep their files in `evals` too."""
    if not isinstance(entry, dict) or not {"query", "prompt"} & entry.keys():
        return False
    return any(key.startswith(("should", "expected_", "unexpected_")) for key in entry)


def _read_entry(document: Document, keys: KeyPath) -> Iterator[Query | Problem]:
    entry = document.get(keys)
    if not isinstance(entry, dict) or not {"query", "prompt"} & entry.keys():
        yield Problem(keys, f"This entry has no `query`. Write it as {_EXAMPLE}.")
        return
    key = "query" if "query" in entry else "prompt"
    text, turns = entry[key], entry.get("max_turns")
    expected = _expectation(entry, keys)
    if isinstance(expected, Problem):
        yield expected
    elif reason := why_unusable(text):
        # Tasks are written for other tools, where a slash command is a fine prompt.
        if not (_is_task(entry, keys) and str(text).startswith("/")):
            yield Problem((*keys, key), reason)
    elif turns is not None and (type(turns) not in (int, float) or turns < 1 or turns % 1):
        yield Problem((*keys, "max_turns"), "`max_turns` must be a whole number from 1 up.")
    else:
        yield Query(text, expected[0], document, (*keys, key), turns and int(turns), expected[1])


def _expectation(entry: dict[str, Any], keys: KeyPath) -> tuple[bool, str | None] | Problem:
    """Whether the skill should trigger, and its name if the entry gives one."""
    for key, should_trigger in (("expected_skill", True), ("unexpected_skill", False)):
        if (name := entry.get(key)) is not None:
            wrong = Problem((*keys, key), f"`{key}` must be the name of one skill.")
            return (should_trigger, name) if name and isinstance(name, str) else wrong
    for key in ("expected_skills", "expected_skill_one_of"):
        if entry.get(key):
            return Problem((*keys, key), "A case ends at the first skill. Name that one in `expected_skill`.")
    if "should_trigger" in entry:
        value = entry["should_trigger"]
        wrong = Problem(
            (*keys, "should_trigger"), "`should_trigger` must be `true` or `false`, without quotes."
        )
        return (value, None) if isinstance(value, bool) else wrong
    if "expected_skill" in entry:
        return False, None
    if misspelt := near_miss("should_trigger", entry):
        return Problem((*keys, misspelt), f"{code(misspelt)} must be spelt `should_trigger`.")
    if _is_task(entry, keys):
        return "negative" not in str(entry.get("scenario_type")).lower(), None
    return Problem(keys, "This entry needs `should_trigger`, set to `true` or `false`.")


def _is_task(entry: dict[str, Any], keys: KeyPath) -> bool:
    """An eval of what the skill produces, as skill-creator writes them."""
    if {"should_trigger", "expected_skill"} & entry.keys():
        return False
    return keys[0] == "evals" or any(key.startswith(("expect", "assert", "scenario")) for key in entry)


def plain(text: str) -> str:
    """What two spellings of one query have in common."""
    return " ".join(text.casefold().split())


def add_queries(skill: Component, queries: Iterable[tuple[str, bool]]) -> Addition:
    """Append those (query, should_trigger) that the skill lacks. Nothing is written, and no text changes."""
    document = _file_to_extend(skill)
    known = {plain(query.text) for query in queries_of(skill)}
    added = []
    for text, should_trigger in queries:
        if not why_unusable(text) and plain(text) not in known:
            known.add(plain(text))
            added.append((text, should_trigger))
    entries = [
        json.dumps({"query": text, "should_trigger": wanted}, ensure_ascii=False) for text, wanted in added
    ]
    newline = document.newline
    if document.data:
        start, at = document.span((len(document.data) - 1,))
        gap = document.text[len(document.text[:start].rstrip()) : start]
        new = "".join(f",{gap}{entry}" for entry in entries)
    else:
        at = document.text.find("[") + 1
        new = ",".join(f"{newline}  {entry}" for entry in entries) + newline
        new = new if at else f"[{new}]{newline}"
    return Addition(document, Edit(Span(at, at), new if added else ""), added)


def _file_to_extend(skill: Component) -> Document:
    """evals.json, unless it holds tasks for another tool, which would not expect our entries."""
    files = skill.scope.workspace.files
    for name in ("evals.json", "trigger_eval.json"):
        path = os.path.join(skill.folder, "evals", name)
        if not files.exists(path):
            return Document(path, "", "json")
        document = files.document(path)
        if document.syntax == "json" and not document.text.strip():
            return document
        if document.fault or "\ufffd" in document.text:
            cause = document.fault.message if document.fault else "it is not UTF-8"
            raise SkillhoneError(f"cannot add queries to {path}: {cause}")
        entries = document.data
        if isinstance(entries, list) and not any(isinstance(e, dict) and _is_task(e, (0,)) for e in entries):
            return document
    raise SkillhoneError(f"cannot add queries to {path}: it is not a list of queries")
