"""The edges of the rules for components and manifests. Their docstrings hold the plain cases."""

import pytest

from support.fixes import check_fixes
from support.linting import DESCRIPTION, agent, faults, markdown, marketplace, rules_in, skill

SKILL = ".claude/skills/triage/SKILL.md"
COMMAND = ".claude/commands/explain.md"
AGENT = ".claude/agents/auditor.md"
CATALOG = ".claude-plugin/marketplace.json"
MANIFEST = "kit/.claude-plugin/plugin.json"
KIT = {MANIFEST: '{"name": "kit"}'}
KIT_SKILL = "kit/skills/triage/SKILL.md"
ENTRY = {"name": "kit", "source": "./kit"}

BESIDE = ".claude/skills/triage/"
RUNS = "allowed-tools: Bash"

BROKEN = [
    ("file-misplaced", {".claude/commands/git/SKILL.md": skill(), ".claude/commands/git/tag.md": skill()}),
    ("argument-clash", {COMMAND: "Book $ARGUMENTS. It is $2 on weekdays.\n"}),
    ("argument-clash", {COMMAND: "For $ARGUMENTS, run `awk '{print $2, $NF}'`.\n"}),
    ("shell-not-run", {COMMAND: "Folder!`pwd`\n"}),
    ("file-not-found", {SKILL: skill(body="If the check fails, run `scripts/mend.py`.\n")}),
    ("file-not-found", {SKILL: skill(body="Generate it with `scripts/make.py`.\n")}),
    ("paths-never-match", {SKILL: skill("paths: src/** docs/a.md")}),
    ("skill-model", {SKILL: skill("model: claude-sonet-4-5")}),
    ("argument-clash", {COMMAND: "Quote for $ARGUMENTS.\n| Basic | $9 |\n"}),
    ("argument-index", {COMMAND: 'Check:\n```bash\ncd "${2:-.}" && ls "$1"\n```\n'}),
    ("argument-undeclared", {COMMAND: skill("argument-hint: <issue>", body="Fix $issue.\n")}),
    ("placeholder-unknown", {COMMAND: "Fix ${ARGUMENTS[0]}.\n"}),
    ("placeholder-unknown", {COMMAND: "Fix {ARGUMENTS}.\n"}),
    ("placeholder-unknown", {COMMAND: skill("arguments: [issue]", body="Fix {{issue}}.\n")}),
    ("placeholder-unknown", {COMMAND: skill("arguments: [issue]", body="Fix $isue.\n")}),
    ("variable-unset", {SKILL: skill(body="Read ${CLAUDE_SKILL_ROOT}/a.md.\n"), BESIDE + "a.md": ""}),
    ("variable-unset", {SKILL: skill(body="Read ${CLAUDE_SKILLS_DIR}/a.md.\n"), BESIDE + "a.md": ""}),
    ("shell-fails", {COMMAND: "Notes: !`cat notes.md 2>/dev/null`\n"}),
    ("shell-fails", {SKILL: skill(RUNS, body="!`./scripts/a.sh`\n"), BESIDE + "scripts/a.sh": "#!/bin/sh"}),
    ("shell-fails", {SKILL: skill(RUNS, body="!`${CLAUDE_SKILL_DIR}/a.sh`\n"), BESIDE + "a.sh": "date"}),
    ("shell-not-run", {COMMAND: "Status: ! `git status`\n"}),
    ("reference-not-found", KIT | {KIT_SKILL: skill(body="Then use kit:deploy.\n")}),
    ("unknown-key", {SKILL: skill("path: src/**")}),
    ("key-without-effect", {SKILL: skill("fork: true")}),
    ("key-without-effect", {SKILL: skill("background: true")}),
    ("agent-no-tools", {AGENT: agent("auditor", "tools: Read", "disallowedTools: Read")}),
    ("file-misplaced", {".claude/agents/auditor.yaml": agent("auditor")}),
    ("file-misplaced", {BESIDE + "README.md": skill()}),
    ("file-misplaced", {".claude/triage/SKILL.md": skill()}),
    ("file-misplaced", {".claude/slash-commands/explain.md": skill("name: other")}),
    ("file-misplaced", KIT | {KIT_SKILL: skill(), "kit/SKILL.md": skill()}),
    ("file-misplaced", KIT | {"kit/hooks/hook.json": '{"hooks": {"Stop": []}}'}),
    ("frontmatter-fence", {SKILL: "<!-- note -->\n" + skill()}),
    ("frontmatter-fence", {SKILL: " " + skill()}),
    ("frontmatter-fence", {SKILL: skill().replace("\n", "\r")}),
    ("frontmatter-fence", {SKILL: f"---\n{DESCRIPTION}\n\n# Triage\n"}),
    ("frontmatter-syntax", {SKILL: markdown('description: "Groups errors --- by cause."')}),
    (
        "frontmatter-syntax",
        {SKILL: markdown("description: Groups log errors", "by cause. Use when a job fails.")},
    ),
    ("frontmatter-syntax", {SKILL: markdown("description: - Groups log errors.")}),
    ("frontmatter-syntax", {SKILL: skill("step1: Note: careful")}),
    ("frontmatter-cut", {SKILL: markdown("description: Groups errors --- by cause.", "model: haiku")}),
    (
        "frontmatter-cut",
        {SKILL: markdown("description: |", "  Groups errors.", "  ---", "  Use when needed.")},
    ),
    ("value-cut", {SKILL: markdown("description: !important Groups log errors.")}),
    ("value-cut", {SKILL: markdown("description: Explains ticket # 12 in plain words")}),
    ("value-cut", {SKILL: skill("argument-hint: <issue> #label")}),
    ("comment-in-value", {SKILL: markdown("description: Use when: it fails.", "model: haiku # cheap")}),
    ("unknown-key", {SKILL: skill("when-to-use: After a crash.")}),
    ("unknown-key", {SKILL: skill("allowed_tools: Bash")}),
    ("unknown-key", {AGENT: agent("auditor", "allowed-tools: Read")}),
    ("unknown-key", {AGENT: markdown("Name: auditor", DESCRIPTION)}),
    ("key-without-effect", {COMMAND: skill("paths: src/**")}),
    ("key-without-effect", KIT | {KIT_SKILL: skill("paths: src/**")}),
    ("key-without-effect", KIT | {"kit/agents/a.md": skill("mcpServers: [db]", "tools: Read")}),
    ("skill-value", {SKILL: skill("shell: zsh")}),
    ("agent-value", {AGENT: agent("auditor", "maxTurns: 0")}),
    ("agent-model", {AGENT: agent("auditor", "model: claude-sonnet-4.5")}),
    ("skill-name", {".claude/skills/a\u200bb/SKILL.md": skill()}),
    ("shadows-builtin", {".claude/skills/claude-api/SKILL.md": skill()}),
    ("agent-name", {AGENT: agent("-auditor")}),
    ("agent-name", {AGENT: agent("true")}),
    ("agent-incomplete", {AGENT: markdown("name: auditor", "description:", "  - Audits.")}),
    ("paths-never-match", {SKILL: skill("paths: src/** docs/**")}),
    ("description-too-long", {SKILL: markdown("description: " + "a" * 1000, "when_to_use: " + "b" * 534)}),
    (
        "listing-overflow",
        {f".claude/skills/s{n}/SKILL.md": markdown(f"description: {n}" + "語" * 700) for n in range(20)},
    ),
    ("tool-list-syntax", {SKILL: skill('allowed-tools: "[Read, Grep]"')}),
    ("tool-unknown", {SKILL: skill("allowed-tools: Bash git")}),
    ("agent-tool-ignored", {AGENT: agent("auditor", "tools: Read, Bash(git status)")}),
    ("argument-index", {COMMAND: "Explain $ARGUMENTS[1].\n"}),
    ("argument-clash", {SKILL: skill(body="Plans from $1/mo for $ARGUMENTS.\n")}),
    ("argument-clash", {SKILL: skill(body="For $ARGUMENTS:\n```sh\nawk '/x/ {print $1}' log\n```\n")}),
    ("placeholder-unknown", {SKILL: skill(RUNS, body="!`cat {baseDir}/SKILL.md`\n")}),
    ("variable-unset", {SKILL: skill(body="Read `${CLAUDE_PLUGIN_ROOT}/codes.md`.\n")}),
    ("variable-unset", {AGENT: agent("auditor", body="Read ${CLAUDE_PROJECT_DIR}/rules.md.\n")}),
    ("variable-unset", {SKILL: skill(body="Tag the log with $CLAUDE_SESSION_ID.\n")}),
    ("agent-not-found", {SKILL: skill("context: fork", "agent: nobody")}),
    (
        "preload-not-found",
        {SKILL: skill(), AGENT: agent("auditor", "skills: [.claude/skills/triage/SKILL.md]")},
    ),
    ("file-not-found", KIT | {KIT_SKILL: skill(body="Read `references/count.md`.\n")}),
    ("file-not-found", KIT | {KIT_SKILL: skill(body="Run ${CLAUDE_PLUGIN_ROOT}/bin/count.sh now.\n")}),
    ("file-misplaced", {".claude/skills/ops/triage/SKILL.md": skill()}),
    ("file-misplaced", {".claude/skills/synced/SKILL.md": skill()}),
    ("file-misplaced", {".claude/skills/triage/SKILL.MD": skill()}),
    ("file-misplaced", {".claude/commands/explain.txt": "Explain $ARGUMENTS.\n"}),
    ("file-misplaced", {".claude/agents/auditor.yaml": f"name: auditor\n{DESCRIPTION}\n"}),
    ("file-misplaced", {".claude/hooks/hooks.json": "{"}),
    ("file-misplaced", KIT | {"kit/.claude-plugin/skills/triage/SKILL.md": skill()}),
    ("file-misplaced", KIT | {"kit/skills/SKILL.md": skill(), KIT_SKILL: skill()}),
    (
        "file-misplaced",
        {MANIFEST: '{"name": "kit", "agents": ["./x.md"]}', "kit/x.md": skill(), "kit/agents/y.md": skill()},
    ),
    ("plugin-invalid", {MANIFEST: '{"name": "my kit"}'}),
    ("plugin-invalid", {MANIFEST: '{"name": "kit", "defaultEnabled": "true"}'}),
    ("plugin-invalid", {MANIFEST: "[]"}),
    ("marketplace-invalid", {CATALOG: marketplace(name="inline")}),
    (
        "marketplace-invalid",
        {CATALOG: marketplace({"name": "kit", "source": {"source": "local", "path": "./kit"}})},
    ),
    ("marketplace-invalid", KIT | {CATALOG: marketplace({"name": "kit"})}),
    ("marketplace-invalid", KIT | {CATALOG: marketplace(ENTRY | {"version": 1})}),
]

