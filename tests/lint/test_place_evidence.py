"""What makes a finding about a place worth a warning: each case has it, and its twin does not."""

import json

import pytest

from support.git import git
from support.linting import agent, faults, markdown, marketplace, rules_in, skill
from support.sandbox import write

CATALOG, MANIFEST = ".claude-plugin/marketplace.json", ".claude-plugin/plugin.json"
CUT = markdown("name: cut", "description: Reads #ops. Use when asked.")
PROJECT = {".claude/skills/a/SKILL.md": skill()}
HOME_PATH = skill(body="Run `python3 /Users/mkowalski/tools/sort.py`.\n")
FROM_HOME = {
    ".claude/skills/a/SKILL.md": skill(body="Run `python3 ~/.claude/skills/a/sort.py`.\n"),
    ".claude/skills/a/sort.py": "",
}


def offered(**fields):
    return {CATALOG: marketplace({"name": "kit", "source": "./kit", **fields})}


def kit(**fields):
    return offered() | {
        f"kit/{MANIFEST}": json.dumps({"name": "kit", **fields}),
        "kit/commands/go.md": "---\ndescription: Goes on. Use when asked.\n---\nGo.\n",
    }


def skills(folder, names):
    return {f"{folder}/{name}/SKILL.md": markdown(f"description: Does {folder} {name}.") for name in names}


def repository(folder):
    folder.mkdir(exist_ok=True)
    git(folder, "init", "-q")
    git(folder, "remote", "add", "origin", "git@github.com:Acme/tools.git")
    return folder


def assert_pair(tmp_path, rule, wrong, change):
    """`change` makes the twin. None takes a file away."""
    fine = {path: text for path, text in (wrong | change).items() if text is not None}
    assert set(rules_in(repository(tmp_path / "wrong"), wrong)) == {rule}
    assert rules_in(repository(tmp_path / "fine"), fine) == []


@pytest.mark.parametrize(
    ("rule", "wrong", "change"),
    [
        (
            "install-command",
            kit() | {"README.md": "/plugin marketplace add acme/tools\n/plugin install kit@tools-market\n"},
            {"README.md": "/plugin marketplace add acme/tools-market\n/plugin install kit@tools-market\n"},
        ),
        ("marketplace-disagrees", kit(version="1.9.0") | offered(version="1.10.0"), offered(version="1.8.0")),
        *(
            (
                "marketplace-disagrees",
                kit(version="2.0.0-rc.2") | offered(version=ahead),
                offered(version=behind),
            )
            for ahead, behind in (("2.0.0", "1.0.0"), ("2.0.0-rc.3", "2.0.0-rc.1"))
        ),
        (
            "file-misplaced",
            {".claude/hooks.json": '{"hooks": {"Stop": []}}'},
            {".claude/hooks.json": '{"hooks": {}}'},
        ),
        (
            "file-misplaced",
            {".claude/skills/SORT.md": skill("name: sort")},
            {".claude/skills/SORT.md": skill()},
        ),
        (
            "file-misplaced",
            skills(".claude/skills", "ab") | skills(".claude/skills/port", "acd"),
            skills(".claude/skills/port", "b"),
        ),
        (
            "file-misplaced",
            offered(version="1.0.0")
            | {"kit/plugin.json": '{"version": "1.1.0"}'}
            | skills("kit/skills", "a"),
            offered(version="1.1.0"),
        ),
        (
            "marketplace-invalid",
            kit() | {f"kit/{CATALOG}": "{}"} | {CATALOG: None},
            offered(),
        ),
        (
            "value-cut",
            PROJECT | {".claude/notes/agents/cut.md": CUT, "README.md": "Copy from `.claude/notes/`."},
            {"README.md": None},
        ),
        *(
            (
                "value-cut",
                {"agents/cut.md": CUT},
                {"agents/b.md": agent("b", line), "agents/c.md": agent("c", line)},
            )
            for line in ("model: gpt-5", "model: acme/large", "mode: subagent")
        ),
        ("value-cut", {"agents/cut.md": CUT}, {"agents/cut.md": None, "agents/cut.agent.md": CUT}),
        ("description-missing", {"extra/a/SKILL.md": "## More\n"}, {"skills/a/SKILL.md": skill()}),
        ("personal-path", {"skills/a/SKILL.md": HOME_PATH, "tools/sort.py": ""}, {"tools/sort.py": None}),
        ("path-not-installed", FROM_HOME, {"setup.sh": 'ln -s "$PWD/.claude/skills" "$HOME/.claude/skills"'}),
        ("plugin-settings-ignored", kit(statusLine={"type": "command", "command": "date"}), kit()),
    ],
)
def test_evidence_is_needed_and_enough(tmp_path, rule, wrong, change):
    assert_pair(tmp_path, rule, {path: text for path, text in wrong.items() if text is not None}, change)


