"""What nothing loads and nobody offers is left alone, and nothing else is."""

import json

import pytest

from skillhone.claude.disk.workspace import Workspace
from support.linting import markdown, skill
from support.sandbox import write

CUT = markdown("description: Reads #ops. Use when asked.")
PAGE = markdown("title: The buyer", "description: What it does.")
MANIFEST = ".claude-plugin/plugin.json"
LIVE = {MANIFEST: '{"name": "pantry"}', "skills/menu/SKILL.md": skill(), ".claude/commands/go.md": "Go."}


def marketplace(source):
    return json.dumps(
        {"name": "kitchen", "owner": {"name": "A"}, "plugins": [{"name": "a", "source": source}]}
    )


def found(project):
    return {file.path.removeprefix(f"{project}/") for file in Workspace(project).all_files}


@pytest.mark.parametrize(
    ("path", "text", "folder", "reason"),
    [
        (f"backups/2026-03-01/pantry/{MANIFEST}", "{}", "backups", "backup"),
        ("skills.bak/menu/SKILL.md", CUT, "skills.bak", "backup"),
        (".claude-2026-03-01/skills/a/SKILL.md", CUT, ".claude-2026-03-01", "backup"),
        (".claude/skills/_archive/a/SKILL.md", CUT, ".claude/skills/_archive", "backup"),
        ("kit/agents/deprecated/a.md", CUT, "kit/agents/deprecated", "backup"),
        ("src/__fixtures__/app/.claude/settings.json", "{,}", "src/__fixtures__", "test fixtures"),
        ("tests/one/.claude-plugin/marketplace.json", "{}", "tests", "test fixtures"),
        ("tests/fixtures/app/CLAUDE.md", "@gone.md", "tests/fixtures", "test fixtures"),
        ("docs/ja-JP/skills/gone/SKILL.md", CUT, "docs", "translation"),
        ("zh/skills/menu/SKILL.md", CUT, "zh", "translation"),
        ("docs/agents/buyer.md", PAGE, "docs", "web pages"),
        ("guide/commands/run.md", markdown("sidebar_position: 2"), "guide/commands", "web pages"),
        (".newtool/skills/a/SKILL.md", CUT, ".newtool", "another tool's"),
        (".config/opencode/commands/ship.md", CUT, ".config/opencode", "another tool's"),
        ("codex/skills/a/SKILL.md", CUT, "codex", "another tool's"),
        ("skills/menu/agents/grader.md", CUT, "skills/menu/agents", "a skill's own files"),
        (".claude/agents/_new.md", markdown("name: [its name]"), ".claude/agents/_new.md", "template"),
        (f"skills/menu/sample/{MANIFEST}", "{}", "skills/menu/sample", "a skill's own files"),
        ("catalog/_old/SKILL.md", CUT, "catalog/_old", "backup"),
        ("backups/CLAUDE.md", "@gone.md", "backups", "backup"),
        ("skills/archive/a/SKILL.md", CUT, "skills/archive", "backup"),
        (".claude-plugin/skills/menu/SKILL.md", skill(), ".claude-plugin/skills", "leftover copy"),
    ],
)
def test_each_kind_is_left_alone_until_it_is_asked_for(project, skillhone, path, text, folder, reason):
    def summary(*paths):
        return json.loads(skillhone("check", "--format", "json", *paths).stdout)["summary"]

    write(project, LIVE | {path: text})
    assert found(project) == set(LIVE)
    assert summary()["left_alone"] == [{"path": folder, "reason": reason, "files": 1}]
    assert summary(folder)["files"] == 1
    write(project, {"skillhone.toml": f'include = ["/{folder}"]'})
    assert summary()["files"] == len(LIVE) + 1


@pytest.mark.parametrize(
    "files",
    [
        {"skills/backup/SKILL.md": CUT, "skills/test/SKILL.md": CUT, "skills/menu.bak/SKILL.md": CUT},
        {".claude/commands/tests/unit.md": CUT, ".claude/agents/deprecated/a.md": CUT},
        {".claude/skills/test/unit/SKILL.md": CUT},  # Meant to load, and one folder too deep.
        {"catalog/commands/test/run.md": CUT, "catalog/agents/docs/writer.md": CUT},
        {"catalog/skills/.curated/a/SKILL.md": CUT, "catalog/skills/gemini/SKILL.md": CUT},
        {"go/skills/menu/SKILL.md": CUT, "de/skills/other/SKILL.md": CUT, "docs/skills/a/SKILL.md": CUT},
        {"services/backup/.claude/settings.json": "{}", "tests/.claude/settings.json": "{}"},
        {"tests/unit/CLAUDE.md": "Be brief.", ".github/CLAUDE.md": "Pin actions."},
        {".config/claude/agents/a.md": CUT, ".devcontainer/.claude/settings.json": "{}"},
        {f"plugins/test/{MANIFEST}": "{}", "plugins/codex/skills/a/SKILL.md": CUT},
        {"docs/agents/buyer.md": markdown("name: buyer", "description: Buys.")},
        {"catalog/skills/web/SKILL.md": CUT, "catalog/skills/web/forms/SKILL.md": CUT},
        {"catalog/menu-old/skills/a/SKILL.md": CUT},  # There is no `menu` beside it.
        {MANIFEST: '{"name": "pantry", "skills": "./.agents/skills"}', ".agents/skills/a/SKILL.md": CUT},
        {".claude-plugin/marketplace.json": marketplace("./tests/kit"), "tests/kit/skills/a/SKILL.md": CUT},
        {
            ".claude/settings.json": json.dumps(
                {
                    "extraKnownMarketplaces": {
                        "kitchen": {"source": {"source": "directory", "path": "./.team"}}
                    }
                }
            ),
            ".team/.claude-plugin/marketplace.json": marketplace("./kit"),
            ".team/kit/skills/a/SKILL.md": CUT,
        },
    ],
)
def test_what_loads_or_is_on_offer_stays(project, files):
    assert found(write(project, LIVE | files)) == {*LIVE, *files}


