"""plugin.json and marketplace.json."""

from skillhone.claude.known.servers import LSP_SERVER, MCP_SERVER
from skillhone.syntax.schema import Shape

_STRING = Shape("string")
_NAME = r"[^\s:@/\\]+"
_NAME_IN_WORDS = "a name without spaces, `:`, `@` or `/`"
# The two halves of `plugin@marketplace`.
_ID = Shape(
    "string",
    pattern=r"(?!.*\.\.)[A-Za-z0-9][A-Za-z0-9._-]*",
    expects="a name of ASCII letters, digits, `.`, `_` and `-`",
)


def _paths(doc: str, types: str = "string list", ending: str = "", item_types: str = "string") -> Shape:
    path = Shape(
        item_types,
        pattern=r"(?s)\./.*" + ending.replace(".", r"\."),
        expects="a path that starts with `./`" + (f" and ends in `{ending}`" if ending else ""),
        names="path",
    )
    return path._replace(types=types, doc=doc, items=path)


def _also(shape: Shape, pattern: str) -> Shape:
    """The same paths, and those of a further pattern."""
    assert shape.items
    pattern = f"{shape.pattern}|{pattern}"
    return shape._replace(pattern=pattern, items=shape.items._replace(pattern=pattern))


def _inline(doc: str, ending: str = "") -> Shape:
    """A path, the configuration itself, or a list of either."""
    return _paths(doc, "string list object", ending, "string object")


def _person(doc: str) -> Shape:
    name = Shape("string", "A person or a team.", pattern="(?s).+", expects="a name")
    fields = {"name": name, "email": _STRING, "url": _STRING}
    return Shape("object", doc, fields=fields, required=("name",))


def _needing(*keys: str) -> Shape:
    return Shape("object", fields=dict.fromkeys(keys, _STRING), required=keys)


_DEPENDENCY = Shape("string object", pattern=r"\S+", expects="a plugin's name", required=("name",))
_OPTION = Shape(
    "object",
    fields={
        "type": Shape(
            "string", "The kind of value.", values=("string", "number", "boolean", "directory", "file")
        ),
        "title": Shape("string", "The label in the dialog."),
        "description": Shape("string", "The help text in the dialog."),
        "required": Shape("boolean", "Whether the user must give a value."),
        "sensitive": Shape("boolean", "Masks the value and keeps it in secure storage."),
        "multiple": Shape("boolean", "Allows a list of strings."),
        "options": Shape("list", "The values to choose from.", items=_STRING),
        "default": Shape("string number boolean list", "The value when the user gives none."),
        "min": Shape("number", "The smallest number allowed."),
        "max": Shape("number", "The largest number allowed."),
    },
    required=("type", "title", "description"),
)
OPTION_NAME = Shape("string", pattern=r"[A-Za-z_][A-Za-z0-9_]*", expects="a name of letters, digits and `_`")

COMPONENT_FIELDS = {
    "skills": _also(_paths("Skill folders, in addition to `skills/`."), r"\."),
    "commands": _paths("Command files or folders, instead of `commands/`.", "string list object"),
    "agents": _paths("Agent files, instead of `agents/`.", ending=".md"),
    "hooks": _inline("Hooks, in addition to `hooks/hooks.json`.", ".json"),
    "mcpServers": _also(
        _inline("MCP servers, in addition to `.mcp.json`.", ".json"), r"(\./|https?://).*\.(mcpb|dxt)"
    ),
    "lspServers": _inline("Language servers, in addition to `.lsp.json`.", ".json"),
    "outputStyles": _paths("Output styles, instead of `output-styles/`."),
}

# What else a plugin can bring, as a key or as a name at its root.
OTHER_PARTS = (
    "bin",
    "channels",
    "experimental",
    "monitors",
    "settings",
    "settings.json",
    "themes",
    "workflows",
)

# The members of an object that stands in place of a path. Hooks have a schema of their own.
INLINE_MEMBERS = {
    "commands": Shape(
        "object", fields={"source": _paths("", "string"), "content": _STRING, "description": _STRING}
    ),
    "mcpServers": MCP_SERVER,
    "lspServers": LSP_SERVER,
}
PLUGIN = Shape(
    "object",
    fields={
        "name": Shape(
            "string", "The prefix of the plugin's skills and agents.", pattern=_NAME, expects=_NAME_IN_WORDS
        ),
        "displayName": Shape("string", "The name in the plugin browser."),
        "version": Shape("string", "Users get an update only when this changes."),
        "description": Shape("string", "What the plugin is for, in the plugin browser."),
        "author": _person("Who wrote the plugin."),
        "homepage": Shape("string", "The address of the documentation."),
        "repository": Shape("string", "The address of the source."),
        "license": Shape("string", "An SPDX identifier, such as `MIT`."),
        "keywords": Shape("list", "Words to find the plugin by.", items=_STRING),
        **COMPONENT_FIELDS,
        "userConfig": Shape("object", "Values that the user is asked for on enabling.", items=_OPTION),
        "dependencies": Shape("list", "Plugins that this one needs.", items=_DEPENDENCY),
        "defaultEnabled": Shape("boolean", "Whether the plugin is on once installed."),
        "settings": Shape("object", "Settings that apply while the plugin is on."),
        "channels": Shape(
            "list", "MCP servers that push messages into the session.", items=_needing("server")
        ),
        "monitors": Shape(
            "string list",
            "Commands that run in the background, or a file that lists them.",
            items=_needing("name", "command", "description"),
        ),
        "themes": _paths("Colour themes."),
        "workflows": _paths("Workflow scripts."),
        "experimental": Shape("any", "Keys that may change, such as `evals`, the folder of the eval cases."),
    },
    required=("name",),
)
# A wrong type in these does not stop the plugin.
TOLERATED_IN_PLUGIN = (
    "author",
    "description",
    "displayName",
    "homepage",
    "keywords",
    "license",
    "repository",
)


