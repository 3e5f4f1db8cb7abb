"""Finds the queries of a skill or an agent, counts the skills that have any, and adds more."""

import json
import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from skillhone.base.errors import SkillhoneError
from skillhone.base.memo import remembered
from skillhone.base.paths import is_inside, relative
from skillhone.claude.disk import suites
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.files import Files
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.scopes import Project, Scope
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.losses import own_loss
from skillhone.claude.setup.session import rivals, unlisted
from skillhone.lint import edits
from skillhone.lint.awaited import expected_skills
from skillhone.lint.eval_format import Query, is_task, read, why_unusable
from skillhone.lint.findings import Edit
from skillhone.syntax.document import Document, Span

DATA_FILES = (".json", ".yaml", ".yml")
HOLDS_EVALS = r'(?i)should_?trigger|expected_(skill|agent)|"evals"\s*:\s*\[|"expected_output"'
_NAME_KEYS = {"skill_name": "skill", "skill": "skill", "agent_name": "agent"}
_SUBFOLDER_DEPTH = 2
_NOT_SOURCES = ("results", "fixtures", "files", "node_modules")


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
        return self.document.with_bom(edits.apply(self.document.text, [self.edit]))


def is_named_like_evals(path: str, root: str) -> bool:
    """Also in a format that is not read, so that its author can be told."""
    is_data = path.endswith((*DATA_FILES, ".jsonl", ".csv", ".tsv", ".toml"))
    return is_data and bool(re.search("(?i)eval|trigger|routing", relative(path, root)))


def own_eval_files(skill: Component) -> list[Document]:
    """The files in the skill's `evals` folder that are named like evals."""
    workspace = skill.scope.workspace
    if skill.kind != "skill" or "evals" not in workspace.files.folder(skill.folder).folders:
        return []
    folder = os.path.join(skill.folder, "evals")
    files = (workspace.file(os.path.join(folder, name)) for name in workspace.files.folder(folder).files)
    return [file.document for file in files if file and file.kind == "evals"]


def eval_files(subject: Component) -> list[Document]:
    """Its own files, then those that concern it in its folder, plugin, marketplace or project."""
    found = own_eval_files(subject)
    if subject.kind == "skill":
        found += _evals_in(subject.scope.workspace.files, subject.folder)
    for folder in _folders_around(subject.scope):
        found += _shared_files(subject.scope, folder).get(subject, [])
    return list(dict.fromkeys(found))


def subjects_of(document: Document, folder: str, among: list[Component]) -> list[Component]:
    """Whom a file below the folder is about, going by its entries, its `skill_name` or its path."""
    if names_subjects(document):
        return [subject for subject in among if f"expected_{subject.kind}" in document.text]
    labels = {query.name for query in read(document).queries if query.is_labelled}
    skills = (subject for subject in among if subject.kind == "skill")
    if labelled := [skill for skill in skills if labels & {skill.name, skill.qualified_name}]:
        return labelled
    if declared := declared_subject(document):
        return _one_called([declared[1]], declared[0], among)
    parts = os.path.splitext(relative(document.path, folder))[0].split("/")
    bare = re.sub(r"(?i)([-_.](trigger|routing|eval)s?)+$", "", parts[-1])
    return _one_called([*parts, bare], "agent" if "agents" in parts else "skill", among)


def declared_subject(document: Document) -> tuple[str, str] | None:
    """The kind and the name that the file as a whole says it is for."""
    for key, kind in _NAME_KEYS.items():
        if isinstance(name := document.get((key,)), str):
            return kind, name
    return None


def names_subjects(document: Document) -> bool:
    """Whether it is a file of `tests`, in which each entry says what it is about."""
    return "expected_skill" in document.text or "expected_agent" in document.text


def suite_queries(skill: Component) -> list[Query]:
    """The prompts of its plugin's eval suite that expect it to be called."""
    return _suite_queries(skill.scope).get(skill, [])


def queries_of(subject: Component) -> list[Query]:
    written = [query for document in eval_files(subject) for query in read(document).queries]
    return [query for query in written if query.is_about(subject)] + suite_queries(subject)


def _one_called(names: list[str], kind: str, among: list[Component]) -> list[Component]:
    found = [
        subject
        for subject in among
        if subject.kind == kind and (_file_stem(subject) in names or subject.qualified_name in names)
    ]
    return found if len(found) == 1 else []


def _shared_files(scope: Scope, folder: str) -> dict[Component, list[Document]]:
    """The eval files of a plugin, a marketplace or a project, by whom they are about."""
    is_marketplace = isinstance(scope, Plugin) and _market_folder(scope) == folder
    known, key = _known_files(scope.workspace), (folder, None if is_marketplace else scope)
    if key in known:
        return known[key]
    found = known[key] = {}
    if documents := _evals_in(scope.workspace.files, folder):
        scopes = rivals(scope) if is_marketplace else (scope,)
        among = [subject for rival in scopes for subject in rival.components if subject.kind != "command"]
        skills = [subject for subject in among if subject.kind == "skill"]
        for document in documents:
            subjects = subjects_of(document, folder, among)
            # A project's `evals` may be for the program that it builds.
            is_for_skills = not isinstance(scope, Project) or "should_trigger" in document.text
            if not subjects and len(skills) == 1 and is_for_skills and not _says_whose(document):
                subjects = skills
            for subject in subjects:
                found.setdefault(subject, []).append(document)
    return found


