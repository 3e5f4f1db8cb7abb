"""Finds the skills and cases that `routing` is asked about."""

import argparse
import os
from contextlib import closing

from skillhone.base import git
from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import absolute, is_inside
from skillhone.base.wording import count
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.git_tree import GitTree
from skillhone.claude.disk.workspace import Workspace
from skillhone.cli.arguments import existing
from skillhone.cli.project import open_project, warn_of_unreadable
from skillhone.jobs.naming import named_skill
from skillhone.lint.config import Config
from skillhone.lint.eval_queries import DATA_FILES, coverage, queries_of
from skillhone.routing import cases
from skillhone.routing.earlier import groups_in
from skillhone.routing.unread import unread_notes
from skillhone.syntax.document import Document


def open_workspace(args: argparse.Namespace) -> tuple[Workspace, Config]:
    root, *paths = existing([args.plugins_dir or ".", *args.paths])
    folders = [path if os.path.isdir(path) else os.path.dirname(path) for path in paths if not _is_yaml(path)]
    if not args.plugins_dir and not all(is_inside(folder, root) for folder in folders):
        root = os.path.commonpath(folders)
    workspace, config = open_project(root)
    workspace.plugins_dir = root if args.plugins_dir else None
    return workspace, config


def subjects_in(workspace: Workspace, paths: list[str]) -> list[Component]:
    warn_of_unreadable(workspace.collect(map(absolute, paths)))
    found = [subject for path in paths for subject in cases.subjects_at(workspace, absolute(path))]
    if not found:
        raise SkillhoneError(f"found no skills or agents in {', '.join(paths)}")
    return list(dict.fromkeys(found))


def named_subject(wanted: str, workspace: Workspace, among: list[Component]) -> Component:
    """A skill comes before an agent of the same name."""
    skills = [subject for subject in among if subject.kind == "skill"]
    is_skill = any(wanted in (skill.name, skill.qualified_name) for skill in skills)
    subject = named_skill(wanted, workspace, skills if is_skill else among)
    if subject.kind == "command":
        raise SkillhoneError(f"{wanted} is a command, and only skills and agents have routing evals")
    return subject


def source_of(workspace: Workspace, args: argparse.Namespace) -> Document | None:
    """The file of cases that was named, unless it stands for the skill in whose `evals` it lies."""
    if len(args.paths) != 1 or not args.paths[0].endswith(DATA_FILES):
        return None
    path = absolute(args.paths[0])
    return workspace.files.document(path) if _is_yaml(path) or not workspace.file(path) else None


def in_usual_folder(subjects: list[Component], args: argparse.Namespace) -> list[Component]:
    """Unless the arguments choose, plugins/ if it has any. That keeps a marketplace's own tooling out."""
    if args.paths or args.plugins_dir or args.plugin or args.skill:
        return subjects
    return [subject for subject in subjects if is_inside(subject.path, absolute("plugins"))] or subjects


def select(workspace: Workspace, args: argparse.Namespace) -> cases.Selection:
    within = workspace.root if args.plugins_dir else None
    source = source_of(workspace, args)
    paths = args.paths or [workspace.root]
    if source:
        around = [scope.root for scope in workspace.owners(os.path.dirname(source.path))]
        paths = [workspace.root, *(root for root in around if not is_inside(root, workspace.root))]
    subjects = cases.narrow(subjects_in(workspace, paths), args.plugin, args.skill)
    if args.query is not None:
        return _select_query(subjects, args, within)
    usual = in_usual_folder(subjects, args)
    left_out = [
        subject for subject in set(subjects) - set(usual) if subject.kind == "skill" or queries_of(subject)
    ]
    subjects = usual
    if source:
        return cases.select(subjects, within, source)
    # A new wording can steal from a skill that was not chosen.
    selection = cases.select(
        subjects + cases.rivals_of(subjects, within) if args.against else subjects, within
    )
    selection.coverage = coverage(subjects)
    if left_out:
        selection.notes.append(
            f"Not tested: {count(len(left_out), 'skill')} outside plugins/. Pass `.` to test all."
        )
    selection.notes += unread_notes(workspace, map(absolute, paths))
    return selection


def earlier_groups(
    workspace: Workspace, selection: cases.Selection, args: argparse.Namespace
) -> list[cases.Group] | None:
    if not args.against:
        return None
    if not workspace.repository:
        raise SkillhoneError("--against needs a git repository")
    with closing(GitTree(workspace.repository, git.find_commit(args.against, workspace.repository))) as tree:
        earlier = Workspace(workspace.root, excluded=workspace.excluded, tree=tree)
        earlier.plugins_dir = workspace.plugins_dir
        return groups_in(earlier, selection.groups, workspace.root if args.plugins_dir else None)


def _select_query(subjects: list[Component], args: argparse.Namespace, within: str | None) -> cases.Selection:
    if args.skill or args.should_not_trigger or (len(subjects) == 1 and (args.paths or args.plugin)):
        return cases.select_query(subjects, args.query, False if args.should_not_trigger else None, within)
    written = cases.select_written(subjects, args.query, within=within)
    return written if written.cases else cases.select_open(subjects, args.query, within)


def _is_yaml(path: str) -> bool:
    return path.endswith((".yaml", ".yml"))
