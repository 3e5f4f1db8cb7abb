"""What the real Claude Code loads and lists, against the model."""

import json

import pytest

from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.session import Setup, loss_of
from support.sandbox import REPOSITORY, write

from . import generated
from .compare import compare, differences
from .real import start

MANIFEST = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}'}
BAD_GUARD = "hooks:\n  PreToolUse:\n    - hooks:\n        - type: command"


def markdown(*lines):
    return "\n".join(["---", *lines, "---", "Body."])


def in_both(files):
    """The same files in a project and in a plugin."""
    return MANIFEST | {f"{top}/{path}": text for top in (".claude", "kit") for path, text in files.items()}


def agrees(folder, **options):
    count, found = compare(folder, **options)
    assert found == []
    return count


@pytest.mark.parametrize("name", ["marketplace", "faulty"])
def test_examples(name):
    assert agrees(REPOSITORY / "examples" / name) > 0


def test_generated_frontmatter(project):
    write(project, MANIFEST | generated.components(1, 200, ".claude") | generated.components(2, 200, "kit"))
    assert agrees(project) == 1200
    documents = [component.document for component in Workspace(project).components]
    # The generator must keep reaching all three outcomes.
    assert sum(bool(document.fault) for document in documents) > 100
    assert sum(document.rescued for document in documents) > 100
    assert sum(not document.fault and not document.rescued for document in documents) > 100


def test_each_awkward_line_and_word_with_both_line_endings(project):
    blocks = [f"{line}\ndescription: |\n  d" for line in generated.OTHER_LINES]
    blocks += [
        f"description: {text}" for word in set(generated.WORDS) for text in (word, f"{word} a", f"a {word}")
    ]
    texts = [
        markdown("name: a{}", block).replace("\n", end) for block in sorted(blocks) for end in ("\n", "\r\n")
    ]
    write(project, {f".claude/agents/a{n}.md": text.replace("{}", str(n), 1) for n, text in enumerate(texts)})
    assert agrees(project) == len(texts)


def test_descriptions_are_cleaned_and_cut(project):
    texts = [
        *["😀" * 800, "a" + "😀" * 800, "漢" * 1600, "a" * 1533 + "<<<", "a" * 1536, "a" * 1537],
        *["a\n\nb \n c\t\td\r\ne  f", "\u200ba\xadb\ufeff", "a\x1b[31mb\x01", "→️ ✔️ 1️⃣ 👨‍👩‍👧 می‌خ", " "],
        *["<example>a<commentary>b</commentary></example>", "<example>a<commentary>b</example>", "a\\nb"],
    ]
    files = {}
    for number, text in enumerate(texts):
        both = markdown(f"name: d{number}", f"description: {json.dumps(text)}")
        files |= {f"skills/d{number}/SKILL.md": both, f"agents/d{number}.md": both}
    for number, body in enumerate(["", "#\nx", "#x", "## \tHi  there ##", "x" * 96 + "😀" * 4, "\xa0\n y"]):
        files |= {f"skills/b{number}/SKILL.md": body, f"commands/c{number}.md": body}
    for number, line in enumerate(
        ["description: 1.50", "description: [a]", "when_to_use: w", "when-to-use: w"]
    ):
        files |= dict.fromkeys([f"skills/v{number}/SKILL.md", f"agents/v{number}.md"], markdown(line))
    assert agrees(write(project, in_both(files))) == 2 * len(files)


def test_names_and_their_order(project):
    names = ["_u", ".dot", "10", "9", "a c", "a_b", "a-b", "a:d", "ab", "a<b", "é.x", "Zed", "Synced", "run"]
    names += ["compact", "claude-api"]
    files = {f"skills/{name}/SKILL.md": markdown("description: skill") for name in names}
    paths = [
        "A",
        "b c",
        "d-a",
        "d/e",
        "e",
        ".h/x",
        "f>g",
        "sk/SKILL",
        "sk/o",
        "sk/sub/o",
        "lo/skill",
        "README",
    ]
    files |= {f"commands/{path}.md": markdown("description: command", "name: typed") for path in paths}
    files |= dict.fromkeys(["commands/upper.MD", "agents/upper.MD"], markdown("description: x", "name: up"))
    declared = [
        "two words",
        "other",
        "x:y",
        "12",
        "kit:z",
        "init",
        "help",
        "a.b",
        "a/b",
        "é",
        "'-a'",
        "o：x",
        "l<x>",
    ]
    for number, name in enumerate(declared):
        paths = [f"skills/n{number}/SKILL.md", f"agents/sub/n{number}.md"]
        files |= dict.fromkeys(paths, markdown(f"name: {name}", "description: x"))
    assert agrees(write(project, in_both(files))) > 100


def test_name_clashes(project):
    hidden = "disable-model-invocation: true"
    files = {
        "skills/both/SKILL.md": markdown("description: skill"),
        "commands/both.md": markdown("description: command"),
        "skills/quiet/SKILL.md": markdown("description: skill", hidden),
        "commands/quiet.md": markdown("description: command"),
        "skills/loud/SKILL.md": markdown("description: skill"),
        "commands/loud.md": markdown("description: command", hidden),
        "skills/waits/SKILL.md": markdown("description: skill", "paths: src/**"),
        "commands/waits.md": markdown("description: command"),
        "skills/a/SKILL.md": markdown("description: x", "name: both"),
        "skills/b/SKILL.md": markdown("description: x", "name: wanted"),
        "skills/c/SKILL.md": markdown("description: x", "name: wanted"),
        "skills/d/SKILL.md": markdown("description: x", "name: held", hidden),
        "skills/e/SKILL.md": markdown("description: x", "name: held"),
        "agents/plan.md": markdown("description: mine", "name: Plan"),
        "agents/both.md": markdown("description: agent", "name: both"),
    }
    # One of these loads. Which one varies with the file system.
    files |= {
        f"agents/{path}.md": markdown("name: twin", "description: x") for path in ("b", "m", "z", "c/x")
    }
    assert agrees(write(project, in_both(files))) == 2 * len(files)


