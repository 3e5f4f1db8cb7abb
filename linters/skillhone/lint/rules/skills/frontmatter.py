"""Frontmatter that Claude Code does not recognise, cannot parse, or reads otherwise than it looks."""

import json
import re
from collections.abc import Iterator

from skillhone.base.wording import code
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.frontmatter import parse_markdown
from skillhone.claude.known.kinds import COMPONENTS
from skillhone.lint import edits
from skillhone.lint.config import Config
from skillhone.lint.consequences import of_lost_frontmatter
from skillhone.lint.findings import Edit, Fix, Problem, Severity
from skillhone.lint.registry import rule
from skillhone.lint.rules.skills import quoting
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, Span

# More lines of YAML (indented, a key, or a comment before a key), and then the fence that was meant.
_CLOSED_LATER = r"(?:[^\n]*\n(?:[ \t]|[\w-]+:|#[^\n]*\n[\w-]+:))*+[^\n]*\n---"
# A `#` right after a value, on its line or the next, with the indented lines that follow.
_COMMENT = r"(?:[ \t]++|[ \t]*+\r?\n[ \t]++(?=#\S))(#[^\r\n]*(?:\r?\n[ \t]+\S[^\r\n]*)*)"


@rule("frontmatter-fence", "error", on=COMPONENTS, broken=True)
def frontmatter_fence(component: Component, config: Config) -> Iterator[Problem]:
    """The frontmatter's `---` lines are missing, misspelt or not at the very top.

    Claude Code sees no frontmatter at all, and passes the fields to the model as body text.

    Bad: .claude/skills/triage/SKILL.md
        ----
        description: Groups log errors. Use when a job fails.
        ---
    Good: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
    """
    document = component.document
    if document.fault and document.fault.cause == "fence":
        message = (
            f"This is not read as frontmatter: {document.fault.message}. {of_lost_frontmatter(component)}"
        )
        dots = re.search(r"(?m)^\.\.\.(?=\r?$)", document.text) if document.text.startswith("---") else None
        span = Span(*dots.span()) if dots else document.fault.span
        yield Problem(span, message, _mend_fence(document))


def _mend_fence(document: Document) -> Fix | None:
    text = document.text
    attempts = [
        (re.match(r"[\s\ufeff]*+[-—–]++[ \t]*+(?=\r?\n)", text), "---", "Start the file with `---`"),
        (re.compile(r"(?m)^(\.\.\.|--|[—–]-?)(?=[ \t]*\r?$)").search(text, 4), "---", "Close with `---`"),
        (re.search(r"(?<=\n)(?=\r?\n)", text), "---" + document.newline, "Add the closing `---`"),
    ]
    for found, fence, title in attempts:
        # Where nothing stands for the fence, its place is a guess.
        fix = found and edits.replace_text(Span(*found.span()), fence, title, safe=bool(found[0]))
        if fix and parse_markdown(document.path, edits.apply(text, fix.edits)).data:
            return fix
    return None


@rule("frontmatter-syntax", "error", on=COMPONENTS, broken=True)
def frontmatter_syntax(component: Component, config: Config) -> Iterator[Problem]:
    """The frontmatter is invalid YAML, beyond what Claude Code's lenient retry mends.

    Every field is lost. The retry quotes one-line values such as `Use when: it fails`, so those alone are
    fine; but it also quotes a `|` or `>`, so one such line breaks a block elsewhere in the file.

    Bad: .claude/skills/triage/SKILL.md
        ---
        description: "Flaky" failures are grouped by cause. Use when a job fails.
        ---
    Good: .claude/skills/triage/SKILL.md
        ---
        description: '"Flaky" failures are grouped by cause. Use when a job fails.'
        ---
    """
    document = component.document
    if not document.fault or document.fault.cause != "syntax":
        return
    lost = of_lost_frontmatter(component)
    if early := _early_end(document):
        yield Problem(
            early, f"This `---` ends the frontmatter, in the middle of a value. {lost} Write it otherwise."
        )
        return
    invalid = quoting.invalid_entries(document)
    hopeless = [entry for entry in invalid if parse_markdown("", f"---\n{entry.key}:{entry.text}\n---").fault]
    if not invalid:
        yield Problem(
            document.fault.span, f"The frontmatter is invalid YAML: {document.fault.message}. {lost}"
        )
        return
    entry = (hopeless or invalid)[0]
    cause = quoting.repair(document, entry).cause
    if not hopeless and re.search(r": +[|>]", document.text[: document.body_start]):
        cause += ", and Claude Code's lenient retry breaks the `|` or `>` block in this file"
    at = min(max(document.fault.span.start, entry.start), entry.value.end - 1)
    if entry is not invalid[0]:
        at = entry.start
    line_start = document.text.rfind("\n", 0, at) + 1
    span = Span(line_start, line_start + len(markdown.line_after(document.text, line_start).rstrip()))
    message = f"{code(entry.key)} is invalid YAML: {cause}. {lost}"
    yield Problem(span, message, quoting.quote_invalid(document))


