"""Graders that load, and then cannot pass or cannot fail. Each costs a paid run to find out."""

import os
import re
from collections.abc import Iterator

from skillhone.base.paths import ancestors, is_inside
from skillhone.base.wording import code
from skillhone.claude.disk import suites
from skillhone.claude.disk.components import File
from skillhone.claude.disk.suites import Grader, Value
from skillhone.claude.known import suites as known
from skillhone.lint import edits
from skillhone.lint.config import Config
from skillhone.lint.findings import Fix, Problem
from skillhone.lint.registry import rule
from skillhone.syntax import jsregex
from skillhone.syntax.document import Span
from skillhone.syntax.schema import departure, type_of

_THROWS = "The grader fails in every run, after the run is paid for."
# What other dialects' escapes are in JavaScript, which reads these as plain letters.
_FOREIGN_ESCAPES = {
    "A": "`^`",
    "Z": "`$`",
    "z": "`$`",
    "h": r"`[ \t]`",
    "R": r"`\r?\n`",
    "p": "`flags: u`",
    "P": "`flags: u`",
}


@rule("suite-regex", "error", on="suite")
def suite_regex(file: File, config: Config) -> Iterator[Problem]:
    r"""A grader's pattern is not a JavaScript regular expression, or means something else as one.

    Claude Code compiles it only after the run is paid for. JavaScript has no `(?i)` and no `(?P<name>…)`,
    and reads `\A` as the letter A.

    With: .claude-plugin/plugin.json
        {"name": "notes"}
    With: evals/entry/prompt.md
        Record that version 1.2 added CSV export.
    Bad: evals/entry/graders/facts.md
        ---
        type: regex
        pattern: (?i)csv export
        ---
    Good: evals/entry/graders/facts.md
        ---
        type: regex
        pattern: csv export
        flags: i
        ---
    """
    for grader in suites.graders_in(file):
        patterns = [(pattern, "") for pattern in grader.calls("input_match")]
        if grader.type == "regex" and (pattern := grader.text("pattern")):
            flags = grader.text("flags")
            if flags and (len(set(flags.data)) < len(flags.data) or {"u", "v"} <= set(flags.data)):
                yield Problem(flags.at, f"JavaScript takes each flag once, and not `u` with `v`. {_THROWS}")
            else:
                patterns.append((pattern, flags.data if flags else ""))
        for pattern, letters in patterns:
            if problem := _invalid(pattern, letters, grader) or _misleading(pattern, letters, grader):
                yield problem


@rule("suite-grader-counts", "error", on="suite")
def suite_grader_counts(file: File, config: Config) -> Iterator[Problem]:
    """No number of calls satisfies a `tool_used` grader, or every number does.

    `min` is 1 unless it is set, so `max: 0` alone can never pass.

    With: .claude-plugin/plugin.json
        {"name": "notes"}
    With: evals/quiet/prompt.md
        What is two plus two?
    Bad: evals/quiet/graders/no-writes.md
        ---
        type: tool_used
        tool: Write
        max: 0
        ---
    Good: evals/quiet/graders/no-writes.md
        ---
        type: tool_used
        tool: Write
        min: 0
        max: 0
        ---
    """
    for grader in suites.graders_in(file):
        least, most = grader.fields.get("min", 1), grader.fields.get("max")
        if grader.type != "tool_used" or type_of(least) != "integer":
            continue
        if least == 0 and most is None:
            message = "With `min: 0` and no `max`, the grader always passes. Add `max: 0` to forbid the tool."
            yield Problem((*grader.keys, "min"), message, severity="warning")
        elif isinstance(most, int) and 0 <= most < least:
            if "min" in grader.fields:
                yield Problem((*grader.keys, "max"), f"`max` is below `min`. {_THROWS}")
            else:
                message = f"`min` is 1 unless it is set, which is above `max`. {_THROWS} Add `min: 0`."
                yield Problem((*grader.keys, "max"), message, _add_key(grader, "max", "min: 0"))


@rule("suite-grader-path", "error", on="suite")
def suite_grader_path(file: File, config: Config) -> Iterator[Problem]:
    """A grader looks for a file at a path that no run can produce.

    `file_exists` compares its path with those of the new files, and knows `*`, `**` and `?`. The path in
    `target` or `focus` is exact. Both are relative to the run's workspace, and neither expands variables.

    With: .claude-plugin/plugin.json
        {"name": "notes"}
    With: evals/entry/prompt.md
        Record that version 1.2 added CSV export.
    Bad: evals/entry/graders/artifact.md
        ---
        type: file_exists
        path: ./CHANGELOG.md
        ---
    Good: evals/entry/graders/artifact.md
        ---
        type: file_exists
        path: CHANGELOG.md
        ---
    """
    for grader in suites.graders_in(file):
        is_glob = grader.type == "file_exists"
        path = (
            grader.text("path") if is_glob else grader.text("target", "path") or grader.text("focus", "path")
        )
        if not path or not (found := _why_never_found(path.data, is_glob)):
            continue
        advice, better = found
        outcome = "always passes" if grader.fields.get("exists") is False else "fails in every run"
        fix = _set(path, better, f"Write {code(better)}") if better else None
        yield Problem(path.at, f"{code(path.data)} is never found, so the grader {outcome}. {advice}", fix)


