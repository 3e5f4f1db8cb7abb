"""What permission rules accept, and what needs approval whatever they say."""

# Tools whose rules take a path, and the tool whose path rules Claude Code consults for them.
PATH_TOOLS = {
    **dict.fromkeys(("Read", "Glob", "LS", "NotebookRead"), "Read"),
    **dict.fromkeys(("Edit", "Write", "MultiEdit", "NotebookEdit"), "Edit"),
}

# Programs that do nothing without an operand, so that a rule without one matches no real call.
_NEED_OPERANDS = """
    cat chmod chown cp curl dd docker eval gh git grep kill killall kubectl ln mkdir mv nc npm npx pip pkill
    rm rmdir rsync scp sed shred ssh sudo terraform touch wget
"""
NEEDS_OPERAND = frozenset(_NEED_OPERANDS.split())

# `manual` is a newer name for `default`.
PROJECT_MODES = ("default", "manual", "acceptEdits", "plan", "dontAsk")
# These parse anywhere, and take effect only in the user's own settings.
PERSONAL_MODES = ("auto", "bypassPermissions")
MODES = (*PROJECT_MODES, *PERSONAL_MODES)

# The field that a rule's pattern is about. No `Tool(field:value)` rule can name it.
MAIN_FIELDS = {
    **dict.fromkeys(("Bash", "PowerShell", "Monitor"), "command"),
    **dict.fromkeys(("Read", "Edit", "Write"), "file_path"),
    **dict.fromkeys(("Glob", "Grep"), "path"),
    "NotebookEdit": "notebook_path",
    "WebFetch": "url",
    "WebSearch": "query",
    "Skill": "skill",
    "Agent": "subagent_type",
}
# Besides those that have a pattern of their own, and MCP tools. The rest run unasked.
ASKING_TOOLS = (
    "Artifact", "AskUserQuestion", "EnterWorktree", "ExitPlanMode", "ShareOnboardingGuide", "WebSearch",
    "Workflow",
)  # fmt: skip
# With one of these in its frontmatter, a skill needs approval.
ASKING_SKILL_KEYS = ("allowed-tools", "disallowed-tools", "hooks", "shell")

OWN_FOLDERS = r"~/\.claude/(?:plans|projects|tasks|teams)/|(?:/private)?/tmp/claude-\d+/"

# No allow rule lets Claude write to these, at any depth. Case is ignored.
_PROTECTED = """
    .git .config/git .vscode .idea .husky .cargo .devcontainer .yarn .mvn .claude .gitconfig .gitmodules
    .bashrc .bash_profile .bash_login .bash_aliases .bash_logout .zshrc .zprofile .zshenv .zlogin .zlogout
    .profile .envrc .npmrc .yarnrc .yarnrc.yml .pnp.cjs .pnp.loader.mjs .pnpmfile.cjs bunfig.toml .bunfig.toml
    .bazelrc .bazelversion .bazeliskrc .pre-commit-config.yaml lefthook.yml lefthook.yaml .lefthook.yml
    .lefthook.yaml gradle-wrapper.properties maven-wrapper.properties .devcontainer.json .ripgreprc
    pyrightconfig.json .mcp.json .claude.json
"""
PROTECTED_NAMES = _PROTECTED.split()
