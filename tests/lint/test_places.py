"""Where a repository puts its files: one finding for one move, and none for a file that has another use."""

import json

import pytest

from support.git import git
from support.linting import agent, faults, linter_at, markdown, marketplace, rules_in, skill
from support.sandbox import write

CATALOG = ".claude-plugin/marketplace.json"
MANIFEST = "kit/.claude-plugin/plugin.json"
KIT = {MANIFEST: '{"name": "kit"}'}
CUT = markdown("description: Reads #ops. Use when asked.")


def three(path, text=None):
    return {
        path.replace("*", name): (text or markdown("description: Does *. Use when asked.")).replace("*", name)
        for name in ("one", "two", "six")
    }


def entries(*names):
    return {
        CATALOG: marketplace(
            *(
                {"name": name.replace(".claude-plugin", "").strip("/"), "source": f"./{name}"}
                for name in names
            )
        )
    }


def remote(kind, **fields):
    return {CATALOG: marketplace({"name": "kit", "source": {"source": kind, **fields}})}


def reported(skillhone, *paths):
    findings = json.loads(skillhone("check", "--format", "json", *paths).stdout)["findings"]
    return [finding for finding in findings if finding["severity"] != "info"]


@pytest.mark.parametrize(
    ("rule", "files"),
    [
        ("file-misplaced", KIT | three("kit/.claude-plugin/skills/*/SKILL.md")),
        ("file-misplaced", three(".claude/command/*.md")),
        ("file-misplaced", three(".claude/skills/web/*/SKILL.md")),
        ("file-misplaced", three(".claude/skills/*.md", "# Do *\n")),
        ("file-misplaced", KIT | {"kit/commands/skill.md": skill()} | three("kit/commands/*.md")),
        ("file-misplaced", entries("one", "two", "six") | three("*/plugin.json", '{"version": "1.0.0"}')),
        ("plugin-unlisted", entries("kit") | KIT | three("*/.claude-plugin/plugin.json", '{"name": "*"}')),
    ],
)
def test_one_change_is_one_finding_that_names_each_file(project, skillhone, rule, files):
    in_each_file = faults(project, files)
    (finding,) = reported(skillhone)
    assert finding["rule"] == rule
    assert finding["message"].endswith("(The same in 2 more files, which --all lists.)")
    paths = [finding["path"], *(place["path"] for place in finding["related"])]
    assert [str(project / path) for path in paths] == [found.path for found in in_each_file]
    assert [found["path"] for found in reported(skillhone, paths[-1])] == paths[-1:]
    assert [found["path"] for found in reported(skillhone, "--all")] == paths


def test_separate_changes_stay_separate(project, skillhone):
    write(project, three(".claude/skills/*.md") | three(".claude/skills/*/deep/SKILL.md", skill(body="*")))
    assert len(reported(skillhone, "--select", "file-misplaced")) == 2


def test_the_skills_that_a_misplaced_manifest_lists_go_with_it(project, skillhone):
    manifest = {"kit/plugin.json": '{"name": "kit", "skills": "./skills/web"}'}
    write(project, entries("kit") | manifest | three("kit/skills/web/*/SKILL.md"))
    assert [(found["path"], found["severity"]) for found in reported(skillhone)] == [
        ("kit/plugin.json", "error")
    ]


def test_a_file_that_loads_stands_for_its_loose_copy_and_both_are_fixed(project, skillhone):
    paths = ["kit/skills/a/SKILL.md", "source/a/SKILL.md"]
    write(project, KIT | dict.fromkeys(paths, CUT))
    (finding,) = reported(skillhone)
    assert [finding["path"], finding["related"][0]["path"]] == paths
    assert finding["fixable"]
    skillhone("check", "--fix")
    assert faults(project) == []


def test_a_warning_does_not_stand_for_an_error(project, skillhone):
    config = {"skillhone.toml": '[[overrides]]\npaths = ["kit/"]\nseverity = {value-cut = "warning"}'}
    write(project, KIT | config | dict.fromkeys(["kit/skills/a/SKILL.md", "source/a/SKILL.md"], CUT))
    assert [found["severity"] for found in reported(skillhone)] == ["warning", "error"]
    assert skillhone("check").returncode == 1


def test_copies_that_both_load_each_get_their_finding(project, skillhone):
    write(project, KIT | dict.fromkeys(["kit/skills/a/SKILL.md", ".claude/skills/a/SKILL.md"], CUT))
    assert len(reported(skillhone)) == 2


