"""Placeholders, variables and paths in a body: what is certain, what is a guess, and what a fix may touch."""

import pytest

from skillhone.lint import fixes
from support.fixes import linter_at
from support.linting import agent, faults, markdown, rules_in, skill
from support.sandbox import write

FOLDER = ".claude/skills/triage/"
SKILL = FOLDER + "SKILL.md"
COMMAND = ".claude/commands/explain.md"
AGENT = ".claude/agents/chef.md"
KIT = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}'}
KIT_SKILL = "kit/skills/triage/SKILL.md"
BUNDLE = {FOLDER + "codes.md": "", FOLDER + "scripts/webhook.py": ""}
HINT = "argument-hint: <topic>"


def fixed(project, path, text, unsafe):
    write(project, BUNDLE | {path: text})
    return fixes.fix_file(linter_at(project), str(project / path), unsafe=unsafe).after


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (COMMAND, "Written content: $1\n"),
        (COMMAND, skill(HINT, body="Written content: $1\nVideo: $15\n")),
        (COMMAND, skill(HINT, body="Price $ARGUMENTS.\nWritten content: $1\n")),
        (SKILL, skill(body="Deploy $1 to staging.\n")),
        (SKILL, skill(body="Scan the codebase in {baseDir}/ first.\n")),
        (SKILL, skill(body="Scan {baseDir}/src/ first.\n")),
        (SKILL, skill("name: Log Reader")),
    ],
)
def test_no_fix_is_offered_where_the_text_has_two_readings(path, text, project):
    assert fixed(project, path, text, unsafe=True) == text


@pytest.mark.parametrize(
    "body",
    [
        "In Gemini CLI, {{args}} holds the input.\n",
        "Write $ARGUMENTS, never ${ARGUMENTS}.\n",
        "Read {baseDir}/codes.md, then scan {baseDir}/src.\n",
        "Read $CLAUDE_SKILL_DIR/missing.md.\n",
        "The shell sets $CLAUDE_SESSION_ID.\n",
        "Now: !`python $CLAUDE_SKILL_DIR/scripts/webhook.py`\n",
    ],
)
def test_a_rewrite_that_cannot_be_checked_is_unsafe(body, project):
    text = skill(body=body)
    assert fixed(project, SKILL, text, unsafe=False) == text
    assert fixed(project, SKILL, text, unsafe=True) != text


@pytest.mark.parametrize("written", ["{baseDir}", "$CLAUDE_SKILL_DIR"])
def test_a_rewrite_is_safe_when_every_target_exists(written, project):
    body = "Read @/codes.md. Then run `@/scripts/webhook.py`.\n"
    after = fixed(project, SKILL, skill(body=body.replace("@", written)), unsafe=False)
    assert after == skill(body=body.replace("@", "${CLAUDE_SKILL_DIR}"))


@pytest.mark.parametrize(
    ("expected", "files"),
    [
        (("argument-index", "warning"), {COMMAND: "Explain issue $1.\n"}),
        (("argument-index", "error"), {COMMAND: skill(HINT, body="Explain issue $1.\n")}),
        (("argument-clash", "warning"), {COMMAND: "$ARGUMENTS are $2-3 a box.\n| $1 | a roll |\n"}),
        (("placeholder-unknown", "warning"), {COMMAND: "Explain `$ARGS`.\n"}),
        (("file-not-found", "warning"), {SKILL: skill(body="For a cyclone, run `scripts/run.py`.\n")}),
        (("file-not-found", "warning"), {SKILL: skill(body="```\npython scripts/run.py\n```\n")}),
        (("file-not-found", "warning"), {SKILL: skill(body="See [a](notes/a.md) and [b](notes/b.md).\n")}),
        (("file-not-found", "warning"), {SKILL: skill(body="For example, read `references/my-notes.md`.\n")}),
        (
            ("variable-unset", "error"),
            BUNDLE | {SKILL: skill(body="Run this command: `$CLAUDE_SKILL_DIR/scripts/webhook.py`\n" * 2)},
        ),
        (("reference-not-found", "warning"), KIT | {KIT_SKILL: skill(body="Run /kit:go, then /kit:go.\n")}),
        (("attachment-not-found", "error"), BUNDLE | {SKILL: skill(body="See @codes.md, and @codes.md.\n")}),
        (("allowed-tools-dead-rule", "error"), {SKILL: skill("allowed-tools: Write(a/**), Write(b/**)")}),
        (("shell-example-runs", "error"), {COMMAND: "Write:\n```\n---\nmodel: haiku\n---\n!`pwd`\n```\n"}),
        (("file-not-found", "warning"), KIT | {KIT_SKILL: skill(body="- `scripts/sum.py`: adds up\n")}),
        (
            ("placeholder-unknown", "warning"),
            KIT | {KIT_SKILL: skill(body="Run {baseDir}/scan.sh.\n"), "kit/scan.sh": ""},
        ),
        (("agent-tool-ignored", "warning"), {AGENT: agent("chef", "tools: Read, Workflow")}),
        (("unknown-key", "error"), {SKILL: skill("args: issue", body="Explain $issue.\n")}),
    ],
)
def test_one_finding_of_this_severity(expected, files, project):
    assert [(finding.rule, finding.severity) for finding in faults(project, files)] == [expected]


