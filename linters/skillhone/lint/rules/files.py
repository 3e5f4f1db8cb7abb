"""Files that cannot be read, do not parse as JSON, or lie in the wrong place."""

import os
import re
from collections.abc import Iterator

from skillhone.base.paths import is_inside, relative, resolve
from skillhone.base.wording import code, listed
from skillhone.claude.disk.components import File
from skillhone.claude.disk.dotfiles import is_for_home
from skillhone.claude.disk.left_out import NOT_LISTED, looks_forgotten
from skillhone.claude.disk.misplaced import NEEDS_CASE, Overlooked, skill_around
from skillhone.claude.disk.overlooked import has_at_top
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.disk.shared_skills import unread_skills
from skillhone.claude.known.kinds import COMPONENTS, CONFIGS, KINDS, TEXTS
from skillhone.lint import consequences
from skillhone.lint.causes import by_cause
from skillhone.lint.config import Config
from skillhone.lint.findings import Edit, Fix, Problem, Severity
from skillhone.lint.registry import rule
from skillhone.syntax import markdown
from skillhone.syntax.conflicts import conflicts
from skillhone.syntax.document import Document, KeyPath, Span
from skillhone.syntax.json_text import extras

_MAC_SIGNS = ("Brewfile", ".Brewfile", "dot_Brewfile", ".macos", "macos", "Library")


@rule("file-unreadable", "error", on=f"{COMPONENTS} {TEXTS} {CONFIGS} unreadable", broken=True)
def file_unreadable(file: File, config: Config) -> Iterator[Problem]:
    """A file or folder cannot be read.

    It is UTF-16, too large, too deeply nested, a broken link, not a regular file, or not permitted.
    Claude Code skips Markdown over 1,000,000 bytes, and reads only UTF-8. A link into a submodule that is not
    checked out is left alone, and so is a project's link to something that git ignores. A project's link to
    a file outside the repository may work for its owner, and is an info.

    Bad: .claude/skills/triage/SKILL.md (UTF-16)
        ---
        description: Groups log errors. Use when a job fails.
        ---
    Good: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
    """
    fault = file.document.fault
    if fault and fault.cause == "unreadable":
        if _is_filled_in_later(file):
            return
        message = f"This cannot be read: {fault.message}. {consequences.of_unusable(file)}"
        unrelated = file.kind == "unreadable" and file.scope.kind == "loose" and "skills" not in file.path
        severity: Severity | None = "warning" if unrelated else None
        target = file.scope.workspace.files.tree.link_target(file.path) or ""
        if target and _is_on_another_machine(file, target):
            severity = "info"
        # Links that were made together start alike.
        yield Problem(fault.span, message, severity=severity, cause=re.sub(r"(?<=\w)/.*", "", target))
    elif fault and fault.cause == "limit":
        yield Problem(fault.span, f"This is past skillhone's limits, and is not checked: {fault.message}.")


def _is_on_another_machine(link: File, target: str) -> bool:
    """A plugin is for others, and a link that ends as a path in the repository does could be relative."""
    workspace = link.scope.workspace
    is_absolute = re.match(r"/|[A-Za-z]:", target)
    if link.scope.kind == "plugin" or not (workspace.repository or is_absolute):
        return False
    if not is_absolute and is_inside(resolve(link.folder, target), workspace.top):
        return False
    parts = [part for part in re.split(r"[/\\]", target) if part.strip(".")]
    tails = (os.path.join(workspace.top, *parts[start:]) for start in range(len(parts) - 1))
    return not any(map(workspace.files.exists, tails))


def _is_filled_in_later(file: File) -> bool:
    """A link into a submodule, or to what each user installs. A plugin gets only what is committed."""
    files = file.scope.workspace.files
    if files.tree.kind(file.path):
        return False
    return files.tree.is_unfetched(file.path) or (
        file.scope.kind != "plugin" and files.tree.is_ignored(file.path)
    )


@rule("file-encoding", "warning", on=f"{COMPONENTS} {TEXTS} {CONFIGS}")
def file_encoding(file: File, config: Config) -> Iterator[Problem]:
    """A file is not valid UTF-8.

    Claude Code loads it, with `�` for each accented letter, curly quote or dash.

    Bad: .claude/skills/menu/SKILL.md (Latin-1)
        ---
        description: Plans a café menu. Use when the season changes.
        ---
    Good: .claude/skills/menu/SKILL.md
        ---
        description: Plans a café menu. Use when the season changes.
        ---
    """
    at = file.document.text.find("\ufffd")
    if at >= 0 and not file.scope.workspace.files.is_utf8(file.path):
        message = "This is not valid UTF-8, so Claude Code reads `\ufffd` here. Save the file as UTF-8."
        yield Problem(Span(at, at + 1), message)


