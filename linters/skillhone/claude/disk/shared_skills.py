"""Skills that a repository keeps for the work in it, in a folder that only other tools read."""

import os

from skillhone.base.paths import resolve
from skillhone.claude.disk.overlooked import HOME_SIGNS, has_at_top, is_named
from skillhone.claude.disk.scopes import Scope

_PLACES = (".agents/skills", ".github/skills", "skills")
_PROGRAM_SIGNS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml", "Gemfile")


def unread_skills(project: Scope) -> list[str]:
    """The folders of those that Claude Code does not get."""
    workspace, top = project.workspace, project.workspace.top
    if project.root != os.path.join(top, ".claude") or project.is_personal:
        return []
    files = workspace.files
    for place in _PLACES:
        if not has_at_top(project, place):
            continue
        folder = resolve(top, place)
        children = (os.path.join(folder, name) for name in files.folder(folder).folders)
        skills = [child for child in children if "SKILL.md" in files.folder(child).files]
        if has_at_top(project, ".claude/skills"):
            unread = _not_linked(project, skills)
        else:
            unread = skills if _are_for_claude(project, place) else []
        # Claude Code may have its own form of one, such as a folder of commands.
        own = {component.name.partition(":")[0] for component in project.components}
        unread = [skill for skill in unread if os.path.basename(skill) not in own]
        # Links in an ignored folder are made by each user.
        if unread and not files.tree.is_ignored(
            os.path.join(project.root, "skills", os.path.basename(unread[0]))
        ):
            return unread
    return []


def _not_linked(project: Scope, skills: list[str]) -> list[str]:
    """Those that were forgotten, where most have a link in `.claude/skills/`."""
    files, folder = project.workspace.files, os.path.join(project.root, "skills")
    listed = files.folder(folder)
    targets = {files.real_path(os.path.join(folder, name)) for name in listed.links}
    if not targets or 2 * len(targets.intersection(map(files.real_path, skills))) < len(skills):
        return []
    return [
        skill
        for skill in skills
        if os.path.basename(skill) not in listed.folders and files.real_path(skill) not in targets
    ]


def _are_for_claude(project: Scope, place: str) -> bool:
    """Whether they are neither on offer to others, nor installed for another tool, nor read by their path."""
    top = project.workspace.top
    if has_at_top(project, ".claude-plugin", "skills-lock.json", *HOME_SIGNS) or project.workspace.owners(
        top
    ):
        return False
    if not (project.of_kind("memory") or project.of_kind("settings")) or is_named(project, ".claude/skills"):
        return False
    if place == "skills":
        return has_at_top(project, *_PROGRAM_SIGNS) and not (
            is_named(project, "skill") or is_named(project, "Skill")
        )
    return not any(place in file.document.text for file in project.of_kind("memory"))
