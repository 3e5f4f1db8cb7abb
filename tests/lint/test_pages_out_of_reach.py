"""A plugin's command or agent is told no folder, so a relative path to a page leads nowhere."""

import pytest

from support.linting import agent, markdown, marketplace, rules_in, skill

KIT = {
    ".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"}),
    "kit/.claude-plugin/plugin.json": '{"name": "kit"}',
    "kit/templates/plan.md": "",
    "kit/scripts/sort.sh": "#!/bin/sh\n",
    "kit/skills/sort/SKILL.md": skill(),
    "kit/skills/sort/references/ties.md": "",
}


def command(body):
    return {"kit/commands/go.md": markdown("description: Goes.", body=body)}


def worker(body):
    return {"kit/agents/a.md": agent("a", body=body)}


@pytest.mark.parametrize(
    ("broken", "twin"),
    [
        (worker("Vorlage: `templates/plan.md`."), worker("Vorlage: `templates/other.md`.")),
        (command("It is all in `skills/sort/SKILL.md`."), worker("It is all in `skills/sort/SKILL.md`.")),
        (command("Sort it (kit/skills/sort/SKILL.md)."), command("Sort it (kit:sort).")),
        (worker("Ties: `references/ties.md`."), worker("```\nTies: `references/ties.md`\n```")),
    ],
)
def test_a_page_needs_no_verb(broken, twin, tmp_path):
    assert rules_in(tmp_path / "broken", KIT | broken) == ["path-not-installed"]
    assert rules_in(tmp_path / "twin", KIT | twin) == []


def test_a_variable_for_the_scripts_must_be_set(tmp_path):
    use = 'Run `sh "${SCRIPTS_DIR}/sort.sh"`.'
    assert rules_in(tmp_path / "unset", KIT | command(use)) == ["variable-made-up"]
    assert rules_in(tmp_path / "set", KIT | command(f"Find SCRIPTS_DIR. {use}")) == []
