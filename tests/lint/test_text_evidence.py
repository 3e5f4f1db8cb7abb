"""What a rule about a text must see before it warns. Each case is a pair that differs only in that."""

import pytest

from skillhone.lint.folding import folded
from support.git import git
from support.linting import agent, faults, linter_at, markdown, marketplace, rules_in, skill
from support.sandbox import write

KIT = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}'}
SKILL = ".claude/skills/sort/SKILL.md"
COMMAND = ".claude/commands/go.md"
KIT_SKILL = "kit/skills/sort/SKILL.md"
KIT_COMMAND = "kit/commands/go.md"
HINT = "argument-hint: <file>"
STEPS = "".join(f"{number}. Take step {number} of the sort.\n" for number in range(20))
TOOL = KIT | {"kit/scripts/test-all": "#!/bin/sh\n"}
SORT = KIT | {KIT_SKILL: skill(body=STEPS)}
TIES = SORT | {"kit/skills/sort/references/ties.md": ""}
KIT_TIDY = "kit/skills/tidy/SKILL.md"
STATUS = {
    ".claude/settings.json": '{"statusLine": {"type": "command", "command": "node .claude/line.js"}}',
    ".claude/line.js": "const fs = require('fs');\n",
}
ASKS = "tools: Read, AskUserQuestion"
AGENT = ".claude/agents/a.md"
OTHER_AGENT = ".claude/agents/b.md"
SAME = "description: Audits a change. Use after each commit."
JUDGE = KIT | {"kit/agents/judge.md": agent("judge")}
MARKET = KIT | {".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"})}


def command(body, *fields):
    return markdown("description: Goes.", *fields, body=body + "\n")


def in_kit(body, *fields):
    return KIT | {KIT_COMMAND: command(body, *fields)}


def in_skill(body, *fields):
    return {SKILL: skill(*fields, body=body + "\n")}


def with_tools(names):
    return {AGENT: agent("a", f"tools: {names}")}