@pytest.mark.parametrize(
    "files",
    [
        BUNDLE | {SKILL: skill(body="Read {baseDir}/codes.md.\n")},
        {SKILL: skill(body="The pattern `f($$$ARGS)` and just's `{{ARGS}}` take any number.\n")},
        {SKILL: skill(body="```js\n// scripts/seed.js\nseed()\n```\nThen run `scripts/seed.js`.\n")},
        {SKILL: skill(body="```sh\ncat > scripts/seed.sh\nsh scripts/seed.sh\n```\n")},
        BUNDLE | {SKILL: skill(body="```\nFAIL scripts/old.py line 3\n```\n")},
        KIT | {KIT_SKILL: skill(body="```sh\nnode scripts/seed.js\n```\nOr your own `scripts/seed.sh`.\n")},
        {SKILL: skill(body="See [this](path/to/file.md) and [that](.github/ci.yml).\n")},
        {SKILL: skill(body="SKILL.md comes first.\n" * 5 + "Then `references/finance.md`.\n")},
        {
            "catalog/triage/SKILL.md": skill(body="See `references/codes.md` of the decode skill.\n"),
            "catalog/decode/references/codes.md": "",
        },
        {SKILL: skill(body="In web, run `scripts/seed.sh`.\n"), "web/scripts/seed.sh": ""},
        {
            SKILL: skill(
                body='Add `"command": "$CLAUDE_PROJECT_DIR/lint.sh"` or `$CLAUDE_PLUGIN_ROOT/hooks/a.sh`.\n'
            )
        },
        KIT | {"kit/commands/ops/go.md": skill("name: kit:ops-go")},
        {SKILL: skill('args: "[path]"', "user_invocable: true", "metadata:", "  argument-hint: <a>")},
        {AGENT: agent("chef", "tools: Workflow, ReadMcpResourceDirTool", "initialPrompt: Plan.")},
        {AGENT: agent("chef", "tools: Workflow, Agent(cook)")},
        {COMMAND: "Current syntax errors:\n```\n!`git status`\n```\n"},
        {SKILL: skill(body="Skills: !`find . -name 'SKILL.md'`\n")},
        BUNDLE | {SKILL: skill(body="Run `python scripts/SCRIPT.py`.\n")},
        {AGENT: agent("chef", "tools: Workflow"), ".claude/settings.json": '{"agent": "chef"}'},
        KIT
        | {"kit/agents/chef.md": agent("chef", "tools: Workflow"), "kit/settings.json": '{"agent": "chef"}'},
    ],
)
def test_what_works_is_quiet(files, project):
    assert rules_in(project, files) == []


@pytest.mark.parametrize(
    ("description", "is_flagged"),
    [("Formats release notes.", False), ("Builds and deploys the site.", True), ("Use to push a tag.", True)],
)
def test_side_effects_are_told_by_a_verb(description, is_flagged, project):
    findings = linter_at(write(project, {SKILL: markdown(f"description: {description}")})).check()
    assert ("skill-side-effects" in [finding.rule for finding in findings]) == is_flagged


def test_a_long_prefix_does_not_make_two_short_names_alike(project):
    files = {"kit/.claude-plugin/plugin.json": '{"name": "acme-logging"}', "kit/commands/init.md": skill()}
    [finding] = faults(
        project, files | {KIT_SKILL: markdown("description: A.", body="Run /acme-logging:exit.\n")}
    )
    assert (finding.rule, finding.fix) == ("reference-not-found", None)
