"""The variables for folders and for the session in a body."""

import os
import re
from collections.abc import Iterator

from skillhone.base.memo import remembered
from skillhone.base.wording import code
from skillhone.claude.disk.components import Component
from skillhone.claude.known.builtins import BODY_VARIABLES
from skillhone.claude.setup import body
from skillhone.claude.setup.variables import as_shipped, folders, variables
from skillhone.lint import edits
from skillhone.lint.causes import by_cause_in_text
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem, Severity
from skillhone.lint.guesses import MISTAKEN_BODY_VARIABLES, SCRIPT_ENDINGS, says_to_run
from skillhone.lint.registry import rule
from skillhone.lint.rules.skills.environment import (
    is_a_step,
    is_one_try,
    leads_somewhere,
    reads_in_scripts,
    reads_in_text,
)
from skillhone.lint.suggest import near_miss
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, Span

_VARIABLE = r'(\$(?P<brace>\{)?(?P<name>CLAUDE_[A-Z_]+)(?(brace)\}))(?:"(?=/))?(?P<path>/[\w./-]*|)'
_BASE_DIR = r"\{(?<![$\\{]\{)baseDir\}(?P<path>/[\w./-]*)"
_HOOK_COMMAND = r'"command":|(^[\s-]*|`)command: '  # The key of a hook, in JSON or YAML.
_FOLDER_VARIABLES = ("CLAUDE_SKILL_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PROJECT_DIR")


@rule("variable-unset", "error", on="skill command agent")
@by_cause_in_text
def variable_unset(component: Component, config: Config) -> Iterator[tuple[str, Problem]]:
    """A `${CLAUDE_…}` variable is not replaced in this body.

    It needs its braces, takes no default, and is not in the environment, not even that of a script which the
    text runs. `CLAUDE_SKILL_DIR` is for skills, `CLAUDE_PLUGIN_ROOT` for plugins, and a project's agents get
    none. The model is left with a path that leads nowhere. Where the path names no file here, the text may
    only be about the variable: that is a warning, or an info in prose about plugins and for a path in the
    project that a sentence only names. So is a variable that the text sets itself, or has a fallback for.

    With: .claude/skills/triage/codes.md
        E1 is a timeout.
    Bad: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        Read $CLAUDE_SKILL_DIR/codes.md first.
    Good: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        Read ${CLAUDE_SKILL_DIR}/codes.md first.
    """
    if any("CLAUDE_" in word for word in body.dollar_words(component.document)):
        yield from _unreplaced(component)
    if component.in_plugin and component.document.has("CLAUDE_"):
        yield from reads_in_text(component)
    if component.in_plugin and component.document.has(*SCRIPT_ENDINGS):
        yield from reads_in_scripts(component)


def base_dir_problems(skill: Component) -> Iterator[tuple[str, Problem]]:
    """`{baseDir}` before a path of the skill or its plugin. Before any other, it means something else."""
    document, right = skill.document, "${CLAUDE_SKILL_DIR}"
    if not skill.is_skill_file or not document.has("{baseDir}"):
        return
    every = list(re.compile(_BASE_DIR).finditer(document.text, document.body_start))
    bundled = [found for found in every if leads_somewhere(skill, skill.folder, found["path"])]
    for found in every:
        is_beside = skill.in_plugin and leads_somewhere(skill, skill.scope.root, found["path"])
        if is_beside and not leads_somewhere(skill, skill.folder, found["path"]):
            span, root = Span(found.start(), found.start("path")), "${CLAUDE_PLUGIN_ROOT}"
            message = (
                f"`{{baseDir}}` is not replaced, and this path is not in the skill's folder. Write `{root}`."
            )
            yield root, Problem(span, message, edits.replace_text(span, root), "warning")
    for found in bundled:
        span = Span(found.start(), found.start("path"))
        fix = edits.replace_text(span, right, safe=len(bundled) == len(every))
        is_run = any(start <= span.start < end for (start, end), _ in body.commands(document))
        effect = "the command fails" if is_run else "the model has to work it out"
        message = f"Claude Code does not replace `{{baseDir}}`, so {effect}. Write `{right}`."
        yield right, Problem(span, message, fix, None if is_run else "info")


