"""Texts that work as their authors meant, each beside the nearest one that does not."""

import pytest

from support.linting import agent, faults, markdown, marketplace, rules_in, skill

KIT = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}'}
JUDGE = KIT | {"kit/agents/judge.md": agent("judge")}
INSTALLER = {"kit/install.sh": 'for d in agents commands; do ln -s "$PWD/$d" "$HOME/.claude/$d"; done\n'}
SKILL = ".claude/skills/sort/SKILL.md"
SHIP = {".claude/skills/ship/SKILL.md": skill("disable-model-invocation: true")}
DEPLOY = {".claude/commands/ops-deploy.md": "Deploy.\n", ".claude/commands/ops-undo.md": "Undo.\n"}
AWK = "```sh\nls | awk '/a/ {print $1}'\n```"
CALL = 'Task(subagent_type="judge")'
FILES = "You call the MCP tools yourself. Call `file_issue` for each fault."


def in_skill(body, *fields):
    return {SKILL: skill(*fields, body=body + "\n")}


def in_kit(body, *fields):
    return KIT | {"kit/commands/go.md": markdown("description: Goes.", *fields, body=body + "\n")}


def in_agent(body, *fields, path=".claude/agents/a.md"):
    return {path: markdown("name: a", "description: Audits. Use after a commit.", *fields, body=body + "\n")}


PLANS = KIT | in_agent("Audit.", "permissionMode: plan", path="kit/agents/a.md")
PRELOADS = KIT | in_agent("Audit.", "skills: [browse]", path="kit/agents/a.md")
PAIRS = {
    "a number beyond the hint": (
        "argument-clash",
        in_skill(AWK, 'argument-hint: "[--all | --new]"'),
        in_skill(AWK, 'argument-hint: "[--all] [--new]"'),
    ),
    "a hint in words": (
        "argument-clash",
        in_skill(AWK, "argument-hint: the name of a file"),
        in_skill(AWK, "argument-hint: <file>..."),
    ),
    "a skill that takes no arguments": (
        "argument-clash",
        in_skill("```sh\nls | awk '/a/ {print $0}'\n```"),
        in_skill("```!\nls | awk '/a/ {print $0}'\n```", "allowed-tools: Bash"),
    ),
    "a separator with a space": (
        "argument-clash",
        in_skill("Run `awk -F'a b' '{print $1}' $ARGUMENTS`."),
        in_skill("Run `awk -v a=b '{print $1}' $ARGUMENTS`."),
    ),
    "a message to print": (
        "call-user-only",
        SHIP | in_skill('Print:\n  "Nothing to sort.\n  Invoke `/ship` first."'),
        SHIP | in_skill('Print "Sorted".\nInvoke `/ship` next.'),
    ),
    "a pointer to another skill": (
        "call-user-only",
        SHIP | in_skill("To publish, use the `ship` skill instead."),
        SHIP | in_skill("To publish, use the `ship` skill instead of git."),
    ),
    "any agent": (
        "call-not-found",
        JUDGE | in_kit("Spawn the `team-X` agent."),
        JUDGE | in_kit("Spawn the `team-lead` agent."),
    ),
    "any command": ("reference-not-found", in_kit("Run /kit:X."), in_kit("Run /kit:stop.")),
    "shorthand": ("call-not-found", JUDGE | in_kit("Task(judge)"), JUDGE | in_kit(CALL)),
    "no prefix once installed": ("call-not-found", JUDGE | in_kit(CALL) | INSTALLER, JUDGE | in_kit(CALL)),
    "a key that works once installed": ("key-without-effect", PLANS | INSTALLER, PLANS),
    "a skill of the user's": ("preload-not-found", PRELOADS | INSTALLER, PRELOADS),
    "a command's last word": (
        "call-not-found",
        DEPLOY | in_skill("Run /deploy now.") | {".claude/commands/deploy.md": "Go.\n"},
        DEPLOY | in_skill("Run /deploy now."),
    ),
    "a tool's short name": (
        "agent-lacks-tool",
        in_agent(FILES, "tools: Read, mcp__tracker"),
        in_agent(FILES, "tools: Read"),
    ),
    "a function": (
        "agent-lacks-tool",
        in_agent("Call `file_issue` for each fault.", "tools: Read"),
        in_agent(FILES, "tools: Read"),
    ),
    "an agent that leads others": (
        "cannot-ask-user",
        in_agent("Use AskUserQuestion.", "tools: Agent, AskUserQuestion"),
        in_agent("Use AskUserQuestion.", "tools: Read, AskUserQuestion"),
    ),
    "knowledge for an agent": (
        "agent-needs-fork",
        in_skill("Sort.", "agent: Plan", "user-invocable: false"),
        in_skill("Sort.", "agent: Plan"),
    ),
    "a skill that starts agents": (
        "agent-needs-fork",
        in_skill("Sort.", "agent: Plan", "allowed-tools: Task"),
        in_skill("Sort.", "agent: Plan", "allowed-tools: Read"),
    ),
    "no tools on purpose": ("agent-no-tools", in_agent("Judge.", "tools: []"), in_agent("Judge.", "tools:")),
    "every domain": (
        "agent-tool-ignored",
        in_agent("Read.", "tools: WebFetch(domain:*)"),
        in_agent("Read.", "tools: WebFetch(domain:example.com)"),
    ),
    "a template": (
        "description-missing",
        {SKILL: markdown("description: [TODO say what it does]", body="Sort.\n")},
        {SKILL: markdown("description: [Sorts files]", body="Sort.\n")},
    ),
    "a skill that no plugin offers": (
        "description-missing",
        KIT
        | {".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"})}
        | {"drafts/sort/SKILL.md": "# Sort\n"},
        {"drafts/sort/SKILL.md": "# Sort\n"},
    ),
    "a key of one's own": (
        "duplicate-key",
        in_skill("Sort.", "reviewed: May", "reviewed: June"),
        in_skill("Sort.", "model: opus", "model: haiku"),
    ),
    "a comment in JSON": (
        "duplicate-key",
        {".claude/settings.json": '{"env": {"//": "a", "//": "b"}}'},
        {".claude/settings.json": '{"env": {"A": "a", "A": "b"}}'},
    ),
}


