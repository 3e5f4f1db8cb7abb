"""Which places in a plugin's text count as a path or a call that fails. Each row is a pair of lines."""

import pytest

from support.linting import agent, markdown, marketplace, rules_in, skill

SKILL, COMMAND, AGENT = "kit/skills/sort/SKILL.md", "kit/commands/go.md", "kit/agents/judge.md"
OWN_SKILL = ".claude/skills/tidy/SKILL.md"
TEXTS = {
    SKILL: lambda body: skill(body=body),
    OWN_SKILL: lambda body: skill(body=body),
    COMMAND: lambda body: markdown("description: Goes.", body=body),
    AGENT: lambda body: agent("judge", "tools: Read", body=body),
}
FILES = {
    ".claude-plugin/marketplace.json": marketplace(
        *({"name": n, "source": f"./{n}"} for n in ("kit", "box"))
    ),
    "kit/.claude-plugin/plugin.json": '{"name": "kit"}',
    "box/.claude-plugin/plugin.json": '{"name": "box"}',
    "box/agents/test-writer.md": agent("test-writer"),
    "kit/agents/clerk.md": markdown("name: clerk", "description: Files papers. Use when they pile up."),
    "box/skills/pack/SKILL.md": skill(),
    ".claude/skills/other/SKILL.md": markdown("description: Packs. Use when asked."),
    ".claude/skills/other/references/ties.md": "",
    **{path: text("Do it.\n") for path, text in TEXTS.items()},
    **dict.fromkeys(("kit/scripts/sum.py", "kit/scripts/rates.json", "kit/notes.md", "kit/docs/a.md"), ""),
    **dict.fromkeys(("kit/references/ties.md", "kit/templates/a.yml", "kit/skills/sort/bin/a.py"), ""),
    **dict.fromkeys(("kit/bin/a.py", "kit/stacks/go/1.md", "kit/hooks/mode.sh"), ""),
}
# For each rule and file: a line that gets no warning, and a like one that does.
PAIRS = {
    ("path-not-installed", SKILL): [
        ("Lives in `~/.claude/skills/sort`.", "Then `cd ~/.claude/skills/sort`."),
        ("Read `~/.claude/skills/sort/SKILL.md`.", "Read `~/work/kit/skills/sort/SKILL.md`."),
        ("Run `python3 bin/a.py`.", "Run `python3 scripts/sum.py`."),
        ("Read `templates/a.yml` in the plugin.", "Read `templates/a.yml`."),
        ("Read `~/.claude/hooks/sum.py`.", "Read `~/.claude/scripts/sum.py`."),
        ("Read `~/work/kit/notes.md`.", "Read `~/.claude/plugins/kit/notes.md`."),
        ("Read `~/.cache/kit/scripts/sum.py`.", "Read `~/cache-of/kit/scripts/sum.py`."),
        (
            "See [it](../../../box/skills/pack/SKILL.md).",
            "Read ${CLAUDE_PLUGIN_ROOT}/../box/skills/pack/SKILL.md.",
        ),
    ],
    ("path-not-installed", COMMAND): [
        ("First `cd tools`. Run `scripts/sum.py`.", "Run `scripts/sum.py`."),
        ("Run `scripts/none.py`.", "Run `scripts/sum.py`."),
        ("Run `scripts/rates.json`.", "Read `scripts/rates.json`."),
        ("Read `docs/a.md`.", "Read `kit/docs/a.md`."),
        ("Read `templates/`.", "Read `kit/templates/`."),
        ("Read `docs/a.md`.", "Read `stacks/go/1.md`."),
        ("Load `docs/{topic}.md`.", "Load `stacks/{language}/{major}.md`."),
        ("Write `agents/{name}.md`.", "For each, read its full definition from `agents/{name}.md`."),
        ("Copy `kit/docs/a.md` from https://github.com/acme/kit.", "Copy `kit/docs/a.md` from there."),
        ("Expected output:\n\n```\nLoad kit/docs/a.md\n```", "Its prompt:\n\n```\nLoad kit/docs/a.md\n```"),
        ("- `templates/a.yml`", "- `references/ties.md`"),
        ("See `templates/a.yml`.", "See `references/ties.md`."),
        ("We keep references/ties.md.", "Do as described in `references/ties.md`."),
        ("```yaml\nrun: python3 scripts/sum.py\n```", "```\npython3 scripts/sum.py\n```"),
        ("The python scripts/sum.py adds up.", "Then `python scripts/sum.py` adds up."),
        (f"Read `templates/a.yml`.{' ' * 400}It is in ${{CLAUDE_PLUGIN_ROOT}}.", "Read `templates/a.yml`."),
    ],
    ("file-not-found", SKILL): [
        ("<!-- See `references/gone.md`. -->", "See `references/gone.md`."),
        ("See [it](src/app/a.md).", "See [it](bin/app/a.md)."),
        ("Run `scripts/gone.py`.", "- `scripts/gone.py`: counts them."),
        ("```sh\npython scripts/gone.py\n```", "```sh\ncat references/gone.md\n```"),
        ("```js\nsh('python references/gone.py')\n```", "```\npython references/gone.py\n```"),
        ("Read ${CLAUDE_SKILL_DIR}/out/a.json.", "Read ${CLAUDE_SKILL_DIR}/assets/a.json."),
    ],
    ("file-not-found", COMMAND): [("See [it](plan.md).", "See [it](../plan.md).")],
    ("file-not-found", OWN_SKILL): [("Follow `references/ties.md`.", "Follow `references/gone.md`.")],
    ("call-not-found", COMMAND): [
        ("<!-- Spawn the `judge` agent. -->", "Spawn the `judge` agent."),
        ("Spawn the `finder` agent.", "Spawn the `code-finder` agent."),
        ("Spawn the `test-writer` agent.", "Spawn the `test-reader` agent."),
        ("Spawn the **code-finder** agent.", "Spawn the `code-finder` agent."),
        ("> Spawn the `judge` agent.", '> Task(subagent_type="judge")'),
        ('Task(subagent_type="far:finder")', 'Task(subagent_type="finder")'),
        ('{"skill": "judge"}', 'Skill tool: {"skill": "judge"}'),
    ],
    ("call-not-found", AGENT): [
        ("Spawn the `code-finder` agent.", 'Task(subagent_type="code-finder")'),
        ('Task(subagent_type="judge")', 'Task(subagent_type="sort")'),
        ("Spawn the `clerk` agent.", 'Task(subagent_type="clerk")'),
    ],
    ("agent-lacks-tool", AGENT): [
        ("Never use the Write tool.", "Use the Write tool."),
        ("```\nUse the Write tool.\n```", "Use the Write tool."),
    ],
    ("call-wrong-prefix", COMMAND): [
        ("Run /skill:go.", "Run /ops:go."),
        ("```\n/ops:go all\n```", "```\n/kitt:sort all\n```"),
        ("Then npm run kitt:sort.", "Then the kitt:sort skill."),
    ],
    ("variable-unset", COMMAND): [
        (
            '```sh\n#!/bin/sh\n. "$CLAUDE_PLUGIN_ROOT/hooks/mode.sh"\n```',
            '```sh\n. "$CLAUDE_PLUGIN_ROOT/hooks/mode.sh"\n```',
        ),
        (
            "```python\nopen(os.environ['CLAUDE_PLUGIN_ROOT'] + '/notes.md')\n```",
            "```sh\npython -c \"open(os.environ['CLAUDE_PLUGIN_ROOT'] + '/notes.md')\"\n```",
        ),
        (
            "```sh\npython -c \"Path(os.getenv('CLAUDE_PLUGIN_ROOT', found)) / 'scripts'\"\n```",
            "```sh\npython -c \"Path(os.getenv('CLAUDE_PLUGIN_ROOT', '')) / 'scripts'\"\n```",
        ),
        (
            "```sh\nCLAUDE_PLUGIN_ROOT=. node -p \"join(process.env.CLAUDE_PLUGIN_ROOT, 'bin')\"\n```",
            "```sh\nnode -p \"join(process.env.CLAUDE_PLUGIN_ROOT, 'bin')\"\n```",
        ),
    ],
    ("personal-path", COMMAND): [
        ("| Log | `/home/mkowalski/a.log` |", "| `/home/mkowalski/rules.md` | Wins every conflict |"),
    ],
    ("tool-without-server", COMMAND): [
        ("Call `mcp__plugin_far_db__query`.", "Call `mcp__plugin_kit_db__query`."),
        ("Call `mcp__plugin_kit_db__get` or `mcp__plugin_far_db__get`.", "Call `mcp__plugin_kit_db__get`."),
    ],
    ("reference-not-found", COMMAND): [("Then `x kit:srot`.", "Then `kit:srot`.")],
}


