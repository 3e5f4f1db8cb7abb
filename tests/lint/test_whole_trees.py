"""Trees that look like a plugin or a project, and are something else."""

import json

import pytest

from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.workspace import Workspace
from support.linting import markdown, marketplace, rules_in, skill
from support.sandbox import write

MANIFEST, CATALOG = ".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"
KIT = {
    CATALOG: marketplace({"name": "kit", "source": "./plugins/kit"}),
    f"plugins/kit/{MANIFEST}": '{"name": "kit"}',
    "plugins/kit/skills/sort/SKILL.md": skill(),
}


def hooks(command):
    return json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}})


@pytest.mark.parametrize(
    ("sign", "kind"),
    [
        ({}, "plugin"),
        ({"README.md": "git clone https://example.com/a/b.git ~/.claude/skills/b\n"}, "plugin"),
        ({"README.md": "git clone https://example.com/a/b.git ~/.claude\n"}, "project"),
        ({"keybindings.json": "{}", "CLAUDE.md": "Be brief."}, "project"),
        ({"settings.json": hooks("sh ~/.claude/hooks/bell.sh"), "hooks/bell.sh": "true"}, "project"),
    ],
)
def test_a_copy_of_the_home_folder_outweighs_stray_manifests(project, sign, kind):
    files = {
        "plugin.json": '{"name": "kit"}',
        "marketplace.json": marketplace(),
        "skills/a/SKILL.md": skill(),
    }
    assert bool(rules_in(project, files | sign)) == (kind == "plugin")
    assert Workspace(project).skills[0].scope.kind == kind


@pytest.mark.parametrize(
    ("text", "more", "is_lost"),
    [
        (hooks("true"), {".claude/settings.json": hooks("date")}, True),
        (hooks("sh ${CLAUDE_PLUGIN_ROOT}/a.sh"), {}, True),
        (hooks("sh ${CLAUDE_PLUGIN_ROOT}/a.sh"), {".claude/settings.json": hooks("date")}, False),
        (hooks("true"), {MANIFEST: '{"name": "kit", "hooks": "./.claude/hooks.json"}'}, False),
        (hooks("sh ${CLAUDE_PLUGIN_ROOT}/a.sh"), {".claude/settings.json": '{"hooks": {}}'}, True),
        ('{"checks": ["spelling"]}', {}, False),
    ],
)
def test_a_projects_hooks_file_may_have_another_use(project, text, more, is_lost):
    assert ("file-misplaced" in rules_in(project, {".claude/hooks.json": text} | more)) == is_lost


@pytest.mark.parametrize(
    ("folder", "is_checked"),
    [
        ("plugins/marketplaces/acme/kit", False),
        ("home/.claude/plugins/cache/acme/kit/1.0.0", False),
        ("home/.claude/plugins/cache/kit", False),
        ("plugins/cache", True),
        ("plugins/cache/redis", True),
        ("plugins/marketplaces/auctions", True),
        ("marketplaces/acme/kit", True),
    ],
)
def test_downloads_are_not_ours_to_mend(project, folder, is_checked):
    assert bool(rules_in(project, {f"{folder}/{MANIFEST}": '{"name": 1}'})) == is_checked


def test_a_downloaded_marketplace_may_be_a_plugin_too(project):
    clone = "plugins/marketplaces/acme"
    assert not rules_in(project, {f"{clone}/{MANIFEST}": '{"name": 1}', f"{clone}/{CATALOG}": marketplace()})


def test_source_code_may_have_a_plugin_called_cache(project):
    assert "import-not-found" in rules_in(project, {"src/plugins/cache/CLAUDE.md": "@docs/gone.md\n"})


def test_a_doubled_folder_is_a_stray_copy(project):
    assert not rules_in(project, {".claude/.claude/skills/a/skill.md": skill()})


@pytest.mark.parametrize(("folder", "is_checked"), [("other/kit", False), ("other/tools", True)])
def test_the_twin_of_a_listed_plugin(project, folder, is_checked):
    twin = {f"{folder}/plugin.json": '{"name": "kit"}', f"{folder}/skills/sort/SKILL.md": skill()}
    assert bool(rules_in(project, KIT | twin)) == is_checked


def test_a_listed_stub_has_no_twin(project):
    files = {CATALOG: KIT[CATALOG], "plugins/kit/README.md": "Soon.\n"}
    assert "plugin-invalid" in rules_in(project, files | {f"kit/{MANIFEST}": '{"name": "kit", "version": 1}'})


def test_a_root_manifest_counts_once_it_is_offered(project):
    assert not rules_in(project, KIT | {MANIFEST: '{"name": "all", "version": 1, "skills": "./gone"}'})
    found = rules_in(project, {"README.md": "Run `claude --plugin-dir .` to try it."})
    assert sorted(found) == ["plugin-invalid", "plugin-path"]


@pytest.mark.parametrize(("folder", "is_checked"), [("template", False), (".claude/skills/template", True)])
def test_a_form_with_a_gap_for_its_description(project, folder, is_checked):
    write(project, {f"{folder}/SKILL.md": markdown("name: template", "description: [What it does]")})
    assert bool(Workspace(project).skills) == is_checked


def test_the_list_of_skills_is_not_read_again_for_each_that_it_leaves_out(project, monkeypatch):
    asked, declared = [], Plugin.declared
    monkeypatch.setattr(Plugin, "declared", lambda plugin, key: asked.append(key) or declared(plugin, key))
    files = {f"skills/all/s{number}/SKILL.md": skill() for number in range(60)}
    found = rules_in(project, files | {MANIFEST: '{"name": "kit", "skills": ["./skills/all/s0"]}'})
    assert "file-misplaced" in found
    assert asked.count("skills") < 30
