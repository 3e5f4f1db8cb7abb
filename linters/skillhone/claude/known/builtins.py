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
# Typed by the user only.
BUILTIN_COMMANDS = frozenset(
    """add-dir agents auto-mode-setup autocompact clear color compact config context effort exit export
    fast focus goal heapdump help hooks insights list-agents login logout mcp memory model output-style
    permissions plugin recap reload-plugins reload-skills rename resume rewind skills status
    team-onboarding usage""".split()  # noqa: SIM905
)

# Replaced in a body when written with braces.
BODY_VARIABLES = {
    "CLAUDE_PROJECT_DIR": "The project's root folder.",
    "CLAUDE_SESSION_ID": "The id of this session.",
    "CLAUDE_EFFORT": "The effort level in use.",
    "CLAUDE_SKILL_DIR": "The folder of this SKILL.md. Commands do not get it.",
    "CLAUDE_PLUGIN_ROOT": "The folder where this plugin is installed. Plugins only.",
    "CLAUDE_PLUGIN_DATA": "A folder for this plugin's data that survives updates. Plugins only.",
}

# The skill listing, in display columns.
MAX_LISTED_TEXT = 1536
DEFAULT_CONTEXT_TOKENS = 1_000_000
CHARACTERS_PER_TOKEN = 3
DEFAULT_BUDGET_FRACTION = 0.01
BUILTIN_LISTING_SIZE = 6450