FINE = [
    {COMMAND: "Convert $ARGUMENTS to R$5 or AU$1.\n"},
    {COMMAND: "For $ARGUMENTS:\n```bash\ngh issue view $0\n```\n"},
    {SKILL: skill("paths: My Docs/**", "model: claude-mythos-5")},
    {SKILL: skill(body="Move $0 to $1.\n")},
    {COMMAND: "Move $0 to $1, then $2, then $3.\n"},
    {COMMAND: skill("arguments: [name]", body="Greet $name with the template `{{name}}`.\n")},
    {COMMAND: "Notes: !`cat notes.md || true`\nVersion: !`cat app/VERSION`\n", "app/VERSION": "1"},
    {COMMAND: "Set up:\n```yaml\nreplacement: $1:$2\n```\n"},
    {AGENT: agent("auditor", body="Check that commands use `$ARGUMENTS`.\n")},
    {SKILL: skill("path: skills/triage"), BESIDE + "README.md": skill()},
    {SKILL: markdown("description: Groups log errors. # reviewed in May")},
    {SKILL: markdown("description: &text Groups log errors.", "when_to_use: *text")},
    {SKILL: skill("Version: 2", "mode: subagent", "tools: [cursor, gemini]", "tags: [a]")},
    {SKILL: skill("effort: 5000", "model: Opus[1m]", "disable-model-invocation:")},
    {SKILL: skill("model: us.anthropic.claude-sonnet-4-5-20250929-v1:0")},
    {SKILL: markdown("description: " + "a" * 1536)},
    {SKILL: skill(body="For $ARGUMENTS: $1.50, $1,000, $1k, US$1 and \\$1.\n")},
    {SKILL: skill(body="Save the report to `scripts/out.py`, or see [x](url).\n```\n[a](b.md)\n```\n")},
    {SKILL: skill(body="Run `scripts/build.sh`.\n"), "scripts/build.sh": ""},
    {SKILL: skill(body="See [it](my%20notes.md#top).\n"), ".claude/skills/triage/my notes.md": ""},
    {
        SKILL: skill(),
        ".claude/skills/triage/agents/grader.md": "No frontmatter.",
        ".claude/skills/README.md": "Notes",
    },
    {SKILL: skill(), ".claude/skills/triage/templates/new/SKILL.md": skill()},
    {COMMAND: "Context:\n```bash\n!`git status`\n```\nUse `!important` sparingly.\n"},
    {AGENT: agent("auditor", "tools: Read, Edit, MultiEdit, Agent(worker), mcp__db", "color: magenta")},
    {AGENT: agent("auditor", "skills: [other-plugin:triage]")},
    {SKILL: skill(), "api/.claude/agents/auditor.md": agent("auditor", "skills: triage")},
    {"catalog/ops/triage/SKILL.md": skill(), "agents/notes.md": "# Notes\n"},
    {".github/agents/plan.md": markdown("tools: [codebase]")},
    KIT | {KIT_SKILL: skill(body="Pull kit:latest, or see /kit:triage and other:thing.\n")},
    {MANIFEST: '{"name": "kit", "author": "Acme", "keywords": "logs", "commands": {"a": {"content": "Hi"}}}'},
    KIT | {CATALOG: marketplace(ENTRY | {"name": "other-name", "version": "2"})},
]


