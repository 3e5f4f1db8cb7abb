"""The keys and values of eval cases."""

import re
from collections.abc import Iterator

from skillhone.base.wording import code
from skillhone.claude.disk import suites
from skillhone.claude.disk.components import File
from skillhone.claude.disk.suites import REJECTED
from skillhone.claude.known import suites as known
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.mismatch import explain, meant_key
from skillhone.lint.registry import rule
from skillhone.syntax.document import Document
from skillhone.syntax.schema import Mismatch

_PLACES = {
    **dict.fromkeys([*known.CASE_FILE.fields], "at the top of case.yaml"),
    **dict.fromkeys([*known.EXECUTION_FIELDS, "prompt"], "under `execution` in case.yaml"),
    **dict.fromkeys(known.CONTEXT_FIELDS, "under `context` in case.yaml"),
}


@rule("suite-invalid-field", "error", on="suite")
def suite_invalid_field(file: File, config: Config) -> Iterator[Problem]:
    """A case or a grader has a wrong value, lacks a key, or has a key that does not exist.

    Claude Code leaves the case out and runs the others. Its results do not mention the case.

    With: .claude-plugin/plugin.json
        {"name": "notes"}
    Bad: evals/entry/case.yaml
        schema_version: 1.1
        name: entry
        execution: {prompt: Record that we added CSV export.}
        graders: [{name: artifact, type: file_exists, path: CHANGELOG.md}]
    Good: evals/entry/case.yaml
        schema_version: "1.1"
        name: entry
        execution: {prompt: Record that we added CSV export.}
        graders: [{name: artifact, type: file_exists, path: CHANGELOG.md}]
    """
    if not (case := suites.case_of(file)):
        return
    fatal = [
        mismatch for mismatch in case.mismatches(file.document) if case.is_fatal(file.document, mismatch)
    ]
    misspelt = {
        (*mismatch.keys[:-1], meant_key(mismatch)) for mismatch in fatal if mismatch.kind == "unknown"
    }
    for mismatch in fatal:
        if mismatch.kind == "unknown" and file.document is case.prompt_file:
            yield _unknown_key(file.document, mismatch, REJECTED)
        elif mismatch.keys not in misspelt or mismatch.kind != "missing":
            yield explain(file.document, mismatch, REJECTED)


@rule("suite-key-ignored", "error", on="suite")
def suite_key_ignored(file: File, config: Config) -> Iterator[Problem]:
    """A key in case.yaml is misspelt, in the wrong section, or overridden by prompt.md.

    Claude Code drops it without a word, and the case runs with another value.

    With: .claude-plugin/plugin.json
        {"name": "notes"}
    Bad: evals/entry/case.yaml
        schema_version: "1.1"
        name: entry
        max_turns: 30
        execution: {prompt: Record that we added CSV export.}
        graders: [{name: artifact, type: file_exists, path: CHANGELOG.md}]
    Good: evals/entry/case.yaml
        schema_version: "1.1"
        name: entry
        execution: {prompt: Record that we added CSV export., max_turns: 30}
        graders: [{name: artifact, type: file_exists, path: CHANGELOG.md}]
    """
    case, document = suites.case_of(file), file.document
    if not case or document is not case.case_file:
        return
    for mismatch in case.mismatches(document):
        if not case.is_fatal(document, mismatch):
            problem = _unknown_key(document, mismatch, "Claude Code ignores it without a word.")
            is_ours = mismatch.keys[-1] in _PLACES or meant_key(mismatch)
            yield problem if is_ours else problem._replace(severity="warning")
    in_effect: dict[tuple[str, ...], suites.Value | None] = {
        (key,): case.setting(key) for key in known.TOP_FIELDS
    }
    in_effect |= {("execution", key): case.setting(key) for key in known.EXECUTION_FIELDS}
    for keys, winner in {**in_effect, ("execution", "prompt"): case.prompt}.items():
        if winner and (written := case.in_case_file(*keys)) and written.data != winner.data:
            message = f"prompt.md gives {code(keys[-1])} another value, and that one wins. Keep one of them."
            yield Problem(document.key_span(keys), message, severity="warning")


