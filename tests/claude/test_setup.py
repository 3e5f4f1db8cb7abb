"""What is in effect, where several files have a say."""

import json

import pytest

from skillhone.claude.disk.installed import Managed
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.known import settings as known
from skillhone.claude.setup.handlers import handlers
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.snapshot import snapshot
from skillhone.claude.setup.variables import variables
from support.linting import agent, faults, markdown, rules_in, skill
from support.sandbox import write

SETTINGS = ".claude/settings.json"
HOOK = {"Stop": [{"hooks": [{"type": "command", "command": "make"}]}]}
PLUGIN = {
    ".claude-plugin/plugin.json": '{"name": "kit"}',
    ".mcp.json": '{"mcpServers": {"tracker": {"command": "tracker"}}}',
}
SAMPLES = {
    "hooks": HOOK,
    "permissions": {"allow": ["Bash(make *)"]},
    "sandbox": {"enabled": True},
    "skillOverrides": {"a": "off"},
    "enabledPlugins": {"kit@acme": True},
    "attribution": {"commit": ""},
}


def sample(key):
    """A valid value that is not the default."""
    shape = known.SETTINGS.fields[key]
    if key in SAMPLES or shape.values:
        return SAMPLES.get(key) or shape.values[-1]
    if "command" in shape.required:
        return {"type": "command", "command": "make"}
    by_type = {
        "string": "a",
        "boolean": True,
        "integer": 9,
        "number": 0.5,
        "list": ["a"],
        "object": {"a": "b"},
    }
    return by_type[shape.types.split()[0]]


def state(root, settings):
    write(root, {SETTINGS: json.dumps(settings), ".claude/skills/a/SKILL.md": skill()})
    (scope,) = Workspace(root).scopes
    assert Setup.of(scope).settings.files, "the sample is invalid"
    return snapshot(Setup.of(scope), scope, list(scope.files.values()))


@pytest.mark.parametrize("key", known.SETTINGS.fields)
def test_each_setting_is_modelled_or_declared_to_have_no_bearing(project, key):
    before, after = state(project, {}), state(project, {key: sample(key)})
    assert (after == before) == (key in known.NO_BEARING)
    # An override has no effect of its own, but can keep a skill from Claude.
    assert (after.effects == before.effects) == (key in known.HARMLESS and key != "skillOverrides")


def test_the_tables_name_only_known_settings():
    names = {name.partition(".")[0] for name in (*known.HARMLESS, *known.RESTRICTING)}
    assert names <= known.SETTINGS.fields.keys()


def test_a_longer_limit_spares_a_long_description(project):
    files = {".claude/skills/a/SKILL.md": markdown("description: " + "word " * 400)}
    assert rules_in(project, files) == ["description-too-long"]
    assert rules_in(project, {SETTINGS: '{"skillListingMaxDescChars": 3000}'}) == []


def test_skills_that_are_turned_off_take_no_room(project):
    files = {f".claude/skills/s{n}/SKILL.md": markdown(f"description: {n} {'x' * 1000}") for n in range(30)}
    assert rules_in(project, files) == ["listing-overflow"]
    overrides = {f"s{n}": ("off", "name-only")[n % 2] for n in range(10)}
    assert rules_in(project, {SETTINGS: json.dumps({"skillOverrides": overrides})}) == []


def test_a_skipped_file_gives_a_hook_no_variable(project):
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": 'echo "$TOOL_NAME"'}]}]}
    local = {"env": {"TOOL_NAME": "make"}}
    files = {SETTINGS: json.dumps({"hooks": hooks}), ".claude/settings.local.json": json.dumps(local)}
    assert rules_in(project, files) == []
    skipped = {".claude/settings.local.json": json.dumps(local | {"model": 1})}
    assert "hook-unset-variable" in rules_in(project, skipped)