@remembered
def _known_files(workspace: Workspace) -> dict[tuple[str, Scope | None], dict[Component, list[Document]]]:
    return {}


def _says_whose(document: Document) -> bool:
    return bool(declared_subject(document)) or os.path.basename(os.path.dirname(document.path)) == "agents"


def _folders_around(scope: Scope) -> list[str]:
    if isinstance(scope, Plugin):
        return list(dict.fromkeys([scope.root, _market_folder(scope) or scope.root]))
    if isinstance(scope, Project) or os.path.basename(scope.root) in ("skills", "agents"):
        return [scope.root, os.path.dirname(scope.root)]
    return [scope.root]


def _market_folder(plugin: Plugin) -> str | None:
    """Where it is kept with other plugins, whether or not a marketplace lists them."""
    if plugin.marketplace:
        return plugin.marketplace.root
    above, name = os.path.split(os.path.dirname(plugin.root))
    return above if name == "plugins" else None


def _evals_in(files: Files, folder: str) -> list[Document]:
    """The files with evals that lie in the folder itself, or below its `evals`."""
    listed = files.folder(folder)
    beside = (os.path.join(folder, name) for name in listed.files if name.endswith(DATA_FILES))
    paths = [path for path in beside if is_named_like_evals(path, folder)]
    if "evals" in listed.folders:
        paths += _data_files(files, os.path.join(folder, "evals"), _SUBFOLDER_DEPTH)
    return [document for document in map(files.document, paths) if re.search(HOLDS_EVALS, document.text)]


def _data_files(files: Files, folder: str, depth: int) -> list[str]:
    listed = files.folder(folder)
    paths = [os.path.join(folder, name) for name in listed.files if name.endswith(DATA_FILES)]
    for name in listed.folders:
        if depth and name not in _NOT_SOURCES:
            paths += _data_files(files, os.path.join(folder, name), depth - 1)
    return paths


@remembered
def _suite_queries(scope: Scope) -> dict[Component, list[Query]]:
    found: dict[Component, list[Query]] = {}
    if not isinstance(scope, Plugin) or not scope.workspace.files.is_folder(suites.eval_folder(scope)):
        return found
    for case in suites.cases(scope, suites.eval_folder(scope)):
        expected = set(expected_skills(case))
        # With a history, the prompt is only the last turn.
        if not case.prompt or len(expected) != 1 or case.setting("history_file"):
            continue
        text, document, at = case.prompt
        if not why_unusable(text):
            skill = expected.pop()
            query = Query(text, True, document, (), name=skill.qualified_name, kind="skill")
            query = query._replace(span=at) if isinstance(at, Span) else query._replace(keys=at)
            found.setdefault(skill, []).append(query)
    return found


def needs_evals(skill: Component) -> bool:
    """Not a skill that its author keeps from the model, with `disable-model-invocation` or `paths`."""
    kept_back = not skill.model_invocable or (unlisted(skill) and not skill.in_plugin)
    return skill.kind == "skill" and not own_loss(skill) and not kept_back


def has_evals(skill: Component) -> bool:
    if any(read(document).problems for document in own_eval_files(skill)):
        return False
    # `expected_skill: null` is about every skill, and so tests none in particular.
    return any(
        query.name or not query.kind or is_inside(query.document.path, skill.folder)
        for query in queries_of(skill)
    )


def coverage(skills: Iterable[Component]) -> Coverage:
    needing = list(filter(needs_evals, skills))
    return Coverage(len(needing), [skill for skill in needing if not has_evals(skill)])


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


def _agent_file(agent: Component) -> str:
    root = agent.scope.root
    folder = (
        os.path.dirname(root) if agent.scope.kind == "loose" and root.endswith(os.sep + "agents") else root
    )
    return os.path.join(folder, "evals", "agents", _file_stem(agent) + ".json")


def _file_stem(subject: Component) -> str:
    """An agent's name may hold anything."""
    return re.sub(r"[^\w.-]", "-", subject.name)


def _file_to_extend(skill: Component) -> Document:
    """evals.json, unless it holds tasks for another tool, which would not expect our entries."""
    files = skill.scope.workspace.files
    paths = [os.path.join(skill.folder, "evals", name) for name in ("evals.json", "trigger_eval.json")]
    if skill.kind == "agent":
        paths = [_agent_file(skill)]
    for path in paths:
        if not files.exists(path):
            return Document(path, "", "json")
        document = files.document(path)
        if document.syntax == "json" and not document.text.strip():
            return document
        if document.fault or "\ufffd" in document.text:
            cause = document.fault.message if document.fault else "it is not UTF-8"
            raise SkillhoneError(f"cannot add queries to {path}: {cause}")
        entries = document.data
        if isinstance(entries, list) and not any(
            isinstance(entry, dict) and is_task(entry, (0,)) for entry in entries
        ):
            return document
    raise SkillhoneError(f"cannot add queries to {path}: it is not a list of queries")
