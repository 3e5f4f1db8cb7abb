"""Files that are checked through another: a script through its hook, and a page through its skill."""

from skillhone.claude.disk.components import File
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.hook_commands import hooks_running, script_paths
from skillhone.claude.setup.pages import pages_of, skills_bundling


def reached_from(file: File) -> set[str]:
    return script_paths(file).union(pages_of(file))


def leading_to(workspace: Workspace, path: str) -> list[File]:
    return [*hooks_running(workspace, path), *skills_bundling(workspace, path)]


def kind_of(path: str) -> str:
    return "page" if path.endswith(".md") else "script"