_NO_PARENT = Shape("string", pattern=r"(?s)(?!.*\.\.).*", expects="a value without `..`")
_REPOSITORY = Shape("string", pattern=r"[^/:\s]+/[^/\s]+", expects="`owner/repo`")
_REMOTES = {
    "github": Shape("object", fields={"repo": _REPOSITORY}, required=("repo",)),
    "url": _needing("url"),
    "git-subdir": Shape("object", fields={"url": _STRING, "path": _NO_PARENT}, required=("url", "path")),
    "npm": Shape("object", fields={"package": _NO_PARENT}, required=("package",)),
    "archive": Shape(
        "object",
        fields={"url": Shape("string", pattern="https://.+", expects="an `https://` address")},
        required=("url",),
    ),
    "command": _needing("command"),
}

ENTRY = Shape(
    "object",
    fields={
        **PLUGIN.fields,
        "name": _ID._replace(doc="What users type before `@` to install the plugin."),
        "homepage": PLUGIN.fields["homepage"]._replace(
            pattern=r"(?s)\s*[A-Za-z][\w+.-]*:.+", expects="a URL"
        ),
        "source": Shape(
            "string object",
            "Where the plugin is: a path that starts with `./`, or a remote source.",
            fields={
                "source": Shape("string", "The kind of remote source.", values=tuple(_REMOTES)),
                "ref": Shape("string", "A branch or a tag."),
                "sha": Shape(
                    "string", "A full commit hash.", pattern="[0-9a-f]{40}", expects="all 40 digits of a hash"
                ),
            },
            required=("source",),
            tag="source",
            variants=_REMOTES,
            names="path",
        ),
        "category": Shape("string", "The group in the plugin browser."),
        "tags": Shape("list", "Words to find the plugin by.", items=_STRING),
        "strict": Shape("boolean", "When false, this entry alone declares the plugin's components."),
    },
    required=("name", "source"),
)

MARKETPLACE = Shape(
    "object",
    fields={
        "name": _ID._replace(doc="What users type after `@` to install a plugin."),
        "owner": _person("Who maintains the marketplace."),
        "description": Shape("string", "What the marketplace offers."),
        "version": Shape("string", "The version of this catalog."),
        "metadata": Shape(
            "object",
            "Settings for the whole catalog.",
            fields={
                "pluginRoot": Shape("string", "The folder of sources that do not start with `./`."),
                "description": Shape("string", "What the marketplace offers."),
                "version": Shape("string", "The version of this catalog."),
            },
        ),
        "forceRemoveDeletedPlugins": Shape("boolean", "Uninstalls the plugins that are no longer listed."),
        "allowCrossMarketplaceDependenciesOn": Shape(
            "list", "Other marketplaces whose plugins these may depend on.", items=_STRING
        ),
        "plugins": Shape("list", "The plugins on offer.", items=ENTRY),
    },
    required=("name", "owner", "plugins"),
)

# Only Anthropic's own repositories may use these.
OFFICIAL_MARKETPLACES = (
    "agent-skills",
    "anthropic-agent-skills",
    "anthropic-marketplace",
    "anthropic-plugins",
    "claude-code-marketplace",
    "claude-code-plugins",
    "claude-community",
    "claude-for-legal",
    "claude-plugins-community",
    "claude-plugins-official",
    "financial-services-plugins",
    "first-party-plugins",
    "healthcare",
    "knowledge-work-plugins",
    "life-sciences",
)
RESERVED_MARKETPLACES = ("builtin", "inline", "skills-dir", "synced")
_OFFICIAL = r"official[._-]*+(anthropic|claude)|(anthropic|claude)[._-]*+official"
# Other names that hold this are refused as imitations. Case never matters.
IMITATION = _OFFICIAL + r"|^(anthropic|claude)[._-]*+(marketplace|plugins)"
# `claude plugin validate` rejects a plugin of such a name, in lower case. It loads all the same.
RESERVED_PLUGIN = r"^(claude|anthropics?)(-|$)|^cc-plugin-|" + _OFFICIAL

# Settings that have no effect in a plugin's `settings` or its settings.json.
UNSETTABLE = ("permissions", "env", "hooks", "statusLine")

# What people write after `claude`, and that is no command or option.
NO_COMMANDS = (
    "marketplace add", "plugin add", "plugin link", "plugin load", "plugin register",
    "plugin marketplace install", "plugin marketplace register", "--plugin",
    "skill add", "skill install", "skills add", "skills install", "install-skill", "install-plugin",
)  # fmt: skip
NO_INSTALL_OPTIONS = ("--dir", "--from", "--git", "--global", "--local", "--path", "--source", "--url")
# A folder or a file as GitHub shows it, which is not an address to clone.
PAGE_OF_REPOSITORY = r"https://github\.com/[^/]+/[^/]+/(tree|blob)/"