LISTED = {MANIFEST: '{"name": "kit", "commands": "./commands/go.md"}', "kit/commands/go.md": skill()}
WORKING = KIT | {"kit/skills/a/SKILL.md": skill()}
YAML = {"kit/agents/qa.yml": "name: qa\ndescription: Tests.\n"}
UNLISTED = entries("tag") | {"tag/skills/a/SKILL.md": skill()} | WORKING

BARE = {"kit/plugin.json": '{"name": "kit", "version": "1.0.0"}', "kit/skills/a/SKILL.md": skill()}
TWO_ROLES = WORKING | {"kit/SKILL.md": skill()}
AT_ITS_ROOT = {MANIFEST: '{"name": "kit", "skills": "./"}', "kit/a/SKILL.md": skill()}
DROPPED_IN = {f".claude/plugins/{path}": text for path, text in WORKING.items()}


@pytest.mark.parametrize(
    ("rule", "wrong", "fine"),
    [
        (
            "file-misplaced",
            BARE | entries("kit"),
            BARE | {CATALOG: marketplace({"name": "kit", "source": "./kit", "strict": False})},
        ),
        ("file-misplaced", TWO_ROLES, TWO_ROLES | {"kit/install.sh": "cp SKILL.md ~/.claude/skills/kit"}),
        ("file-misplaced", TWO_ROLES, TWO_ROLES | {"kit/README.md": "npx skills add acme/kit"}),
        (
            "file-misplaced",
            AT_ITS_ROOT | {"kit/web/b/SKILL.md": CUT.replace("#", "")},
            AT_ITS_ROOT | {f"kit/{folder}/b/SKILL.md": skill() for folder in ("_drafts", "a")},
        ),
        ("plugin-unlisted", DROPPED_IN, DROPPED_IN | {"Makefile": "claude --plugin-dir $(KIT)"}),
        ("plugin-unlisted", DROPPED_IN, DROPPED_IN | {"README.md": "Copy .claude/plugins/kit."}),
        (
            "marketplace-source",
            remote("git-subdir", url="a/b", path="kit"),
            remote("git-subdir", url="git@github.com:a/b.git", path="kit"),
        ),
        (
            "file-misplaced",
            LISTED | {"kit/commands/more/b.md": skill()},
            LISTED | {"kit/commands/more/b.md": "Step 2."},
        ),
        (
            "file-misplaced",
            WORKING | {"kit/agent/b.md": agent("b")},
            WORKING | {"kit/agent/skills/a/SKILL.md": skill()},
        ),
        (
            "file-misplaced",
            KIT | {"kit/skill/b/SKILL.md": skill()},
            WORKING | {"kit/skill/b/SKILL.md": skill()},
        ),
        ("file-misplaced", WORKING | YAML, WORKING | YAML | {"kit/pyproject.toml": ""}),
        (
            "plugin-path",
            three("kit/a/*/SKILL.md")
            | {MANIFEST: '{"name": "kit", "skills": ["./a/one/SKILL.md", "./a/two/SKILL.md"]}'},
            WORKING,
        ),
        (
            "file-misplaced",
            WORKING | {"kit/skills/web/b/SKILL.md": CUT.replace("#", "")},
            WORKING | {"kit/skills/a/tests/b/SKILL.md": CUT},
        ),
        ("file-misplaced", {".claude/skills/a": "../../shared/a"}, {".claude/skills/NOTICE": "Ours."}),
        ("plugin-empty", KIT | {"kit/sort/SKILL.md": skill()}, WORKING),
        (
            "plugin-empty",
            entries("kit") | {"kit/.claude/commands/go.md": "Go."},
            entries("kit") | WORKING | {"kit/.claude/commands/go.md": "Go."},
        ),
        (
            "plugin-empty",
            entries("all") | {f"all/{path}": text for path, text in WORKING.items()},
            entries("kit") | WORKING,
        ),
        (
            "marketplace-invalid",
            remote("github", repo="https://github.com/a/b"),
            remote("github", repo="a/b.js"),
        ),
        (
            "marketplace-source",
            remote("url", url="https://github.com/a/b/tree/main/kit"),
            remote("url", url="https://github.com/a/tree"),
        ),
        ("plugin-unlisted", UNLISTED, UNLISTED | {MANIFEST: '{"name": "plugin-template"}'}),
        (
            "plugin-unlisted",
            UNLISTED | {"README.md": "kit: finds deprecated calls"},
            UNLISTED | {"README.md": "| kit | Retired |"},
        ),
        (
            "plugin-unlisted",
            UNLISTED | {"kit/README.md": "/plugin install kit@acme"},
            WORKING | entries("kit"),
        ),
        ("marketplace-source", WORKING | entries("kit", "kits", "b", "c", "d"), WORKING | entries("kit")),
        (
            "marketplace-source",
            WORKING | entries("kit/.claude-plugin"),
            entries(".claude-plugin/kit") | {".claude-plugin/kit/skills/a/SKILL.md": skill()},
        ),
    ],
)
def test_one_finding_and_a_quiet_twin(tmp_path, rule, wrong, fine):
    assert rules_in(tmp_path / "wrong", wrong) == [rule]
    assert rules_in(tmp_path / "fine", fine) == []


