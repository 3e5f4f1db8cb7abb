"""Run the cases in skillhone-tests.yaml against the permission rules and hooks.

A project keeps that file in .claude/, and a plugin at its top. A case is a tool call or an event, with the
decision or the text that is expected. The matching command hooks run. The tool calls never do.

Exit 0: every case passes. 1: one fails. 2: there is no case, or one cannot be read.

Examples:
  skillhone test --init plugins/release  draft cases from the deny rules and guards
  skillhone test                         every file of cases below this folder
  skillhone test plugins/ops --format junit -o cases.xml
"""

import argparse
import os

from skillhone.base.errors import SkillhoneError
from skillhone.base.wording import count
from skillhone.claude.disk.components import File
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.known.cases import CASES_FILE
from skillhone.claude.setup.session import Setup
from skillhone.cli.arguments import add_format, add_hook_timeout, add_output, existing
from skillhone.cli.project import open_project, refuse_unread_exclusions, shown
from skillhone.cli.test.formats import FORMATS, show
from skillhone.lint.cases import cases_in, problems_in
from skillhone.lint.positions import locate
from skillhone.trials import saved
from skillhone.trials.bench import PATIENCE, Bench
from skillhone.trials.testing import Judged, judge


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", default=["."], metavar="PATH", help="files or folders (default: this folder)")
    add("--init", action="store_true", help=f"write a first {CASES_FILE}, and run nothing")
    add_hook_timeout(add, PATIENCE)
    add_format(add, FORMATS)
    add_output(add)


def run(args: argparse.Namespace) -> int:
    paths = existing(args.paths)
    workspace, _ = open_project()
    if args.init:
        for path in paths:
            _init(workspace, path)
        return 0
    files = [file for file in workspace.collect(paths) if file.kind == "cases"]
    refuse_unread_exclusions(workspace)
    if not files:
        raise SkillhoneError(f"found no {CASES_FILE} in a .claude folder or a plugin. --init drafts one.")
    _refuse_broken(files)
    judged: list[Judged] = []
    for file in files:
        with Bench(Setup.around(file), run_hooks=True, patience=args.timeout) as bench:
            found = [judge(bench, case) for case in cases_in(file)]
        saved.save(file, found)
        judged += found
    if not judged:
        raise SkillhoneError(f"{shown(files[0].path)} holds no case")
    show(judged, args.format, args.output)
    return int(any(result.outcome != "pass" for result in judged))


def _refuse_broken(files: list[File]) -> None:
    problems = [
        f"{shown(file.path)}:{locate(file.document, problem.at).line}: {problem.message}"
        for file in files
        for problem in problems_in(file)
    ]
    if problems:
        raise SkillhoneError("\n".join(["no case was run, since some cannot be read.", *problems[:20]]))


def _init(workspace: Workspace, path: str) -> None:
    from skillhone.base.atomic import write_atomically
    from skillhone.trials.draft import draft

    folder = path if os.path.isdir(path) else os.path.dirname(path)
    scopes = [*workspace.owners(folder), *workspace.projects_around(folder)]
    if not scopes:
        raise SkillhoneError(f"{shown(path)} is in no project with a .claude folder, and in no plugin")
    target = os.path.join(scopes[0].root, CASES_FILE)
    if os.path.lexists(target):
        raise SkillhoneError(f"{shown(target)} exists already. `skillhone check` lists what it leaves out.")
    text, cases = draft(scopes[0])
    write_atomically(target, text.encode(errors="replace"))
    print(f"Wrote {count(cases, 'case')} to {shown(target)}. Look them over, then run `skillhone test`.")
