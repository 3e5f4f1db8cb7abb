"""`skillhone suite --dry`: lists the cases, with what the suite rules find in them."""

import argparse
import json

from skillhone.base.errors import SkillhoneError
from skillhone.base.escape import for_markdown, for_terminal
from skillhone.base.wording import count
from skillhone.claude.disk.workspace import Workspace
from skillhone.cli.check.formats import Report
from skillhone.cli.check.formats.json import render as findings_as_json
from skillhone.cli.project import shown, warn_of_unreadable
from skillhone.jobs import layout
from skillhone.lint.config import Config
from skillhone.lint.findings import Finding
from skillhone.lint.linter import Linter
from skillhone.suites.choose import Suite, choose_suites


def list_cases(workspace: Workspace, config: Config, args: argparse.Namespace) -> int:
    suites = chosen_suites(workspace, args)
    findings = check_suites(workspace, config, suites, args.case)
    cases = [(suite.name, case) for suite in suites for case in suite.cases]
    bare = [suite.name for suite in suites if not suite.cases and not args.case]
    lines = [describe(finding) for finding in findings]
    if args.format == "json":
        listed = [
            {"plugin": name, "case": case.name, "runs": case.runs, "path": shown(case.folder)}
            for name, case in cases
        ]
        found = json.loads(findings_as_json(Report(workspace, [], findings)))["findings"]
        print(json.dumps({"cases": listed, "without_suite": bare, "findings": found}, indent=2))
    else:
        rows = [("plugin", "case", "runs", "graders")]
        rows += [
            (plugin, case.name, str(case.runs), " ".join(grader.name for grader in case.graders))
            for plugin, case in cases
        ]
        lines.append(f"{count(len(cases), 'case')} in {count(len(dict(cases)), 'plugin')}.")
        lines += [f"Without a suite: {', '.join(bare)}."] * bool(bare)
        lines += ["Start one with `skillhone suite --init SKILL`."] * (not cases and not args.case)
        if args.format == "markdown":
            table, lines = layout.markdown_table(rows), [f"- {for_markdown(line)}" for line in lines]
        else:
            table, lines = layout.aligned(rows), [*map(for_terminal, lines)]
        print("\n".join([*table, "", *lines] if cases else lines))
    return int(any(each.severity == "error" or each.rule == "suite-prompt-names-skill" for each in findings))


def chosen_suites(workspace: Workspace, args: argparse.Namespace) -> list[Suite]:
    warn_of_unreadable(workspace.all_files)
    if not (suites := choose_suites(workspace, args.plugins, args.case)):
        raise SkillhoneError(
            "there is no plugin in this folder or below it, and only plugins have eval suites"
        )
    return suites


def check_suites(
    workspace: Workspace, config: Config, suites: list[Suite], pattern: str | None
) -> list[Finding]:
    """The errors and warnings in these suites; with a pattern, only in their chosen cases."""
    folders = (
        [case.folder for suite in suites for case in suite.cases] if pattern else [s.target for s in suites]
    )
    files = [file for file in workspace.collect(folders) if file.kind == "suite"]
    findings = Linter(workspace, config._replace(select=("suite-*",))).check(files)
    return [finding for finding in findings if finding.severity != "info"]


def describe(finding: Finding) -> str:
    place = f"{shown(finding.path)}:{finding.location.line}:{finding.location.column}"
    return f"{place}: {finding.severity}[{finding.rule}] {finding.message}"