SERVER = {"mcpServers": {"db": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/dist/db.js"]}}}
BUILT = WORKING | {
    "kit/.mcp.json": json.dumps(SERVER),
    "kit/dist/db.js": "",
    "kit/skills/build/SKILL.md": CUT.replace("#", ""),
}


@pytest.mark.parametrize("with_git", [True, False])
@pytest.mark.parametrize(
    ("pattern", "lost"),
    [
        (".mcp.json", "`.mcp.json`"),
        ("dist/", "`dist/db.js`"),
        ("build/", "`skills/build`"),
        ("kit/skills/build/", None),
        (".mcp.json\r\n!kit/.mcp.json", None),
        ("*.log", None),
    ],
)
def test_what_git_keeps_from_a_plugins_users(project, with_git, pattern, lost):
    if with_git:
        git(project, "init", "-q")
    found = faults(project, BUILT | {".gitignore": pattern + "\n"})
    assert [finding.rule for finding in found] == (["plugin-file-ignored"] if lost else [])
    assert all(lost in finding.message for finding in found)


def test_a_plugin_that_is_ignored_as_a_whole(project):
    git(write(project, BUILT | {".gitignore": "kit/\n"}), "init", "-q")
    linter = linter_at(project)
    findings = linter.check_file(linter.workspace.file(str(project / MANIFEST)))
    assert "plugin-file-ignored" not in [finding.rule for finding in findings]


def test_a_file_that_is_added_all_the_same_ships(project):
    git(write(project, BUILT | {".gitignore": "dist/\n"}), "init", "-q")
    linter = linter_at(project)

    def is_reported():
        findings = linter.check_file(linter.workspace.file(str(project / MANIFEST)))
        return "plugin-file-ignored" in [finding.rule for finding in findings]

    assert is_reported()
    git(project, "add", "--force", "kit/dist")
    linter.reload()
    assert not is_reported()


def test_a_root_plugins_servers_are_also_the_projects(tmp_path):
    plugin = {path.removeprefix("kit/"): text for path, text in BUILT.items()}
    used = {".claude/settings.json": '{"enableAllProjectMcpServers": true}'}
    off = {".claude/settings.local.json": '{"disabledMcpjsonServers": ["db"]}'}
    bare = {".mcp.json": '{"db": {"command": "db-server"}}'}
    assert rules_in(tmp_path / "used", plugin | used) == ["plugin-servers-in-project"]
    assert rules_in(tmp_path / "bare", plugin | used | bare) == ["plugin-servers-in-project"]
    assert rules_in(tmp_path / "unused", plugin) == rules_in(tmp_path / "off", plugin | used | off) == []


def test_a_copy_of_the_personal_folder_is_a_project_as_well(project):
    files = {"settings.json": '{"permissions": {}}', "skills/a/SKILL.md": skill()}
    assert rules_in(project, files | {".mcp.json": '{"mcpServers": {},}'}) == ["json-syntax"]


def test_a_repository_that_is_the_personal_folder(project):
    hook = {"hooks": [{"type": "command", "command": "~/.claude/hooks/stop.sh"}]}
    settings = {
        "hooks": {"Stop": [hook]},
        "statusLine": {"type": "command", "command": "~/.claude/status.sh"},
        "permissions": {"allow": ["Bash(make *)"]},
        "env": {"GITHUB_TOKEN": "ghp_" + "x7Kq2LmN9pRs4TuV6wYz1AbC3dEf5GhJ8iO0"},
    }
    files = {
        "settings.json": json.dumps(settings),
        "status.sh": "#!/bin/sh\n",
        "hooks/stop.sh": "echo done >&2\n",
        "skills/a/SKILL.md": skill(body="!`make status`\nSee /Users/maria/notes.\n"),
        ".mcp.json": '{"mcpServers": {}}',
    }
    assert sorted(rules_in(project, files)) == ["hook-message-lost", "secret-in-file"]
