"""plugin.json."""

from collections.abc import Iterable, Iterator

from skillhone.base.paths import is_inside, relative, resolve
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.components import File
from skillhone.claude.disk.plugins import Plugin, is_fatal
from skillhone.lint import edits
from skillhone.lint.causes import by_cause, one_for_each_cause
from skillhone.lint.config import Config
from skillhone.lint.consequences import of_rejected_plugin
from skillhone.lint.findings import Fix, Problem
from skillhone.lint.mismatch import cause_of, explain, meant_key
from skillhone.lint.registry import rule
from skillhone.lint.rules.plugins.component_paths import path_problems
from skillhone.lint.suggest import near_miss
from skillhone.syntax.document import Document
from skillhone.syntax.schema import Mismatch, departure


def _plugin(manifest: File) -> Plugin:
    assert isinstance(manifest.scope, Plugin)
    return manifest.scope


def _reported(manifest: File, problems: Iterable[tuple[object, Problem]]) -> Iterator[Problem]:
    """One for each cause. A fault costs nothing in a plugin that nobody is offered."""
    is_idle = _plugin(manifest).is_passed_over
    for problem in one_for_each_cause(manifest, problems):
        yield problem._replace(severity="info") if is_idle else problem


@rule("plugin-invalid", "error", on="plugin")
def plugin_invalid(manifest: File, config: Config) -> Iterator[Problem]:
    """plugin.json lacks a field, or has a value or a key that Claude Code does not accept.

    Most such faults make Claude Code reject the whole plugin. Paths start with `./`, `agents` lists `.md`
    files, and `version` is a string. It is an info at the root of a marketplace that offers only others.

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
    return _reported(manifest, ((cause, problem) for cause, problem in problems if problem))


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

    That component is lost. Globs are not expanded, and `skills` takes folders. It is an info at the root of a
    marketplace that offers only other plugins, and for a usual folder such as `./commands/` in a plugin that
    has nothing of that kind.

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
    return _reported(
        manifest, ((cause, problem) for cause, problem in problems if problem.at not in rejected)
    )


@rule("plugin-dependency", "error", on="plugin", keys="dependencies")
@by_cause
def plugin_dependency(manifest: File, config: Config) -> Iterator[tuple[str, Problem]]:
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
        hint = did_you_mean(near_miss(name, marketplace.named))
        yield hint, Problem(("dependencies", index), message + hint)
