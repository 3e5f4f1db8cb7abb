"""Links and names in the Markdown that a skill bundles."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from skillhone.base.limits import MAX_MATCHES
from skillhone.base.paths import is_inside, relative, resolve
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.components import Component, File
from skillhone.claude.setup import references
from skillhone.claude.setup.calls import written_out
from skillhone.claude.setup.pages import pages_of
from skillhone.claude.setup.variables import folders
from skillhone.lint.causes import one_for_each_cause
from skillhone.lint.config import Config
from skillhone.lint.findings import InScript, Problem
from skillhone.lint.registry import rule
from skillhone.lint.rules.calls.in_text import failing_calls
from skillhone.lint.suggest import near_miss
from skillhone.syntax import markdown
from skillhone.syntax.document import Span

# A page with more dead links than this was copied from a site, whose other pages nobody meant to bundle.
_MOST_DEAD_LINKS = 3
_VARIABLE_PATH = r"\$\{?(CLAUDE_(?:SKILL_DIR|PLUGIN_ROOT))\}?\"?(/[\w./-]{0,200}\w)"


@rule("page-reference", "warning", on="skill")
def page_reference(skill: Component, config: Config) -> Iterator[Problem]:
    """A page that a skill sends Claude to has a link, a name or a variable that leads nowhere.

    Claude follows it, finds nothing, and goes on without it. A page is read as it is, so no `${CLAUDE_…}`
    in it is replaced. Only pages that SKILL.md names are read. Templates, examples, links that leave the
    skill and pages copied from a site are left alone. So is a variable where SKILL.md gives the same folder.

    With: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        Follow references/steps.md.
    With: .claude/skills/triage/references/codes.md
        E1 is a timeout.
    Bad: .claude/skills/triage/references/steps.md
        Look each one up in [the table](code.md).
    Good: .claude/skills/triage/references/steps.md
        Look each one up in [the table](codes.md).
    """
    for path, mention in pages_of(skill).items():
        page = File(path, "page", skill.scope)
        dead = one_for_each_cause(page, (("link", problem) for problem in _dead_links(skill, page)))
        problems = [*dead, *islice(_unfilled(skill, page), 1)]
        if skill.scope.kind != "loose":
            problems += dict(reversed(list(failing_calls(page, written_out(page.document))))).values()
        for problem in problems:
            assert isinstance(problem.at, Span)
            place = InScript(path, problem.at, "named here")
            yield Problem(
                mention, problem.message, severity=problem.severity, in_script=place, cause=problem.cause
            )


def _dead_links(skill: Component, page: File) -> Iterator[Problem]:
    files, document = skill.scope.workspace.files, page.document
    if not document.has(".md)", ".md#", ".py)", ".sh)"):
        return
    dead: dict[str, references.PathReference] = {}
    for link in islice(references.links(page), MAX_MATCHES):
        if files.exists(link.target) or markdown.in_code(document, link.span.start):
            continue
        # Claude knows the skill's folder and the project, and tries a path from there too.
        roots = (skill.folder, skill.scope.root, skill.scope.workspace.root)
        if not any(files.exists(resolve(root, link.written)) for root in roots):
            dead.setdefault(link.target, link)
    # Samples of Markdown often nest their fences, and then look like the page's own text.
    if len(dead) > _MOST_DEAD_LINKS or "```markdown" in document.text:
        return
    for target, link in dead.items():
        folder, name = os.path.split(target)
        is_own = is_inside(target, skill.folder) and files.is_folder(folder)
        if (
            is_own
            and re.search(r"[a-z]\.(md|py|sh)$", name)
            and not markdown.in_comment(document, link.span.start)
        ):
            alike = near_miss(name, files.folder(folder).files)
            meant = alike and relative(os.path.join(folder, alike), page.folder)
            hint = did_you_mean(meant) or " Add the file, or correct the path."
            message = f"{code(link.written)} does not exist, so Claude cannot read it.{hint}"
            yield Problem(link.span, message, cause=target)


def _unfilled(skill: Component, page: File) -> Iterator[Problem]:
    """Commands whose path is right, had it stood in SKILL.md."""
    if not page.document.has("CLAUDE_"):
        return
    document, bases = page.document, folders(skill)
    for found in islice(re.finditer(_VARIABLE_PATH, document.text), MAX_MATCHES):
        in_shell = markdown.fence_language(document, found.start()) in markdown.SHELL_FENCES
        # Claude has seen that one filled in, and writes the same here.
        is_given = skill.document.has(f"${{{found[1]}}}{os.path.dirname(found[2]).rstrip('/')}/")
        if (
            in_shell
            and not is_given
            and found[1] in bases
            and skill.scope.workspace.files.is_file(bases[found[1]] + found[2])
        ):
            message = (
                f"{code(found[1])} is replaced only in SKILL.md, and is empty in a shell, so this fails. "
                "Give the path in SKILL.md, and refer to that."
            )
            yield Problem(Span(found.start(), found.start(2)), message)
