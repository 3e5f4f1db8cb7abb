"""A wrong path is a warning only where Claude has to follow it. Each row is a harmless text and its twin."""

import json

import pytest

from support.linting import agent, markdown, marketplace, rules_in, skill

KIT = {
    ".claude-plugin/marketplace.json": marketplace(
        *({"name": n, "source": f"./{n}"} for n in ("kit", "box"))
    ),
    "kit/.claude-plugin/plugin.json": '{"name": "kit"}',
    "box/.claude-plugin/plugin.json": '{"name": "box"}',
    "box/skills/pack/SKILL.md": markdown("description: Packs boxes. Use when moving house."),
    "box/shared/names.md": "",
    "kit/scripts/sum.py": "",
    "kit/scripts/tests/all.py": "",
    "kit/skills/sort/SKILL.md": skill(),
    "kit/skills/sort/scripts/rank.py": "",
    "kit/skills/sort/references/ties.md": "",
}
CLONE = "Run `python3 ~/.claude/plugins/marketplaces/{}/kit/scripts/sum.py`."
SUM = "python3 ${CLAUDE_PLUGIN_ROOT}/scripts/sum.py"
TOKEN = "ghp_" + "q7Rm2vXp9LwK4tZc8NbY5hJd3FgS6aUe"


def command(body):
    return {"kit/commands/go.md": markdown("description: Goes.", body=body)}


def sort(body, *fields):
    return {"kit/skills/sort/SKILL.md": skill(*fields, body=body)}


def worker(body, *fields):
    return {"kit/agents/judge.md": agent("judge", *fields, body=body)}


def block(text, language="sh"):
    return f"```{language}\n{text}\n```\n"


PAIRS = {
    "path-not-installed": [
        (command("> Run `scripts/sum.py`."), command("> **Note:** Run `scripts/sum.py`.")),
        (
            sort(block('{"run": "~/.claude/skills/sort/scripts/rank.py"}', "json")),
            sort(block("python3 ~/.claude/skills/sort/scripts/rank.py")),
        ),
        (command("Run `scripts/sum.py`, in <plugin-root>/scripts/sum.py."), command("Run `scripts/sum.py`.")),
        (command("`kit:sort` will run `scripts/sum.py`."), command("Then run `scripts/sum.py`.")),
        (worker("Read `references/ties.md`.", "skills: [sort]"), worker("Read `references/ties.md`.")),
        (worker("Never read `references/ties.md`."), worker("Always read `references/ties.md`.")),
        (worker("We took `references/ties.md` over."), worker("详见 `references/ties.md`。")),
        (command(CLONE.format("<name>")), command(CLONE.format("old-name"))),
        (command("Run `kit/scripts/tests/all.py`."), command("Run `kit/scripts/sum.py`.")),
        (sort("Like [box](../../../box/shared/names.md)."), sort("Read [it](../../../box/shared/names.md).")),
    ],
    "file-not-found": [
        (sort("Note it in their `references/log.md` too."), sort("Look it up: `references/log.md`")),
        (sort("We had `references/a.md` once."), sort("We have `references/a.md` and `references/b.md`.")),
        (sort(block("cd /srv\npython3 scripts/up.py")), sort(block("python3 scripts/up.py"))),
        (
            sort("Read [it](../more/SKILL.md).", "metadata: {source: acme/skills}"),
            sort("Read [it](../more/SKILL.md)."),
        ),
        (sort("- `scripts/x/up.py` runs on their host."), sort("- `scripts/x/up.py` - uploads it.")),
    ],
    "page-reference": [
        (
            sort(f"Run `{SUM}`. See references/ties.md.")
            | {"kit/skills/sort/references/ties.md": block(SUM)},
            sort("See references/ties.md.") | {"kit/skills/sort/references/ties.md": block(SUM)},
        )
    ],
    "script-not-on-path": [
        (command("Run `sum.py`."), command(block("python3 sum.py"))),
        (sort(block("python3 sum.py")), command(block("python3 sum.py"))),
    ],
    "script-not-executable": [
        (sort(block("chmod +x scripts/*\nscripts/rank.py")), sort(block("scripts/rank.py")))
    ],
    "variable-made-up": [
        (sort("They lie in `$SKILL_DIR/scripts`."), sort(block("ls $SKILL_DIR/scripts"))),
    ],
    "personal-path": [
        (sort("It becomes `C:\\Users\\mkowalski\\work`."), sort("Run `cd C:\\Users\\mkowalski\\work`.")),
        (sort(block("cat <<END\ncd /home/mkowalski/work\nEND")), sort(block("cd /home/mkowalski/work"))),
        (sort(block("python3 -c \"f('/home/mkowalski/work')\"")), sort(block("ls '/home/mkowalski/work'"))),
    ],
    "secret-in-file": [(sort(f"{TOKEN}..."), sort(f"{TOKEN}."))],
}


@pytest.mark.parametrize(
    ("rule", "harmless", "broken"), [(rule, *pair) for rule, pairs in PAIRS.items() for pair in pairs]
)
def test_only_the_twin_gets_a_warning(rule, harmless, broken, tmp_path):
    assert rule not in rules_in(tmp_path / "harmless", KIT | harmless)
    assert rule in rules_in(tmp_path / "broken", KIT | broken)


@pytest.mark.parametrize("script", ["status.sh", "gone.sh"])
def test_an_installer_may_see_to_the_script_of_a_setting(script, tmp_path):
    def files(folder):
        settings = {"statusLine": {"type": "command", "command": f"{folder}/{script}"}}
        return {".claude/settings.json": json.dumps(settings), ".claude/status.sh": "date\n"}

    assert rules_in(tmp_path / "dotfiles", files("~/.claude") | {".zshrc": ""}) == []
    assert rules_in(tmp_path / "project", files(".claude")) == ["settings-script"]


def test_a_link_is_not_judged_from_a_file_that_has_to_move(tmp_path):
    files = {".claude/skills/ops/sort.md": skill(body="See [it](../ops/more.md).")}
    assert rules_in(tmp_path, files) == ["file-misplaced"]
