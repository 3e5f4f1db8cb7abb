"""How `claude plugin eval` finds a plugin's cases, and puts each together from its files."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile
from typing import Any, NamedTuple

from skillhone.base.memo import remembered
from skillhone.base.paths import ancestors, relative
from skillhone.claude.disk.components import File
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.known import suites as known
from skillhone.syntax.document import Document, KeyPath, Span
from skillhone.syntax.schema import Mismatch, as_dict, departure, mismatches

REJECTED = "Claude Code rejects this case."
_CASE_FILES = ("prompt.md", "case.yaml")
_PROGRAMS = (".sh", ".py", ".js", ".mjs", ".ts", ".rb", ".go", "Makefile", "justfile")
_PLAIN_FOLDERS = r"[A-Za-z0-9][\w.@+-]*+(/[A-Za-z0-9][\w.@+-]*+){0,7}"


class Value(NamedTuple):
    """A value of a case, and where it is written."""

    data: Any
    document: Document
    at: KeyPath | Span

    def find(self, part: str) -> Span:
        if not isinstance(self.at, Span):
            return self.document.find(self.at, part)
        start = self.document.text.find(part, *self.at)
        return Span(start, start + len(part)) if start >= 0 else self.at


class Grader(NamedTuple):
    name: str
    fields: dict[str, Any]  # With the body, where that stands for a key.
    document: Document
    keys: KeyPath  # Empty for a grader file.

    @property
    def type(self) -> str | None:
        named = self.fields.get("type")
        return named if isinstance(named, str) else None

    @property
    def needs_call(self) -> bool:
        """False for a grader that passes when its tool is never called."""
        return self.fields.get("min") != 0

    def calls(self, key: str) -> list[Value]:
        """The `tool` or the `input_match` of each call that the grader looks for."""
        if self.type == "tool_order":
            bare = [self.text(side) for side in ("before", "after") if key == "tool"]
            return list(filter(None, [*bare, self.text("before", key), self.text("after", key)]))
        return list(filter(None, [self.text(key)])) if self.type == "tool_used" else []

    def text(self, *keys: str) -> Value | None:
        """The string at these keys, if there is one."""
        written = self.document.get((*self.keys, *keys))
        if isinstance(written, str):
            return Value(written, self.document, (*self.keys, *keys))
        is_body = len(keys) == 1 and isinstance(self.fields.get(keys[0]), str)
        return _body(self.document) if is_body else None


class Case:
    """A folder with prompt.md, case.yaml or both. Where both give a value, prompt.md wins."""

    def __init__(self, plugin: Plugin, folder: str, documents: tuple[Document, ...]) -> None:
        self.plugin = plugin
        self.folder = folder
        self.documents = documents
        by_name = {relative(document.path, folder): document for document in documents}
        self.prompt_file = by_name.pop("prompt.md", None)
        self.case_file = by_name.pop("case.yaml", None)
        self.grader_files = list(by_name.values())

    @property
    def main(self) -> Document:
        """The file that stands for the case as a whole."""
        return self.documents[0]

    @property
    def name(self) -> str:
        name = self.setting("name")
        if name and name.data and isinstance(name.data, str):
            return name.data
        return os.path.basename(self.folder)

    @property
    def runs(self) -> int:
        runs = self.setting("runs")
        if runs and not departure(known.TOP_FIELDS["runs"], runs.data):
            return int(runs.data)
        return known.DEFAULT_RUNS

    @cached_property
    def prompt(self) -> Value | None:
        prompt = (self.prompt_file and _body(self.prompt_file)) or self.in_case_file("execution", "prompt")
        return prompt if prompt and isinstance(prompt.data, str) and prompt.data.strip() else None

    def setting(self, key: str) -> Value | None:
        """A key's value in effect, in whichever file and section it belongs."""
        if key in known.CONTEXT_FIELDS:
            return self.in_case_file("context", key)
        in_yaml = ("execution", key) if key in known.EXECUTION_FIELDS else (key,)
        return _value(self.prompt_file, (key,)) or self.in_case_file(*in_yaml)

    def texts(self, key: str) -> list[Value]:
        """A setting's string, or each string of its list."""
        value = self.setting(key)
        if not value or not isinstance(value.data, list):
            return [value] if value and value.data and isinstance(value.data, str) else []
        items = enumerate(value.data)
        return [Value(item, value.document, (*value.at, i)) for i, item in items if isinstance(item, str)]

    def in_case_file(self, *keys: str) -> Value | None:
        return _value(self.case_file, keys)

    def is_overridden(self, keys: KeyPath) -> bool:
        """Whether the case's other files replace what case.yaml has at these keys."""
        if keys == ("graders",):
            return bool(self.grader_files)
        if not self.prompt_file or not keys:
            return False
        if keys in (("execution",), ("execution", "prompt")):
            return _body(self.prompt_file) is not None
        key = keys[1] if keys[0] == "execution" else keys[0]
        section = known.EXECUTION_FIELDS if keys[0] == "execution" else known.TOP_FIELDS
        return key in section and _value(self.prompt_file, (key,)) is not None

    @cached_property
    def graders(self) -> list[Grader]:
        graders = []
        if (listed := self.in_case_file("graders")) and isinstance(listed.data, list):
            graders += [
                Grader(str(fields.get("name", "")), fields, listed.document, ("graders", index))
                for index, fields in enumerate(listed.data)
                if isinstance(fields, dict)
            ]
        # A file without frontmatter is passed over in silence.
        return graders + [_grader(file) for file in self.grader_files if file.frontmatter and not file.fault]

    def mismatches(self, document: Document) -> list[Mismatch]:
        """Where one of the case's files departs from its shape. See `is_fatal`."""
        if document is self.case_file:
            found = mismatches(known.CASE_FILE, document.data) if document.data is not None else ()
            return [mismatch for mismatch in found if not self.is_overridden(mismatch.keys)]
        if document is self.prompt_file:
            return list(mismatches(known.PROMPT_FILE, document.data or {}))
        graders = (grader for grader in self.graders if grader.document is document)
        return [mismatch for grader in graders for mismatch in mismatches(known.GRADER, grader.fields)]

    def is_fatal(self, document: Document, mismatch: Mismatch) -> bool:
        """Unknown keys in case.yaml are dropped, unless they are in a grader. All else rejects the case."""
        return mismatch.kind != "unknown" or document is not self.case_file or len(mismatch.keys) > 2