@pytest.mark.parametrize(("rule", "works", "fails"), PAIRS.values(), ids=PAIRS)
def test_only_the_one_that_fails_is_reported(rule, works, fails, tmp_path):
    assert rule not in rules_in(tmp_path / "works", works)
    assert rule in rules_in(tmp_path / "fails", fails)


@pytest.mark.parametrize(
    ("line", "advice"), [("Read price-judge.md.", "Write `kit:price-judge`."), ("", "command's own name")]
)
def test_a_command_is_never_told_to_start_itself(line, advice, project):
    files = in_kit(f'{line}\nsubagent_type: "go"') | {"kit/agents/price-judge.md": agent("price-judge")}
    [finding] = faults(project, files)
    assert advice in finding.message


def test_an_argument_is_shown_where_it_is_used(project):
    [finding] = faults(project, in_skill("<!-- $1 is the file -->\nSort $1.", "argument-hint: <file>"))
    assert (project / SKILL).read_text().splitlines()[finding.location.line - 1] == "Sort $1."


@pytest.mark.parametrize(
    ("rule", "files"),
    [
        ("agent-lacks-tool", in_agent("Call `mcp__a__one`, then `mcp__b__two`.", "tools: Read")),
        ("preload-not-found", in_agent("Audit.", "skills: [browse, measure]")),
        ("placeholder-unknown", in_skill("!`make ${ARGUMENTS}`", "allowed-tools: Bash(make *)")),
    ],
)
def test_one_edit_has_one_finding(rule, files, project):
    assert [finding.rule for finding in faults(project, files)] == [rule]


def test_a_folder_without_a_manifest_has_no_sure_winner(project):
    files = {
        "kit/skills/go/SKILL.md": skill(),
        "kit/commands/go.md": "Leave.\n",
        "kit/plugin.json": '{"name": "kit", "version": "1.0.0"}',
    }
    [finding] = [finding for finding in faults(project, files) if finding.rule == "skill-duplicate"]
    assert "only one of them" in finding.message