def _unreplaced(component: Component) -> Iterator[tuple[str, Problem]]:
    document, replaced = component.document, variables(component)
    for found in re.compile(_VARIABLE).finditer(document.text, document.body_start):
        written, path = found["name"], found["path"]
        name = MISTAKEN_BODY_VARIABLES.get(written) or near_miss(written, BODY_VARIABLES)
        if not name or (found["brace"] and written in replaced):
            continue
        bases = (component.folder, component.scope.root, os.path.dirname(component.scope.root))
        is_real = any(leads_somewhere(component, base, path) for base in bases)
        if document.text[found.start() - 1] == "\\" or not _is_in_use(component, found, is_real=is_real):
            continue
        span, right = Span(*found.span(1)), f"${{{name}}}"
        severity: Severity | None = None if is_real else "warning"
        if not is_real and "PLUGIN" in name and document.has("plugin"):
            is_run = markdown.fence_language(document, span.start) in markdown.SHELL_FENCES
            severity = "warning" if is_run else "info"
        if not is_real and name == "CLAUDE_PROJECT_DIR" and _is_notation(document, span.start):
            severity = "info"
        if written in _set_variables(document) or is_one_try(document, span.start, written):
            severity = "info"
        if name in replaced:
            base = folders(component).get(name)
            is_checked = name == written and base is not None and leads_somewhere(component, base, path)
            safe = is_checked and not markdown.in_fence(document, span.start)
            subject = f"Without braces, `${name}`" if name == written else code(written)
            fix = edits.replace_text(span, right, safe=safe)
            yield written, Problem(span, f"{subject} is not replaced. Write `{right}`.", fix, severity)
        # A loose file may well end up in a plugin.
        elif "PLUGIN" not in name or (component.scope.kind != "loose" and as_shipped(component) is component):
            where = f"a {'plugin' if component.in_plugin else 'project'}'s {component.kind}"
            other = next((folder for folder in _FOLDER_VARIABLES if folder in replaced), None)
            other = None if name == "CLAUDE_PROJECT_DIR" else other  # No other folder is the project.
            way_out = f"Start from `${{{other}}}`." if other else "Give the path from the project's root."
            message = f"`{written}` is not replaced in {where}, so the model gets it as written. {way_out}"
            yield written, Problem(span, message, severity=severity)


@remembered
def _set_variables(document: Document) -> set[str]:
    """Those that the text gives a value itself, and does not just pass on."""
    return set(re.findall(r'(?<![\w$])(\w++)=(?!"?\$(?:\1\b|\{\1\}))\S', document.text))


def _is_notation(document: Document, at: int) -> bool:
    """A path alone in a code span tells where something is, and Claude knows the project's folder."""
    before = markdown.line_before(document.text, at)
    return before.endswith("`") and not (markdown.in_fence(document, at) or says_to_run(before))


def _is_in_use(component: Component, found: re.Match[str], *, is_real: bool) -> bool:
    """As opposed to a text about the variable, or an example of a hook, where the shell expands it."""
    document, name, path, at = component.document, found["name"], found["path"].rstrip("."), found.start()
    if not markdown.in_code(document, at):
        return bool(path) or name in ("CLAUDE_SESSION_ID", "CLAUDE_EFFORT")
    if not path.strip("/") or re.search(_HOOK_COMMAND, markdown.line_before(document.text, at)):
        return False
    if name == "CLAUDE_SKILL_DIR":
        return True  # Hooks do not have this one.
    if "hooks" in path.split("/"):
        return is_real and component.in_plugin and is_a_step(document, at, name)
    return is_real or not markdown.in_fence(document, at)