@pytest.mark.parametrize(
    ("link", "target", "expected"),
    [
        (".claude/agents/b.md", "../../team/b.md", ["file-unreadable"]),
        (".claude/agents/b.md", "../../../team/b.md", []),
        (".claude/agents/b.md", "D:/team/b.md", []),
        (".claude/agents/b.md", "D:/work/tools/shared/b.md", ["file-unreadable"]),
        ("kit/agents/b.md", "../../../team/b.md", ["file-unreadable"]),
        ("kit/.cursor/skills/b", "../skills/b", []),
    ],
)
def test_which_broken_link_fails_for_its_owner_or_could_be_mended(project, link, target, expected):
    write(repository(project), kit() | {"shared/b.md": agent("b")})
    (project / link).parent.mkdir(parents=True)
    (project / link).symlink_to(target)
    assert rules_in(project) == expected


@pytest.mark.parametrize(
    "files",
    [
        {f".claude/skills/{name}.md": markdown(f"description: Does {name}.") for name in "ab"},
        skills(".claude/skills/web", "a") | skills(".claude/skills/git", "b"),
    ],
)
def test_one_wrong_layout_is_one_finding(project, skillhone, files):
    assert len(faults(project, files)) == 2
    assert skillhone("check").stdout.count("The same in 1 more file") == 1


HOOKS = json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo '$ROOT'"}]}]}})
OWN_HOOKS = HOOKS.replace("ROOT", "{CLAUDE_PLUGIN_ROOT}")
OWN_SERVER = json.dumps({"mcpServers": {"db": {"command": "db-server", "args": ["${CLAUDE_PLUGIN_ROOT}"]}}})
BARE = offered() | {f"kit/{MANIFEST}": '{"name": "kit"}'}
EACH = {CATALOG: marketplace(*({"name": name, "source": f"./all/{name}"} for name in "ab"))}
NAMED = kit() | {"kit/README.md": "It can sort."}
CATALOG_OF_SKILLS = skills("skills", "a")
CLONE = "git clone https://github.com/acme/tools.git"


def readme(*lines):
    return {"README.md": "```sh\n" + "\n".join(lines) + "\n```\n"}


def remote(**source):
    return {CATALOG: marketplace({"name": "kit", "source": source})}


@pytest.mark.parametrize(
    ("rule", "wrong", "change"),
    [
        ("plugin-empty", BARE | {"kit/README.md": "# Kit\n## Agents"}, {"kit/themes/dark.json": "{}"}),
        ("plugin-empty", BARE | {"kit/README.md": "# Kit\n## Agents"}, {"kit/README.md": "To come."}),
        ("plugin-empty", BARE | skills("kit/src/skills", "a"), kit(skills="./src/skills")),
        ("plugin-leaves-out", kit() | skills("kit", "a"), skills("kit/skills", "b")),
        ("plugin-leaves-out", kit() | skills("kit", "a"), {"kit/commands/go.md": skill(body="See a/.")}),
        ("plugin-leaves-out", NAMED | skills("kit/.claude/skills", ["sort"]), kit(skills="./.claude/skills")),
        ("plugin-leaves-out", NAMED | {"kit/.claude/agents/sort.md": agent("sort")}, {"kit/README.md": None}),
        ("plugin-leaves-out", kit() | skills("kit", "a"), {"kit/.git": ""}),
        ("plugin-unlisted", EACH | skills("all", "abc"), skills("all", "d")),
        ("plugin-unlisted", EACH | skills("all", "abc"), {"README.md": "| c | deprecated |"}),
        (
            "file-misplaced",
            kit() | {"kit/mcp/db.json": OWN_SERVER},
            {"kit/.pi/plugin.json": "db.json"},
        ),
        ("plugin-path", kit(skills="./lib") | skills("kit/lib/web", "a"), kit(skills="./lib/web")),
        (
            "file-misplaced",
            kit(skills=["./lib/a", "./lib/b"]) | skills("kit/lib", "abc"),
            skills("kit/lib", "de"),
        ),
        ("file-misplaced", {"skills/a/skill.md": skill()}, {"skills/a/skill.md": "A page."}),
        ("file-misplaced", {"skills/a/skill.md": skill()}, {"skills/a/skill.md": markdown("title: A page")}),
        ("file-misplaced", BARE | {"kit/skill.md": skill()}, kit()),
        (
            "file-misplaced",
            {"skill.md": skill(), "README.md": "Put it in .claude/skills."},
            {"README.md": ""},
        ),
        ("file-misplaced", kit() | {"kit/hooks/stop.json": OWN_HOOKS}, {"kit/hooks/stop.json": HOOKS}),
        ("file-misplaced", kit() | {"kit/servers.json": OWN_SERVER}, {"kit/README.md": "Copy servers.json."}),
        ("file-misplaced", kit() | {"kit/servers.json": OWN_SERVER}, kit(mcpServers="./servers.json")),
        (
            "file-misplaced",
            offered() | skills("kit/skills", "a") | {"kit/claude-plugin/plugin.json": '{"version": "1.0.0"}'},
            kit(),
        ),
        ("file-misplaced", {CATALOG[1:]: marketplace()}, {CATALOG: marketplace()}),
        (
            "marketplace-source",
            kit() | remote(source="github", repo="acme/tools"),
            remote(source="github", repo="other/tools"),
        ),
        (
            "marketplace-source",
            remote(source="git-subdir", url="https://github.com/acme/tools.git", path="kit"),
            remote(source="git-subdir", url="https://github.com/acme/tools.git", path="kit", ref="v1"),
        ),
        (
            "path-not-installed",
            kit() | {"kit/commands/go.md": skill(body="Read `kit/a.md` and `log/b.md`."), "kit/a.md": ""},
            {"log/b.md": ""},
        ),
    ],
)
def test_what_does_not_reach_a_plugins_users(tmp_path, rule, wrong, change):
    assert_pair(tmp_path, rule, wrong, change)


