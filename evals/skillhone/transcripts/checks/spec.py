"""S: whether the project's files conform. All but S15 are the linter's rules, found by their alias."""

import os
from collections.abc import Callable, Iterable

from skillhone.base.wording import count
from skillhone.claude.known.builtins import BUILTIN_AGENTS
from skillhone.lint.findings import Finding
from skillhone.lint.registry import rules_matching
from skillhone.transcripts.checks.base import (
    Check,
    Evidence,
    Offence,
    Outcome,
    Status,
    check,
    judge_each,
    skip,
)
from skillhone.transcripts.project import Project
from skillhone.transcripts.runs import Run


def linted(
    id: str,
    name: str,
    status: Status,
    advice: str,
    about_agents: bool = False,
    also: Callable[[Project], Iterable[Offence]] = lambda _: (),
) -> Check:
    """A check that has `status` on any finding of its rules, whatever their own severity.

    `also` gives the cases of the check that the linter reports under another rule.
    """

    def judge(seen: Evidence) -> Outcome:
        project = seen.project
        rules = {rule.name for rule in rules_matching(id) if project.config.may_run(rule)}
        if not rules:
            return skip("its rules are turned off in the config")
        if about_agents and not project.agent_files:
            return skip("the project declares no agent")
        findings = [finding for finding in project.findings if finding.rule in rules]
        if id == "S17":  # A retired tool beside its successor is well formed, and loses nothing.
            findings = [finding for finding in findings if finding.severity != "info"]
        offences = list(map(_offence, findings))
        offences += also(project)
        return Outcome(
            status if offences else "PASS", len(offences), count(len(offences), "finding"), offences
        )

    return Check(id, name, judge, f"{advice} `skillhone explain {id}` has an example.")


def _offence(finding: Finding) -> Offence:
    return Offence(finding.message, path=finding.path, line=finding.location.line)


def _unreadable_agents(project: Project) -> list[Offence]:
    """To Claude Code, an agent whose frontmatter does not parse has no fields."""
    paths = {agent.path for agent in project.agent_files}
    return [
        _offence(finding)
        for finding in project.findings
        if finding.path in paths and project.config.rules[finding.rule].broken
    ]


def is_undeclared(run: Run) -> bool:
    """A name with `:` is a plugin's, and the plugin may be installed anywhere."""
    thread = run.thread
    built_in = thread.meta.is_built_in or thread.type in (*BUILTIN_AGENTS, "fork")
    return bool(thread.type) and not (built_in or run.declared or ":" in thread.type)


@check(
    "S15", "Spawned agents declared", "Add its file to .claude/agents/, so that everyone has the same agent."
)
def spawned_agents_declared(seen: Evidence) -> Outcome:
    def fault(run: Run) -> str | None:
        return f"no file declares {run.thread.type}" if is_undeclared(run) else None

    is_elsewhere = seen.launched_in and not os.path.isdir(seen.launched_in)
    if is_elsewhere and not seen.project.agent_files and any(map(is_undeclared, seen.runs)):
        return skip("the session is from another machine, and its agents' files are not here")
    return judge_each(seen.runs, "ran", "WARN", fault)


CHECKS = [
    linted(
        "S1",
        "Agent required fields",
        "FAIL",
        "Give the agent a `name` and a `description`.",
        True,
        _unreadable_agents,
    ),
    linted("S2", "Agent name format", "FAIL", "Use lowercase letters, digits and hyphens.", True),
    linted("S3", "Agent name matches filename", "WARN", "Rename the file after the agent.", True),
    linted("S4", "Agent model value", "WARN", "Use an alias, `inherit` or a `claude-*` id.", True),
    linted("S5", "Agent enum values", "FAIL", "Use one of the documented values.", True),
    linted("S6", "Agent name uniqueness", "FAIL", "Rename or remove one of the agents.", True),
    linted("S7", "Skill name format", "FAIL", "Use up to 64 lowercase letters, digits and hyphens."),
    linted("S8", "Skill dir matches name", "WARN", "Make `name` and the folder agree."),
    linted("S9", "Skill description length", "WARN", "Shorten the description, with its triggers first."),
    linted("S10", "Skill body size", "INFO", "Move reference material to files of its own."),
    linted("S11", "Skill name uniqueness", "FAIL", "Rename or remove one of the skills."),
    linted("S12", "Hook event names", "FAIL", "Correct the event's name."),
    linted("S13", "Hook handler types", "FAIL", "Correct the handler's `type`."),
    linted("S14", "Hook handler shape", "FAIL", "Make `command` one string, and `if` one rule."),
    spawned_agents_declared,
    linted("S16", "Skill enum values", "FAIL", "Use one of the documented values."),
    linted("S17", "Tool reference shape", "WARN", "Correct the tool's name, or the commas around it."),
]
