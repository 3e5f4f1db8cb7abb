"""What other files can see of one file, and so what a change to it can reach."""

import os
import re
from typing import NamedTuple

from skillhone.base.paths import ancestors, is_inside
from skillhone.claude.disk import suites
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.workflows import workflow_scripts
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.known.instructions import MEMORY_NAMES
from skillhone.claude.known.kinds import KINDS
from skillhone.claude.setup.losses import own_loss


class Outline(NamedTuple):
    # What a reference from anywhere in the tree depends on.
    public: object
    # What the files that load with it depend on.
    shared: object


def outline(file: File | None) -> Outline | None:
    if not file:
        return None
    if isinstance(file, Component):
        public = (file.kind, file.name, file.declared_name, own_loss(file), file.model_invocable)
        return Outline((*public, prompts_read(file)), file.head)
    return Outline(file.kind, (file.document.bom, file.document.text))


def prompts_read(component: Component) -> set[str]:
    """The files in `agents/` whose paths it gives. An empty name stands for a plugin's whole folder."""
    document = component.document
    if not document.has("agents/"):
        return set()
    if not component.in_plugin:
        return set(re.findall(r"agents/((?:[\w-]++/)*+[\w-]++\.md)", document.text))
    names = set(re.findall(r"agents/(?:[\w-]++/)*+([\w-]++\.md)", document.text))
    if re.search(r"\$\{CLAUDE_PLUGIN_ROOT\}/agents/(?![\w-])", document.text):
        names.add("")
    return names


def reach(workspace: Workspace, path: str, before: Outline | None) -> set[str] | None:
    """The other files that a change at this path can bear on, or None if that could be any.

    What a scope's components do to each other, such as filling the listing, is for the caller to look at.
    """
    file = workspace.file(path)
    after = outline(file)
    if not workspace.files.is_file(path) or (before and (not after or after.public != before.public)):
        return None
    if after and after == before:
        return set()
    if file and KINDS[file.kind].shapes_plugins:
        return None
    folder, name = os.path.split(path)
    if name.endswith(".js") and any(path in workflow_scripts(scope) for scope in workspace.owners(folder)):
        return None  # Its name may have changed, and any file can refer to that.
    # A memory file further up may import it.
    memory = (os.path.join(above, name) for above in ancestors(folder) for name in MEMORY_NAMES)
    reached = {other for other in memory if is_inside(other, workspace.root) and workspace.file(other)}
    for scope in {*workspace.owners(folder), *workspace.projects_around(folder)}:
        reached.update(other.path for other in scope.files.values() if not isinstance(other, Component))
        # One component sees only the public part of another.
        if not (isinstance(file, Component) and before):
            is_own = file and file.scope is scope and KINDS[file.kind].group != "text"
            reached.update(other.path for other in scope.components if is_own or name in other.document.text)
        if isinstance(scope, Plugin):
            for below in (suites.eval_folder(scope), folder):
                reached.update(
                    document.path for case in suites.cases(scope, below) for document in case.documents
                )
    return reached - {path}