def test_links_to_one_file_load_once(project):
    text = markdown("description: x")
    top = write(project / ".claude", {"skills/b/SKILL.md": text, "commands/c.md": text})
    for link, target in {"skills/a": "b", "skills/z": "b", "commands/d.md": "c.md"}.items():
        (top / link).symlink_to(target)
    (scope,) = Workspace(project).scopes
    assert list(differences(start(project), [scope])) == []
    assert [each.name for each in scope.components if not loss_of(each)] == ["a", "c"]


@pytest.mark.parametrize("hooks", [BAD_GUARD, "PreToolUse:\n  - hooks: [{type: command, command: x}]"])
def test_an_invalid_guard_hook_unloads_only_a_project_agent(project, hooks):
    text = markdown("name: a", "description: x", hooks)
    write(project, in_both({"agents/a.md": text, "skills/a/SKILL.md": text}))
    assert agrees(project) == 4
    assert [not loss_of(each) for each in Workspace(project).components] == [False, True, True, True]


def sized_skills(folder):
    texts = [
        "x" * 900,
        "short",
        "漢字" * 150,
        "⚠️ 👩‍💻 🇸🇪 👍🏽 é " * 20,
        "y" * 2000,
        "<" * 50,
        "z" * 61,
        "z" * 62,
    ]
    files = {
        f"{folder}/skills/s{n}/SKILL.md": markdown(f"description: {text}") for n, text in enumerate(texts)
    }
    return files | {f"{folder}/commands/c.md": markdown("name: typed", "description: " + "c" * 300)}


def test_who_loses_a_description_at_each_budget(project):
    replaces_built_in = {".claude/skills/code-review/SKILL.md": markdown("description: mine")}
    write(project, MANIFEST | sized_skills(".claude") | sized_skills("kit") | replaces_built_in)
    setup = Setup(Workspace(project).scopes)
    # The budgets on both sides of a change, where one column decides.
    outcomes = [len(setup.listing(budget).dropped) for budget in range(5000, 14500)]
    edges = [5000 + at for at in range(1, len(outcomes)) if outcomes[at] != outcomes[at - 1]]
    assert (outcomes[0], outcomes[-1]) == (len(setup.components), 0)
    for budget in (
        edge - below for edge in (edges[0], edges[len(edges) // 2], edges[-1]) for below in (0, 1)
    ):
        session = start(project, "--plugin-dir=kit", budget=budget)
        assert list(differences(session, setup.scopes, budget)) == [], budget


@pytest.mark.parametrize(
    ("settings", "budget"),
    [
        ({}, 30_000),
        ({"skillListingBudgetFraction": 0.004}, 12_000),
        ({"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "9000"}, "skillListingBudgetFraction": 0.5}, 9000),
        ({"skillListingBudgetFraction": 0.004, "model": 1}, 30_000),
    ],
)
def test_the_budget_that_settings_give(project, settings, budget):
    skills = {f".claude/skills/s{n}/SKILL.md": markdown("description: " + "x" * 200) for n in range(130)}
    write(project, skills | {".claude/settings.json": json.dumps(settings)})
    (scope,) = Workspace(project).scopes
    assert Setup.of(scope).listing().budget == budget
    assert list(differences(start(project, budget=None), [scope], budget)) == []


def test_the_comparison_notices_a_difference(project):
    write(
        project,
        {".claude/skills/a/SKILL.md": "One", ".claude/agents/b.md": markdown("name: b", "description: x")},
    )
    edited = {str(project / ".claude/skills/a/SKILL.md"): "Two", str(project / ".claude/agents/b.md"): ""}
    assert list(differences(start(project), Workspace(project, edited).scopes)) == [
        "real only, line: '- a: One'",
        "predicted only, line: '- a: Two'",
        "real only, line: '- b: x (Tools: All tools)'",
        "real only, agents: 'b'",
    ]


def test_the_comparison_runs_nothing_from_the_folder(project, tmp_path):
    command = f"touch {tmp_path / 'ran'}"
    program = {"command": "sh", "args": ["-c", command]}
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}
    manifest = {
        "name": "kit",
        "hooks": hooks,
        "mcpServers": {"a": program},
        "lspServers": {"a": program | {"extensionToLanguage": {".md": "markdown"}}},
        "monitors": [{"name": "a", "description": "a", "command": command}],
    }
    files = {
        "kit/.claude-plugin/plugin.json": json.dumps(manifest),
        ".claude/settings.json": json.dumps({"hooks": hooks, "apiKeyHelper": command}),
        ".mcp.json": json.dumps({"mcpServers": {"a": program}}),
    }
    write(project, in_both({"skills/a/SKILL.md": markdown("description: x") + f"\n!`{command}`"}) | files)
    assert agrees(project) == 2
    assert not any(loss_of(each) for each in Workspace(project).components)
    assert not (tmp_path / "ran").exists()
