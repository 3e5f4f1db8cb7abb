"""Paths and names that look wrong, where the text or its plugin makes up for it."""

import pytest

from support.git import git
from support.linting import agent, markdown, marketplace, rules_in, skill

ENTRIES = ({"name": "kit", "source": "./kit"}, {"name": "pen", "source": "./pen"})
MARKET = {
    ".claude-plugin/marketplace.json": marketplace(*ENTRIES),
    "kit/.claude-plugin/plugin.json": '{"name": "kit"}',
    "pen/.claude-plugin/plugin.json": '{"name": "pen"}',
    "pen/skills/house-style/SKILL.md": markdown("description: Words a text. Use when writing."),
    "pen/skills/house-style/references/tone.md": "Plain.\n",
    "kit/skills/rank/SKILL.md": markdown("description: Ranks rows. Use when asked for the best."),
    "kit/skills/rank/references/ties.md": "Oldest first.\n",
    "kit/scripts/sum.py": "print(3)\n",
    "kit/agents/judge.md": agent("judge"),
}
LINK = {"kit/hooks/start.sh": 'ln -sf "$here/sum.py" "$HOME/.claude/scripts/sum.py"\n'}


def sort(body, *fields):
    return {"kit/skills/sort/SKILL.md": skill(*fields, body=body + "\n")}


def go(body):
    return {"kit/commands/go.md": markdown("description: Goes.", body=body + "\n")}


def block(*lines):
    return "\n".join(("```sh", *lines, "```"))


TOTAL = block("python3 ~/.claude/scripts/sum.py")
PAIRS = {
    "file-not-found": [
        (sort("Read `references/NAME.md`."), sort("Read `references/NAMES.md`.")),
        (sort("Read the house-style `references/tone.md`."), sort("Read the usual `references/tone.md`.")),
        (
            sort("The `web-kit` skill has:\n- `references/a.md`"),
            sort("The `sort` skill has:\n- `references/a.md`"),
        ),
        (
            sort("Read `references/a.md` or `~/.sort/a.md`."),
            sort("Read `references/a.md` or `~/.sort/b.md`."),
        ),
        (
            sort("Read `references/me.md`.") | {"kit/skills/sort/references/me.example.md": ""},
            sort("Read `references/me.md`.") | {"kit/skills/sort/references/you.example.md": ""},
        ),
        (sort("Use [it](../tidy/SKILL.md).", "origin: other"), sort("Use [it](../tidy/SKILL.md).")),
        (sort("Notes may be saved in [it](notes.md)."), sort("Notes are in [it](notes.md).")),
        (sort("Read `references/step-N.md`."), sort("Read `references/step-n.md`.")),
        (
            sort("Copy `kit/base/`. Read `references/a.md`.") | {"kit/base/references/a.md": ""},
            sort("Copy the base. Read `references/a.md`.") | {"kit/base/references/a.md": ""},
        ),
        (sort("As in [the plan](../../docs/plan.md)."), sort("Read [the plan](../../docs/plan.md).")),
        (
            sort("Read the notes if present, otherwise read `references/a.md`."),
            sort("Read the notes if asked, otherwise read `references/a.md`."),
        ),
    ],
    "path-not-installed": [
        (
            sort("Paths are relative to the plugin root.\n\nRun `scripts/sum.py`."),
            sort("Paths are relative to the root.\n\nRun `scripts/sum.py`."),
        ),
        (go(f"Or `<plugin>/scripts/sum.py`.\n{TOTAL}"), go(TOTAL)),
        (go(TOTAL) | LINK, go(TOTAL) | {"kit/hooks/start.sh": "ls ~/.claude/scripts/sum.py\n"}),
        (go(block("ln -s /opt/sum.py ~/.claude/scripts/sum.py")), go(block("cp ~/.claude/scripts/sum.py ."))),
        (
            go(block("TO=~/.claude/scripts/sum.py", 'mkdir -p "$(dirname "$TO")"')),
            go(block("TO=~/.claude/scripts/sum.py", 'python3 "$TO"')),
        ),
        (go("Load /kit:rank.\n\nRead `references/ties.md`."), go("Read `references/ties.md`.")),
        (go("Read `agents/judge.md`.\n\nStart kit:judge."), go("Read `agents/judge.md`.")),
        (go("Use the rank skill. Read `skills/rank/SKILL.md`."), go("Read `skills/rank/SKILL.md`.")),
        (go("Find it (e.g. `~/.claude/scripts/sum.py`)."), go("Find it (at `~/.claude/scripts/sum.py`).")),
        ({"kit/commands/README.md": TOTAL}, {"kit/commands/total.md": TOTAL}),
    ],
    "attachment-not-found": [
        (
            sort("Bisect with @find.sh") | {"kit/skills/sort/find.sh": ""},
            sort("Bisect with @find.md") | {"kit/skills/sort/find.md": ""},
        ),
    ],
    "call-not-found": [(go("Task(rank)"), go('Task(subagent_type: "rank")'))],
    "reference-not-found": [
        (go("`kit:judge` adds the `kit:judged` label."), go("After `kit:judge`, run `kit:judged`.")),
        (go("For a skill, `kit:version` marks it."), go("The `kit:version` skill marks it.")),
        (go("Install `pen@other`. Run /pen:edit."), go("Install `pen@acme`. Run /pen:edit.")),
        (go("Give a command (e.g. `/pen:edit`)."), go("Give the command `/pen:edit`.")),
    ],
}


@pytest.mark.parametrize(
    ("rule", "harmless", "broken"), [(rule, *pair) for rule, pairs in PAIRS.items() for pair in pairs]
)
def test_only_the_twin_gets_a_warning(rule, harmless, broken, tmp_path):
    assert rule not in rules_in(tmp_path / "harmless", MARKET | harmless)
    assert rule in rules_in(tmp_path / "broken", MARKET | broken)


@pytest.mark.parametrize(("ignored", "expected"), [("notes/", []), ("out/", ["file-not-found"])])
def test_a_project_may_keep_a_page_out_of_git(ignored, expected, project):
    git(project, "init")
    files = {".claude/skills/sort/SKILL.md": skill(body="Read [it](../../../notes/a.md).\n")}
    assert rules_in(project, files | {".gitignore": ignored}) == expected


@pytest.mark.parametrize(("folder", "expected"), [("local", []), ("other", ["path-not-installed"])])
def test_a_marketplace_in_dotfiles_is_used_where_it_lies(folder, expected, project):
    files = MARKET | go(block(f"python3 ~/.claude/plugins/{folder}/kit/scripts/sum.py"))
    assert rules_in(project, {f"plugins/local/{name}": text for name, text in files.items()}) == expected