def eval_folder(plugin: Plugin) -> str:
    """Where the plugin's own suite is, whether or not it has one."""
    return os.path.join(plugin.root, *_eval_names(plugin))


def cases(plugin: Plugin, below: str | None = None) -> Iterator[Case]:
    """The cases that a run would load. Claude Code looks in every folder called `evals`, however deep."""
    pending = [(below or plugin.root, 1)]
    followed = set()
    while pending:
        folder, depth = pending.pop()
        if paths := _case_paths(plugin, folder):
            yield _case(plugin, folder, paths)
        elif depth <= known.MAX_FOLDER_DEPTH:
            listed = plugin.workspace.files.folder(folder)
            for name in sorted(listed.folders - known.SKIPPED_FOLDERS, reverse=True):
                child = folder + os.sep + name
                if name in listed.links:
                    if (target := plugin.workspace.files.real_path(child)) in followed:
                        continue
                    followed.add(target)
                pending.append((child, depth + 1))


def is_suite_file(plugin: Plugin, path: str) -> bool:
    """Whether the path is a prompt, a case or a grader, or is meant as one."""
    *folders, name = relative(path, plugin.root).split("/")
    meant = name.lower() in (*_CASE_FILES, "case.yml") or folders[-1:] == ["graders"]
    if not (meant and _in_suite(plugin, folders) and known.SKIPPED_FOLDERS.isdisjoint(folders)):
        return False
    return name != "prompt.md" or not _has_own_runner(plugin, os.path.dirname(path))


