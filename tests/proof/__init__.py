"""Compares skillhone's model with the real Claude Code. docs/claude-code-model.md has the commands."""

import sys
from pathlib import Path

# So that `python -m tests.proof.<name>` finds the stand-in and the sandbox, as pytest does.
sys.path.append(str(Path(__file__).parents[1]))
