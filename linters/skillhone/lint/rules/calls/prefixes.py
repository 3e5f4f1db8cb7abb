"""Names with a prefix that they do not have."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from skillhone.base.limits import MAX_MATCHES
from skillhone.base.memo import remembered
from skillhone.base.wording import code
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.setup.references import plugin_named, prefixed_names
from skillhone.claude.setup.session import Setup
from skillhone.lint import edits
from skillhone.lint.causes import by_cause_in_text
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem, Severity
from skillhone.lint.registry import rule
from skillhone.lint.suggest import near_miss
from skillhone.syntax import markdown

_OF_OTHER_PROGRAMS = ("skill", "skills", "prompts")  # As in `/skill:name`.
_CONTRAST = r"(?i)\b(?:not|never|unlike|than|instead of)(?: \w+){0,2} [`*/]*\Z"


@rule("call-wrong-prefix", "warning", on="skill command agent memory rule readme")
@by_cause_in_text
def call_wrong_prefix(file: File, config: Config) -> Iterator[tuple[str, Problem]]:
    """A skill, command or agent is named with a prefix that it does not have.

    Nothing answers to that name. A plugin's prefix is the `name` in plugin.json: not its folder's, its
    entry's, its marketplace's, a short form or a subfolder's. A project's commands have no
    `project:`. A command's samples of its own use are read only once it runs, so there it is an info. So is
    its own name after an unrelated prefix, following "not" or "unlike": that may be another plugin's.

    With: ops/.claude-plugin/plugin.json
        {"name": "ops-kit"}
    Bad: ops/commands/start.md
        ---
        description: Starts the day.
        ---
        Run /ops:start again tomorrow.
    Good: ops/commands/start.md
        ---
        description: Starts the day.
        ---
        Run /ops-kit:start again tomorrow.
    """
    text = file.document.text
    if file.scope.kind == "loose" and file.kind != "readme":
        return
    own = _own_prefixes(file) if isinstance(file.scope, Plugin) else set()
    for span, prefix, name in islice(prefixed_names(file.document), MAX_MATCHES):
        is_typed = text.endswith("/", 0, span.start)
        if plugin_named(file.scope, prefix) or not (
            meant := _meant(file, prefix, name, own, is_typed=is_typed)
        ):
            continue
        around = markdown.line_before(text, span.start)[-40:] + text[span.end : span.end + 12]
        # `npm run docs:build` has the same shape.
        is_marked = text.endswith("`", 0, span.start) and text.startswith("`", span.end) and "-" in name
        if not (is_typed or is_marked or re.search(r"(?i)skill|agent", around)):
            continue
        written = f"{prefix}:{name}"
        # A line that has the right name too tells the two apart.
        line = markdown.line_at(file.document, span.start)
        if meant.qualified_name not in line and not Setup.around(file).find(written):
            right = meant.qualified_name
            message = f"Nothing answers to {code(written)}, so calling it fails. Write {code(right)}."
            fix = edits.replace_text(span, right)
            is_doubtful = meant.path == file.path and markdown.in_fence(file.document, span.start)
            if meant.path == file.path and prefix not in own and not _passes_for(meant.scope, prefix):
                # It tells itself from a namesake in another plugin.
                is_contrasted = bool(re.search(_CONTRAST, markdown.line_before(text, span.start)))
                is_doubtful = is_doubtful or is_contrasted or prefix in _foreign_prefixes(file)
            severity: Severity | None = "info" if is_doubtful else None
            yield prefix, Problem(span, message, fix, severity, cause=f"{meant.scope.root}:{prefix}")


def _meant(file: File, prefix: str, name: str, own: set[str], *, is_typed: bool) -> Component | None:
    scope = file.scope
    if scope.kind == "project" and prefix in ("project", "user") and is_typed:
        return Setup.around(file).find(name)
    plugins = [scope] if isinstance(scope, Plugin) else []
    # A plugin's own usage line shows what its author takes the prefix to be.
    names_itself = is_typed and (prefix in own or (isinstance(file, Component) and name == file.name))
    names_itself = names_itself and prefix not in _OF_OTHER_PROGRAMS
    if plugins and is_typed and (nested := Setup.of(scope).find(f"{scope.prefix}{prefix}:{name}")):
        return nested  # The subfolder's name is there, and the plugin's is not.
    if not (names_itself or (plugins and (prefix == name or _passes_for(plugins[0], prefix)))):
        plugins = [
            owner
            for marketplace in scope.workspace.marketplaces(scope.root)
            if (folder := marketplace.folders.get(prefix) or marketplace.folders_by_name.get(prefix))
            for owner in scope.workspace.owners(folder)
            if isinstance(owner, Plugin)
        ]
    for plugin in plugins:
        setup = Setup.of(plugin)
        if found := setup.find(plugin.prefix + name) or setup.find(plugin.prefix + name, agent=True):
            return found
    return None


def _own_prefixes(file: File) -> set[str]:
    """Those that are typed before several of its plugin's names, and before no other."""
    names: dict[str, set[str]] = {}
    for span, prefix, name in prefixed_names(file.document)[:MAX_MATCHES]:
        if prefix != file.scope.name and file.document.text.endswith("/", 0, span.start):
            names.setdefault(prefix, set()).add(file.scope.prefix + name)
    setup = Setup.of(file)
    return {prefix for prefix in names if len(names[prefix]) > 1 and all(map(setup.find, names[prefix]))}


@remembered
def _foreign_prefixes(file: File) -> set[str]:
    """Those before a name which its plugin lacks, unless they stand for a plugin or a folder here."""
    setup, text = Setup.of(file), file.document.text
    marketplaces = file.scope.workspace.marketplaces(file.scope.root)
    here = [file.scope.name, *(name for marketplace in marketplaces for name in marketplace.named)]
    starts = {name.partition("-")[0] for name in here} | {os.path.basename(file.folder)}
    return {
        prefix
        for span, prefix, name in prefixed_names(file.document)[:MAX_MATCHES]
        if prefix not in starts
        and text.endswith("/", 0, span.start)
        and not setup.find(file.scope.prefix + name)
    }


def _passes_for(plugin: Scope, prefix: str) -> bool:
    if not isinstance(plugin, Plugin):
        return prefix in ("project", "user")
    names = [os.path.basename(plugin.root), plugin.entry.get("name"), near_miss(plugin.name, [prefix])]
    return prefix in names or bool(plugin.marketplace and plugin.marketplace.data.get("name") == prefix)