@rule("suite-no-mocks", "error", on="suite")
def suite_no_mocks(file: File, config: Config) -> Iterator[Problem]:
    """A grader reads `mock_calls`, and the case has no mocks.

    The grader fails after the run is paid for. Mocks are `mocks/<server>/<tool>.md`, in the case's folder
    or in one above it.

    With: .claude-plugin/plugin.json
        {"name": "tracker"}
    With: evals/ticket/case.yaml
        schema_version: "1.1"
        name: ticket
        execution: {prompt: File a ticket about the crash.}
        graders: [{name: filed, type: regex, pattern: crash, target: mock_calls}]
    Bad: evals/README.md
        To do: mocks.
    Good: evals/mocks/tickets/create.md
        Created ticket 12.
    """
    for grader in suites.graders_in(file):
        source = grader.text("target") or grader.text("focus")
        if source and source.data == "mock_calls":
            folders = (folder for folder in ancestors(file.folder) if is_inside(folder, file.scope.root))
            if not any(
                file.scope.workspace.files.is_folder(os.path.join(folder, "mocks")) for folder in folders
            ):
                yield Problem(source.at, f"No `mocks` folder applies to this case. {_THROWS}")


def _invalid(pattern: Value, flags: str, grader: Grader) -> Problem | None:
    text: str = pattern.data
    if departure(known.GRADER.variants["regex"].fields["flags"], flags):
        return None
    if not (error := jsregex.syntax_error(text, flags)):
        return None
    hint, fix = "", None
    if inline := re.search(r"\(\?([ims]+)\)", text):
        hint = f" JavaScript has no {code(inline[0])}: " + (
            f"write `flags: {inline[1]}`." if grader.type == "regex" else f"write `(?{inline[1]}:…)`."
        )
    elif "(?P<" in text:
        hint = " Write `(?<name>…)` for `(?P<name>…)`."
        fix = _set(pattern, text.replace("(?P<", "(?<"), "Write `(?<name>…)`")
    return Problem(pattern.at, f"This is not a JavaScript regular expression: {error}. {_THROWS}{hint}", fix)


def _misleading(pattern: Value, flags: str, grader: Grader) -> Problem | None:
    text: str = pattern.data
    for escape in re.finditer(r"\\(.)", text):
        if escape[1] in _FOREIGN_ESCAPES and not {"u", "v"} & set(flags):
            return Problem(
                pattern.find(escape[0]),
                f"JavaScript reads {code(escape[0])} as the letter {escape[1]}, so the pattern misses. "
                f"Write {_FOREIGN_ESCAPES[escape[1]]}.",
            )
    if "\b" in text:
        return Problem(pattern.at, r"In double quotes, YAML turns `\b` into a backspace. Use single quotes.")
    if posix := re.search(r"\[:(alpha|alnum|digit|space|upper|lower|punct|blank):\]", text):
        return Problem(pattern.find(posix[0]), f"JavaScript has no {code(posix[0])}. Spell out the range.")
    if grader.type != "regex":
        return None
    if not text:
        message = "An empty pattern matches any text, so the grader checks nothing."
    elif re.fullmatch(r"/[^/]++/[gims]{1,3}", text):
        message = "The slashes and the letters after them are matched as text. Use `flags` for the letters."
    elif text.startswith("^##") and "m" not in flags:
        message = "Without the `m` flag, `^` matches only at the very start of the text. Add `flags: m`."
    else:
        return None
    return Problem(pattern.at, message, severity="warning")


def _why_never_found(path: str, is_glob: bool) -> tuple[str, str | None] | None:
    """Advice, and the path that was meant if that is clear."""
    if not path or re.match(r"[/~]|[A-Za-z]:[/\\]", path) or ".." in path.split("/"):
        return "Give a path inside the run's workspace.", None
    if variable := re.search(r"\$\{|\$[A-Z_]{2,}|<[\w -]{1,40}>", path):
        return f"Nothing expands {code(variable[0])}. Write the name that the prompt leads to.", None
    if not is_glob:
        return ("`target` and `focus` take an exact path, with no `*`.", None) if "*" in path else None
    if re.search(r"\{[^{},]*+,", path):
        return "The only wildcards are `*`, `**` and `?`.", None
    plain = path.replace("\\", "/").removeprefix("./") + ("**" if path.endswith("/") else "")
    return (f"Write {code(plain)}.", plain) if plain != path else None


def _set(value: Value, text: str, title: str) -> Fix | None:
    return None if isinstance(value.at, Span) else edits.set_value(value.document, value.at, text, title)


def _add_key(grader: Grader, before: str, line: str) -> Fix | None:
    """Insert a `key: value` before another key of the grader, in block or flow style."""
    document, keys = grader.document, (*grader.keys, before)
    if keys not in document.places:
        return None
    start = document.key_span(keys).start
    column = start - document.text.rfind("\n", 0, start) - 1
    gap = ", " if document.source(grader.keys).startswith("{") else document.newline + " " * column
    return edits.replace_text(Span(start, start), line + gap, f"Add `{line}`", safe=True)