RAW = "curl -o ~/.claude/skills/a/SKILL.md https://raw.githubusercontent.com/{}/main/{}SKILL.md"


@pytest.mark.parametrize(
    ("wrong", "fine"),
    [
        (["/plugin marketplace add acme/tools"], ["/plugin marketplace add other/tools"]),
        (["/plugin marketplace add your-username/tools"], ["/plugin marketplace add your-username/fork"]),
        (["claude skill add acme/tools"], ["npx skills add acme/tools"]),
        ([f"{CLONE} ~/.claude/skills/tools"], [f"{CLONE} ~/.claude/skills/tools", "./setup --all"]),
        ([f"{CLONE} ~/.claude/skills/tools"], ["git clone https://github.com/a/b ~/.claude/skills/b"]),
        ([f"{CLONE} ~/.claude/tools"], [f"{CLONE} ~/.claude/tools", "sh ~/.claude/tools/link.sh"]),
        (["cp skills/a/SKILL.md ~/.claude/skills/a.md"], ["cp skills/a/SKILL.md ~/.claude/skills/a/"]),
        (["curl -o ~/.claude/skills/a.md example.com/a"], ["curl -o ~/.claude/commands/a.md example.com/a"]),
        ([RAW.format("acme/tools", "")], [RAW.format("acme/tools", "skills/a/"), RAW.format("a/b", "")]),
        (
            [CLONE, "cd tools", "cp -r skills/b ~/.claude/skills/"],
            [
                CLONE,
                "cd tools",
                "cp -r skills/a ~/.claude/skills/",
                "cp -r skills/my-skill ~/.claude/skills/",
            ],
        ),
        (
            [CLONE, "cd tools", "cp agents/* ~/.claude/agents/"],
            [CLONE, "cd tools/extra", "cp agents/* ~/.claude/agents/"],
        ),
    ],
)
def test_a_step_that_leaves_nothing_to_load(tmp_path, wrong, fine):
    assert_pair(tmp_path, "install-command", CATALOG_OF_SKILLS | readme(*wrong), readme(*fine))


@pytest.mark.parametrize(
    "lines",
    [
        ["cp INDEX.md ~/.claude/skills/"],
        [f"{CLONE} ~/.claude/skills/tools", "make -C ~/.claude/skills/tools"],
        [f"{CLONE} ~/.claude/skills/tools", "```", "Then:", "```", "~/.claude/skills/tools/setup"],
        ["git clone --branch=dist https://github.com/acme/tools ~/.claude/skills/tools"],
        [CLONE, "cd tools", "make", "cp agents/* ~/.claude/agents/"],
        [RAW.format("acme/tools", "skills/SKILL_NAME/")],
    ],
)
def test_steps_that_may_well_work_are_quiet(project, lines):
    assert rules_in(repository(project), CATALOG_OF_SKILLS | readme(*lines)) == []


@pytest.mark.parametrize("operand", ["kit", "kit@kit"])
def test_a_plugin_that_is_installed_from_no_marketplace(tmp_path, operand):
    plugin = CATALOG_OF_SKILLS | {MANIFEST: '{"name": "kit"}'} | readme(f"/plugin install {operand}")
    assert_pair(tmp_path, "install-command", plugin, readme("/plugin install kit@claude-plugins-official"))