KIT = {f"kit/{MANIFEST}": '{"name": "a"}', "kit/skills/menu/SKILL.md": skill()}
NAMED = markdown("name: buyer", "description: Buys.")


def remote(**source):
    return {".claude-plugin/marketplace.json": marketplace({"source": "github", **source})}


@pytest.mark.parametrize(
    ("path", "sign", "twin"),
    [
        ("bot/skills/a/SKILL.md", {"bot/.codex-plugin/plugin.json": "{}"}, {f"bot/{MANIFEST}": "{}"}),
        ("bot/skills/a/SKILL.md", {"bot/gemini-extension.json": "{}"}, {"bot/.claude/CLAUDE.md": "Hi."}),
        ("docs/agents/buyer.md", {"docs/.vitepress/config.ts": ""}, None),
        ("docs/agents/buyer.md", {"mkdocs.yml": ""}, None),
        (
            "kit/notes/web/a/SKILL.md",
            KIT,
            {
                "kit/notes/web/b/SKILL.md": skill(),
                f"kit/{MANIFEST}": '{"name": "a", "skills": "./notes/web/b"}',
            },
        ),
        ("app/skills/a/SKILL.md", LIVE | {"app/__init__.py": ""}, None),
        ("kit/skills/menu/SKILL.md", KIT | remote(repo="acme/a"), remote(repo="acme/a", path="kit")),
        ("kit/skills/menu/SKILL.md", KIT | remote(repo="acme/a"), {"kit/.git": "gitdir: ../modules/kit"}),
    ],
)
def test_what_lies_around_a_file_tells(tmp_path, path, sign, twin):
    """The twin adds what outweighs the sign or, if there is none, lacks the sign."""
    assert path not in found(write(tmp_path / "left", sign | {path: NAMED}))
    assert path in found(write(tmp_path / "kept", (sign | twin if twin else LIVE) | {path: NAMED}))


def test_a_skill_that_is_the_repository_keeps_its_own_setup(tmp_path):
    files = {
        "SKILL.md": skill(),
        ".claude/settings.json": "{}",
        ".claude-plugin/marketplace.json": marketplace("./"),
    }
    assert found(write(tmp_path / "skills/menu", files)) == set(files)


def test_a_catalog_beside_a_plugin_stays_when_seen_from_above(project):
    files = {
        f"kit/{path}": text for path, text in (LIVE | {"extras/web/a/SKILL.md": CUT, ".git/HEAD": ""}).items()
    }
    assert "kit/extras/web/a/SKILL.md" in found(write(project, files))


def test_a_named_folder_keeps_its_own_backups_out(project):
    write(project, {"tests/app/skills/a/SKILL.md": CUT, "tests/app/backups/skills/a/SKILL.md": CUT})
    files = Workspace(project).collect([f"{project}/tests/app"])
    assert [file.path for file in files] == [f"{project}/tests/app/skills/a/SKILL.md"]


@pytest.mark.parametrize("link", [".claude/skills/a", "catalog/skills/a"])
def test_a_link_leads_to_it(project, link):
    write(project, {".agents/skills/a/SKILL.md": CUT})
    (project / link).parent.mkdir(parents=True)
    (project / link).symlink_to("../../.agents/skills/a")
    assert found(project) == {f"{link}/SKILL.md"}


def test_the_folders_above_the_project_have_no_say(tmp_path):
    assert found(write(tmp_path / ".cache/tests/backups/a", LIVE)) == set(LIVE)


def test_the_other_commands_follow(project, skillhone):
    copy = "tests/fixtures/skills/copy"
    write(project, LIVE | {f"{copy}/SKILL.md": CUT, f"{copy}/evals/evals.json": "{,"})
    done = skillhone("check", "--fix", "--coverage-threshold", "0")
    assert (done.returncode, (project / copy / "SKILL.md").read_text()) == (0, CUT)
    assert "  test fixtures: tests (2 files)\n" in done.stdout
    assert "(0 of 1 skill)" in done.stdout
    assert "copy" not in skillhone("which", "reads ops").stdout + skillhone("overlap", "--offline").stdout
