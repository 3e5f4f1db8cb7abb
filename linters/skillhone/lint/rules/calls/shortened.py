"""Commands that a text still runs by the name that they had before they got a word in front."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from skillhone.base.limits import MAX_MATCHES
from skillhone.base.memo import remembered
from skillhone.base.wording import code
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.dotfiles import is_own_project
from skillhone.claude.known.builtins import BUILTIN_COMMANDS, BUILTIN_SKILLS
from skillhone.claude.setup.calls import callee
from skillhone.claude.setup.session import Setup
from skillhone.lint import edits
from skillhone.lint.asides import is_aside
from skillhone.lint.findings import Problem
from skillhone.syntax import markdown
from skillhone.syntax.document import Span

_RUNS_COMMAND = r"\b[Rr]un:? `?/([a-z][\w-]++)(?![^`\s])"


def shortened_commands(file: File) -> Iterator[tuple[str, Problem]]:
    """Each "run /name" where a project's only match has one more word in front."""
    document = file.document
    if not document.has("un /", "un `/", "un: /", "un: `/") or not is_own_project(file.scope):
        return
    setup = Setup.around(file)
    for found in islice(re.compile(_RUNS_COMMAND).finditer(document.text, document.body_start), MAX_MATCHES):
        name, span = found[1], Span(*found.span(1))
        longer = _by_ending(setup).get(name, [])
        # `pre-commit` may well end by running /commit.
        if len(longer) != 1 or longer[0] is file or callee(setup, name, agent=False):
            continue
        meant, line = longer[0].name, markdown.line_at(document, span.start)
        before = markdown.line_before(document.text, found.start())
        is_argument = re.search(r"\w \Z", before) and markdown.in_code(document, found.start())  # docker run
        if is_argument or meant in line or is_aside(document, span):
            continue
        # Otherwise the likeness may be chance, and the command the user's own or a plugin's.
        is_renamed = _families(setup)[meant.partition("-")[0]] > 1 and not setup.settings.get(
            "enabledPlugins"
        )
        message = f"This project has no {code('/' + name)}. Write {code(meant)}."
        fix = edits.replace_text(span, meant)
        yield name, Problem(span, message, fix, None if is_renamed else "info", cause=meant)


@remembered
def _by_ending(setup: Setup) -> dict[str, list[Component]]:
    endings: dict[str, list[Component]] = {}
    for component in setup.components:
        ending = component.name.partition("-")[2]
        if component.kind != "agent" and ending not in BUILTIN_COMMANDS and ending not in BUILTIN_SKILLS:
            endings.setdefault(ending, []).append(component)
    return endings


@remembered
def _families(setup: Setup) -> Counter[str]:
    """How many skills and commands start with each word."""
    names = {other.name for other in setup.components if other.kind != "agent" and "-" in other.name}
    return Counter(name.partition("-")[0] for name in names)
