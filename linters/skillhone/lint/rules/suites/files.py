"""Files of an eval suite that Claude Code cannot read, or never reads."""

import os
import re
from collections.abc import Iterator

from skillhone.base.paths import relative
from skillhone.base.wording import code
from skillhone.claude.disk import suites
from skillhone.claude.disk.components import File
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.disk.suites import REJECTED
from skillhone.lint import edits
from skillhone.lint.config import Config
from skillhone.lint.findings import Fix, Problem, Related
from skillhone.lint.registry import rule
from skillhone.syntax import yaml_text
from skillhone.syntax.document import Document, Span


@rule("suite-unreadable", "error", on="suite", broken=True)
def suite_unreadable(file: File, config: Config) -> Iterator[Problem]:
    r"""A file of an eval case cannot be read or parsed.

    Claude Code leaves the case out and runs the others. Its results do not mention the case.

    With: .claude-plugin/plugin.json
        {"name": "notes"}
    With: evals/entry/prompt.md
        Record that version 1.2 added CSV export.
    Bad: evals/entry/graders/version.md
        ---
        type: regex
        pattern: "1\.2"
        ---
    Good: evals/entry/graders/version.md
        ---
        type: regex
        pattern: '1\.2'
        ---
    """
    if problem := (_misread(file.document) if suites.case_of(file) else _never_read(file)):
        yield problem


@rule("suite-frontmatter", "error", on="suite")
def suite_frontmatter(file: File, config: Config) -> Iterator[Problem]:
    """The frontmatter of a prompt or a grader is missing, is cut short or is not strict YAML.

    A grader without frontmatter is dropped in silence. What a skill gets away with, such as an unquoted
    value that holds `: ` or starts with `*`, makes Claude Code reject a case.

    With: .claude-plugin/plugin.json
        {"name": "notes"}
    With: evals/entry/prompt.md
        Record that version 1.2 added CSV export.
    Bad: evals/entry/graders/artifact.md
        ---
        type: file_exists
        path: *.md
        ---
    Good: evals/entry/graders/artifact.md
        ---
        type: file_exists
        path: "*.md"
        ---
    """
    if file.document.syntax == "markdown" and suites.case_of(file) and (problem := _misread(file.document)):
        yield problem


@rule("suite-file-ignored", "error", on="suite")
def suite_file_ignored(file: File, config: Config) -> Iterator[Problem]:
    """A file is meant as part of an eval case, and Claude Code never reads it.

    A case is a folder with `prompt.md` or `case.yaml`, and its graders are `graders/*.md`. Any other name,
    and a case inside another case, is passed over without a word.

    With: .claude-plugin/plugin.json
        {"name": "notes"}
    With: evals/entry/prompt.md
        Record that version 1.2 added CSV export.
    Bad: evals/entry/graders/artifact.yaml
        type: file_exists
        path: CHANGELOG.md
    Good: evals/entry/graders/artifact.md
        ---
        type: file_exists
        path: CHANGELOG.md
        ---
    """
    if not suites.case_of(file) and (problem := _never_read(file)):
        yield problem


@rule("suite-duplicate-case", "warning", on="scope")
def suite_duplicate_case(scope: Scope, config: Config) -> Iterator[Problem]:
    """Two eval cases of a plugin have the same name.

    Both run, but neither the results nor `--case` can tell them apart.

    With: .claude-plugin/plugin.json
        {"name": "notes"}
    With: evals/entry/case.yaml
        schema_version: "1.1"
        name: entry
        execution: {prompt: Record that we added CSV export.}
        graders: [{name: artifact, type: file_exists, path: CHANGELOG.md}]
    Bad: evals/fix/case.yaml
        schema_version: "1.1"
        name: entry
        execution: {prompt: Record that we fixed the crash.}
        graders: [{name: artifact, type: file_exists, path: CHANGELOG.md}]
    Good: evals/fix/case.yaml
        schema_version: "1.1"
        name: fix
        execution: {prompt: Record that we fixed the crash.}
        graders: [{name: artifact, type: file_exists, path: CHANGELOG.md}]
    """
    if not isinstance(scope, Plugin):
        return
    first: dict[str, suites.Case] = {}
    cases = suites.cases(scope, suites.eval_folder(scope))
    # The copy is the case whose name is not its folder's.
    for case in sorted(cases, key=lambda case: case.name != os.path.basename(case.folder)):
        if (other := first.setdefault(case.name, case)) is not case:
            name = case.setting("name")
            yield Problem(
                name.at if name else (),
                f"The case in {code(relative(other.folder, scope.root))} is called {code(case.name)} too, so "
                "the results and `--case` cannot tell them apart. Give this one its own `name`.",
                related=(Related(File(other.main.path, "suite", scope), (), "the other case"),),
                file=File((name.document if name else case.main).path, "suite", scope),
            )