def _early_end(document: Document) -> Span | None:
    if not document.frontmatter:
        return None
    text, end = document.text, document.frontmatter.end
    if text[end - 1] == "\n":
        return None
    # An indented fence with only body text after it does what was meant.
    after = markdown.line_after(text, end).strip("- \t\r")
    return Span(end, end + 3) if after or re.compile(_CLOSED_LATER).match(text, end) else None


@rule("frontmatter-cut", "error", on=COMPONENTS)
def frontmatter_cut(component: Component, config: Config) -> Iterator[Problem]:
    """Three hyphens inside the frontmatter end it early.

    Claude Code stops at the next `---` anywhere, even in a comment or a value. The rest becomes body text.

    Bad: .claude/skills/deploy/SKILL.md
        ---
        description: Ships a release. Use when the user asks for one.
        # --- invocation ---
        disable-model-invocation: true
        ---
    Good: .claude/skills/deploy/SKILL.md
        ---
        description: Ships a release. Use when the user asks for one.
        # invocation
        disable-model-invocation: true
        ---
    """
    if span := _early_end(component.document):
        message = "This `---` ends the frontmatter, so Claude Code drops everything in it from here on."
        yield Problem(span, f"{message} Use other punctuation.")


@rule("value-cut", "error", on=COMPONENTS)
def value_cut(component: Component, config: Config) -> Iterator[Problem]:
    """YAML takes part of an unquoted text for a comment, an anchor or a tag.

    ` #` cuts the value there, and a leading `&word` or `!word` vanishes. The model never sees those words.
    Where only the user can start the skill, its description is a line in the menu, so it is an info if a
    whole sentence is left.

    Bad: .claude/skills/triage/SKILL.md
        ---
        description: Summarizes the #incidents channel. Use when a job fails.
        ---
    Good: .claude/skills/triage/SKILL.md
        ---
        description: "Summarizes the #incidents channel. Use when a job fails."
        ---
    """
    document, fields = component.document, component.fields
    block = document.text[: document.body_start]
    if "#" not in block and " &" not in block and " !" not in block:
        return
    for key in quoting.PROSE_KEYS:
        if key in fields and (key,) in document.places and not isinstance(fields[key], dict):
            yield from _cuts(component, key, block)


def _cuts(component: Component, key: str, block: str) -> Iterator[Problem]:
    document = component.document
    start, end = document.span((key,))
    source = block[start:end]
    if source.startswith(("'", '"', "|", ">", "- ")):
        return
    is_for_menu = key != "argument-hint" and component.kind != "agent" and not component.model_invocable
    marker = re.match(r"[&!](?!!)\S*", source)
    comment = re.compile(_COMMENT).match(block, end)
    if marker and f"*{marker[0][1:]}" not in block and not str(component.fields[key]).startswith(marker[0]):
        span = Span(start, start + marker.end())
        cause = f"YAML takes {code(marker[0])} for a marker, and drops it"
    elif comment and not _is_remark(source, comment):
        span = Span(comment.start(1), comment.start(1) + len(comment[1].splitlines()[0]))
        reader = "user" if key == "argument-hint" or is_for_menu else "model"
        cause = f"`#` starts a YAML comment, so the {reader} never sees {code(comment[1])}"
        end = comment.end()
    else:
        return
    text = " ".join(line.strip() for line in block[start:end].strip().split("\n"))
    space = " " if block[start - 1] == ":" else ""
    quoted = space + json.dumps(text, ensure_ascii=False)
    doubtful = not marker and block[span.start + 1 : span.start + 2].isspace()
    fix = Fix("Quote the value", (Edit(Span(start, end), quoted),), safe=not doubtful)
    severity: Severity | None = "warning" if doubtful and source else None
    if is_for_menu and re.search(r"[.!?] |。", source):
        severity = "info"
    yield Problem(span, f"{cause}. Quote the {code(key)}.", fix, severity)


