"""The code actions that start a job. Listing them reads only the file and its neighbours."""

import os
from collections.abc import Iterator

from lsprotocol import types

from skillhone.claude.disk import suites
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.plugins import Plugin
from skillhone.lint import eval_format, eval_queries
from skillhone.lint.positions import locate
from skillhone.server.jobs import messages as commands
from skillhone.server.jobs.messages import Target
from skillhone.server.jobs.results import argument_for
from skillhone.server.session import Session, Spot

Offer = tuple[str, str, Target]  # A title, a command and its target.


def job_actions(session: Session, spot: Spot, line: int) -> Iterator[types.Command]:
    """Bare commands, since clients built on lsprotocol misread a code action that holds one."""
    if not session.trusted:
        return
    for title, command, target in _offers(spot, line):
        yield types.Command(title, command=command, arguments=[argument_for(session, target)])


def query_on(file: File, line: int) -> str:
    """The query whose entry is on this line, counted from 0, if there is one."""
    if file.kind != "evals":
        return ""
    document = file.document
    for query in eval_format.read(document).queries:
        entry = locate(document, document.span(query.entry))
        if entry.line <= line + 1 <= entry.end_line:
            return query.text
    return ""


def _offers(spot: Spot, line: int) -> Iterator[Offer]:
    file, here = spot.file, Target(spot.file.path)
    # In a body they would put a light bulb on every line.
    in_frontmatter = spot.offset < max(file.document.body_start, 1)
    if query := query_on(file, line):
        yield "Run this routing query", commands.RUN_ROUTING, here._replace(query=query)
        yield "Which skills compete for this prompt?", commands.WHICH_SKILLS, here._replace(query=query)
    if file.kind == "evals" or (file.kind == "skill" and in_frontmatter):
        yield from _for_skill(file)
    if file.kind == "suite" and (case := suites.case_around(file)):
        yield "Run this eval case", commands.RUN_SUITE, here._replace(case=case.name)
    if file.kind in ("suite", "plugin") or (file.kind == "skill" and in_frontmatter):
        yield from _for_plugin(file)
    if file.kind == "marketplace":
        yield "Run the routing evals of the workspace", commands.RUN_ROUTING, here._replace(scope="workspace")
    if file.kind in ("plugin", "marketplace") or (file.kind == "skill" and in_frontmatter):
        yield "Check the workspace for overlap", commands.CHECK_OVERLAP, here._replace(scope="workspace")
    if file.kind == "agent" and in_frontmatter:
        yield from _for_routing(file, "agent")
        yield "Report on a session's transcript…", commands.TRANSCRIPT_REPORT, here


def _for_skill(file: File) -> Iterator[Offer]:
    yield from _for_routing(file, "skill")
    yield "Check this skill for overlap", commands.CHECK_OVERLAP, Target(file.path)


def _for_routing(file: File, kind: str) -> Iterator[Offer]:
    here = Target(file.path)
    if not isinstance(file, Component) or eval_queries.eval_files(file) or eval_queries.suite_queries(file):
        yield f"Run the routing evals of this {kind}", commands.RUN_ROUTING, here
        if isinstance(file, Component):
            yield "Improve this description", commands.IMPROVE_DESCRIPTION, here
    yield "Suggest eval queries", commands.SUGGEST_QUERIES, here


def _for_plugin(file: File) -> Iterator[Offer]:
    whole = Target(file.path, "plugin")
    if not isinstance(file.scope, Plugin):
        return
    if file.kind != "suite":
        yield "Run the routing evals of this plugin", commands.RUN_ROUTING, whole
    if file.kind == "suite" or os.path.isdir(suites.eval_folder(file.scope)):
        yield "Run the eval suite of this plugin", commands.RUN_SUITE, whole