@pytest.mark.parametrize(
    "files",
    [
        {".claude/agents/a.md": agent("a", "tools: Read, Shell")},
        {".claude/skills/a/SKILL.md": skill("allowed-tools: Shell")},
        {SETTINGS: json.dumps({"permissions": {"deny": ["Shell"]}})},
        {SETTINGS: json.dumps({"hooks": {"PreToolUse": [{"matcher": "Shell", **HOOK["Stop"][0]}]}})},
    ],
)
def test_a_foreign_tool_name_means_the_same_everywhere(project, files):
    (finding,) = faults(project, files)
    assert (finding.severity, "`Bash`" in finding.message) == ("error", True)


@pytest.mark.parametrize("key", ["tools", "allowed-tools"])
def test_a_plugins_own_server_needs_its_full_name_in_a_tool_list(project, key):
    def with_tools(names):
        line = f"{key}: Read, {names}"
        return {"agents/a.md": agent("a", line)} if key == "tools" else {"skills/a/SKILL.md": skill(line)}

    full = "mcp__plugin_kit_tracker__wipe"
    (finding,) = faults(project, PLUGIN | with_tools("mcp__tracker__wipe"))
    assert f"`{full}`" in finding.message
    for names in (full, f"mcp__tracker__wipe, {full}", "mcp__other__wipe"):
        assert faults(project, with_tools(names)) == []


def test_show_lets_the_personal_skill_hide_the_projects(project, home, skillhone):
    for root in (home, project):
        write(root, {".claude/skills/deploy/SKILL.md": skill()})
    shown = json.loads(skillhone("show", "--format=json", home / ".claude", ".").stdout)
    loads = {shown["scopes"][row["scope"]]["name"]: row["loads"] for row in shown["components"]}
    assert loads == {home.name: True, project.name: False}


def test_variables_depend_on_the_place(project):
    write(project, {".claude/skills/a/SKILL.md": skill()})
    (file,) = Workspace(project).skills
    assert variables(file)["CLAUDE_SKILL_DIR"] == file.folder
    assert "CLAUDE_PLUGIN_ROOT" not in variables(file)
    in_hook = variables(file, ("hooks", "Stop"))
    assert (in_hook["CLAUDE_PLUGIN_ROOT"], in_hook["CLAUDE_PROJECT_DIR"]) == (file.folder, str(project))
    assert in_hook.keys().isdisjoint({"CLAUDE_SKILL_DIR", "CLAUDE_ENV_FILE"})
    assert "CLAUDE_ENV_FILE" in variables(file, ("hooks", "SessionStart"))


def test_managed_settings_win_and_can_lock_the_others_out(project, tmp_path):
    def session(**managed):
        own = {"hooks": HOOK, "permissions": {"deny": ["Bash(make *)"]}, "disableAllHooks": False}
        write(tmp_path, {"managed/managed-settings.d/a.json": json.dumps(managed)})
        workspace = Workspace(write(project, {SETTINGS: json.dumps(own)}))
        return Setup([Managed(workspace, str(tmp_path / "managed")), *workspace.scopes])

    def running(setup):
        return [hook for file in setup.hook_files() for hook in handlers(file) if not setup.loss(hook)]

    assert len(running(session(hooks=HOOK))) == 2
    assert running(session(disableAllHooks=True)) == []
    (hook,) = running(session(hooks=HOOK, allowManagedHooksOnly=True))
    assert hook.file.scope.kind == "managed"
    assert session().settings.items("permissions", "deny")
    assert not session(allowManagedPermissionRulesOnly=True).settings.items("permissions", "deny")


def test_loose_files_have_the_settings_that_lie_beside_their_folder(project):
    files = {"commands/report.md": skill(body="Setup: !`mkdir reports`\n")}
    assert rules_in(project, files) == ["shell-not-allowed"]
    assert rules_in(project, {"settings.json": '{"permissions": {"allow": ["Bash(mkdir *)"]}}'}) == []


def test_a_script_path_that_no_file_can_have_is_no_crash(project):
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": '"$CLAUDE_PROJECT_DIR/a.sh"\ud83d'}]}]}
    assert faults(project, {SETTINGS: json.dumps({"hooks": hooks})}) == []
