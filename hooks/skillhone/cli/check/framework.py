"""What pre-commit or prek has been told about our hook. They pass it nothing but file names."""

import fnmatch
import os
import re
from functools import cached_property
from typing import Any

from skillhone.base.paths import is_inside, relative
from skillhone.claude.disk.files import Files
from skillhone.syntax.schema import as_dict

_CONFIGS = ("prek.toml", ".pre-commit-config.yaml", ".pre-commit-config.yml")
_HOOK_IDS = ("skillhone", "skillhone-fix", "skillhone-suites")


class Framework:
    def __init__(self) -> None:
        self.folder = os.getcwd()  # In a prek workspace, that of one project.
        self.refs = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")

    @property
    def passes_names(self) -> bool:
        """If it does, no names means that it excludes every file."""
        return not self._config or any(hook.get("pass_filenames", True) for hook in self._hooks)

    def covers(self, path: str) -> bool:
        """Whether `files` and `exclude` let the path through."""
        if not is_inside(path, self.folder):
            return False
        name = relative(path, self.folder)
        return _lets_through(self._config, name) and any(
            _lets_through(hook, name) for hook in self._hooks or [{}]
        )

    @cached_property
    def _config(self) -> dict[str, Any]:
        """The framework has read it already, and would have stopped if it were malformed."""
        for name in filter(os.path.isfile, _CONFIGS):
            path = os.path.join(self.folder, name)
            if name.endswith(".toml"):
                import tomllib

                return tomllib.loads(Files().read(path))
            return as_dict(Files().document(path).data)
        return {}

    @cached_property
    def _hooks(self) -> list[dict[str, Any]]:
        hooks = [hook for repository in self._config.get("repos", ()) for hook in repository.get("hooks", ())]
        return [hook for hook in hooks if hook.get("id") in _HOOK_IDS or "--staged" in _command(hook)]


def _command(hook: dict[str, Any]) -> str:
    command = f"{hook.get('entry')} {hook.get('args')}"
    return command if "skillhone" in command else ""


def _lets_through(table: dict[str, Any], name: str) -> bool:
    return _matches(table.get("files", ""), name) and not _matches(table.get("exclude", "^$"), name)


def _matches(pattern: Any, name: str) -> bool:
    if isinstance(pattern, dict):  # prek also takes `{glob: …}`, with one or several.
        globs = pattern["glob"] if isinstance(pattern["glob"], list) else [pattern["glob"]]
        return any(fnmatch.fnmatchcase(name, glob.replace("**/", "*")) for glob in globs)
    try:
        return bool(re.search(pattern, name))
    except re.error:
        return False  # One of the few patterns that prek reads and Python does not.
