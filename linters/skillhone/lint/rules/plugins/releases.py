"""Plugins that load, and are not what their author means to release."""

import os
import re
from collections.abc import Iterator

from skillhone.base.paths import relative, resolve
from skillhone.base.wording import code, count, listed
from skillhone.claude.disk.components import File
from skillhone.claude.disk.overlooked import is_named
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.known.plugins import RESERVED_PLUGIN, UNSETTABLE
from skillhone.lint import edits
from skillhone.lint.causes import by_cause
from skillhone.lint.config import Config
from skillhone.lint.findings import InScript, Problem, Related
from skillhone.lint.registry import rule
from skillhone.lint.rules.plugins.marketplaces import local_plugins, plugins_of
from skillhone.syntax.document import KeyPath
from skillhone.syntax.schema import as_dict


@rule("marketplace-disagrees", "warning", on="marketplace")
@by_cause
def marketplace_disagrees(catalog: File, config: Config) -> Iterator[tuple[str, Problem]]:
    """An entry's `version` or `name` differs from the one in the plugin's own plugin.json.

    The version in plugin.json wins, so users get no update when only the entry's is raised. An entry that
    lags behind holds back no update, and is an info. So are two names: users install by one, and type the
    other as the prefix.

    With: kit/.claude-plugin/plugin.json
        {"name": "kit", "version": "1.0.0"}
    Bad: .claude-plugin/marketplace.json
        {"name": "acme", "owner": {"name": "Acme"},
         "plugins": [{"name": "kit", "source": "./kit", "version": "1.1.0"}]}
    Good: .claude-plugin/marketplace.json
        {"name": "acme", "owner": {"name": "Acme"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    """
    for index, plugin in local_plugins(catalog):
        for key in ("version", "name"):
            keys, offered, real = ("plugins", index, key), plugin.entry.get(key), plugin.fields.get(key)
            if (
                not (plugin.manifest and isinstance(offered, str) and isinstance(real, str))
                or offered == real
            ):
                continue
            related = (Related(plugin.manifest, (key,), "in plugin.json"),)
            if key == "name":
                message = f"Users install {code(offered)}, and type {code(plugin.prefix)} before its skills."
                yield key, Problem(keys, f"{message} Give both one name.", None, "info", related)
                continue
            message = f"The entry offers {code(offered)}, and users get plugin.json's {code(real)}."
            fix = edits.set_value(catalog.document, keys, real)
            problem = Problem(keys, f"{message} Keep the version in plugin.json only.", fix, None, related)
            yield key, problem._replace(severity="info") if _rank(offered) < _rank(real) else problem


def _rank(version: str) -> tuple[list[int], bool, list[int]]:
    """A release comes after its previews, such as `1.0.0-beta.2`."""
    release, _, preview = version.partition("-")
    return _numbers(release), not preview, _numbers(preview)


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]{1,18}", text)]


@rule("plugin-name-reserved", "info", on="plugin marketplace")
def plugin_name_reserved(file: File, config: Config) -> Iterator[Problem]:
    """A plugin's name passes for one of Anthropic's own.

    It loads, but `claude plugin validate` rejects it. The name may not start with `claude-`, `anthropic-` or
    `cc-plugin-`. Renaming a published plugin breaks its installs, so this is only an info.

    Bad: kit/.claude-plugin/plugin.json
        {"name": "claude-kit"}
    Good: kit/.claude-plugin/plugin.json
        {"name": "kit"}
    """
    if "anthropic" in str(file.fields.get("owner") or file.fields.get("author")).lower():
        return
    names: list[tuple[KeyPath, object]] = [(("name",), file.fields.get("name"))]
    if file.kind == "marketplace":
        entries = file.marketplace.entries
        with_manifest = {index for index, plugin in local_plugins(file) if plugin.manifest}
        names = [
            (("plugins", index, "name"), entry.get("name"))
            for index, entry in enumerate(entries)
            if index not in with_manifest
        ]
    for keys, name in names:
        if isinstance(name, str) and re.search(RESERVED_PLUGIN, name.lower()):
            message = f"{code(name)} passes for one of Anthropic's plugins"
            yield Problem(keys, f"{message}, so `claude plugin validate` rejects it. Rename it.")


@rule("plugin-hides-skills", "error", on="plugin marketplace")
def plugin_hides_skills(file: File, config: Config) -> Iterator[Problem]:
    """A folder under `skills` has a SKILL.md of its own, and more skills in folders below it.

    Claude Code takes the folder for one skill, and does not load those below. Ones that the upper SKILL.md
    leads to by their path are its supporting files, and are left alone.

    With: kit/SKILL.md
        ---
        description: Lists what the kit does. Use when the user is new to it.
        ---
    With: kit/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
    Bad: kit/.claude-plugin/plugin.json
        {"name": "kit", "skills": "./"}
    Good: kit/.claude-plugin/plugin.json
        {"name": "kit", "skills": ["./", "./triage"]}
    """
    for holder, plugin in plugins_of(file):
        keys = (*holder, "skills")
        value = file.document.get(keys)
        paths = [path for path in (value if isinstance(value, list) else [value]) if isinstance(path, str)]
        if value is None and holder == () and "skills" not in plugin.entry:
            paths = ["./"]  # A SKILL.md at the root loads unlisted.
        if hidden := [below for path in paths for below in _hidden_below(plugin, path)]:
            message = (
                f"A folder with its own SKILL.md is one skill, so Claude Code leaves out "
                f"{count(len(hidden), 'skill')} below it. List {listed(hidden, most=3)} too."
            )
            yield Problem(
                keys, message, edits.set_value(file.document, keys, paths + hidden, "List them too")
            )


