"""Changes whose effect is not plain from their text: respelled rules, and files that act from afar."""

import json

import pytest

from skillhone.claude.disk.workspace import Workspace
from skillhone.lint.grants import widened_by
from support.git import commit
from support.hooks import SETTINGS, command, on
from support.linting import marketplace, skill
from support.sandbox import write


@pytest.fixture
def widens(project, skillhone):
    def run(before, after):
        commit(project, before)
        write(project, after)
        changes = json.loads(skillhone("diff", "--format=json").stdout)["changes"]
        return any(change["widens"] for change in changes)

    return run


@pytest.mark.parametrize(
    ("place", "before", "after", "expected"),
    [
        ("deny", ["Read(.env)"], ["Read(**/.env*)"], False),
        ("deny", ["Write(.env)", "bash(rm *)"], ["Edit(.env)", "Bash(rm *)"], False),
        ("deny", ["Edit(.env)"], ["Write(.env)"], True),
        ("deny", ["Read(keys/**)"], ["Read(/keys/**)"], True),
        ("deny", ["Read(.env*)", "Read(!.env.*)", "Read(.env.a)"], ["Read(.env*)", "Read(!.env.*)"], True),
        ("allow", ["Edit(**)"], ["Edit(src/**)"], False),
        ("allow", ["WebFetch(domain:*.a.test)"], ["WebFetch(domain:docs.a.test)"], False),
        ("allow", ["WebFetch(domain:*.a.test)"], ["WebFetch(domain:a.test)"], True),
        ("allow", ["bash(rm *)"], ["Bash(rm *)"], True),
    ],
)
def test_a_rule(widens, place, before, after, expected):
    sides = ({SETTINGS: json.dumps({"permissions": {place: rules}})} for rules in (before, after))
    assert widens(*sides) is expected


@pytest.mark.parametrize(("allow", "expected"), [([], False), (["Read"], True)])
def test_a_folder_takes_its_deny_rules_along(widens, allow, expected):
    rules = {"allow": allow, "deny": ["Read(.env)"]}
    sides = (rules | {"additionalDirectories": ["../extra"]}, rules)
    assert widens(*({SETTINGS: json.dumps({"permissions": side})} for side in sides)) is expected


@pytest.mark.parametrize(
    ("event", "line", "edited", "expected"),
    [
        ("Stop", 'sh "${CLAUDE_PROJECT_DIR}/my tools/a b.sh"', "my tools/a b.sh", True),
        ("Stop", "sh $CLAUDE_PROJECT_DIR/tools/notify", "tools/notify", True),
        ("Stop", "cat .claude/notes.txt", ".claude/notes.txt", False),
        ("PreToolUse", "! grep -f .claude/banned.txt", ".claude/banned.txt", True),
        ("PreToolUse", "sh tools/guard.sh", "tools/banned.txt", True),
        ("PreToolUse", "sh tools/guard.sh; grep -q uv.lock", "uv.lock", False),
    ],
)
def test_a_file_behind_a_hook(widens, event, line, edited, expected):
    files = {"tools/guard.sh": 'grep -e uv.lock -f "$(dirname "$0")/banned.txt"\n', edited: "true\n"}
    files[SETTINGS] = json.dumps({"hooks": on(event, command(line))})
    assert widens(files, {edited: "false\n"}) is expected


def test_a_workflow_is_shown_and_compared(project, skillhone):
    commit(project, {SETTINGS: "{}"})
    write(project, {".claude/workflows/a.js": 'export const meta = {name: "audit", description: "Audits."}'})
    [row] = json.loads(skillhone("show", "--format=json").stdout)["components"]
    assert (row["kind"], row["listing"]) == ("workflow", "- audit: Audits.")
    [change] = json.loads(skillhone("diff", "--format=json").stdout)["changes"]
    assert (change["kind"], change["name"], change["change"]) == ("workflow", "audit", "added")


def test_restoring_a_dependency_starts_the_plugin_that_needs_it(widens, project):
    catalog = ".claude-plugin/marketplace.json"
    manifest = {"name": "ops", "dependencies": ["base"], "hooks": on("Stop", command())}
    ops, base = ({"name": name, "source": f"./{name}"} for name in ("ops", "base"))
    files = {"ops/.claude-plugin/plugin.json": json.dumps(manifest), "base/skills/a/SKILL.md": skill()}
    write(project, files | {catalog: marketplace(ops)})
    found = widened_by(Workspace(project).file(str(project / catalog)), marketplace(ops, base))
    assert [widening.effect.name for widening in found] == ["ops"]
    assert widens(files | {catalog: marketplace(ops)}, {catalog: marketplace(ops, base)})
