"""Finds the skills and cases that `routing` is asked about."""

import argparse
import os

from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import absolute, is_inside
from skillhone.base.wording import count
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.workspace import Workspace
from skillhone.cli.arguments import existing
from skillhone.cli.project import open_project, warn_of_unreadable
from skillhone.lint.config import Config
from skillhone.routing import cases


def open_workspace(args: argparse.Namespace) -> tuple[Workspace, Config]:
    root, *paths = existing([args.plugins_dir or ".", *args.paths])
    folders = [path if os.path.isdir(path) else os.path.dirname(path) for path in paths if not _is_yaml(path)]
    if not args.plugins_dir and not all(is_inside(folder, root) for folder in folders):
        root = os.path.commonpath(folders)
    workspace, config = open_project(root)
    workspace.plugins_dir = root if args.plugins_dir else None
    return workspace, config


def skills_in(workspace: Workspace, paths: list[str]) -> list[Component]:
    warn_of_unreadable(workspace.collect(map(absolute, paths)))
    found = [skill for path in paths for skill in cases.skills_at(workspace, absolute(path))]
    if not found:
        raise SkillhoneError(f"found no skills in {', '.join(paths)}")
    return list(dict.fromkeys(found))


def select(workspace: Workspace, args: argparse.Namespace) -> cases.Selection:
    within = workspace.root if args.plugins_dir else None
    paths, source = args.paths, None
    if len(paths) == 1 and _is_yaml(paths[0]):
        paths, source = [], workspace.files.document(os.path.abspath(paths[0]))
    skills = cases.narrow(skills_in(workspace, paths or [workspace.root]), args.plugin, args.skill)
    if args.query is not None:
        return cases.select_query(skills, args.query, False if args.should_not_trigger else None, within)
    left_out = 0
    # cme's default. It keeps a marketplace's own tooling and fixtures out of its coverage.
    usual = [each for each in skills if is_inside(each.path, os.path.abspath("plugins"))]
    if usual and not (args.paths or args.plugins_dir or args.plugin or args.skill):
        left_out, skills = len(skills) - len(usual), usual
    selection = cases.select(skills, within, source)
    if left_out:
        selection.notes.append(
            f"Not tested: {count(left_out, 'skill')} outside plugins/. Pass `.` to test all."
        )
    return selection


def _is_yaml(path: str) -> bool:
    return path.endswith((".yaml", ".yml"))
