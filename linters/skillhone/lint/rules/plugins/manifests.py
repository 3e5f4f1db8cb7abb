"""plugin.json."""

import os
import re
from collections.abc import Iterator

from skillhone.base.memo import remembered
from skillhone.base.paths import is_inside, relative, resolve
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.components import File
from skillhone.claude.disk.overlooked import is_named
from skillhone.claude.disk.plugins import Marketplace, Plugin, is_fatal
from skillhone.lint import edits
from skillhone.lint.causes import one_for_each_cause
from skillhone.lint.config import Config
from skillhone.lint.consequences import of_rejected_plugin
from skillhone.lint.findings import Fix, Problem
from skillhone.lint.mismatch import cause_of, explain, meant_key
from skillhone.lint.registry import rule
from skillhone.lint.rules.plugins.component_paths import path_problems
from skillhone.lint.suggest import near_miss
from skillhone.syntax.document import Document
from skillhone.syntax.schema import Mismatch, departure

_RETIRED = r"(?i)(^|[(\[|*_] ?)(archived|deprecated|retired)(?![a-z])"
_SAMPLE = r"(?i)^(example|template)\b|\b(example|template)$"


def _plugin(manifest: File) -> Plugin:
    assert isinstance(manifest.scope, Plugin)
    return manifest.scope


@rule("plugin-invalid", "error", on="plugin")
def plugin_invalid(manifest: File, config: Config) -> Iterator[Problem]:
    """plugin.json lacks a field, or has a value or a key that Claude Code does not accept.

    Most such faults make Claude Code reject the whole plugin. Paths start with `./`, `agents` lists `.md`
    files, and `version` is a string.

    Bad: kit/.claude-plugin/plugin.json
        {"name": "kit", "version": 1.0}
    Good: kit/.claude-plugin/plugin.json
        {"name": "kit", "version": "1.0"}
    """
    plugin = _plugin(manifest)
    problems = (
        (cause_of(mismatch), _invalid(plugin, manifest.document, mismatch))
        for mismatch in plugin.manifest_mismatches
    )
    return one_for_each_cause(manifest, ((cause, problem) for cause, problem in problems if problem))


def _invalid(plugin: Plugin, document: Document, mismatch: Mismatch) -> Problem | None:
    if is_fatal(mismatch):
        consequence = of_rejected_plugin(plugin)
        if isinstance(mismatch.value, str) and mismatch.value.startswith("../"):
            consequence += " Paths start at the plugin's root, not at `.claude-plugin/`."
        problem = explain(document, mismatch, consequence)
        return problem._replace(fix=problem.fix or _guessed_fix(plugin, document, mismatch))
    if mismatch.kind != "unknown":
        return explain(document, mismatch, "The plugin loads all the same.", "info")
    meant = meant_key(mismatch)
    if not meant or meant in document.get(mismatch.keys[:-1]):
        return None
    cosmetic = mismatch.keys[0] == "author" or meant in ("author", "keywords", "license", "homepage")
    return explain(document, mismatch, "Claude Code ignores it.", "info" if cosmetic else None)


def _guessed_fix(plugin: Plugin, document: Document, mismatch: Mismatch) -> Fix | None:
    """For a name that is a title, and for `agents` that names a folder."""
    keys, value = mismatch.keys, mismatch.value
    if keys == ("name",) and plugin.entry and not departure(mismatch.shape, name := plugin.entry.get("name")):
        return edits.set_value(document, keys, name, f"Name it {code(name)}, as its marketplace entry does")
    if (
        keys[:1] != ("agents",)
        or not isinstance(value, str)
        or plugin.fields["agents"] not in (value, [value])
    ):
        return None
    folder = resolve(plugin.root, value)
    if "\0" in value or not is_inside(folder, plugin.root):
        return None
    paths = [
        "./" + relative(path, plugin.root)
        for path in plugin.workspace.files.below(folder)
        if path.endswith(".md")
    ]
    return edits.set_value(document, ("agents",), paths, "List the folder's files") if paths else None


@rule("plugin-path", "error", on="plugin")
def plugin_path(manifest: File, config: Config) -> Iterator[Problem]:
    """A path in plugin.json leads to nothing that Claude Code can load.

    That component is lost. Globs are not expanded, and `skills` takes folders.

    With: kit/library/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
    Bad: kit/.claude-plugin/plugin.json
        {"name": "kit", "skills": "./library/triage/SKILL.md"}
    Good: kit/.claude-plugin/plugin.json
        {"name": "kit", "skills": "./library/triage"}
    """
    plugin = _plugin(manifest)
    rejected = {mismatch.keys for mismatch in plugin.manifest_mismatches}
    problems = path_problems(plugin, manifest.document, ())
    return one_for_each_cause(
        manifest, ((cause, problem) for cause, problem in problems if problem.at not in rejected)
    )


