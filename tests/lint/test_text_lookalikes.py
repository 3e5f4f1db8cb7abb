"""Working texts that look like a mistake, and mistakes that look like working texts."""

from base64 import urlsafe_b64encode

import pytest

from support.linting import faults, markdown, rules_in, skill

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


def with_token(seconds, more=b""):
    written = b'{"iat":1711111111,"exp":%d%s}' % (1711111111 + seconds, more)
    claims = urlsafe_b64encode(written).decode().rstrip("=")
    return {".claude/settings.json": f'{{"env": {{"A": "eyJhbGciOiJIUzI1NiJ9.{claims}.q7Rm2vXp9LwK4tZc"}}}}'}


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
    "a name with a gap": ("reference-not-found", in_kit("Run /kit:team:[role]."), in_kit("Run /kit:team.")),
    "a name that is gone": ("reference-not-found", in_kit("/kit:old is gone."), in_kit("/kit:old is good.")),
    "a stated absence": (
        "reference-not-found",
        in_kit("There is no /kit:old."),
        in_kit("There is /kit:old."),
    ),
    "a part of a skill": (
        "reference-not-found",
        in_kit("Use kit:merge.")
        | in_skill("Sort.", root="kit")
        | {"kit/skills/sort/subskills/merge.md": "Go."},
        in_kit("Use kit:merge.") | in_skill("Sort.", root="kit"),
    ),
    "a namesake in another plugin": (
        "call-wrong-prefix",
        in_kit("This is not /rival:go."),
        in_kit("You are /rival:go."),
    ),
    "a worked example": (
        "personal-path",
        in_kit("```sh\n# With the base /home/mkowal/kit\n/home/mkowal/kit/sort.sh\n```"),
        in_kit("```sh\n# Sort\n/home/mkowal/kit/sort.sh\n```"),
    ),
    "a token for an hour": ("secret-in-file", with_token(3600), with_token(9_000_000)),
    "a token without an end": ("secret-in-file", with_token(3600), with_token(-1711111111)),
    "the end of an inner claim": (
        "secret-in-file",
        with_token(3600),
        with_token(9_000_000, b',"act":{"exp":1711111171}'),
    ),
    "an unused default": (
        "variable-unset",
        in_kit('```sh\nstop "${CLAUDE_CODE_SESSION_ID:-$CLAUDE_SESSION_ID}"\n```'),
        in_kit('```sh\nstop "${ID:-$CLAUDE_SESSION_ID}"\n```'),
    ),
    "a place in the project": (
        "variable-unset",
        in_kit("Notes live in `$CLAUDE_PROJECT_DIR/notes.md`."),
        in_kit("Run `cat $CLAUDE_PROJECT_DIR/notes.md`."),
    ),
    "an inherited server": (
        "key-without-effect",
        KIT | in_agent("Audit.", "mcpServers: [db]", root="kit"),
        KIT | in_agent("Audit.", "mcpServers: [db]", "tools: Read", root="kit"),
    ),
    "paths that a skill uses": (
        "key-without-effect",
        KIT | in_skill("Sort.", "paths: [data/, ~/in/, ./]", root="kit") | {"kit/skills/sort/data/a": ""},
        KIT | in_skill("Sort.", "paths: [src/]", root="kit"),
    ),
    "a list of placeholders": (
        "agent-placeholder",
        in_agent("Explain $ARGUMENTS, $0 and so on."),
        in_agent("Explain $ARGUMENTS, briefly."),
    ),
    "a note with frontmatter": (
        "agent-incomplete",
        {".claude/agents/_later.md": markdown("status: idea", body="Soon.")},
        {".claude/agents/later.md": markdown("status: idea", body="Soon.")},
    ),
}


@pytest.mark.parametrize(("rule", "works", "fails"), PAIRS.values(), ids=PAIRS)
def test_only_the_one_that_fails_is_reported(rule, works, fails, tmp_path):
    assert rule not in rules_in(tmp_path / "works", works)
    assert rule in rules_in(tmp_path / "fails", fails)


def test_a_template_is_one_finding(project):
    files = in_kit("Do {{mode}} with {{args}}.", "arguments: [{name: mode}, {name: args}]")
    assert [finding.rule for finding in faults(project, files)].count("placeholder-unknown") == 1


def test_a_path_in_the_project_is_not_sent_to_the_plugin(project):
    [finding] = faults(project, KIT | in_agent("Run `cat $CLAUDE_PROJECT_DIR/notes.md`.", root="kit"))
    assert "project's root" in finding.message
