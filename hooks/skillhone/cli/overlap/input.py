"""Finds the skills that `overlap` and `which` are asked about."""

import argparse
import os
import sys

from skillhone.base.errors import SkillhoneError
from skillhone.base.escape import for_terminal
from skillhone.base.paths import absolute, is_inside
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.unused import why_unused
from skillhone.claude.disk.workspace import Workspace
from skillhone.cli.arguments import existing
from skillhone.cli.project import shown, warn_of_unreadable
from skillhone.jobs.naming import of_plugins
from skillhone.lint.config import Config
from skillhone.lint.config_search import load_config
from skillhone.overlap.catalog import fault_of, skills_among, why_left_out


def add_catalog_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--plugins-dir",
        metavar="DIR",
        help="where the skills are (default: plugins/ if it has any, or else .)",
    )
    add(
        "--plugin", action="append", default=[], metavar="GLOB", help="only plugins of this name (repeatable)"
    )


def open_catalog(args: argparse.Namespace, *, whole: bool) -> tuple[Workspace, Config, list[Component]]:
    """`whole` is for a git hook's paths and for installed skills, which may lie anywhere."""
    if not (args.plugins_dir or whole) and os.path.isdir("plugins"):
        workspace, config, skills = _open_workspace("plugins", args.plugin, may_be_empty=True)
        if skills:
            print("Reading plugins/. For the whole folder, pass `--plugins-dir .`", file=sys.stderr)
            return workspace, config, skills
    return _open_workspace(args.plugins_dir or ".", args.plugin, may_be_empty=whole)


def _open_workspace(
    folder: str, plugins: list[str], *, may_be_empty: bool = False
) -> tuple[Workspace, Config, list[Component]]:
    paths = existing([folder])
    if not os.path.isdir(folder):
        raise SkillhoneError(f"--plugins-dir is not a folder: {folder}")
    config = load_config(paths[0], with_baseline=False)
    workspace = Workspace(os.getcwd(), excluded=config.exclusion)
    workspace.plugins_dir = paths[0] if folder != "." else None
    files = workspace.collect(paths)
    warn_of_unreadable(files)
    skills = skills_among(files)
    if not skills and not may_be_empty:
        raise SkillhoneError(f"found no skills in {paths[0]}. Say where with --plugins-dir.")
    return workspace, config, of_plugins(skills, plugins) if skills else []


def new_skills(
    args: argparse.Namespace, workspace: Workspace, skills: list[Component]
) -> list[Component] | None:
    """The skills to check against the rest, or None for a full scan."""
    if not (args.paths or args.new_skill or args.since is not None):
        return None
    new = skills_among(workspace.collect(existing(args.paths)))
    if os.environ.get("PRE_COMMIT"):  # It names every staged skill, in use or not.
        new = [skill for skill in new if not why_unused(skill)]
    new += [_named_skill(workspace, path) for path in args.new_skill]
    if args.since is not None:
        changed = _changed_since(args.since, workspace.plugins_dir or ".")
        new += [skill for skill in skills if os.path.realpath(skill.path) in changed]
    return new


def warn_of_faults(skills: list[Component], *, for_judge: bool = False) -> None:
    problems = {skill.path: fault for skill in skills if (fault := fault_of(skill))}
    if for_judge:
        from skillhone.lint.eval_queries import own_eval_files

        for document in (document for skill in skills for document in own_eval_files(skill)):
            if document.fault:
                problems[document.path] = f"its queries cannot be read: {document.fault.message}"
    for path, problem in problems.items():
        print(for_terminal(f"{shown(path)}: {problem}"), file=sys.stderr)


def _named_skill(workspace: Workspace, path: str) -> Component:
    file = path if os.path.basename(path) == "SKILL.md" else os.path.join(path, "SKILL.md")
    skill = workspace.component(absolute(file))
    if skill is None:
        raise SkillhoneError(f"--new-skill needs a folder that holds a SKILL.md: {path}")
    if reason := why_left_out(skill):
        raise SkillhoneError(f"cannot read {file}: {reason}")
    return skill


def _changed_since(ref: str, folder: str) -> set[str]:
    """The real paths of the files added or changed since this branch left `ref`, committed or not."""
    from skillhone.base.git import branch_point, git, no_filters, top_folder

    top = os.path.realpath(top_folder())
    if not is_inside(os.path.realpath(folder), top):
        raise SkillhoneError("--since needs a --plugins-dir inside the working directory's repository")
    base = branch_point(ref, top)
    options = ("--name-only", "--no-renames", "--no-relative", "--ignore-submodules=dirty", "-z")
    names = git("diff", *options, base, "--", settings=no_filters(top))
    names += git("ls-files", "--others", "--exclude-standard", "--full-name", "-z", ":/")
    return {os.path.realpath(os.path.join(top, name)) for name in os.fsdecode(names).split("\0") if name}