def _hidden_below(plugin: Plugin, written: str) -> Iterator[str]:
    files, folder = plugin.workspace.files, resolve(plugin.root, written)
    upper = os.path.join(folder, "SKILL.md")
    if upper not in plugin.files or folder == plugin.default("skills"):
        return  # `file-misplaced` reports the skills that `skills/SKILL.md` hides.
    for name in files.folder(folder).folders:
        path = os.path.join(folder, name, "SKILL.md")
        is_supporting = f"{name}/SKILL.md" in files.document(upper).text or name.startswith(
            (".", "_", "templ")
        )
        if files.is_file(path) and path not in plugin.files and not is_supporting:
            yield "./" + relative(os.path.dirname(path), plugin.root)


@rule("plugin-settings-ignored", "warning", on="plugin")
def plugin_settings_ignored(manifest: File, config: Config) -> Iterator[Problem]:
    """A plugin ships settings that no plugin can set.

    Claude Code ignores a plugin's `permissions`, `env`, `hooks` and `statusLine`, under `settings` and in a
    `settings.json` at its root, and a `statusLine` in plugin.json itself. A file that the README speaks of is
    taken to be there for copying.

    With: kit/.claude-plugin/plugin.json
        {"name": "kit"}
    Bad: kit/settings.json
        {"permissions": {"deny": ["Read(./.env)"]}}
    Good: .claude/settings.json
        {"permissions": {"deny": ["Read(./.env)"]}}
    """
    files, root = manifest.scope.workspace.files, manifest.scope.root
    if ignored := _never_set(manifest.fields.get("settings")):
        yield Problem(("settings", ignored[0]), _not_settable(ignored))
    if manifest.fields.get("statusLine"):
        yield Problem(manifest.document.key_span(("statusLine",)), _not_settable(["statusLine"]))
    if "settings.json" not in files.folder(root).files:
        return
    document = files.document(os.path.join(root, "settings.json"))
    ignored = _never_set(document.data)
    if ignored and "settings.json" not in files.document(os.path.join(root, "README.md")).text:
        place = InScript(document.path, document.key_span((ignored[0],)), "its plugin")
        yield Problem(("name",), _not_settable(ignored), in_script=place)


def _never_set(settings: object) -> list[str]:
    return [key for key in UNSETTABLE if as_dict(settings).get(key)]


def _not_settable(keys: list[str]) -> str:
    return f"A plugin cannot set {listed(keys, 'or')}, so this has no effect. Ask users to set it."


@rule("plugin-rules-ignored", "warning", on="plugin")
def plugin_rules_ignored(manifest: File, config: Config) -> Iterator[Problem]:
    """A plugin ships rules, and only a project or a user can have them.

    Claude Code reads neither a plugin's `rules/` nor a `rules` key in plugin.json. Make each a skill, which
    takes `paths` too, or print it from a SessionStart hook. The folder is left alone if the plugin has hooks,
    or one of its files or a README speaks of it.

    With: kit/.claude-plugin/plugin.json
        {"name": "kit"}
    Bad: kit/rules/style.md
        Indent with tabs.
    Good: kit/skills/style/SKILL.md
        ---
        description: Gives the house style. Use when the user edits code.
        ---
        Indent with tabs.
    """
    plugin, files = manifest.scope, manifest.scope.workspace.files
    way_out = "Make them skills, or print them from a SessionStart hook."
    if manifest.fields.get("rules"):
        yield Problem(manifest.document.key_span(("rules",)), f"A plugin cannot bring rules. {way_out}")
    elif "rules" in files.folder(plugin.root).folders and not _may_use_rules(manifest):
        pages = (path for path in files.below(os.path.join(plugin.root, "rules")) if path.endswith(".md"))
        if any(not files.document(path).get(("globs",)) for path in pages):  # That key is another tool's.
            yield Problem(("name",), f"Claude Code does not read a plugin's `rules/`. {way_out}")


def _may_use_rules(manifest: File) -> bool:
    plugin, files = manifest.scope, manifest.scope.workspace.files
    manifests = [name for name in files.folder(plugin.root).folders if name.endswith("-plugin")]
    if len(manifests) > 1 or plugin.of_kind("hooks") or "hooks" in manifest.fields:
        return True
    readme = files.document(os.path.join(plugin.root, "README.md"))
    documents = (readme, *(file.document for file in plugin.files.values()))
    return is_named(plugin, "rules/") or any(document.has("rules/", "/rules") for document in documents)
