"""Scripts that a text or a setting runs, and that cannot start."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from skillhone.base.limits import MAX_MATCHES
from skillhone.base.memo import remembered
from skillhone.base.paths import is_inside, resolve
from skillhone.base.wording import code
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.dotfiles import is_for_home
from skillhone.claude.disk.scopes import Project
from skillhone.claude.setup import body, references
from skillhone.lint import edits
from skillhone.lint.asides import is_aside
from skillhone.lint.causes import by_cause_in_text
from skillhone.lint.config import Config
from skillhone.lint.findings import Fix, Problem, Severity
from skillhone.lint.guesses import SCRIPT_ENDINGS, says_to_run
from skillhone.lint.registry import rule
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, Span

_COMMAND_SETTINGS = (("statusLine", "command"), ("fileSuggestion", "command"), ("apiKeyHelper",))
_PROJECT = r"\$\{?CLAUDE_PROJECT_DIR\}?/|\./|(?=\.claude/)"
_HOME = r"(?:~|\$\{?HOME\}?)/\.claude/"
_OWN_VARIABLE = (
    r"\$\{?(?P<name>(?:SKILL|PLUGIN|SCRIPT)S?_(?:DIR|ROOT|PATH|HOME))\}?(?P<path>/[\w./-]{0,200}\w)"
)


def _not_executable(written: str, path: str) -> tuple[str, Fix]:
    fix = Fix(f"Make {code(written)} executable", make_executable=path)
    return f"{code(written)} is not executable", fix


@rule("script-not-executable", "warning", on="skill command agent")
def script_not_executable(component: Component, config: Config) -> Iterator[Problem]:
    """The text runs a bundled script by its path alone, and the script lacks its run bit.

    The command fails with "Permission denied". Set the bit, or name the interpreter. A text that sets that
    script's bit itself is left alone, and a sentence in one that gives the interpreter elsewhere is an info.

    With: .claude/skills/triage/scripts/group.sh (not executable)
        #!/bin/sh
        sort | uniq -c
    Bad: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        Run `scripts/group.sh` on the log.
    Good: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        Run `sh scripts/group.sh` on the log.
    """
    document, files = component.document, component.scope.workspace.files
    chmods = " ".join(re.findall(r"chmod \+x (.*)", document.text)) if document.has("chmod +x") else ""
    if "*" in chmods or "{}" in chmods:
        return
    seen, mended = set(), set(re.findall(r"[\w.-]++", chmods))
    for reference in references.path_references(component):
        path = reference.target
        if not path.endswith(SCRIPT_ENDINGS) or path in seen or reference.form == "link":
            continue
        if os.path.basename(path) in mended:
            continue
        before = markdown.line_before(document.text, reference.span.start).rstrip('"')
        if before.endswith("`"):
            after = markdown.line_after(document.text, reference.span.end).lstrip('"')
            is_told = re.match(r" [-<$\"'][^`]*`", after) or re.search(r"(?i)\b(run|execute):? `$", before)
            # Before any other script that a sentence names, Claude puts the interpreter.
            is_run = bool(is_told) and path.endswith(".sh") and not before.endswith("!`")
        else:
            is_run = markdown.starts_a_command(document, reference.span.start)
        if is_run and files.is_file(path) and not files.is_executable(path):
            seen.add(path)
            cause, fix = _not_executable(reference.written, path)
            way_out = "Run `chmod +x` on it, or put its interpreter before it."
            has_interpreter = files.document(path).text.startswith("#!")
            is_harmless = is_aside(document, reference.span) or (
                path in _interpreted(component) and not markdown.in_fence(document, reference.span.start)
            )
            yield Problem(
                reference.span,
                f"{cause}, so this fails. {way_out}",
                fix if has_interpreter else None,
                "info" if is_harmless else None,
                cause=os.path.dirname(path),  # One `chmod` mends a folder.
            )


@remembered
def _interpreted(component: Component) -> set[str]:
    """The scripts that the text somewhere hands to a shell."""
    text = component.document.text
    return {
        path.target
        for path in references.path_references(component)
        if re.search(r'\b(?:ba|z)?sh "?\Z', markdown.line_before(text, path.span.start))
    }


@rule("variable-made-up", "warning", on="skill command")
@by_cause_in_text
def variable_made_up(component: Component, config: Config) -> Iterator[tuple[str, Problem]]:
    """A path to a bundled file starts at a variable such as `$SKILL_DIR`, which nothing sets.

    In a command it is empty, so the path starts at the root of the disk. A variable that the text sets or
    explains is left alone, and a path that no command holds is an info.

    With: .claude/skills/triage/scripts/group.py
        print("3 groups")
    Bad: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        Run `python3 $SKILL_DIR/scripts/group.py`.
    Good: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        Run `python3 ${CLAUDE_SKILL_DIR}/scripts/group.py`.
    """
    if not component.document.has("_DIR", "_ROOT", "_PATH", "_HOME"):
        return
    text, files = component.document.text, component.scope.workspace.files
    explained: dict[str, bool] = {}
    for found in islice(re.compile(_OWN_VARIABLE).finditer(text, component.document.body_start), MAX_MATCHES):
        name = found["name"]
        if name not in explained:
            explained[name] = bool(re.search(rf"(?<!\w){name}\b(?!\}}?/)", text))
        if name.startswith("SKILL"):
            meant, base, is_set = "${CLAUDE_SKILL_DIR}", component.folder, component.is_skill_file
        else:
            meant, base, is_set = "${CLAUDE_PLUGIN_ROOT}", component.scope.root, component.in_plugin
        if name.startswith("SCRIPT"):
            meant, base = meant + "/scripts", base + "/scripts"
        if is_set and not explained[name] and files.exists(base + found["path"]):
            span = Span(found.start(), found.start("path"))
            message = f"Nothing sets {code(name)}, so this path leads nowhere. Write `{meant}`."
            severity: Severity | None = None if _in_a_command(component.document, span.start) else "info"
            yield name, Problem(span, message, edits.replace_text(span, meant), severity)


def _in_a_command(document: Document, start: int) -> bool:
    """Elsewhere no shell gets the variable, and Claude takes it for a gap to fill."""
    if body.is_inline(document, start) or markdown.fence_language(document, start) in markdown.SHELL_FENCES:
        return True
    return says_to_run(markdown.line_before(document.text, start))


@rule("settings-script", "error", on="settings", keys="statusLine fileSuggestion apiKeyHelper")
def settings_script(file: File, config: Config) -> Iterator[Problem]:
    """The script of `statusLine`, `fileSuggestion` or `apiKeyHelper` cannot start.

    The status line stays empty, and nothing says why. The script is missing, lacks its run bit, uses
    `require` in an ES module, or is named by `${CLAUDE_PLUGIN_ROOT}`, which no setting gets. A missing one
    may come from a build: that is a warning. In a repository of dotfiles, an installer may put the script in
    place or set its bit: those are infos.

    With: .claude/status.sh (not executable)
        #!/bin/sh
        date
    Bad: .claude/settings.json
        {"statusLine": {"type": "command", "command": ".claude/status.sh"}}
    Good: .claude/settings.json
        {"statusLine": {"type": "command", "command": "sh .claude/status.sh"}}
    """
    from skillhone.claude.setup.packages import commonjs_in_module  # Few runs need its imports.

    if not isinstance(file.scope, Project):
        return
    is_installed = file.scope.is_personal and not file.scope.is_copy
    if_copied: Severity | None = "info" if is_for_home(file.scope) and not is_installed else None
    for keys in _COMMAND_SETTINGS:
        command = file.document.get(keys)
        if not isinstance(command, str) or re.search(r"[|;&(\0]", command):
            continue
        words = command.replace('"', "").split()
        if re.search(r"\$\{?CLAUDE_PLUGIN_ROOT\}?/", command):
            yield Problem(
                keys, "No setting gets `CLAUDE_PLUGIN_ROOT`, so the script is not found. Write its path."
            )
        for index, word in enumerate(words[:2]):
            path = _script_at(file.scope, word)
            files = file.scope.workspace.files
            if path and not files.exists(path):
                message = f"{code(word)} does not exist, so the command fails. Add it, or correct the path."
                yield Problem(keys, message, severity=if_copied or "warning")
            elif path and index == 0 and not files.is_executable(path):
                cause, fix = _not_executable(word, path)
                yield Problem(keys, f"{cause}, so the command fails. Run `chmod +x` on it.", fix, if_copied)
            elif path and words[0] == "node" and (used := commonjs_in_module(file.scope, path)):
                cause = f"Node runs {code(word)} as an ES module, which has no {code(used[0])}"
                yield Problem(keys, f"{cause}, so the command fails. Name it `.cjs`.")


def _script_at(project: Project, word: str) -> str | None:
    start = re.match(_HOME if is_for_home(project) else _PROJECT, word)
    if not start or not word.endswith(SCRIPT_ENDINGS) or "$" in word[start.end() :]:
        return None
    folder = project.root if is_for_home(project) else project.directory
    path = resolve(folder, word[start.end() :])
    return path if is_inside(path, folder) else None
