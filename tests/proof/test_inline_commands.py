"""Whether a !`command` aborts its skill, in the real Claude Code and by `shell-not-allowed`."""

import json

import pytest

from proof.observe import in_terminal
from support.hooks import PLUGIN, SETTINGS
from support.linting import linter_at
from support.sandbox import write

ALLOW_MAKE = {"permissions": {"allow": ["Bash(make *)"]}}
CASES = [
    ("git status --short | head -5", "", {}, True),
    ("ls | xargs -I {} echo {}", "", {}, True),
    ("ls | xargs -I % echo %", "", {}, False),
    ("make docs", "", {}, False),
    ("make docs", "Bash(make *)", {}, True),
    ("make docs", "", ALLOW_MAKE, True),
    ("make docs", "", ALLOW_MAKE | {"model": 5}, False),  # The file is skipped.
    ("make docs", "Bash(make *)", {"permissions": {"deny": ["Bash(make docs)"]}}, False),
    ("make docs", "Bash(make *)", {"permissions": {"ask": ["Bash(make *)"]}}, False),
    ("cat .env", "", {"permissions": {"deny": ["Read(.env)"]}}, False),
    ("make docs", "", {"disableSkillShellExecution": True}, True),
    ("git -C web status", "", {}, False),
    ("mkdir out", "", {"permissions": {"defaultMode": "acceptEdits"}}, True),
    ('[ -f a ] && echo "On $(git branch --show-current)"', "", {}, True),
    ("echo $(make docs)", "Bash(echo *), Bash(make *)", {}, False),
    ("echo $(make docs)", "Bash", {}, True),
    ("git log $ARGUMENTS", "", {}, True),
    ("cat ${CLAUDE_SKILL_DIR}/SKILL.md", "", {}, True),
    ("${CLAUDE_SKILL_DIR}/run.sh now", "Bash(${CLAUDE_SKILL_DIR}/run.sh *)", {}, True),
]


def skill(command, tools):
    allowed = f"allowed-tools: {tools}\n" if tools else ""
    return f"---\ndescription: Reports. Use when asked.\n{allowed}---\nMARK !`{command}`\n"


def is_reported(folder):
    return "shell-not-allowed" in [finding.rule for finding in linter_at(folder).check()]


@pytest.mark.parametrize(("command", "tools", "settings", "goes_on"), CASES)
def test_in_a_project(project, home, command, tools, settings, goes_on):
    write(project, {".claude/skills/report/SKILL.md": skill(command, tools), SETTINGS: json.dumps(settings)})
    requests, _ = in_terminal(project, "/report main", home=home)
    assert (bool(requests), not is_reported(project)) == (goes_on, goes_on)
    if settings.get("disableSkillShellExecution"):
        assert "MARK [shell command execution disabled by policy]" in requests[0].text


@pytest.mark.parametrize(
    ("tools", "goes_on"), [("Bash(cat *)", False), ("Read(/${CLAUDE_SKILL_DIR}/**)", True)]
)
def test_a_plugins_files_lie_outside_the_project(project, home, tmp_path, tools, goes_on):
    files = PLUGIN | {"skills/report/SKILL.md": skill("cat ${CLAUDE_SKILL_DIR}/SKILL.md", tools)}
    plugin = write(tmp_path / "kit", files)
    requests, _ = in_terminal(project, "/kit:report", "--plugin-dir", plugin, home=home)
    assert (bool(requests), not is_reported(plugin)) == (goes_on, goes_on)


@pytest.mark.parametrize(("command", "goes_on"), [("make $ARGUMENTS", False), ('make "$ARGUMENTS"', True)])
def test_a_sentence_in_the_arguments_needs_quotes(project, home, command, goes_on):
    write(project, {".claude/skills/report/SKILL.md": skill(command, "Bash(make *)")})
    requests, _ = in_terminal(project, "/report docs & wiki", home=home)
    assert bool(requests) == goes_on