DOUBTFUL = {
    "a list of placeholders": (
        "argument-clash",
        {COMMAND: "Commands take `$1`, `$2` or `$ARGUMENTS`.\n"},
        {COMMAND: "Flag what costs $1 in $ARGUMENTS.\n"},
    ),
    "a query in a sentence": (
        "argument-clash",
        in_skill("Avoid `SELECT * FROM a WHERE id = $1`.", HINT),
        in_skill("Run `sh -c 'cat $1'`.", "argument-hint: <file> <size>"),
    ),
    "the source of another command": (
        "argument-clash",
        in_skill("```\nA task:\n---\nmodel: haiku\n---\nIt costs $1.\n```\nUse $ARGUMENTS."),
        in_skill("```\nIt costs $1.\n```\nUse $ARGUMENTS."),
    ),
    "a price far from the step that takes the arguments": (
        "argument-clash",
        in_skill(f"Sort $ARGUMENTS.\n{STEPS}It costs $1."),
        in_skill(f"{STEPS}Sort $ARGUMENTS. It costs $1."),
    ),
    "a price that few arguments reach": (
        "argument-clash",
        in_skill("It costs $5.", HINT),
        in_skill("It costs $5 for $ARGUMENTS."),
    ),
    "a function where no arguments are declared": (
        "argument-clash",
        in_skill('```sh\nshow() { cat "$1"; }\n```'),
        in_skill("```sh\nls | awk '/a/ {print $0}'\n```", HINT),
    ),
    "a one-liner where no arguments are declared": (
        "argument-clash",
        in_skill("```sh\nls | awk '$1 > 3'\n```"),
        in_skill("```sh\nls | awk '$1 > 3'\n```", "argument-hint: <file> <size>"),
    ),
    "an agent that one step of many names": (
        "call-not-found",
        JUDGE | in_kit(f"{STEPS}Dispatch the `judge` agent."),
        JUDGE | in_kit(f"{STEPS}Dispatch it with subagent_type: judge"),
    ),
    "a page beside the skill that Claude is told to read": (
        "attachment-not-found",
        in_skill("For ties, read @ties.md.") | {".claude/skills/sort/ties.md": ""},
        in_skill("The ties are: @ties.md.") | {".claude/skills/sort/ties.md": ""},
    ),
    "a script that a sentence only speaks of": (
        "file-not-found",
        in_skill("Each project has a `scripts/start.sh`.") | {".claude/skills/sort/scripts/sort.sh": ""},
        in_skill("Start it with `scripts/start.sh`.") | {".claude/skills/sort/scripts/sort.sh": ""},
    ),
    "a link in a table to write": (
        "file-not-found",
        in_skill("| Slow writes | [Plan 2](plan-2.md) |"),
        in_skill("| Slow writes | [Plan 2](plan-2.md) |") | {".claude/skills/sort/index.md": ""},
    ),
    "a price in another paragraph": (
        "argument-clash",
        in_skill("Sort $ARGUMENTS.\n\nIt costs $1."),
        in_skill("Sort $ARGUMENTS.\nIt costs $1."),
    ),
    "an agent that the text starts by itself": (
        "agent-needs-fork",
        in_skill("Then spawn log-reader.", "agent: log-reader"),
        in_skill("Plan the work.", "agent: Plan"),
    ),
    "a file that each user writes": (
        "file-not-found",
        in_kit("Read `${CLAUDE_PLUGIN_ROOT}/kit.local.md`."),
        in_kit("Read `${CLAUDE_PLUGIN_ROOT}/kit.md`."),
    ),
    "a grant for a tool that needs none": (
        "tool-unknown",
        in_skill("Go.", "allowed-tools: SlashCommand, View, Teammate"),
        in_skill("Go.", "allowed-tools: MultiEdit"),
    ),
    "a file name with a prefix": (
        "command-name-ignored",
        {".claude/commands/kit-go.md": command("Go.", "name: go")},
        {".claude/commands/start.md": command("Go.", "name: go")},
    ),
    "another program's model": (
        "agent-model",
        {"agents/a.md": agent("a", "model: other-large-2")},
        {AGENT: agent("a", "model: other-large-2")},
    ),
    "a fork that never asks": (
        "cannot-ask-user",
        in_skill("Sort it.", "context: fork", "allowed-tools: AskUserQuestion"),
        in_skill("Ask which way.", "context: fork", "allowed-tools: AskUserQuestion"),
    ),
    "a whole script in a step": (
        "argument-clash",
        in_skill('## Step 1\n```sh\n#!/bin/sh\ncat "$1"\n```'),
        in_skill(
            "## Step 1\n```sh\nfind . -exec sh -c '\ncat \"$1\"' _ {} +\n```", "argument-hint: <file> <size>"
        ),
    ),
    "one more folder that settings allow": (
        "personal-path",
        {".claude/settings.json": '{"permissions": {"additionalDirectories": ["/Users/mko/notes"]}}'},
        {".claude/settings.json": '{"env": {"NOTES": "/Users/mko/notes"}}'},
    ),
    "a made-up name": (
        "file-not-found",
        in_skill("Run `scripts/script_name.py`."),
        in_skill("Run scripts/character-name.py."),
    ),
    "a command line in a list": (
        "file-not-found",
        in_skill("- `scripts/smoke.sh --all`"),
        in_skill("- `scripts/smoke.sh`"),
    ),
    "an owner on the line above": (
        "file-not-found",
        in_skill("Ask the other skill, and see its\n`references/steps.md`."),
        in_skill("Ask the other skill, and see\n`references/steps.md`."),
    ),
    "a command that a sample makes": (
        "reference-not-found",
        in_kit("```\nidea → /kit:tidy\n```"),
        in_kit("```\nNext: /kit:tidy\n```"),
    ),
    "another plugin's command in a block": (
        "reference-not-found",
        MARKET | {COMMAND: "```\n/kit:tidy\n```\n"},
        MARKET | in_kit("```\n/kit:tidy\n```"),
    ),
    "a link in a template": (
        "file-not-found",
        in_skill("- [part-1.md](part-1.md): [What it does]"),
        in_skill("- [ ] [part-1.md](part-1.md): what it does"),
    ),
    "a link after a sample that nests blocks": (
        "file-not-found",
        in_skill("```markdown\n```sh\nls\n```\nSee [more](more.md)."),
        in_skill("```markdown\n```sh\nls\n```\nSee [more](references/more.md)."),
    ),
    "data with a folder of its own": (
        "file-not-found",
        in_kit("Read ${CLAUDE_PLUGIN_ROOT}/spent/today.json."),
        in_kit("Read ${CLAUDE_PLUGIN_ROOT}/spent/rules.md."),
    ),
    "a page that is planned": (
        "file-not-found",
        in_skill("See `references/ties.md` (planned)."),
        in_skill("See `references/ties.md`."),
    ),
    "a script of a repository that is fetched": (
        "file-not-found",
        in_skill("First `git clone` the tools. Run `scripts/flash.py`."),
        in_skill("Run `scripts/flash.py`."),
    ),
    "a page of another skill": (
        "file-not-found",
        in_skill("The steps of `merge-flow` are in `references/steps.md`."),
        in_skill("The steps are in `references/steps.md`."),
    ),
    "a page of the skill that a project publishes": (
        "file-not-found",
        MARKET | SORT | in_skill("Read `references/ties.md`.") | {"kit/skills/sort/references/ties.md": ""},
        MARKET | SORT | in_skill("Read `references/ties.md`."),
    ),
    "a plugin's own tests": (
        "path-not-installed",
        in_kit("Run `tests/smoke.sh`.") | {"kit/tests/smoke.sh": ""},
        in_kit("Run `tools/smoke.sh`.") | {"kit/tools/smoke.sh": ""},
    ),
    "a text for the plugin's own authors": (
        "path-not-installed",
        TOOL | in_kit("Raise the version in plugin.json. Run `scripts/test-all`."),
        TOOL | in_kit("Run `scripts/test-all`."),
    ),
    "a link to the repository's documents": (
        "path-not-installed",
        in_kit("See [it](../../docs/a.md).") | {"docs/a.md": ""},
        in_kit("See [it](../../shared/a.md).") | {"shared/a.md": ""},
    ),
    "a command that only leads to its skill": (
        "skill-duplicate",
        {SKILL: skill(body=STEPS), ".claude/commands/sort.md": "Use the sort skill.\n"},
        SORT | {"kit/commands/sort.md": command("Use the sort skill.")},
    ),
    "a command that is a copy of its skill": (
        "skill-duplicate",
        SORT | {"kit/commands/sort.md": command(STEPS)},
        SORT | {"kit/commands/sort.md": command(STEPS.replace("Take", "Skip"))},
    ),
    "another program's commands": (
        "reference-not-found",
        in_kit("In its shell, type /kit:status, /kit:doctor or /kit:status-all."),
        in_kit("After /kit:go, type /kit:status."),
    ),
    "a name that the text knows to be gone": (
        "reference-not-found",
        in_kit("/kit:status was removed."),
        in_kit("/kit:status was run."),
    ),
    "a tool of another version": (
        "tool-unknown",
        with_tools("Read, Bash, GitCommit"),
        with_tools("Read, GitCommit"),
    ),
    "a slip beside the right name": ("tool-unknown", with_tools("Edit, Update"), with_tools("Read, Update")),
    "a key that no spelling would mend": (
        "unknown-key",
        KIT | {KIT_SKILL: skill("globs: '*.py'")},
        {SKILL: skill("globs: '*.py'")},
    ),
    "a plugin's variable before no file": (
        "variable-unset",
        in_skill("A plugin runs `${CLAUDE_PLUGIN_ROOT}/bin/a.js`."),
        in_skill("Run `${CLAUDE_PLUGIN_ROOT}/bin/a.js`.") | {"bin/a.js": ""},
    ),
    "dotfiles, whose owner's mode is not known": (
        "shell-not-allowed",
        {COMMAND: "!`mkdir a`\n", ".zshrc": ""},
        {COMMAND: "!`mkdir a`\n"},
    ),
}
FINE = {
    "a page for other programs": (
        "page-reference",
        in_skill("See AGENTS.md.") | {".claude/skills/sort/AGENTS.md": "See [ties](ties.md)."},
        in_skill("See agents.md.") | {".claude/skills/sort/agents.md": "See [ties](ties.md)."},
    ),
    "an asset of the user's project": (
        "file-not-found",
        in_skill("Use `assets/logo.png`."),
        in_skill("Use the template in `assets/plan.txt`."),
    ),
    "a page of a skill that the text names": (
        "file-not-found",
        TIES
        | {
            KIT_TIDY: markdown(
                "description: Tidies.", body=f"Load sort.\n{STEPS}Follow `references/ties.md`."
            )
        },
        TIES | {KIT_TIDY: markdown("description: Tidies.", body="Follow `references/ties.md`.")},
    ),
    "a file in the home folder that may be written later": (
        "path-not-installed",
        in_skill("Run `bash ~/.claude/skills/sort/fetch.sh`."),
        in_skill("Run `bash /mnt/skills/user/sort/fetch.sh`."),
    ),
    "an attachment that users have": (
        "path-not-installed",
        in_kit("Start.\n@~/.claude/CLAUDE.md\n```\n@~/.claude/rules/a.md\n```"),
        in_kit("Start.\n@~/.claude/flow/steps/go.md"),
    ),
    "a plugin's folder under another name": (
        "path-not-installed",
        TOOL | in_kit("Copy `~/flow/scripts/test-all`."),
        TOOL | in_kit("Copy `~/.claude/flow/scripts/test-all`."),
    ),
    "a tool whose name is part of another's": (
        "agent-lacks-tool",
        {AGENT: agent("a", "tools: Read, mcp__web__*", body="Call mcp__web__get with the Read tool.\n")},
        {AGENT: agent("a", "tools: Read, TodoWrite", body="Save it with the Write tool.\n")},
    ),
    "a question in a skill that does not fork": (
        "cannot-ask-user",
        in_skill("Ask.", "context: inline", "allowed-tools: AskUserQuestion"),
        in_skill("Ask.", "context: fork", "allowed-tools: AskUserQuestion"),
    ),
    "a question that a fork is told not to put": (
        "cannot-ask-user",
        in_skill("Never use AskUserQuestion.", "context: fork"),
        in_skill("Ask the user with AskUserQuestion.", "context: fork"),
    ),
    "a question of the main thread's agent": (
        "cannot-ask-user",
        {AGENT: agent("a", ASKS, "initialPrompt: Go.", body="Use AskUserQuestion.")},
        {AGENT: agent("a", ASKS, body="Use AskUserQuestion.")},
    ),
    "an agent that only lists the tool for questions": (
        "cannot-ask-user",
        {
            AGENT: agent("a", ASKS),
            OTHER_AGENT: markdown("name: b", SAME, "tools: Read", body="Use AskUserQuestion."),
        },
        {AGENT: agent("a", ASKS, body="AskUserQuestion({})")},
    ),
    "a command's attachment from its own folder": (
        "attachment-not-found",
        {COMMAND: "Apply @.claude/style.md\n", ".claude/style.md": ""},
        {COMMAND: "Apply @../style.md\n", ".claude/style.md": ""},
    ),
    "a tag": ("reference-not-found", in_kit("</kit:note>"), in_kit("(/kit:note)")),
    "an old command with an argument, in a table": (
        "reference-not-found",
        in_kit("| `/kit:issue N` | `/kit:go --issue N` |"),
        in_kit("| `/kit:issue N` | Starts from an issue |"),
    ),
    "words for the user, in a quotation": (
        "call-user-only",
        in_skill("Sort.", "disable-model-invocation: true") | {COMMAND: "> Next: invoke `/sort`\n"},
        in_skill("Sort.", "disable-model-invocation: true") | {COMMAND: "Next: invoke `/sort`\n"},
    ),
    "arguments that are no sentence": (
        "shell-may-fail",
        {COMMAND: command("!`echo $ARGUMENTS`", "argument-hint: <prompt-file>")},
        {COMMAND: command("!`echo $ARGUMENTS`", "argument-hint: <prompt>")},
    ),
    "a status line's script in a package that has no type": (
        "settings-script",
        STATUS | {"package.json": "{}"},
        STATUS | {"package.json": '{"type": "module"}'},
    ),
    "git in an agent": (
        "agent-lacks-tool",
        {AGENT: agent("a", "tools: Read", body="You are given what `git diff` prints.\n")},
        {AGENT: agent("a", "tools: Read, BashOutput", body="Review the changes from `git diff`.\n")},
    ),
    "a wrong call beside the right one": (
        "call-not-found",
        SORT | in_kit('Skill(skill="kit:sort")\nTask(subagent_type="kit:sort") fails.'),
        SORT | in_kit('Task(subagent_type="kit:sort")'),
    ),
    "a second try without the prefix": (
        "call-not-found",
        in_kit('If `core:closer` is missing: Task(subagent_type="closer")'),
        in_kit('Task(subagent_type="closer")'),
    ),
    "an old name before an arrow": (
        "reference-not-found",
        in_kit("A change of name: /kit:start →\n/kit:go"),
        in_kit("Run /kit:start\n/kit:go"),
    ),
    "a command only for typing, beside its skill": (
        "skill-duplicate",
        SORT
        | {"kit/commands/sort.md": command("Invoke the `sort` skill.", "disable-model-invocation: true")},
        SORT | {"kit/commands/sort.md": command("Invoke the `sort` skill.")},
    ),
    "a project's command in a subfolder": (
        "reference-not-found",
        MARKET | {COMMAND: "Run /kit:plan.\n", ".claude/commands/kit/plan.md": "Plan.\n"},
        MARKET | {COMMAND: "Run /kit:plan.\n"},
    ),
    "an agent's name in capitals": (
        "reference-not-found",
        in_kit("Start the kit:Judge agent.") | {"kit/agents/judge.md": agent("judge")},
        in_kit("Start the kit:Jury agent.") | {"kit/agents/judge.md": agent("judge")},
    ),
    "a skill that is read from the plugin's root": (
        "path-not-installed",
        SORT | in_kit("The steps are kept in skills/sort/SKILL.md."),
        SORT | in_kit("Read the skill at\nskills/sort/SKILL.md."),
    ),
    "a pointer to an agent's file": (
        "path-not-installed",
        JUDGE | in_kit("See `agents/judge.md`."),
        in_kit("See `references/judge.md`.") | {"kit/references/judge.md": ""},
    ),
    "a template that the text places": (
        "path-not-installed",
        KIT | {KIT_SKILL: skill(body="Use `templates/a.md` of this plugin."), "kit/templates/a.md": ""},
        in_kit("Use `templates/a.md` of this plugin.") | {"kit/templates/a.md": ""},
    ),
    "an argument on a line of its own, with CRLF": (
        "path-not-installed",
        TOOL | in_kit("```sh\r\nwc \\\r\n  scripts/test-all\r\n```"),
        TOOL | in_kit("```sh\r\nwc\r\n  scripts/test-all\r\n```"),
    ),
    "the place of skills on claude.ai": (
        "path-not-installed",
        in_skill("Read /mnt/skills/public/pdf/forms.txt.") | {".claude/skills/sort/a.txt": ""},
        in_skill("Read /mnt/skills/user/sort/a.txt.") | {".claude/skills/sort/a.txt": ""},
    ),
    "an agent that a project may have from its user": (
        "call-not-found",
        with_tools("Read") | {COMMAND: "Spawn the `code-finder` agent.\n"},
        with_tools("Read") | {COMMAND: "Spawn the `code-finder` agent, and spawn the `a` agent.\n"},
    ),
    "an agent under a label": (
        "call-not-found",
        in_kit("**Owner:** `test-writer`") | JUDGE,
        in_kit("**Agent:** `test-writer`") | JUDGE,
    ),
    "a type in a signature": (
        "call-not-found",
        in_kit("Task(subagent_type: string)"),
        in_kit('Task(subagent_type: "tester")'),
    ),
    "a server that is listed whole": (
        "agent-lacks-tool",
        {AGENT: agent("a", "tools: Read, mcp__db", body="Call mcp__db__query.\n")},
        {AGENT: agent("a", "tools: Read, mcp__web", body="Call mcp__db__query.\n")},
    ),
    "an agent that speaks of placeholders": (
        "agent-placeholder",
        {AGENT: agent("a", body="Check the placeholders ($1, $ARGUMENTS).\n")},
        {AGENT: agent("a", body="Check $ARGUMENTS.\n")},
    ),
    "a removed tool that is only spoken of": (
        "tool-removed",
        {COMMAND: "Do not call `TeamCreate`.\n"},
        {COMMAND: 'Then: TeamCreate("review")\n'},
    ),
    "one agent on two models": (
        "description-duplicate",
        {
            AGENT: markdown("name: a", SAME, "model: opus"),
            OTHER_AGENT: markdown("name: b", SAME, "model: haiku"),
        },
        {AGENT: markdown("name: a", SAME), OTHER_AGENT: markdown("name: b", SAME)},
    ),
    "a placeholder in a list of terms": (
        "placeholder-unknown",
        in_skill("Terms: prompt, {{args}}, command."),
        in_skill("Sort {{args}}, and report."),
    ),
    "a part of a name in the hint": (
        "argument-undeclared",
        in_skill("Stop $name now.", "argument-hint: <runner-name>"),
        in_skill("Stop $name now.", "argument-hint: <name>"),
    ),
    "an import with a space": (
        "import-not-found",
        {"CLAUDE.md": "@docs/my\\ notes.md\n", "docs/my notes.md": ""},
        {"CLAUDE.md": "@docs/my notes.md\n", "docs/my notes.md": ""},
    ),
    "a path into the author's checkout": (
        "path-not-installed",
        TOOL | in_kit("Copy `~/work/shop/scripts/test-all`."),
        TOOL | in_kit("Copy `~/work/kit/scripts/test-all`."),
    ),
    "several places to try": (
        "path-not-installed",
        in_skill("Try `~/.claude/skills/sort/a.txt`, then `.claude/skills/sort/a.txt`.")
        | {".claude/skills/sort/a.txt": ""},
        in_skill("Try `~/.claude/skills/sort/a.txt`.") | {".claude/skills/sort/a.txt": ""},
    ),
    "a project's command that a plugin ships": (
        "variable-unset",
        {COMMAND: command("Read ${CLAUDE_PLUGIN_ROOT}/a.md."), "a.md": ""}
        | {".claude-plugin/plugin.json": '{"name": "kit", "commands": "./.claude/commands"}'},
        {COMMAND: command("Read ${CLAUDE_PLUGIN_ROOT}/a.md."), "a.md": ""},
    ),
    "a script of a project that is a plugin too": (
        "path-not-installed",
        {COMMAND: command("Run `scripts/a.sh`."), "scripts/a.sh": ""},
        {COMMAND: command("Run `scripts/a.sh`."), "scripts/a.sh": ""}
        | {".claude-plugin/plugin.json": '{"name": "kit", "commands": "./.claude/commands"}'},
    ),
    "a path from the marketplace in an agent": (
        "path-not-installed",
        TOOL | {"kit/agents/a.md": agent("a", body="`{baseDir}/plugins/shop/scripts/test-all`\n")},
        TOOL | {"kit/agents/a.md": agent("a", body="`{baseDir}/plugins/kit/scripts/test-all`\n")},
    ),
    "a file that only some projects have": (
        "shell-may-fail",
        in_kit("!`jq .name package.json || true`", "allowed-tools: Bash"),
        in_kit("!`jq .name package.json`", "allowed-tools: Bash"),
    ),
    "a command in a code span": (
        "shell-example-runs",
        {COMMAND: "Write `` \\!`make` `` to run it.\n"},
        {COMMAND: "Write `` !`make` `` to run it.\n"},
    ),
}