@pytest.mark.parametrize(("rule", "files"), BROKEN)
def test_one_cause_gives_one_finding(rule, files, project):
    assert rules_in(project, files) == [rule]
    check_fixes(project, rule)


@pytest.mark.parametrize("files", FINE)
def test_what_works_is_quiet(files, project):
    assert faults(project, files) == []


def test_a_reference_is_looked_up_in_the_other_plugins_of_the_marketplace(project):
    files = KIT | {
        CATALOG: marketplace(ENTRY, {"name": "ops", "source": "./ops"}),
        KIT_SKILL: skill(body="Run /ops:restart, then /ops:report.\n"),
        "ops/skills/restart/SKILL.md": skill(),
    }
    [finding] = faults(project, files)
    assert (finding.rule, finding.location.line, finding.location.column) == ("reference-not-found", 4, 25)


def test_an_overflow_names_who_loses_a_description(project):
    files = {
        f".claude/skills/s{n:02}/SKILL.md": markdown(f"description: {n} " + "x" * 1400) for n in range(18)
    }
    [finding] = faults(project, files)
    assert "drops 2 descriptions: `s16` and `s17`" in finding.message


def test_no_rule_is_advised_for_a_command_that_no_rule_can_allow(project):
    [finding] = faults(project, {SKILL: skill("allowed-tools: Bash(rm *)", body="!`rm -rf .`\n")})
    assert finding.message.endswith("No entry of `allowed-tools` overrides that.")