@rule("merge-conflict", "error", on="conflict")
@by_cause
def merge_conflict(file: File, config: Config) -> Iterator[tuple[str, Problem]]:
    """A file still holds the markers of a merge conflict.

    In JSON or frontmatter the file is lost, and in a body the model gets both versions. Its other findings
    wait until the conflict is resolved. Markers in a code block are taken for an example, but no fix
    touches a file that holds any. An editing tool's `<<<<<<< SEARCH` is no conflict.

    Bad: .claude/commands/explain.md
        <<<<<<< HEAD
        Explain issue $ARGUMENTS.
        =======
        Explain issue $ARGUMENTS briefly.
        >>>>>>> shorter
    Good: .claude/commands/explain.md
        Explain issue $ARGUMENTS briefly.
    """
    document = file.document
    for span in conflicts(document):
        if document.syntax != "markdown" or not _is_example(document, span.start):
            effect = "Claude Code reads the markers, and both versions, as part of the file."
            yield "", Problem(span, f"This merge conflict is not resolved. {effect} Keep one version.")


def _is_example(document: Document, start: int) -> bool:
    """In a code block, all of one that is nested in a sample of Markdown, or an editing tool's format."""
    if markdown.in_fence(document, start) or document.text.startswith("<<<<<<< SEARCH", start):
        return True
    above = markdown.line_before(document.text, max(start - 1, 0))
    outer = markdown.fence_language(document, max(start - len(above) - 2, 0))
    end = document.text.find("\n>>>>>>> ", start) + 1
    is_closed = re.match(r".*+\n```", document.text[end : end + 300])
    return above.startswith("```") and outer in ("markdown", "md") and bool(is_closed)


@rule("json-syntax", "error", on=CONFIGS, broken=True)
def json_syntax(file: File, config: Config) -> Iterator[Problem]:
    """Settings, hooks or a manifest is not strict JSON.

    One comment or trailing comma loses the whole file: every deny rule in settings, or the whole plugin.
    An empty `.mcp.json` has nothing to lose, and is an info.

    Bad: .claude/settings.json
        {"permissions": {"deny": ["Read(./.env)"],}}
    Good: .claude/settings.json
        {"permissions": {"deny": ["Read(./.env)"]}}
    """
    document = file.document
    if not document.fault or document.fault.cause != "syntax":
        return
    if file.kind == "settings" and not document.text.strip():
        return  # Claude Code takes it for empty settings.
    if file.kind == "mcp" and not document.text.strip():
        yield Problem(
            (), "This file is empty, and gives no server. Fill it in or delete it.", severity="info"
        )
        return
    fix = None
    if document.salvaged is not None:
        cuts = extras(document.text)
        commas_only = all(document.text[cut.start] == "," for cut in cuts)
        title = "Remove the trailing comma" if commas_only else "Remove the comments and trailing commas"
        fix = Fix(
            title, tuple(Edit(_with_its_line(document.text, cut), "") for cut in cuts), safe=commas_only
        )
    message = f"Invalid JSON: {document.fault.message}. {consequences.of_unusable(file)}"
    yield Problem(document.fault.span, message, fix)


def _with_its_line(text: str, span: Span) -> Span:
    """With the space before it, and the line break too where nothing else is on the line."""
    start = span.start
    while start and text[start - 1] in " \t":
        start -= 1
    if text[start - 1 : start] == "\n" and text[span.end : span.end + 1] in ("\r", "\n"):
        start -= 2 if text[start - 2 : start] == "\r\n" else 1
    return Span(start, span.end)


