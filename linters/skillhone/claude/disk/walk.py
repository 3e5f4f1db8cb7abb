"""One walk over a tree, past what git ignores and what is only a copy."""

import os
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

from skillhone.base.limits import MAX_MATCHES
from skillhone.base.paths import ancestors, is_inside, is_same, normalised, relative
from skillhone.claude.disk.files import Files, Folder

if TYPE_CHECKING:
    import pathspec

_NEVER = frozenset({".git", "__pycache__"})
# What Claude Code itself keeps in a config folder.
_STATE = frozenset({"worktrees", "projects", "file-history", "shell-snapshots", "todos", "session-env"})
# Which files can matter, by their ending: in general, below a folder named as in _OURS, and inside a skill.
_ANYWHERE, _ANY, _IN_A_SKILL = (
    (".md", ".json", ".yaml", ".yml", ".claudeignore"),
    ("",),
    ("SKILL.md", ".json"),
)
_OURS = re.compile(r"(?i)\.claude(-plugin)?|(skill|agent|command)s?|evals|plugins|workflows")
# pathspec turns a line into a pattern that backtracks at each `*`.
_MAX_WILDCARDS, _MAX_LENGTH = 3, 500


def _holds_components(folder: str) -> bool:
    """Whether the files beside a SKILL.md here may be meant to load too."""
    parent, _, name = folder.rpartition(os.sep)
    return bool(_OURS.fullmatch(name)) or parent.endswith(os.sep + "commands")


def is_too_costly(pattern: str) -> bool:
    """The wildcards at either end are cheap, and do not count."""
    inner = pattern.strip("!*/ ").replace("**", "*")
    return inner.count("*") > _MAX_WILDCARDS or len(pattern) > _MAX_LENGTH or "****" in pattern


class Patterns:
    """Lines in the syntax of .gitignore, relative to one folder."""

    def __init__(self, folder: str, lines: list[str]) -> None:
        self.folder = folder
        usable = (line for line in lines if line.strip() and line[0] != "#" and not is_too_costly(line))
        self.lines = list(islice(usable, MAX_MATCHES))
        # A line can match only a path that holds its longest literal run. Most paths hold none, which
        # saves importing pathspec and compiling the lines.
        runs = (
            re.split(r"\[.*\]|\\.|[*?\s]", f"/{line.removeprefix('!').strip('/ ')}/") for line in self.lines
        )
        self.literals = [max(parts, key=len) for parts in runs]

    def verdict(self, path: str, is_folder: bool = False) -> bool | None:
        """True if the last line that matches excludes the path, False if it is a `!` line, else None."""
        name = relative(path, self.folder) + ("/" if is_folder else "")
        if not any(map(f"/{name}/".__contains__, self.literals)):
            return None
        return self._spec.check_file(name).include

    @cached_property
    def _spec(self) -> "pathspec.GitIgnoreSpec":
        import pathspec

        patterns: list[Any] = []
        for line in self.lines:
            try:
                with warnings.catch_warnings(action="ignore"):  # `re` remarks on `[[`.
                    patterns += pathspec.GitIgnoreSpec.from_lines([line], backend="simple").patterns
            except (ValueError, re.error):
                continue  # Git passes over a malformed line too.
        return pathspec.GitIgnoreSpec(patterns, backend="simple")  # Others take longer to load than to run.


class _IgnoredByGit:
    """Git's own answer. It takes in the user's global ignore file, and leaves out what is tracked."""

    def __init__(self, paths: set[str]) -> None:
        self.paths = paths

    def verdict(self, path: str, is_folder: bool = False) -> bool:
        return path in self.paths


Ignores = list[Patterns | _IgnoredByGit]  # The nearest first.
# True for a path that the config excludes, False for one that it includes.
Exclusion = Callable[[str, bool], bool | None]
Task = Callable[[], object]


