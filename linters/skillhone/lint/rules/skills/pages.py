"""Links and names in the Markdown that a skill bundles."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from skillhone.base.paths import is_inside, relative, resolve
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.components import Component, File
from skillhone.claude.setup import references
from skillhone.claude.setup.pages import pages_of
from skillhone.lint.config import Config
from skillhone.lint.findings import InScript, Problem
from skillhone.lint.registry import rule
from skillhone.lint.rules.calls.in_text import failing_calls
from skillhone.lint.suggest import MAX_NAMES, near_miss
from skillhone.syntax import markdown
from skillhone.syntax.document import Span

# A page with more dead links than this was copied from a site, whose other pages nobody meant to bundle.
_MOST_DEAD_LINKS = 3


@rule("page-reference", "warning", on="skill")
def page_reference(skill: Component, config: Config) -> Iterator[Problem]:
    """A page that a skill sends Claude to links to a missing file, or calls a name that fails.

    Claude follows it, finds nothing, and goes on without it. Only pages that SKILL.md names are read.
    Templates, examples, links that leave the skill and pages copied from a site are left alone.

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
        problems = list(_dead_links(skill, page))
        if skill.scope.kind != "loose":
            problems += dict(reversed(list(failing_calls(page, in_prose=False)))).values()
        for problem in problems:
            assert isinstance(problem.at, Span)
            yield Problem(mention, problem.message, in_script=InScript(path, problem.at, "named here"))


def _dead_links(skill: Component, page: File) -> Iterator[Problem]:
    files, document = skill.scope.workspace.files, page.document
    dead: dict[str, references.PathReference] = {}
    for link in islice(references.links(page), MAX_NAMES):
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
            yield Problem(link.span, f"{code(link.written)} does not exist, so Claude cannot read it.{hint}")