def _has_own_runner(plugin: Plugin, folder: str) -> bool:
    """Whether a prompt is for a program above it. Then no folder beside it has graders or a case.yaml."""
    files, parent = plugin.workspace.files, os.path.dirname(folder)
    above = takewhile(lambda ancestor: ancestor != plugin.root, ancestors(parent))
    if not any(name.endswith(_PROGRAMS) for ancestor in above for name in files.folder(ancestor).files):
        return False
    sample = islice(files.folder(parent).folders, 50)  # Each case asks, so all would take quadratic time.
    beside = (files.folder(os.path.join(parent, name)) for name in sample)
    return not any("graders" in case.folders or "case.yaml" in case.files for case in beside)


def case_around(file: File) -> Case | None:
    """The case in whose folder a suite's file lies."""
    found = _enclosing(file)
    return found and _case(*found)


def case_of(file: File) -> Case | None:
    """The case that reads this file."""
    case = case_around(file)
    return case if case and file.document in case.documents else None


def graders_in(file: File) -> list[Grader]:
    case = case_of(file)
    return [grader for grader in case.graders if grader.document is file.document] if case else []


def texts_in(file: File, key: str) -> list[Value]:
    """The strings of a case's setting, if it is this file that gives them."""
    case = case_of(file)
    return [value for value in case.texts(key) if value.document is file.document] if case else []


def _eval_names(plugin: Plugin) -> list[str]:
    declared = as_dict(plugin.fields.get("experimental")).get("evals")
    declared = declared[0] if declared and isinstance(declared, list) else declared
    path = declared.removeprefix("./").rstrip("/") if isinstance(declared, str) else ""
    return path.split("/") if re.fullmatch(_PLAIN_FOLDERS, path) else ["evals"]


def _in_suite(plugin: Plugin, folders: list[str]) -> bool:
    wanted = _eval_names(plugin)
    # Only the default name counts at any depth.
    return "evals" in folders if wanted == ["evals"] else folders[: len(wanted)] == wanted


@remembered
def _enclosing(file: File) -> tuple[Plugin, str, list[str]] | None:
    plugin = file.scope
    assert isinstance(plugin, Plugin)
    folder = plugin.root
    # From the top, since Claude Code looks for no case inside another.
    for name in relative(file.folder, plugin.root).split("/"):
        folder += os.sep + name
        if paths := _case_paths(plugin, folder):
            return plugin, folder, paths
    return None


def _case_paths(plugin: Plugin, folder: str) -> list[str]:
    """The files of the case in this folder; none if it is not a case."""
    files = plugin.workspace.files
    paths = [folder + os.sep + name for name in _CASE_FILES if name in files.folder(folder).files]
    if not paths or not _in_suite(plugin, relative(folder, plugin.root).split("/")):
        return []
    graders = folder + os.sep + "graders"
    return paths + [graders + os.sep + name for name in files.folder(graders).files if name.endswith(".md")]


def _case(plugin: Plugin, folder: str, paths: list[str]) -> Case:
    known_cases = _cases_of(plugin)
    if folder not in known_cases:
        known_cases[folder] = Case(plugin, folder, tuple(map(plugin.workspace.files.document, paths)))
    return known_cases[folder]


@remembered
def _cases_of(plugin: Plugin) -> dict[str, Case]:
    return {}


def _grader(document: Document) -> Grader:
    fields = document.data or {}
    key = known.BODY_KEYS.get(str(fields.get("type")))
    if key and (body := _body(document)):
        fields = {key: body.data, **fields}
    return Grader(str(fields.get("name", os.path.basename(document.path)[:-3])), fields, document, ())


def _value(document: Document | None, keys: KeyPath) -> Value | None:
    if not document or keys[-1] not in as_dict(document.get(keys[:-1])):
        return None
    return Value(document.get(keys), document, keys)


def _body(document: Document) -> Value | None:
    body = document.text[document.body_start :]
    text = body.strip()
    start = len(document.text) - len(body.lstrip())
    return Value(text, document, Span(start, start + len(text))) if text else None
