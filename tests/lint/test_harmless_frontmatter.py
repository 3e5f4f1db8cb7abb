"""Frontmatter and placeholders that lose nothing, each beside a twin that does."""

import json

import pytest

from support.linting import agent, markdown, rules_in, skill

KIT = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}'}
SKILL = ".claude/skills/tidy/SKILL.md"
USER_ONLY = "disable-model-invocation: true"
BARRED = skill(USER_ONLY, "user-invocable: false")
AWK = "\n\n```sh\nawk '$1 > 9' counts.txt\n```\n"
ASKS = "Confirm it with AskUserQuestion."


def own(*lines, body="Do it.\n"):
    return {SKILL: skill(*lines, body=body)}


def kit_skill(*lines):
    return KIT | {"kit/skills/tidy/SKILL.md": skill(*lines)}


def kit_agent(*lines):
    return KIT | {"kit/agents/judge.md": agent("judge", *lines)}


def command(*lines, body):
    return {".claude/commands/go.md": skill(*lines, body=body)}


def beside_command(description, body="Sort the files.\n"):
    return kit_skill() | {"kit/commands/tidy.md": markdown(description, body=body)}


def with_name(folder):
    return own() | {f".claude/skills/{folder}/SKILL.md": markdown("name: tidy", "description: Sorts.")}


SAME = skill().splitlines()[1]
GATEWAY = {".claude/settings.json": json.dumps({"env": {"ANTHROPIC_BASE_URL": "http://localhost:4000"}})}
CODEX = {"kit/skills/tidy/agents/openai.yaml": "interface: {}\n"}
SCRIPT = {".claude/skills/tidy/a.sh": "make\n"}
PERSONA = {".claude/agents/critic.md": markdown("role: critic")}
NESTED = KIT | {"kit/agents/voices/critic.md": "Be harsh.\n"}
PAIRS = [
    ("unknown-key", own("tools: Read, Grep"), own("tools: Read, Bash")),
    ("unknown-key", kit_agent("colour: red"), kit_agent("max_turns: 3")),
    ("key-without-effect", kit_skill("paths: '**/*'"), kit_skill("paths: '**/*.py'")),
    ("key-without-effect", kit_skill("paths: src/**", USER_ONLY), kit_skill("paths: src/**")),
    (
        "key-without-effect",
        kit_agent("permissionMode: plan", "tools: Read, WebFetch"),
        kit_agent("permissionMode: plan", "tools: Read, Bash"),
    ),
    (
        "key-without-effect",
        kit_agent("permissionMode: dontAsk", "tools: Read"),
        kit_agent("permissionMode: dontAsk", "tools: Read, WebFetch"),
    ),
    (
        "value-cut",
        {SKILL: markdown("description: Sorts notes. Skips #done ones.", USER_ONLY)},
        {SKILL: markdown("description: Sorts the #open notes.", USER_ONLY)},
    ),
    ("skill-model", own("model: glm-4.6"), own("model: gpt-5")),
    ("skill-model", own("model: house-large") | GATEWAY, own("model: house-large")),
    ("agent-needs-fork", own("agent: Explore", "subtask: true"), own("agent: Explore")),
    ("agent-needs-fork", own("agent: build"), own("agent: Plan")),
    (
        "agent-name",
        KIT | {"kit/agents/judge.md": agent("kit:judge")},
        {".claude/agents/judge.md": agent("kit:judge")},
    ),
    (
        "description-missing",
        {SKILL: "# How to sort the notes before the weekly review\n"},
        {SKILL: "# Notes\n"},
    ),
    ("agent-incomplete", PERSONA | own(body="Read .claude/agents/critic.md.\n"), PERSONA | own()),
    (
        "agent-incomplete",
        NESTED | {"kit/commands/go.md": skill(body="Read ${CLAUDE_PLUGIN_ROOT}/agents/voices/critic.md.\n")},
        NESTED,
    ),
    (
        "skill-unreachable",
        {SKILL: BARRED} | command(body="Read .claude/skills/tidy/SKILL.md.\n"),
        {SKILL: BARRED},
    ),
    ("skill-duplicate", beside_command(SAME), beside_command(SAME, "Use the tidy skill.\n")),
    ("skill-duplicate", beside_command("description: Sorts.") | CODEX, beside_command("description: Sorts.")),
    ("skill-duplicate", with_name("tidy-v2"), with_name("sort")),
    (
        "argument-clash",
        command(body="`$ARGUMENTS`: `day` or `week`." + AWK),
        command(body="`$ARGUMENTS`: `day` or `--since DATE`." + AWK),
    ),
    ("argument-index", command(body="The script gets the path as `$1`.\n"), command(body="Sort `$1`.\n")),
    (
        "placeholder-unknown",
        command("arguments: tag", body="```sh\nTAG=$(git describe)\n```\nPush $TAG.\n"),
        command("arguments: tag", body="Push $TAG.\n"),
    ),
    (
        "placeholder-unknown",
        command(body="Sort $ARGUMENTS, and then list ${ARGUMENTS}.\n"),
        command(body="Sort ${ARGUMENTS}.\n"),
    ),
    (
        "argument-undeclared",
        command("argument-hint: <tag>", body="Store the first word as $tag. Push $tag.\n"),
        command("argument-hint: <tag>", body="Push $tag.\n"),
    ),
    (
        "argument-undeclared",
        command("argument-hint: <tag>", body="Push $tag.\n\n```sh\ntag=$(git describe)\n```\n"),
        command("argument-hint: <tag>", body="Push $tag.\n\n```sh\nmake tag=$tag\n```\n"),
    ),
    (
        "variable-unset",
        own(body="```sh\nCLAUDE_PLUGIN_ROOT=~/kit\nsh ${CLAUDE_PLUGIN_ROOT}/a.sh\n```\n") | SCRIPT,
        own(body="```sh\nCLAUDE_PLUGIN_ROOT=${CLAUDE_PLUGIN_ROOT}\nsh ${CLAUDE_PLUGIN_ROOT}/a.sh\n```\n")
        | SCRIPT,
    ),
    (
        "cannot-ask-user",
        own("context: fork", body=f"{ASKS} If that is not available, take the first.\n"),
        own("context: fork", body=f"{ASKS}\n"),
    ),
]


@pytest.mark.parametrize(("rule", "quiet", "reported"), PAIRS)
def test_only_a_loss_is_a_fault(rule, quiet, reported, tmp_path):
    assert rules_in(tmp_path / "quiet", quiet) == []
    assert rules_in(tmp_path / "reported", reported) == [rule]


@pytest.mark.parametrize(
    ("rule", "files"),
    [
        ("agent-incomplete", KIT | {"kit/agents/judge.md": markdown("whenToUse: At the end.")}),
        ("agent-incomplete", {".claude/agents/judge.md": markdown("name: judge", "when_to_use: Last.")}),
        ("unknown-key", kit_agent("whenToUse: At the end.")),
        ("unknown-key", KIT | {"kit/skills/tidy/SKILL.md": markdown("whenToUse: At the end.")}),
        ("unknown-key", own("agent: Explore", "Context: fork")),
        ("key-without-effect", own("agent: Explore", "fork: true")),
        ("preload-not-found", {SKILL: BARRED, ".claude/agents/judge.md": agent("judge", "skills: [tidy]")}),
    ],
)
def test_one_edit_has_one_finding(rule, files, tmp_path):
    assert rules_in(tmp_path, files) == [rule]