@pytest.mark.parametrize(("rule", "doubtful", "sure"), DOUBTFUL.values(), ids=DOUBTFUL)
def test_without_the_evidence_it_is_an_info(rule, doubtful, sure, tmp_path):
    assert rules_in(tmp_path / "doubtful", doubtful) == []
    assert rule in [finding.rule for finding in linter_at(tmp_path / "doubtful").check()]
    assert rules_in(tmp_path / "sure", sure) == [rule]


@pytest.mark.parametrize(("rule", "fine", "broken"), FINE.values(), ids=FINE)
def test_what_works_gets_no_finding(rule, fine, broken, tmp_path):
    assert rules_in(tmp_path / "fine", fine) == []
    assert rule not in [finding.rule for finding in linter_at(tmp_path / "fine").check()]
    assert rules_in(tmp_path / "broken", broken) == [rule]


@pytest.mark.parametrize(("line", "rules"), [("| $1 | a roll |", []), ("File: $1", ["argument-index"])])
def test_far_into_a_text_an_argument_is_set_off(line, rules, project):
    assert rules_in(project, in_skill(STEPS * 5 + line, HINT)) == rules


def test_among_prices_an_argument_is_set_off(project):
    assert rules_in(project, in_skill("| $1 | a roll |\n| $10 | a cake |", HINT)) == []