@rule("plugin-dependency", "error", on="plugin", keys="dependencies")
def plugin_dependency(manifest: File, config: Config) -> Iterator[Problem]:
    """A plugin depends on one that its marketplace does not list.

    Claude Code does not load a plugin while a dependency is unmet. For one from elsewhere, write
    `name@marketplace`.

    With: .claude-plugin/marketplace.json
        {"name": "acme", "owner": {"name": "Acme"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    Bad: kit/.claude-plugin/plugin.json
        {"name": "kit", "dependencies": ["base"]}
    Good: kit/.claude-plugin/plugin.json
        {"name": "kit", "dependencies": ["base@other"]}
    """
    marketplace, wanted = _plugin(manifest).marketplace, manifest.fields["dependencies"]
    if not marketplace or not isinstance(wanted, list):
        return
    for index, name in marketplace.unmet(wanted):
        message = f"The marketplace has no plugin {code(name)}, and this one does not load without it."
        yield Problem(("dependencies", index), message + did_you_mean(near_miss(name, marketplace.named)))


@rule("plugin-unlisted", "warning", on="plugin")
def plugin_unlisted(manifest: File, config: Config) -> Iterator[Problem]:
    """A plugin lies beside those of a marketplace, and has no entry in it.

    Nobody can install it. That is an info for an example, a template or a plugin that is marked as retired,
    and for a plugin.json at the root of a marketplace that lists others. A plugin that is put into a
    project's `.claude/plugins/` does not load either, while one in `.claude/skills/` does.

    With: plugins/kit/.claude-plugin/plugin.json
        {"name": "kit"}
    Bad: .claude-plugin/marketplace.json
        {"name": "acme", "owner": {"name": "Acme"}, "plugins": []}
    Good: .claude-plugin/marketplace.json
        {"name": "acme", "owner": {"name": "Acme"}, "plugins": [{"name": "kit", "source": "./plugins/kit"}]}
    """
    plugin = _plugin(manifest)
    marketplace = plugin.marketplace
    if not marketplace and _is_dropped_in(plugin):
        message = "Claude Code loads no plugin from `.claude/plugins/`."
        yield Problem(("name",), f"{message} Move it to `.claude/skills/`, or offer it in a marketplace.")
    if not marketplace or not plugin.lacks_entry:
        return
    is_at_root = plugin.root == marketplace.root and marketplace.entries
    if is_at_root and len(plugin.files) == 1:
        return  # It only describes the marketplace, and has nothing to install.
    source = "./" + relative(plugin.root, marketplace.root).removesuffix(".")
    message = (
        f"marketplace.json does not list {code(plugin.name)}, so nobody can install it. "
        f"Add an entry with the source {code(source)}."
    )
    is_meant = is_at_root or re.search(_SAMPLE, plugin.name) or _is_retired(plugin, marketplace)
    yield Problem(("name",), message, severity="info" if is_meant else None, cause=marketplace.root)


def _is_dropped_in(plugin: Plugin) -> bool:
    """Whether it lies in the project's `.claude/plugins/`, and no note or setting tells how it is used."""
    config = os.path.join(plugin.workspace.top, ".claude")
    if os.path.dirname(plugin.root) != os.path.join(config, "plugins"):
        return False
    settings = plugin.workspace.files.document(os.path.join(config, "settings.json")).text
    signs = (f"plugins/{os.path.basename(plugin.root)}", "--plugin-dir", plugin.name + "@")
    return not any(sign in settings or is_named(plugin, sign) for sign in signs)


def _is_retired(plugin: Plugin, marketplace: Marketplace) -> bool:
    description = str(plugin.fields.get("description"))
    return plugin.name in _retired_words(marketplace) or bool(re.search(_RETIRED, description))


@remembered
def _retired_words(marketplace: Marketplace) -> set[str]:
    """The words on those lines of its README that mark something as retired."""
    lines = marketplace.files.document(os.path.join(marketplace.root, "README.md")).text.splitlines()
    return {word for line in lines if re.search(_RETIRED, line) for word in re.findall(r"[\w-]+", line)}