def _is_remark(value: str, comment: re.Match[str]) -> bool:
    """Whether the author meant a comment: `# ` after a finished text, or a note to a tool."""
    if re.match(r"#\s*(TODO|FIXME|NOTE|noqa|skillhone|yamllint|prettier|cspell)\b", comment[1]):
        return True
    finished = value.endswith((".", "!", "?", ")", "]", ">", "。")) or comment[0].startswith("  ")
    return bool(value) and finished and comment[1][1:2].isspace()


@rule("value-escape", "error", on=COMPONENTS)
def value_escape(component: Component, config: Config) -> Iterator[Problem]:
    r"""Backslashes in a double-quoted text are decoded as control characters.

    The model gets a mangled path or pattern: `\b` is a backspace, `\n` a line break and `\t` a tab.

    Bad: .claude/skills/triage/SKILL.md
        ---
        description: "Reads the logs in C:\builds\nightly. Use when a job fails."
        ---
    Good: .claude/skills/triage/SKILL.md
        ---
        description: Reads the logs in C:\builds\nightly. Use when a job fails.
        ---
    """
    document = component.document
    if document.text.find("\\", 0, document.body_start) < 0:
        return
    for key in quoting.PROSE_KEYS:
        value = component.fields.get(key)
        if not isinstance(value, str) or not _is_mangled(value):
            continue
        source = document.source((key,))
        if source.startswith('"') and "\\" in source:
            doubled = re.sub(r'\\[\\"]|(\\)(?=\S)', lambda found: "\\\\" if found[1] else found[0], source)
            fix = edits.replace_text(document.span((key,)), doubled, "Double the backslashes", safe=True)
            message = (
                "In double quotes a backslash starts an escape, so the model gets control characters here."
            )
            yield Problem((key,), f"{message} Double the backslashes.", fix)


def _is_mangled(text: str) -> bool:
    """It holds a control character that nobody means, or a drive letter before one that some do."""
    if re.search(r":(?<=\b[A-Z]:)[\n\t\r][a-z]", text):
        return True
    return not text.replace("\n", "").isprintable() and bool(re.search(r"[\0-\x08\x0b\x0c\x0e-\x1f]", text))


@rule("comment-in-value", "error", on=COMPONENTS)
def comment_in_value(component: Component, config: Config) -> Iterator[Problem]:
    """A trailing comment becomes part of its value, because another line is invalid YAML.

    Claude Code's lenient retry quotes whole lines, so `true # by hand` is a string, and counts as false.

    Bad: .claude/skills/tag/SKILL.md
        ---
        description: Tags a version. Use when: the user asks for one.
        disable-model-invocation: true # by hand only
        ---
    Good: .claude/skills/tag/SKILL.md
        ---
        description: "Tags a version. Use when: the user asks for one."
        disable-model-invocation: true # by hand only
        ---
    """
    document = component.document
    for key in component.fields:
        if quoting.swallowed_comment(component, key) and quoting.is_known(key):
            culprits = [entry.key for entry in quoting.invalid_entries(document)]
            if culprits and key not in culprits:
                message = (
                    f"{code(key)} is read as {code(component.fields[key])}, comment included, because "
                    f"{code(culprits[0])} is invalid YAML and forces a lenient retry. Quote that value."
                )
                yield Problem((key,), message, quoting.quote_invalid(document))