class Walk:
    def __init__(self, files: Files, excluded: Exclusion | None, meanwhile: Task | None) -> None:
        self.files = files
        self.excluded = excluded
        self.meanwhile = meanwhile
        self.skipped: Counter[str] = Counter()
        self.saw_link = False
        self.unread_ignore_files: list[str] = []

    def paths(self, root: str) -> Iterator[str]:
        """The files that may concern Claude Code, and the folders that cannot be read."""
        ours = any(map(_OURS.fullmatch, root.split(os.sep)[-3:]))
        pending: list[tuple[str, Ignores, tuple[str, ...]]]
        pending = [(root, self._ask_git(root) or self._ignores_above(root), _ANY if ours else _ANYWHERE)]
        followed = {self.files.real_path(root)}
        while pending:
            path, ignores, endings = pending.pop()
            folder = self.files.folder(path)
            if folder.error:
                yield path
            if path != root and (reason := self._copy_reason(path, folder)):
                self.skipped[reason] += 1
                continue
            if path != root and (".git" in folder.files or ".git" in folder.folders):
                ignores = self._ask_git(path)
            if ".gitignore" in folder.files and not (ignores and isinstance(ignores[0], _IgnoredByGit)):
                ignores = [self._patterns(path, ".gitignore"), *ignores]
            self.saw_link = self.saw_link or bool(folder.links)
            prefix = path.rstrip(os.sep) + os.sep
            filtered = ignores or self.excluded
            if "SKILL.md" in folder.files and not _holds_components(path):
                endings = _IN_A_SKILL
            if endings is _IN_A_SKILL and ".claude-plugin" in folder.folders:
                endings = _ANYWHERE
            for name in folder.files:
                if name.endswith(endings) and not (
                    filtered and self._is_left_out(prefix + name, False, ignores)
                ):
                    yield prefix + name
            for name in sorted(folder.folders, reverse=True):
                child = prefix + name
                below = _ANY if endings is _ANY or _OURS.fullmatch(name) else endings
                if name in _NEVER or (
                    name in folder.links and not (below is _ANY and self._is_new(child, followed))
                ):
                    continue
                if name == "node_modules":
                    self.skipped["node_modules"] += 1
                elif _is_state(path, name, folder):
                    self.skipped["worktree" if name == "worktrees" else "Claude Code's own"] += 1
                elif not (filtered and self._is_left_out(child, True, ignores)):
                    pending.append((child, ignores, below))
                elif "settings.local.json" in self.files.folder(child).files and name == ".claude":
                    local = child + os.sep + "settings.local.json"
                    if not self._is_left_out(local, False, ignores):
                        yield local

    def _is_left_out(self, path: str, is_folder: bool, ignores: Ignores) -> bool:
        if self.excluded and self.excluded(path, is_folder):
            self.skipped["excluded"] += 1
            return True
        ignored = None
        for patterns in ignores:
            if (ignored := patterns.verdict(path, is_folder)) is not None:
                break
        # Git is meant to ignore this one, and Claude Code reads it all the same.
        if not ignored or path.endswith(os.sep + "settings.local.json"):
            return False
        self.skipped["git-ignored"] += 1
        return True

    def _copy_reason(self, path: str, folder: Folder) -> str | None:
        if "pyvenv.cfg" in folder.files:
            return "virtual environment"
        if ".git" in folder.files:
            pointer = self.files.document(os.path.join(path, ".git")).text
            return "worktree" if re.search(r"[/\\]worktrees[/\\][^/\\]+$", pointer) else None
        return None

    def _ask_git(self, folder: str) -> Ignores:
        """Empty if git cannot say, or ignores the folder itself, which the user then asked for by name."""
        try:
            ignored = self.files.tree.ignored_below(folder, self._work_ahead(folder))
        except PermissionError as error:
            self.unread_ignore_files.append(error.filename)
            return []
        if ignored is None or not ignored.isdisjoint(ancestors(folder)):
            return []
        return [_IgnoredByGit(ignored)]

    def _work_ahead(self, root: str) -> Iterator[object]:
        """Steps for while git looks through the tree, which takes it longer than the walk takes us."""
        if self.meanwhile:
            yield self.meanwhile()
        pending = [root]
        for path in pending:
            yield (folder := self.files.folder(path))
            names = folder.folders - folder.links - _NEVER - {"node_modules"}
            if "pyvenv.cfg" not in folder.files:
                pending += (os.path.join(path, name) for name in names)

    def _ignores_above(self, root: str) -> Ignores:
        """The ignore files between the root and its repository's top."""
        found = []
        for folder in ancestors(root):
            if folder != root and self.files.is_file(os.path.join(folder, ".gitignore")):
                found.append(self._patterns(folder, ".gitignore"))
            if self.files.tree.kind(os.path.join(folder, ".git")):
                found.append(self._patterns(folder, ".git", "info", "exclude"))
                # A folder that was asked for by name is checked, ignored or not.
                return [patterns for patterns in found if patterns.lines and not patterns.verdict(root, True)]
        return []

    def _patterns(self, folder: str, *names: str) -> Patterns:
        path, text = os.path.join(folder, *names), ""
        try:
            text = self.files.read(path)
        except OSError:
            if self.files.is_file(path):
                self.unread_ignore_files.append(path)
        return Patterns(folder, text.removeprefix("\ufeff").splitlines())

    def _is_new(self, link: str, followed: set[str]) -> bool:
        """Whether following the link neither loops nor repeats an earlier link."""
        target = self.files.real_path(link)
        if target in followed or is_inside(self.files.real_path(os.path.dirname(link)), target):
            return False
        followed.add(target)
        return True


def _is_state(parent: str, name: str, folder: Folder) -> bool:
    if name in ("cache", "marketplaces"):
        return "known_marketplaces.json" in folder.files or "installed_plugins.json" in folder.files
    return name in _STATE and is_config_folder(parent, personal_folder())


def personal_folder() -> str | None:
    chosen = os.environ.get("CLAUDE_CONFIG_DIR")
    return normalised(chosen) if chosen else None


def config_folder() -> str:
    return personal_folder() or os.path.join(os.path.expanduser("~"), ".claude")


def is_config_folder(folder: str, personal: str | None) -> bool:
    return folder.endswith(os.sep + ".claude") or (personal is not None and is_same(folder, personal))
