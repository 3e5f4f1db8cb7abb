"""A run of suites, for the command line and the editor: `prepare`, ask the user, then `run_suites`."""

from collections.abc import Sequence
from dataclasses import replace

from skillhone.base.errors import SkillhoneError
from skillhone.claude.disk.workspace import Workspace
from skillhone.jobs.extra import bundled_claude
from skillhone.jobs.layout import finding_line
from skillhone.lint.config import Config
from skillhone.lint.findings import Finding
from skillhone.lint.linter import Linter
from skillhone.suites import sandbox
from skillhone.suites.choose import Suite, choose_suites
from skillhone.suites.options import Options
from skillhone.suites.plan import Plan, describe, plan_suites


def prepare(
    workspace: Workspace, config: Config, wanted: Sequence[str], options: Options
) -> tuple[list[Plan], list[str]]:
    """The plans, and the lines that the user must agree to. Raises if no run could start."""
    suites = choose_suites(workspace, wanted, options.case)
    plans = plan_suites(suites, replace(options, prices=config.prices), named=bool(wanted))
    bundled_claude()
    if options.allow_bash and (problem := sandbox.problem()):
        raise SkillhoneError(
            f"Claude Code grants Bash only inside a sandbox, and {problem}. "
            "To run without Bash, pass --no-bash or set EVALS_ALLOW_BASH=0."
        )
    findings = check(workspace, config, suites, options.case)
    lines = [finding_line(finding, workspace.root) for finding in findings]
    if options.allow_bash and not sandbox.place_for_runs()[1]:
        lines.append("Bash will not be able to write files. Set TMPDIR to a short path outside /tmp.")
    return plans, lines + describe(plans, workspace.root)


def check(workspace: Workspace, config: Config, suites: list[Suite], pattern: str | None) -> list[Finding]:
    """The errors and warnings in these suites; with a pattern, only in their chosen cases."""
    cases = [case.folder for suite in suites for case in suite.cases]
    files = workspace.collect(cases if pattern else [suite.target for suite in suites])
    linter = Linter(workspace, config._replace(select=("suite-*",)))
    findings = linter.check([file for file in files if file.kind == "suite"])
    return [finding for finding in findings if finding.severity != "info"]
