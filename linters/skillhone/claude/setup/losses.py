"""Why Claude Code gives up a file, a plugin or a marketplace, whatever else the session holds."""

import unicodedata
from typing import Any, Literal, NamedTuple

from skillhone.base.memo import remembered
from skillhone.claude.disk import plugins
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.hooks import breaks_guard
from skillhone.claude.disk.plugins import Marketplace, Plugin
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.known import plugins as known
from skillhone.claude.known.builtins import IRREPLACEABLE_SKILLS
from skillhone.claude.known.hooks import HOOKS
from skillhone.syntax.schema import invalid, mismatches

Extent = Literal["hook", "hooks", "server", "name", "listing", "file", "plugin", "marketplace"]
UNSAFE_NAME = "its name holds `<`, `>`, an invisible character or an outer space"


class Loss(NamedTuple):
    cause: str  # A clause, such as "it has no `name`".
    extent: Extent  # How much is lost.
    path: str  # Of the file that holds the cause.


def has_unsafe_name(component: Component) -> bool:
    """Whether Claude Code refuses to put the name before the model."""
    name = component.qualified_name
    return not name.isprintable() or name != name.strip() or "<" in name or ">" in name


@remembered
def own_loss(component: Component) -> Loss | None:
    """Why this file does not load, whatever the files around it."""
    cause = _own_cause(component)
    return Loss(cause, "file", component.path) if cause else None


def _own_cause(component: Component) -> str | None:
    fault = component.document.fault
    if fault and fault.cause == "unreadable":
        return fault.message
    if component.misplaced:
        return component.misplaced
    if component.kind == "agent":
        return None if component.in_plugin else _project_agent_cause(component)
    if component.qualified_name in IRREPLACEABLE_SKILLS:
        return "a built-in skill has the same name"
    return UNSAFE_NAME if has_unsafe_name(component) else None


def _project_agent_cause(agent: Component) -> str | None:
    name = agent.fields.get("name")
    if agent.document.fault:
        return "its frontmatter does not parse"
    if not name:
        return "it has no `name`"
    if not isinstance(name, str) or ":" in unicodedata.normalize("NFKC", name) or name.startswith("-"):
        return "its `name` is not text, starts with `-` or holds `:`"
    if not agent.declared_description:
        return "it has no `description` text"
    return "a hook for a guard event in it is invalid" if breaks_guard(agent) else None


@remembered
def scope_loss(plugin: Scope) -> Loss | None:
    """Why nothing in it loads, which happens only to a plugin."""
    if not isinstance(plugin, Plugin):
        return None
    manifest, marketplace = plugin.manifest, plugin.marketplace
    if manifest and (manifest.document.fault or any(map(plugins.is_fatal, plugin.manifest_mismatches))):
        return Loss("Claude Code rejects its plugin's manifest", "plugin", manifest.path)
    if marketplace and plugin.conflicts_with_entry:
        cause = "its marketplace entry has `strict: false` and components, beside a plugin.json"
        return Loss(cause, "plugin", marketplace.document.path)
    for file in (manifest, *plugin.of_kind("hooks")):
        if file and breaks_guard(file):
            return Loss("a hook for a guard event in its plugin is invalid", "plugin", file.path)
    if not marketplace or not plugin.entry:
        return None
    if loss := entry_loss(marketplace, plugin.entry):
        return loss
    for _, name in marketplace.unmet((plugin.fields if manifest else plugin.entry).get("dependencies", ())):
        cause = f"its plugin depends on `{name}`, which the marketplace does not list"
        return Loss(cause, "plugin", (manifest or marketplace.document).path)
    return None


def entry_loss(marketplace: Marketplace, entry: dict[str, Any]) -> Loss | None:
    """Why nobody can install the plugin of this entry."""
    source = entry.get("source")
    found = list(plugins.plugin_mismatches(known.ENTRY, entry))
    if isinstance(entry.get("hooks"), dict):
        found += mismatches(HOOKS, entry["hooks"])
    if isinstance(source, str) and not (source.startswith("./") or source == "." or marketplace.plugin_root):
        cause = "the `source` of its marketplace entry does not start with `./`"
    elif any(mismatch.kind != "unknown" or plugins.is_fatal(mismatch) for mismatch in found):
        cause = "its marketplace entry is invalid"
    elif marketplace.named[entry["name"]] is not entry:
        cause = "an earlier marketplace entry has the same name"
    else:
        return None
    return Loss(cause, "plugin", marketplace.document.path)


@remembered
def marketplace_loss(marketplace: Marketplace) -> Loss | None:
    """Why nobody can add it. Its plugins still load from their folders."""
    top = marketplace.data
    if isinstance(top.get("plugins"), list):
        top = {**top, "plugins": []}  # A bad entry loses only itself.
    if marketplace.document.fault:
        cause = "marketplace.json does not parse"
    elif invalid(known.MARKETPLACE, top):
        cause = "marketplace.json is invalid"
    elif plugins.is_reserved(top["name"]):
        cause = "its name is reserved"
    else:
        return None
    return Loss(cause, "marketplace", marketplace.document.path)