@pytest.mark.parametrize(
    ("rule", "path", "quiet", "broken"), [(*place, *pair) for place, pairs in PAIRS.items() for pair in pairs]
)
def test_only_the_second_line_gets_a_warning(rule, path, quiet, broken, tmp_path):
    assert rules_in(tmp_path / "quiet", FILES | {path: TEXTS[path](quiet + "\n")}) == []
    assert rules_in(tmp_path / "broken", FILES | {path: TEXTS[path](broken + "\n")}) == [rule]


@pytest.mark.parametrize(
    ("body", "is_reported"),
    [
        ("Type: {{ type }}", True),
        ("{{#if type}}Go on.{{/if}}", True),
        ("Fill in {{ title }}.", False),
        ("Keep `{{ type }}` in the page.", False),
    ],
)
def test_a_template_tag_counts_where_it_names_a_declared_argument(body, is_reported, tmp_path):
    command = markdown("description: Goes.", "arguments:", "  - name: type", body=body + "\n")
    assert ("placeholder-unknown" in rules_in(tmp_path, FILES | {COMMAND: command})) == is_reported


@pytest.mark.parametrize("line", ["Load `agents/<name>.md`.", "Read `stacks/go/1.md`."])
def test_a_plugin_that_is_a_whole_repository_needs_more_of_a_sign(line, tmp_path):
    kit = {path.removeprefix("kit/"): text for path, text in FILES.items() if path.startswith("kit/")}
    files = kit | {".git/HEAD": "", "commands/go.md": TEXTS[COMMAND](line + "\n")}
    assert rules_in(tmp_path, files) == []
