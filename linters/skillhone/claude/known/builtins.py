"""The names and sizes of what Claude Code brings along."""

MODEL_ALIASES = {
    "inherit": "The session's model.",
    "haiku": "The current Haiku.",
    "sonnet": "The current Sonnet.",
    "opus": "The current Opus.",
    "fable": "The current Fable.",
    "best": "The most capable model on offer.",
    "opusplan": "Opus in plan mode, Sonnet otherwise.",
}

BUILTIN_AGENTS = ("claude", "claude-code-guide", "Explore", "general-purpose", "Plan", "statusline-setup")

# Offered to the model as skills.
BUILTIN_SKILLS = frozenset(
    """batch claude-api code-review dataviz debug deep-research doctor fewer-permission-prompts init
    keybindings-help loop plugin-authoring run run-skill-generator security-review simplify update-config
    verify workflow-authoring""".split()  # noqa: SIM905
)
# A project's skill or command replaces any other built-in one of its name, but yields to these.
IRREPLACEABLE_SKILLS = ("claude-api", "workflow-authoring")
# Typed by the user only.
BUILTIN_COMMANDS = frozenset(
    """add-dir agents auto-mode-setup autocompact branch btw bug cd clear color compact config context copy
    diff effort exit export fast feedback focus fork goal heapdump help hooks ide insights keybindings
    list-agents login logout mcp memory mobile model output-style permissions plan plugin powerup recap
    release-notes reload-plugins reload-skills rename resume rewind sandbox skills status statusline
    stickers tasks team-onboarding terminal-setup theme tui usage workflows""".split()  # noqa: SIM905
)

# What each variable holds. `setup.variables` says which are set where.
VARIABLES = {
    "CLAUDE_PROJECT_DIR": "The project's root folder.",
    "CLAUDE_SESSION_ID": "The id of this session.",
    "CLAUDE_CODE_SESSION_ID": "The id of this session.",
    "CLAUDE_EFFORT": "The effort level in use.",
    "CLAUDE_ENV_FILE": "A file whose `export` lines apply to later Bash commands.",
    "CLAUDE_SKILL_DIR": "The folder of this SKILL.md. Commands do not get it.",
    "CLAUDE_PLUGIN_ROOT": "The folder of this plugin or, in a project skill's hook, of that skill.",
    "CLAUDE_PLUGIN_DATA": "A folder for this plugin's data that survives updates. Plugins only.",
}
# Replaced in some body, when written with braces.
BODY_VARIABLES = tuple(
    name for name in VARIABLES if name not in ("CLAUDE_CODE_SESSION_ID", "CLAUDE_ENV_FILE")
)

# The skill listing, in display columns.
MAX_LISTED_TEXT = 1536
DEFAULT_CONTEXT_TOKENS = 1_000_000
CHARACTERS_PER_TOKEN = 3
DEFAULT_BUDGET_FRACTION = 0.01
BUDGET_VARIABLE = "SLASH_COMMAND_TOOL_CHAR_BUDGET"
# What each built-in skill takes of the budget, with its line break.
BUILTIN_ENTRY_SIZES = {
    "dataviz": 1448,
    "update-config": 708,
    "keybindings-help": 249,
    "code-review": 1076,
    "simplify": 189,
    "fewer-permission-prompts": 192,
    "loop": 345,
    "claude-api": 1185,
    "workflow-authoring": 253,
    "run": 369,
    "plugin-authoring": 276,
    "init": 68,
    "security-review": 91,
}
# These lose their descriptions before anyone else does. The others never lose theirs.
SHORTENED_BUILTINS = ("init", "security-review")
# `disableBundledSkills` leaves this one.
ALWAYS_BUNDLED = ("plugin-authoring",)
