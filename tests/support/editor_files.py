"""A small project and a small marketplace, without faults, for the tests of the server and the editors."""

import json


def skill(name, body="Do it.", more=""):
    return f"---\nname: {name}\ndescription: Runs the {name} job. Use when asked to.\n{more}---\n\n{body}\n"


def agent(name, more="tools: Read\n"):
    return f"---\nname: {name}\ndescription: Acts as the {name}. Use when asked to.\n{more}---\n\nWork.\n"


def hooks(event, matcher, command):
    return {event: [{"matcher": matcher, "hooks": [{"type": "command", "command": command}]}]}


DEPLOY = ".claude/skills/deploy/SKILL.md"
SURVEY = ".claude/skills/survey/SKILL.md"
REVIEWER = ".claude/agents/reviewer.md"
SETTINGS = ".claude/settings.json"
GUARD = ".claude/hooks/guard.sh"
PROJECT = {
    DEPLOY: skill("deploy", "Run `${CLAUDE_SKILL_DIR}/scripts/ship.sh`, as [the notes](notes.md) say."),
    ".claude/skills/deploy/scripts/ship.sh": "#!/bin/sh\n",
    ".claude/skills/deploy/notes.md": "Notes.\n",
    SURVEY: skill("survey", "We deploy on Fridays, with /deploy.", "context: fork\nagent: reviewer\n"),
    REVIEWER: agent("reviewer", "tools: Read\nskills: [deploy]\n"),
    GUARD: "#!/bin/sh\n",
    SETTINGS: json.dumps(
        {
            "permissions": {"allow": ["Skill(deploy)"], "deny": ["Agent(reviewer)"]},
            "hooks": hooks("PreToolUse", "Edit|Write", f'"$CLAUDE_PROJECT_DIR"/{GUARD}')
            | hooks("SubagentStop", "reviewer", "true"),
        },
        indent=2,
    ),
    "README.md": "# Read me\n\nWe deploy with care.\n",
}

CATALOG = ".claude-plugin/marketplace.json"
MANIFEST = "ops/.claude-plugin/plugin.json"
RELEASE = "ops/skills/release/SKILL.md"
ANNOUNCE = "docs/skills/announce/SKILL.md"
CHECKER = "ops/agents/checker.md"
MARKETPLACE = {
    CATALOG: json.dumps(
        {
            "name": "shop",
            "owner": {"name": "Shop"},
            "plugins": [{"name": "ops", "source": "./ops"}, {"name": "docs", "source": "./docs"}],
        }
    ),
    MANIFEST: json.dumps({"name": "ops", "agents": ["./agents/checker.md"]}),
    RELEASE: skill("release", "Ask ops:checker first."),
    "ops/skills/release/scripts/tag.sh": "#!/bin/sh\n",
    CHECKER: agent("checker", "tools: Read\nskills: release\n"),
    "ops/hooks/hooks.json": json.dumps(
        {"hooks": hooks("PostToolUse", "Bash", '"${CLAUDE_PLUGIN_ROOT}/skills/release/scripts/tag.sh"')}
    ),
    "docs/.claude-plugin/plugin.json": '{"name": "docs"}',
    ANNOUNCE: skill("announce", "After /ops:release, announce the release."),
}