@rule("suite-incomplete-case", "error", on="suite")
def suite_incomplete_case(file: File, config: Config) -> Iterator[Problem]:
    """An eval case has no prompt or no grader.

    Claude Code leaves the case out and runs the others. Its results do not mention the case.

    With: .claude-plugin/plugin.json
        {"name": "notes"}
    Bad: evals/entry/case.yaml
        schema_version: "1.1"
        name: entry
        execution: {prompt: Record that we added CSV export.}
    Good: evals/entry/case.yaml
        schema_version: "1.1"
        name: entry
        execution: {prompt: Record that we added CSV export.}
        graders: [{name: artifact, type: file_exists, path: CHANGELOG.md}]
    """
    case = suites.case_of(file)
    if not case or file.document is not case.main or any(document.fault for document in case.documents):
        return
    if not case.prompt:
        where = "the body of prompt.md" if case.prompt_file else "`prompt` under `execution`, or in prompt.md"
        yield Problem((), f"The case has no prompt. {REJECTED} Write what the user types as {where}.")
    if not case.graders:
        yield Problem((), f"The case has no grader. {REJECTED} Add one, such as `graders/quality.md`.")


@rule("suite-duplicate-grader", "error", on="suite")
def suite_duplicate_grader(file: File, config: Config) -> Iterator[Problem]:
    """Two graders of one case have the same name.

    Claude Code rejects the case. A grader file is named after itself, unless it has a `name`.

    With: .claude-plugin/plugin.json
        {"name": "notes"}
    Bad: evals/entry/case.yaml
        schema_version: "1.1"
        name: entry
        execution: {prompt: Record that we added CSV export.}
        graders:
          - {name: artifact, type: file_exists, path: CHANGELOG.md}
          - {name: artifact, type: regex, pattern: CSV}
    Good: evals/entry/case.yaml
        schema_version: "1.1"
        name: entry
        execution: {prompt: Record that we added CSV export.}
        graders:
          - {name: artifact, type: file_exists, path: CHANGELOG.md}
          - {name: facts, type: regex, pattern: CSV}
    """
    if not (case := suites.case_of(file)):
        return
    first: dict[str, suites.Grader] = {}
    for grader in case.graders:
        is_second = grader.name and first.setdefault(grader.name, grader) is not grader
        if is_second and grader.document is file.document:
            at = (*grader.keys, "name") if "name" in grader.fields else ()
            yield Problem(at, f"Another grader is called {code(grader.name)} too. {REJECTED} Rename one.")


@rule("suite-placeholder", "error", on="suite")
def suite_placeholder(file: File, config: Config) -> Iterator[Problem]:
    """A prompt or a grader still holds the `TODO:` of a template.

    Claude Code rejects a case with a line of its own template. With any other `TODO:`, the run is paid for
    and graded against the placeholder.

    With: .claude-plugin/plugin.json
        {"name": "notes"}
    With: evals/entry/graders/artifact.md
        ---
        type: file_exists
        path: CHANGELOG.md
        ---
    Bad: evals/entry/prompt.md
        TODO: describe what the agent should do
    Good: evals/entry/prompt.md
        Record that version 1.2 added CSV export.
    """
    case = suites.case_of(file)
    prompt = case and case.prompt
    if prompt and prompt.document is file.document and known.BLANK_PROMPT in prompt.data:
        span = prompt.find(known.BLANK_PROMPT)
        yield Problem(span, f"The prompt is not filled in. {REJECTED} Write what a user would type.")
    for grader in suites.graders_in(file):
        for value in filter(None, map(grader.text, ("criteria", "pattern", "path"))):
            if grader.type in known.BODY_KEYS and known.BLANK_CRITERIA in value.data:
                span = value.find(known.BLANK_CRITERIA)
                yield Problem(span, f"The grader is not filled in. {REJECTED} Say what passes.")
            elif re.match(r"TODO: (describe|list|name) ", value.data):
                message = "The grader is not filled in, so it fails every run. Fill it in, or delete it."
                yield Problem(value.at, message, severity="warning")


def _unknown_key(document: Document, mismatch: Mismatch, consequence: str) -> Problem:
    key = str(mismatch.keys[-1])
    if key not in _PLACES:
        return explain(document, mismatch, consequence)
    message = f"{code(key)} is not a key here. {consequence} It belongs {_PLACES[key]}."
    return Problem(document.key_span(mismatch.keys), message)
