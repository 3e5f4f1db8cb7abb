"""settings.json and settings.local.json. Claude Code has more keys, and ignores those that it lacks."""

from skillhone.claude.known.hooks import HOOKS
from skillhone.claude.known.permissions import MODES, PERSONAL_MODES
from skillhone.syntax.schema import Shape


def _text(doc: str, *values: str) -> Shape:
    return Shape("string", doc, values=values)


def _switch(doc: str) -> Shape:
    return Shape("boolean", doc)


def _texts(doc: str) -> Shape:
    return Shape("list", doc, items=Shape("string"))


def _rules(doc: str) -> Shape:
    return Shape("list", doc, items=Shape(names="permission"))


def _command(doc: str, **more: Shape) -> Shape:
    fields = {"type": _text("Always `command`.", "command"), "command": _text("A shell command."), **more}
    return Shape("object", doc, fields=fields, required=("type", "command"))


RULE_LISTS = ("allow", "ask", "deny")

# In these, more runs without asking than in the default mode.
WIDER_MODES = ("acceptEdits", *PERSONAL_MODES)

PERMISSIONS = Shape(
    "object",
    "What Claude may do without asking, must ask about, and may never do.",
    fields={
        "allow": _rules("Tool calls that run without asking. A project's rules need a trusted folder."),
        "ask": _rules("Tool calls that always need approval. Wins over `allow`."),
        "deny": _rules("Tool calls that are refused. Wins over `ask` and `allow`."),
        "defaultMode": _text("The permission mode that a session starts in.", *MODES),
        "additionalDirectories": _texts("Folders outside the project that Claude may work in."),
        "disableBypassPermissionsMode": _text("`disable` forbids the bypassPermissions mode.", "disable"),
        "disableAutoMode": _text("`disable` forbids the auto mode.", "disable"),
    },
)

_SANDBOX = Shape(
    "object",
    "Runs Bash commands in a sandbox.",
    fields={
        "enabled": _switch("Turns the sandbox on."),
        "autoAllowBashIfSandboxed": _switch("Runs sandboxed commands without asking."),
        "allowUnsandboxedCommands": _switch("Lets a command ask to run outside the sandbox."),
        "excludedCommands": _texts("Commands that run outside the sandbox."),
        "network": Shape("object", "The hosts and sockets that commands may reach."),
        "filesystem": Shape("object", "The paths that commands may read and write."),
    },
)

_MARKETPLACE = Shape(
    "object",
    fields={
        "source": Shape("object", 'Where it lies, as in `{"source": "github", "repo": "owner/name"}`.'),
        "autoUpdate": _switch("Updates it, and its plugins, at start-up."),
    },
    required=("source",),
)

