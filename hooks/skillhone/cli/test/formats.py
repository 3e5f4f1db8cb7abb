"""The formats of `skillhone test`."""

import json
from collections.abc import Callable

from skillhone.base.escape import for_terminal, workflow_command
from skillhone.base.wording import count
from skillhone.cli.output import print_result
from skillhone.cli.project import shown
from skillhone.cli.style import paint
from skillhone.jobs.layout import as_comment, markdown_table
from skillhone.trials.testing import Judged

_TITLE = "skillhone test"


def show(judged: list[Judged], format: str, path: str | None) -> None:
    print_result(lambda name: FORMATS[name](judged), format, path)


def as_text(judged: list[Judged]) -> str:
    lines = []
    for result in _failed(judged):
        place = for_terminal(f"{shown(result.case.file.path)}:{result.line}: ")
        lines += [place + paint("fail", "error") + for_terminal(f" {result.case.name}")]
        lines += [for_terminal(f"  {result.message}"), ""]
    return "\n".join([*lines, _totals(judged)])


def as_json(judged: list[Judged]) -> str:
    paths = {file: shown(file.path) for file in {result.case.file for result in judged}}
    cases = [
        {
            "path": paths[result.case.file],
            "line": result.line,
            "name": result.case.name,
            "expected": result.case.expected[0]
            if len(result.case.expected) == 1
            else result.case.expected or None,
            "got": result.got,
            "outcome": result.outcome,
            "message": result.message,
        }
        for result in judged
    ]
    failed = len(_failed(judged))
    summary = {"cases": len(judged), "passed": len(judged) - failed, "failed": failed}
    return json.dumps({"cases": cases, "summary": summary}, indent=2)


def as_markdown(judged: list[Judged]) -> str:
    rows = [
        [result.case.name, f"{shown(result.case.file.path)}:{result.line}", result.message]
        for result in _failed(judged)
    ]
    table = markdown_table([["Failed case", "Place", "Why"], *rows]) if rows else []
    return as_comment([f"## {_TITLE}"], [_totals(judged)], table)


def as_junit(judged: list[Judged]) -> str:
    from skillhone.cli.junit import Test, junit

    tests = []
    for result in judged:
        path, kind = shown(result.case.file.path), "" if result.outcome == "pass" else "failure"
        tests.append(Test(path, result.case.name, path, kind, result.message))
    return junit(_TITLE, tests)


def as_github(judged: list[Judged]) -> str:
    from skillhone.cli.check.formats.github import checkout_path

    lines = []
    for result in _failed(judged):
        message, path = f"{result.case.name}\n{result.message}", checkout_path(result.case.file.path)
        lines.append(workflow_command("error", message, file=path, line=result.line, title=_TITLE))
    return "\n".join(
        [*lines, workflow_command("error" if lines else "notice", _totals(judged), title=_TITLE)]
    )


def _failed(judged: list[Judged]) -> list[Judged]:
    return [result for result in judged if result.outcome != "pass"]


def _totals(judged: list[Judged]) -> str:
    failed = len(_failed(judged))
    return f"{count(len(judged), 'case')}: {len(judged) - failed:,} passed, {failed:,} failed."


FORMATS: dict[str, Callable[[list[Judged]], str]] = {
    "text": as_text,
    "json": as_json,
    "markdown": as_markdown,
    "junit": as_junit,
    "github": as_github,
}
