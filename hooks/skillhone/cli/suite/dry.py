"""`skillhone suite --dry`: lists the cases, with what the suite rules find in them."""

import argparse
import json

from skillhone.base.errors import SkillhoneError
from skillhone.base.escape import for_terminal
from skillhone.base.wording import count, excerpt
from skillhone.claude.disk.workspace import Workspace
from skillhone.cli.check.formats import CheckReport
from skillhone.cli.check.formats.json import render as findings_as_json
from skillhone.cli.project import shown
from skillhone.jobs import layout
from skillhone.lint.config import Config
from skillhone.suites import driver
from skillhone.suites.choose import choose_suites

_NAMES_SHOWN = 10


def list_cases(workspace: Workspace, config: Config, args: argparse.Namespace) -> int:
    if not (suites := choose_suites(workspace, args.plugins, args.case)):
        raise SkillhoneError(
            "there is no plugin in this folder or below it, and only plugins have eval suites"
        )
    findings = driver.check(workspace, config, suites, args.case)
    cases = [(suite.name, case) for suite in suites for case in suite.cases]
    bare = [suite.name for suite in suites if not suite.cases and not args.case]
    lines = [layout.finding_line(finding, workspace.root) for finding in findings]
    if args.format == "json":
        listed = [
            {"plugin": name, "case": case.name, "runs": case.runs, "path": shown(case.folder)}
            for name, case in cases
        ]
        found = json.loads(findings_as_json(CheckReport(workspace, [], findings)))["findings"]
        print(json.dumps({"cases": listed, "without_suite": bare, "findings": found}, indent=2))
    else:
        rows = [("plugin", "case", "runs", "graders")]
        for plugin, case in cases:
            graders = " ".join(grader.name for grader in case.graders)
            rows.append((plugin, case.name, str(case.runs), excerpt(graders, 100)))
        totals = [f"{count(len(cases), 'case')} in {count(len(dict(cases)), 'plugin')}."]
        if bare:
            more = f" and {len(bare) - _NAMES_SHOWN:,} more" if bare[_NAMES_SHOWN:] else ""
            totals.append(f"Without a suite: {', '.join(bare[:_NAMES_SHOWN])}{more}.")
        if not cases and not args.case:
            totals.append("Start one with `skillhone suite --init SKILL`.")
        if args.format == "markdown":
            table = layout.markdown_table(rows) if cases else []
            print(layout.as_comment(table, layout.bullets(lines), layout.bullets(totals)))
        else:
            table = [*layout.aligned(rows), ""] if cases else []
            print("\n".join([*table, *map(for_terminal, lines + totals)]))
    return int(
        any(finding.severity == "error" or finding.rule == "suite-prompt-names-skill" for finding in findings)
    )