@rule("suite-missing", "info", on="plugin")
def suite_missing(manifest: File, config: Config) -> Iterator[Problem]:
    """A plugin with skills has no eval suite.

    Nothing shows whether Claude does better with the plugin than without it.

    With: .claude-plugin/plugin.json
        {"name": "notes"}
    With: skills/changelog/SKILL.md
        ---
        description: Writes a changelog entry. Use when the user wants to record a change.
        ---
    Bad: evals/README.md
        To do.
    Good: evals/entry/case.yaml
        schema_version: "1.1"
        name: entry
        execution: {prompt: Record that we added CSV export.}
        graders: [{name: artifact, type: file_exists, path: CHANGELOG.md}]
    """
    plugin = manifest.scope
    if not isinstance(plugin, Plugin) or not (skills := plugin.of_kind("skill")):
        return
    files = plugin.workspace.files
    folders = [
        os.path.join(skill.folder, "evals")
        for skill in skills
        if "evals" in files.folder(skill.folder).folders
    ]
    if not any(any(suites.cases(plugin, folder)) for folder in (suites.eval_folder(plugin), *folders)):
        yield Problem(
            (),
            "This plugin has no eval suite, so nothing shows whether Claude does better with it. "
            "Start one with `skillhone suite --init SKILL`.",
        )


def _misread(document: Document) -> Problem | None:
    text, block, fault = document.text, document.frontmatter, document.fault
    if fault and fault.cause == "unreadable":
        return Problem((), f"Claude Code cannot use this file of the case: {fault.message}.")
    if document.syntax == "markdown" and not block:
        return _without_frontmatter(document)
    if block and document.rescued:
        fault = yaml_text.load(text[block.start : block.end])[1]
        fault = fault and fault._replace(
            span=Span(block.start + fault.span.start, block.start + fault.span.end)
        )
    if block and text[block.end - 1] != "\n":
        consequence = REJECTED if fault else "The rest is read as the body."
        return Problem(
            Span(block.end, block.end + 3),
            f"Three hyphens end the frontmatter, even inside a value. {consequence} "
            "In a pattern, write `-{3}`.",
        )
    if not fault:
        return None
    fix = _quote(document, fault.span.start) if document.rescued else None
    hint = " Put the value in single quotes." if document.rescued or "escape" in fault.message else ""
    return Problem(fault.span, f"The YAML does not parse: {fault.message}. {REJECTED}{hint}", fix)


def _without_frontmatter(document: Document) -> Problem | None:
    if re.match(r"---[^\S\n]*+\n", document.text):
        return Problem((), f"The frontmatter has no closing `---`. {REJECTED}")
    late = re.match(r"\s*+[-—–]{2,}+\s*+\w++:", document.text)
    advice = "Make `---` the very first line, and end lines with LF or CRLF."
    if os.path.basename(document.path) == "prompt.md":
        message = f"This is not read as frontmatter, so its settings are sent as part of the prompt. {advice}"
        return Problem((), message) if late else None
    if os.path.basename(document.path).lower() == "readme.md":
        return None
    advice = advice if late else "Start the file with `---`, a line such as `type: llm`, and `---`."
    return Problem((), f"This grader has no frontmatter, so Claude Code drops it without a word. {advice}")


def _quote(document: Document, offset: int) -> Fix | None:
    """Quote the one-line value at an offset, as the lenient reading of skills does."""
    for key, value in (document.data or {}).items():
        start, end = document.span((key,))
        if start <= offset <= end and isinstance(value, str) and document.source((key,)) == value:
            quoted = "'" + value.replace("'", "''") + "'"
            return edits.replace_text(Span(start, end), quoted, "Quote the value")
    return None


def _never_read(file: File) -> Problem | None:
    """What to say of a file that no case reads, unless it may be a fixture."""
    name = os.path.basename(file.path)
    is_grader = os.path.basename(file.folder) == "graders"
    folder = os.path.dirname(file.folder) if is_grader else file.folder
    listed = file.scope.workspace.files.folder(folder)
    case = suites.case_around(file)
    if case and case.folder != folder:
        names = relative(folder, case.folder).split("/")
        if is_grader or "fixtures" in names or not ("graders" in listed.folders or name == "case.yaml"):
            return None
        outer = code(relative(case.main.path, file.scope.root))
        return Problem((), f"This case never runs: {outer} makes the folder above it a case. Move it out.")
    if not is_grader:
        meant = name.lower().replace(".yml", ".yaml")
        return Problem((), f"Claude Code never reads a file called {code(name)}. Rename it to `{meant}`.")
    if case and name.lower().endswith((".md", ".markdown", ".yaml", ".yml")):
        return Problem(
            (),
            "Claude Code reads only `.md` files in `graders`, so this grader is dropped without a word. "
            f"Make it {code(os.path.splitext(name)[0] + '.md')}, with its keys as frontmatter.",
        )
    misnamed = any(other.lower() in ("prompt.md", "case.yaml", "case.yml") for other in listed.files)
    if case or misnamed or "type" not in file.fields:
        return None
    return Problem((), "This grader never runs: there is no `prompt.md` or `case.yaml` beside `graders`.")