SETTINGS = Shape(
    "object",
    fields={
        "$schema": _text("A JSON schema, for editors."),
        "permissions": PERMISSIONS,
        "hooks": HOOKS,
        "disableAllHooks": _switch("Turns off every hook, and the status line."),
        "allowedHttpHookUrls": _texts("The only URLs that `http` hooks may post to."),
        "httpHookAllowedEnvVars": _texts("The only variables that `http` hooks may put in headers."),
        "env": Shape("object", "Environment variables for the session. Values are not expanded."),
        "model": Shape(
            "string", "The default model: an alias such as `sonnet`, or a full id.", names="model"
        ),
        "fallbackModel": _texts("Models to try when the first is unavailable."),
        "availableModels": _texts("The only models that users can pick."),
        "modelOverrides": Shape("object", "A provider's own id for each model."),
        "advisorModel": _text("The model that advises the main one."),
        "effortLevel": _text("How hard the model thinks.", "low", "medium", "high", "xhigh", "max"),
        "alwaysThinkingEnabled": _switch("Turns on extended thinking."),
        "showThinkingSummaries": _switch("Shows summaries of the model's thinking."),
        "fastMode": _switch("Uses the faster, dearer mode of the model."),
        "agent": Shape("string", "The agent that runs as the main session.", names="agent"),
        "outputStyle": Shape("string", "The name of an output style.", names="style"),
        "language": _text("The language that Claude answers in."),
        "theme": Shape("string", "The colour theme."),
        "tui": _text("How the terminal is drawn.", "default", "fullscreen"),
        "statusLine": _command(
            "A command that prints the status line.",
            padding=Shape("number", "Spaces before the line."),
            refreshInterval=Shape("any", "Seconds between runs."),
        ),
        "fileSuggestion": _command("A command that completes `@` paths."),
        "respectGitignore": _switch("Leaves ignored files out of `@` completion."),
        "attribution": Shape(
            "object boolean",
            "What Claude adds to commits and pull requests.",
            fields={
                "commit": _text("Added to commit messages. Empty for nothing."),
                "pr": _text("Added to pull requests. Empty for nothing."),
            },
        ),
        "includeCoAuthoredBy": _switch("Credits Claude in commits. `attribution` replaces it."),
        "includeGitInstructions": _switch("Keeps the built-in git instructions in the system prompt."),
        "prUrlTemplate": _text("The URL that a pull request's number links to."),
        "cleanupPeriodDays": Shape("integer", "Days for which transcripts are kept.", above=0),
        "plansDirectory": _text("Where plans are stored."),
        "autoMemoryEnabled": _switch("Lets Claude keep notes between sessions."),
        "autoMemoryDirectory": _text("Where those notes are stored."),
        "claudeMdExcludes": _texts("Globs of CLAUDE.md files to leave out."),
        "skillListingBudgetFraction": Shape(
            "number", "The share of the context that the list of skills may take.", above=0, at_most=1
        ),
        "skillListingMaxDescChars": Shape("integer", "The length at which a description is cut.", above=0),
        "skillOverrides": Shape(
            "object",
            "How visible each skill is, by name. It does not reach a plugin's skills.",
            items=Shape("string", values=("on", "name-only", "user-invocable-only", "off")),
        ),
        "disableBundledSkills": _switch("Removes the skills that come with Claude Code."),
        "disableSkillShellExecution": _switch("Stops `!` commands in skills from running."),
        "defaultShell": _text("The shell for `!` at the prompt.", "bash", "powershell"),
        "sandbox": _SANDBOX,
        "worktree": Shape("object", "How git worktrees are made."),
        "enableAllProjectMcpServers": _switch("Approves every server in `.mcp.json`."),
        "enabledMcpjsonServers": _texts("The servers in `.mcp.json` that are approved."),
        "disabledMcpjsonServers": _texts("The servers in `.mcp.json` that are refused."),
        "enabledPlugins": Shape(
            "object", "Plugins to turn on or off, as `plugin@marketplace`.", items=Shape("boolean list")
        ),
        "pluginConfigs": Shape("object", "Each plugin's options."),
        "extraKnownMarketplaces": Shape("object", "Marketplaces to offer, by name.", items=_MARKETPLACE),
        "apiKeyHelper": _text("A command that prints the API key."),
        "proxyAuthHelper": _text("A command that prints the proxy's credentials."),
        "awsAuthRefresh": _text("A command that renews the AWS login."),
        "awsCredentialExport": _text("A command that prints AWS credentials."),
        "gcpAuthRefresh": _text("A command that renews the Google Cloud login."),
        "otelHeadersHelper": _text("A command that prints OpenTelemetry headers."),
        "autoUpdatesChannel": _text("Which releases to install.", "latest", "stable", "rc"),
        "minimumVersion": _text("The oldest version that an update may install."),
        "companyAnnouncements": _texts("Messages shown at start-up."),
        "feedbackSurveyRate": Shape("number", "How often the survey appears, from 0 to 1."),
        "promptSuggestionEnabled": _switch("Suggests the next prompt."),
        "spinnerTipsEnabled": _switch("Shows tips beside the spinner."),
        "spinnerVerbs": Shape("object", "The words beside the spinner."),
        "syntaxHighlightingDisabled": _switch("Turns off syntax highlighting."),
        "prefersReducedMotion": _switch("Turns down animation."),
        "skipWebFetchPreflight": _switch("Skips the block list check before a fetch."),
    },
)

# These shape the list of skills.
LISTING_SETTINGS = (
    "skillListingBudgetFraction", "skillListingMaxDescChars", "skillOverrides", "disableBundledSkills",
)  # fmt: skip
# These have no bearing on what loads, runs or is allowed.
NO_BEARING = (
    "$schema", "model", "fallbackModel", "advisorModel", "effortLevel", "alwaysThinkingEnabled",
    "showThinkingSummaries", "outputStyle", "language", "theme", "tui", "respectGitignore", "attribution",
    "includeCoAuthoredBy", "includeGitInstructions", "prUrlTemplate", "autoMemoryEnabled",
    "companyAnnouncements", "feedbackSurveyRate", "promptSuggestionEnabled", "spinnerTipsEnabled",
    "spinnerVerbs", "syntaxHighlightingDisabled", "prefersReducedMotion",
)  # fmt: skip
HARMLESS = (*LISTING_SETTINGS, *NO_BEARING)
# These let more happen only when they are true.
OFF_WHEN_FALSE = ("enableAllProjectMcpServers", "fastMode", "skipWebFetchPreflight")
# These only take away. Any other setting, known or not, counts as letting more happen.
RESTRICTING = (
    "disableAllHooks", "disableSkillShellExecution", "disabledMcpjsonServers",
    "permissions.disableBypassPermissionsMode", "permissions.disableAutoMode",
)  # fmt: skip
# A bad value here loses only itself. Anywhere else but `hooks` it costs the whole file.
TOLERATED = ("effortLevel", "theme", "extraKnownMarketplaces")
