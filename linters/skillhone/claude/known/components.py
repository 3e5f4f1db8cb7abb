"""The frontmatter of skills, commands and agents."""

from skillhone.claude.known.permissions import MODES
from skillhone.syntax.schema import Shape

_TEXT = "string number boolean"
_NAMES = Shape("string")
_MODEL = Shape("string null", "The model to use: an alias such as `sonnet`, or a full id.", names="model")
_EFFORT = Shape(
    "string integer",
    "How hard the model thinks.",
    values=("low", "medium", "high", "xhigh", "max"),
    any_case=True,
    quoted=True,
)
_HOOKS = Shape("any", "Hooks that apply while this runs, in the same shape as in settings.")


def _tools(doc: str) -> Shape:
    return Shape("any", doc, items=Shape(names="tool"), names="tool")


_DISALLOWED = _tools("Tools that are taken away while the skill runs.")

SKILL = Shape(
    "object",
    fields={
        "name": Shape("any", "The name in the slash menu. The folder's name works too, and is the default."),
        "description": Shape(
            f"{_TEXT} null", "What the skill does and when to use it. Claude picks skills by this text."
        ),
        "when_to_use": Shape("any", "More on when to use the skill. Listed after the description."),
        "argument-hint": Shape("any", "Shown after the name in the slash menu, such as `[issue-number]`."),
        "arguments": Shape(
            "list string", "Names for the arguments, in order. The body uses them as `$name`.", items=Shape()
        ),
        "disable-model-invocation": Shape("flag", "Hides the skill from Claude: only the user can run it."),
        "user-invocable": Shape("flag", "When false, hides the skill from the slash menu."),
        "allowed-tools": _tools("Tools that run without asking. It pre-approves; it does not restrict."),
        "disallowed-tools": _DISALLOWED,
        "disallowedTools": _DISALLOWED,
        "model": _MODEL,
        "effort": _EFFORT,
        "context": Shape("string", "`fork` runs the skill in a subagent.", values=("fork", "inline")),
        "agent": Shape("string", "The subagent to run in. Needs `context: fork`.", names="agent"),
        "background": Shape("flag", "Whether a forked skill runs in the background."),
        "paths": Shape(
            "string list", "Globs. The skill is listed only once Claude reads a matching file.", items=_NAMES
        ),
        "shell": Shape(
            "string", "The shell for the body's `!` commands.", values=("bash", "powershell"), any_case=True
        ),
        "hooks": _HOOKS,
        "license": Shape("any", "The skill's licence. No effect in Claude Code."),
        "compatibility": Shape("any", "What the skill needs from its environment. No effect in Claude Code."),
        "metadata": Shape("any", "Your own keys and values. No effect in Claude Code."),
    },
)

AGENT = Shape(
    "object",
    fields={
        "name": Shape("any", "The name that Claude calls the agent by."),
        "description": Shape("any", "When to delegate to this agent. Claude picks agents by this text."),
        "tools": _tools("The only tools that the agent gets. Without this key it gets all of them."),
        "disallowedTools": _tools("Tools that the agent does not get. Whole tools only."),
        "model": _MODEL,
        "effort": _EFFORT,
        "permissionMode": Shape(
            "string",
            "How the agent asks for permission. Ignored in plugins.",
            values=MODES,
        ),
        "maxTurns": Shape("integer", "Stops the agent after this many turns.", above=0, quoted=True),
        "memory": Shape(
            "string",
            "Gives the agent a memory folder, and with it Write and Edit.",
            values=("user", "project", "local"),
        ),
        "isolation": Shape(
            "string", "Runs the agent away from your checkout.", values=("worktree", "remote")
        ),
        "background": Shape("boolean", "Whether the agent runs in the background.", quoted=True),
        "skills": Shape(
            "string list null",
            "Skills whose text the agent starts with.",
            items=Shape("string", names="skill"),
            names="skill",
        ),
        "hooks": _HOOKS,
        "color": Shape(
            "string",
            "The agent's colour in the interface.",
            values=("red", "blue", "green", "yellow", "purple", "orange", "pink", "cyan"),
        ),
        "omitClaudeMd": Shape("boolean", "Leaves CLAUDE.md out of the agent's context.", quoted=True),
        "mcpServers": Shape("any", "MCP servers for this agent alone. Ignored in plugins."),
        "initialPrompt": Shape("any", "The first message, when the agent runs as the main session."),
        "when_to_use": Shape("any", "Stands in for `description`, in plugins only."),
        "observer": Shape("any", "Recognised by Claude Code, and undocumented."),
        "experimental": Shape("any", "Recognised by Claude Code, and undocumented."),
        "autoCompactWindow": Shape("any", "The context size at which the agent compacts."),
    },
)

IGNORED_IN_PLUGIN_AGENTS = ("permissionMode", "hooks", "mcpServers")
WITHOUT_EFFECT = ("license", "compatibility", "metadata")

FRONTMATTER = {"skill": SKILL, "command": SKILL, "agent": AGENT}
