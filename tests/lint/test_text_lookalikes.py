"""Working texts that look like a mistake, and mistakes that look like working texts."""

import pytest

from support.linting import markdown, rules_in, skill

KIT = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}'}
DEPLOY = {".claude/commands/ops-deploy.md": "Deploy.\n"}
OPS = DEPLOY | {".claude/commands/ops-undo.md": "Undo.\n"}
SCRIPT = {"kit/scripts/sort.sh": "#!/bin/sh\n"}
OWN_SCRIPT = {".claude/skills/sort/scripts/sort.sh": "sort\n"}
AWK = "Fix $ARGUMENTS.\n\n```sh\nls | awk '/a/ {print $1}'\n```"
MCP = "You call the MCP tools yourself. Call `file_issue` for each fault."
RIGHT = "\n" + "Go on. " * 60 + "\nSee `${CLAUDE_PLUGIN_ROOT}/scripts/sort.sh`."
RUNS = "\n```sh\n${CLAUDE_SKILL_DIR}/scripts/sort.sh\n```"


def in_skill(body, *fields, root=".claude"):
    return {f"{root}/skills/sort/SKILL.md": skill(*fields, body=body + "\n")}


def in_kit(body, *fields):
    return KIT | {"kit/commands/go.md": markdown("description: Goes.", *fields, body=body + "\n")}


def in_agent(body, *fields, root=".claude"):
    fields = ("name: a", "description: Audits. Use after a commit.", *fields)
    return {f"{root}/agents/a.md": markdown(*fields, body=body + "\n")}


RENAMED = OPS | in_skill("Run /deploy now.")
LACKS = in_agent(MCP, "tools: Read")
PAIRS = {
    "a chance likeness": ("call-not-found", DEPLOY | in_skill("Run /deploy now."), RENAMED),
    "a ban": ("call-not-found", OPS | in_skill("Never run /deploy here."), RENAMED),
    "a program's argument": ("call-not-found", OPS | in_skill("Try `docker run /deploy` now."), RENAMED),
    "both names": ("call-not-found", OPS | in_skill("Run /deploy or /ops-deploy now."), RENAMED),
    "the step after this one": (
        "call-not-found",
        OPS | {".claude/commands/ops-deploy.md": "Run /deploy now.\n"},
        RENAMED,
    ),
    "a plugin's command": (
        "call-not-found",
        RENAMED | {".claude/settings.json": '{"enabledPlugins": {"ship@shop": true}}'},
        RENAMED,
    ),
    "an agent that writes servers": ("agent-lacks-tool", in_agent(MCP, "tools: Read, Edit"), LACKS),
    "another's call": (
        "agent-lacks-tool",
        in_agent("Findings go out via MCP tools. The lead will call `file_issue`.", "tools: Read"),
        LACKS,
    ),
    "no MCP tools": (
        "agent-lacks-tool",
        in_agent("Never call MCP tools. Call `file_issue` in the shell.", "tools: Bash"),
        LACKS,
    ),
    "a sentence for an argument": (
        "argument-clash",
        in_skill(AWK, "argument-hint: <file>"),
        in_skill(AWK, "argument-hint: <bug description>"),
    ),
    "another script's bit": (
        "script-not-executable",
        OWN_SCRIPT | in_skill("First `chmod +x scripts/sort.sh`." + RUNS),
        OWN_SCRIPT | in_skill("First `chmod +x gradlew`." + RUNS),
    ),
    "a wrong path in an inline command": (
        "path-not-installed",
        SCRIPT | in_kit("Run `sh ~/.claude/scripts/sort.sh`." + RIGHT),
        SCRIPT | in_kit("!`sh ~/.claude/scripts/sort.sh`" + RIGHT),
    ),
    "a bare name in an inline command": (
        "script-not-on-path",
        SCRIPT | in_kit("Run `sh sort.sh`."),
        SCRIPT | in_kit("!`sh sort.sh`"),
    ),
}


@pytest.mark.parametrize(("rule", "works", "fails"), PAIRS.values(), ids=PAIRS)
def test_only_the_one_that_fails_is_reported(rule, works, fails, tmp_path):
    assert rule not in rules_in(tmp_path / "works", works)
    assert rule in rules_in(tmp_path / "fails", fails)
