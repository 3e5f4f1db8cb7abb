"""One row for each kind of file."""

from typing import NamedTuple

from skillhone.claude.known.cases import CASES, CASES_FILE
from skillhone.claude.known.components import FRONTMATTER
from skillhone.claude.known.hooks import HOOKS_FILE
from skillhone.claude.known.instructions import OUTPUT_STYLE, RULE
from skillhone.claude.known.plugins import MARKETPLACE, PLUGIN
from skillhone.claude.known.servers import LSP_FILE, MCP_FILE
from skillhone.claude.known.settings import SETTINGS
from skillhone.syntax.schema import Shape


class Kind(NamedTuple):
    noun: str
    # "component" for what Claude can call, "text" for instructions, or "config" for JSON.
    # Claude Code loads no other group.
    group: str = ""
    shape: Shape | None = None
    lost: str = ""  # What follows when Claude Code cannot use the file.
    holds_hooks: bool = False
    # Where it lies below a `.claude` folder and below a plugin. For a component, that is its folder. A
    # folder's name ends in `/` otherwise, and stands for all the Markdown below it.
    in_project: tuple[str, ...] = ()
    in_plugin: tuple[str, ...] = ()
    manifest_key: str = ""  # Under which a manifest names further places.
    shapes_plugins: bool = False  # Whether it decides what other files are, or whether they load.


def _component(name: str) -> Kind:
    folder = name + "s"
    lost = f"Claude Code cannot load this {name} as written."
    return Kind(name, "component", FRONTMATTER[name], lost, True, (folder,), (folder,), folder)


KINDS = {
    "skill": _component("skill"),
    "command": _component("command"),
    "agent": _component("agent"),
    "settings": Kind(
        "settings file",
        "config",
        SETTINGS,
        "Claude Code skips this whole file.",
        holds_hooks=True,
        in_project=("settings.json", "settings.local.json"),
    ),
    "hooks": Kind(
        "hooks file",
        "config",
        HOOKS_FILE,
        "Claude Code runs none of these hooks.",
        holds_hooks=True,
        in_plugin=("hooks/hooks.json",),
        manifest_key="hooks",
    ),
    "plugin": Kind(
        "plugin manifest",
        "config",
        PLUGIN,
        "Claude Code rejects the whole plugin.",
        holds_hooks=True,
        in_plugin=(".claude-plugin/plugin.json",),
        shapes_plugins=True,
    ),
    "marketplace": Kind(
        "marketplace",
        "config",
        MARKETPLACE,
        "Nobody can add this marketplace.",
        holds_hooks=True,
        shapes_plugins=True,
    ),
    "mcp": Kind(
        "MCP file",
        "config",
        MCP_FILE,
        "Claude Code starts none of these servers.",
        in_project=("../.mcp.json",),
        in_plugin=(".mcp.json",),
        manifest_key="mcpServers",
    ),
    "lsp": Kind(
        "LSP file",
        "config",
        LSP_FILE,
        "Claude Code starts none of these servers.",
        in_plugin=(".lsp.json",),
        manifest_key="lspServers",
    ),
    "memory": Kind(
        "memory file",
        "text",
        lost="Claude does not get these instructions.",
        in_project=("../CLAUDE.md", "CLAUDE.md", "../CLAUDE.local.md"),
    ),
    "rule": Kind("rule", "text", RULE, "Claude does not get this rule.", in_project=("rules/",)),
    "style": Kind(
        "output style",
        "text",
        OUTPUT_STYLE,
        "Nobody can select this style.",
        in_project=("output-styles/",),
        in_plugin=("output-styles/",),
        manifest_key="outputStyles",
    ),
    "cases": Kind("file of cases", shape=CASES, in_project=(CASES_FILE,), in_plugin=(CASES_FILE,)),
    # `~/.claude.json`, which Claude Code writes itself. Only `--installed` reads it, for its servers.
    "state": Kind("state file"),
    # At the top of a plugin or a marketplace, for the commands that it gives.
    "readme": Kind("README"),
    "evals": Kind("eval file"),
    "suite": Kind("suite file"),
    # Checked through the hooks that run it.
    "script": Kind("hook script"),
    # Checked through the skill that leads to it.
    "page": Kind("bundled page"),
    # A file that is only wrongly placed or named.
    "stray": Kind("misplaced file"),
    # A folder or a link that the walk could not follow.
    "unreadable": Kind("unreadable path", lost="Nothing in it loads or is checked."),
}


def _names(*, group: str) -> str:
    return " ".join(name for name, kind in KINDS.items() if kind.group == group)


# For the `on` of a rule.
COMPONENTS = _names(group="component")
TEXTS = _names(group="text")
CONFIGS = _names(group="config")
HOOK_HOLDERS = " ".join(name for name, kind in KINDS.items() if kind.holds_hooks)
HOOK_KEYS = "hooks"  # The key that they stand under.
# The names of the files that lie beside a `.claude` folder and belong to it.
BESIDE_PROJECT = tuple(
    place.removeprefix("../")
    for kind in KINDS.values()
    for place in kind.in_project
    if place.startswith("../")
)