@pytest.mark.parametrize(("ignored", "expected"), [("dist/", []), ("out/", ["file-not-found"])])
def test_a_file_that_git_ignores_may_be_built(ignored, expected, project):
    git(project, "init")
    files = in_kit("Run `node ${CLAUDE_PLUGIN_ROOT}/dist/cli.js`.") | {".gitignore": ignored}
    assert rules_in(project, files) == expected


def test_a_skill_that_does_not_load_is_not_reported_again_where_it_is_named(project):
    files = in_kit("Use the kit:sort skill.") | {"kit/skills/data/sort/SKILL.md": skill()}
    assert rules_in(project, files) == ["file-misplaced"]


def test_a_name_without_its_subfolder_is_mended(project):
    [finding] = faults(project, in_kit("Run /kit:score.") | {"kit/commands/test/score.md": command("Score.")})
    assert [edit.text for edit in finding.fix.edits] == ["kit:test:score"]


def test_an_edit_reaches_a_projects_file_that_a_plugin_ships(project):
    manifest = {".claude-plugin/plugin.json": '{"name": "kit", "commands": "./.claude/commands"}'}
    linter = linter_at(
        write(project, manifest | {COMMAND: command("Run `scripts/a.sh`."), "scripts/a.sh": ""})
    )
    path = str(project / COMMAND)
    assert [finding.rule for finding in linter.check_file(linter.workspace.file(path))] == [
        "path-not-installed"
    ]
    linter.edit(path, command("Go."))
    assert linter.check_file(linter.workspace.file(path)) == []


def test_a_subfolder_of_notes_among_a_plugins_agents_has_one_cause(project):
    found = faults(project, KIT | {f"kit/agents/notes/{name}.md": "# Notes\n" for name in ("a", "b")})
    assert [finding.rule for finding in folded(found)] == ["agent-incomplete"]


def test_a_short_name_of_another_program_is_no_slip(project):
    [finding] = faults(project, with_tools("Read, Ask"))
    assert "`AskUserQuestion`" in finding.message