@rule("duplicate-key", "error", on=f"{COMPONENTS} {TEXTS} {CONFIGS}")
def duplicate_key(file: File, config: Config) -> Iterator[Problem]:
    """A key occurs twice.

    Only the last value counts. Claude Code drops the earlier one without a word. It is an info where the two
    are the same, and for a key that Claude Code does not read: a comment, or one's own in frontmatter.

    Bad: .claude/settings.json
        {"permissions": {"deny": ["Read(./.env)"], "deny": ["Bash(curl *)"]}}
    Good: .claude/settings.json
        {"permissions": {"deny": ["Read(./.env)", "Bash(curl *)"]}}
    """
    document = file.document
    for keys in dict.fromkeys(document.duplicates):
        span = document.key_span(keys)
        entry = document.text[span.start : document.span(keys).end]
        repeated = any(
            entry + end in document.text[max(span.start - 2000, 0) : span.start] for end in ",\r\n"
        )
        message = f"{code(keys[-1])} occurs twice, and only this last value counts. Merge the two."
        yield Problem(span, message, severity="info" if repeated or _is_unread(file, keys) else None)


def _is_unread(file: File, keys: KeyPath) -> bool:
    if file.document.frontmatter:
        shape = KINDS[file.kind].shape
        return keys[0] == "metadata" or not shape or keys[0] not in shape.fields
    return str(keys[-1]).startswith(("//", "#", "_comment", "$comment"))


@rule("file-misplaced", "error", on=f"{COMPONENTS} stray")
def file_misplaced(file: File, config: Config) -> Iterator[Problem]:
    """A file in a `.claude` folder or a plugin has a name or a place that Claude Code does not look for.

    Nothing loads it, and nothing says so. Skills are `skills/<name>/SKILL.md`, one folder deep and in that
    exact case; commands and agents end in `.md`; only plugin.json goes in `.claude-plugin/`. A skill
    inside another one is an info. So is one that a plugin's `skills` list leaves out, unless the README names
    it, or names no skills and this one lies beside listed ones. Then it is a warning, and so is a file that
    may have another use, such as `claude.md`, `mcp.json`, `.claude/config.json` or `.claude-code/skills/` in
    a project that lacks the right one; `.claude/RULES.md`, or the references of a missing skill, where no
    file leads to them; and `.claudeignore`, which Claude Code never reads. A `skill.md` in the dotfiles of a
    Mac is an info.

    Bad: .claude/skills/triage.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
    Good: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
    """
    if not file.misplaced:
        return
    outer = skill_around(file.scope, file.path) if file.kind == "skill" else None
    # Whoever lays out one skill or plugin like this does so throughout.
    cause = re.sub(r"`skills/[^`]+`", "", file.misplaced)
    if isinstance(file, Overlooked):
        message = f"Claude Code passes over this file: {file.misplaced}."
        yield Problem((), message, severity="warning", cause=cause)
    elif file.misplaced == NEEDS_CASE and is_for_home(file.scope) and has_at_top(file.scope, *_MAC_SIGNS):
        yield Problem((), f"This loads on macOS, but {file.misplaced}.", severity="info", cause=cause)
    elif outer:
        message = f"This lies inside another skill, so it never loads as one: {file.misplaced}."
        yield Problem((), message, severity="info", cause=cause)
    elif file.misplaced == NOT_LISTED:
        message = f"Users of the plugin do not get this skill: {file.misplaced}."
        yield Problem((), message, severity="warning" if looks_forgotten(file) else "info", cause=cause)
    else:
        yield Problem((), f"Nothing will load this file: {file.misplaced}.", cause=cause)


@rule("skills-unread", "warning", on="scope")
def skills_unread(scope: Scope, config: Config) -> Iterator[Problem]:
    """A project's skills lie in `.agents/skills/`, `.github/skills/` or `skills/`, and do not load.

    Claude Code reads `.claude/skills/`, which may be a link or hold links. This is reported where that folder
    is missing, or links to most of the skills and not to all. Skills that `CLAUDE.md` leads to are left
    alone, and so are those in `skills/` that the README speaks of.

    With: CLAUDE.md
        Run the tests before each commit.
    Bad: .agents/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
    Good: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
    """
    if scope.kind != "project" or not scope.files or not (unread := unread_skills(scope)):
        return
    place = relative(os.path.dirname(unread[0]), scope.workspace.top)
    names = listed([os.path.basename(folder) for folder in unread], most=3)
    message = (
        f"Claude Code does not read `{place}/`, so it lacks {names}. Link to them from `.claude/skills`."
    )
    file = next(iter(scope.of_kind("memory") or scope.of_kind("settings") or scope.files.values()))
    yield Problem((), message, file=file)
