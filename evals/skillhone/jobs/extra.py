"""What the `evals` extra provides, found without importing it."""

import importlib.util
import os
from pathlib import Path

from skillhone.base.errors import SkillhoneError


def require(module: str) -> Path:
    """The folder of one of the extra's packages, or an error that says how to install it."""
    spec = importlib.util.find_spec(module)
    if spec is None or spec.origin is None:
        raise SkillhoneError(
            "this needs the `evals` extra. Install skillhone again with it, as in: "
            "pip install 'skillhone[evals] @ git+REPOSITORY_URL'"
        )
    return Path(spec.origin).parent


def bundled_claude() -> Path:
    """The Claude Code inside claude-agent-sdk."""
    return require("claude_agent_sdk") / "_bundled" / ("claude.exe" if os.name == "nt" else "claude")
