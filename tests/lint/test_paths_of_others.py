"""Paths that belong to another plugin, to the user's code or to a web API."""

import pytest

from support.linting import faults, marketplace, rules_in, skill

SKILL = ".claude/skills/a/SKILL.md"


def test_links_to_the_skills_of_other_plugins_name_that_plugin(project):
    entries = [{"name": name, "source": f"./{name}"} for name in ("one", "two", "three")]
    files = {
        ".claude-plugin/marketplace.json": marketplace(*entries),
        "one/skills/a/SKILL.md": skill(body="Follow [b](../b/SKILL.md).\n"),
        "two/skills/b/SKILL.md": skill(body="Follow [c](../c/SKILL.md).\n"),
        "three/skills/c/SKILL.md": skill(body="Follow [d](../d/SKILL.md).\n"),
    }
    moved, gone, _ = faults(project, files)
    assert "name it as `two:b`." in moved.message
    assert "Add the file" in gone.message


@pytest.mark.parametrize(
    ("line", "rules"),
    [
        ("Write `import guide from './assets/guide.md'` in the app.", []),
        ("Read `./assets/guide.md` first.", ["file-not-found"]),
    ],
)
def test_an_import_in_the_users_code(project, line, rules):
    assert rules_in(project, {SKILL: skill(body=line), ".claude/skills/a/assets/other.txt": ""}) == rules


@pytest.mark.parametrize(("verb", "rules"), [("POST", []), ("Open", ["personal-path"])])
def test_a_route_is_no_home_folder(project, verb, rules):
    files = {
        ".claude-plugin/plugin.json": '{"name": "kit"}',
        "skills/a/SKILL.md": skill(body=f"{verb} /Users/mara/list.json\n"),
    }
    assert rules_in(project, files) == rules


def test_a_translation_of_a_catalog_is_left_alone(tmp_path):
    files = {"skills-i18n/es/a/SKILL.md": skill("context: Fork")}
    assert rules_in(tmp_path / "alone", files) == ["skill-value"]
    assert rules_in(tmp_path / "beside", files | {"skills/a/SKILL.md": skill()}) == []
