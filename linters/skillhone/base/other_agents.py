"""The coding agents whose files and branches stand beside Claude Code's."""

OTHER_AGENTS = (
    "antigravity", "cline", "codex", "copilot", "cursor", "droid", "gemini", "kiro", "opencode", "qwen",
    "windsurf",
)  # fmt: skip
