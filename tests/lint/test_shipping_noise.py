"""Plugins, servers, settings and evals: one habit in a file is one finding, and what is harmless is quiet."""

import os

import pytest

from skillhone.lint.dead_rules import why_dead
from support.hooks import SETTINGS, as_files
from support.linting import marketplace, rules_in, skill
from support.sandbox import write

CATALOG = ".claude-plugin/marketplace.json"
MANIFEST = "kit/.claude-plugin/plugin.json"
SKILL = "kit/skills/sort/SKILL.md"
EVALS = "kit/skills/sort/evals/evals.json"
ENTRY = {"name": "kit", "source": "./kit"}
KIT = {CATALOG: marketplace(ENTRY), MANIFEST: {"name": "kit"}, SKILL: skill()}
OTHER = {"log-sort/.claude-plugin/plugin.json": {"name": "log-sort"}, "log-sort/skills/a/SKILL.md": skill()}
ADD = "/plugin marketplace add acme/acme\n"
ROOT = "${CLAUDE_PLUGIN_ROOT}"
HOME = "/Users/mkowalski/notes/plan.md"
BLANK = {
    CATALOG: marketplace(ENTRY, {"name": "bare", "source": "./bare"}),
    "bare/README.md": "# B\n\n## Use\n",
}
SERVER = {
    "kit/.mcp.json": {"mcpServers": {"db": {"command": "node", "args": [f"{ROOT}/db/main.mjs"]}}},
    "kit/db/main.mjs": 'import pg from "pg";\n',
    "kit/db/package.json": {"dependencies": {"pg": "8"}},
}
TREE = {f"lib/skills/{name}/SKILL.md": skill() for name in "abc"} | {
    CATALOG: marketplace(ENTRY, *({"name": name, "source": f"./lib/skills/{name}"} for name in "ab"))
}
QUERY = {"query": "Sort it", "should_trigger": True}


def manifest(**fields):
    return {MANIFEST: {"name": "kit", **fields}}


def listing(**entry):
    return {CATALOG: marketplace(ENTRY, entry)}


def permissions(path=SETTINGS, **lists):
    return {path: {"permissions": lists}}


def servers(**fields):
    return {".mcp.json": {"mcpServers": dict.fromkeys("ab", fields)}}


def body(text):
    return {SKILL: skill(body=text + "\n")}


def steps(text, path="README.md"):
    return {path: f"```\n{ADD}{text}\n```\n"}


HABITS = [
    ("plugin-dependency", manifest(dependencies=["one", "two"])),
    ("plugin-path", manifest(skills=["./one", "./two"])),
    (
        "marketplace-components",
        {CATALOG: marketplace(ENTRY | {"skills": ["./kit/skills", "./kit/skills/sort"]})},
    ),
    ("permission-shadowed", permissions(ask=["Bash(gh *)"], allow=["Bash(gh pr *)", "Bash(gh run *)"])),
    ("permission-too-narrow", permissions(deny=["Read(/etc/a)", "Read(/var/b)"])),
    ("permission-dead-rule", permissions(deny=["Write(a)"], allow=["Write(b)"])),
    ("settings-invalid-value", {SETTINGS: {"enabledPlugins": {"a@b": 1, "c@b": 1}}}),
    ("plugin-not-found", {SETTINGS: {"enabledPlugins": {"one": True, "two": True}}}),
    ("server-invalid", servers(url="https://example.com/mcp")),
    ("server-ignored-key", servers(command="db", disabled=True)),
    ("server-command", servers(command="npx db")),
    ("evals-malformed", {EVALS: [{"query": "a"}, {"query": "b"}]}),
]


@pytest.mark.parametrize(("rule", "files"), HABITS, ids=[rule for rule, _ in HABITS])
def test_a_habit_in_one_file_is_one_finding(project, rule, files):
    assert rules_in(project, as_files(KIT | files)).count(rule) == 1


# The rule, what it reports, and the change that makes that harmless.
TWINS = [
    (
        "plugin-unlisted",
        OTHER | listing(name="tools", source="./tools"),
        listing(name="log-sort-kit", source="./old"),
    ),
    (
        "plugin-unlisted",
        OTHER,
        listing(
            name="logs", source={"source": "git-subdir", "url": "https://a.dev/b.git", "path": "log-sort"}
        ),
    ),
    ("plugin-unlisted", TREE, {"lib/LICENSE": "MIT\n"}),
    ("plugin-empty", BLANK, {"bare/scripts/run.sh": "true\n"}),
    ("plugin-empty", BLANK, {"bare/README.md": "# B\n\nComing soon.\n\n## Use\n"}),
    (
        "plugin-leaves-out",
        {"kit/.claude/settings.json": {"hooks": {"Stop": [{"hooks": [{"command": f"{ROOT}/a"}]}]}}},
        permissions("kit/.claude/settings.json", allow=[f"Bash({ROOT}/a)"]),
    ),
    ("marketplace-duplicate", listing(name="kit", source="./other"), listing(**ENTRY)),
    ("install-command", steps("/plugin install logs@acme"), steps("/plugin install ...@acme")),
    ("install-command", steps("/plugin install log-sort@acme"), OTHER),
    ("install-command", steps("# Then\nclaude plugin add kit"), steps("# WRONG\nclaude plugin add kit")),
    (
        "install-command",
        {"README.md": "Run `/plugin install kit@acme`.\n"},
        {SETTINGS: {"extraKnownMarketplaces": {"acme": {"source": {"source": "directory", "path": "."}}}}},
    ),
    (
        "permission-shadowed",
        permissions(deny=["Bash(gh *)"], allow=["Bash(gh pr *)"]),
        permissions(deny=["Bash(gh *)"], ask=["Bash(gh pr *)"]),
    ),
    (
        "permission-dead-rule",
        permissions(allow=["Bash(tsc:watch*)"], defaultMode="bypassPermissions"),
        {".zshrc": ""},
    ),
    (
        "permission-dead-rule",
        permissions(deny=["Bash(tsc:watch*)"]),
        permissions(deny=["Bash(tsc:watch*)", "Bash(tsc *)"]),
    ),
    (
        "permission-dead-rule",
        permissions(".claude/settings.local.json", ask=["bash(rm *)"]),
        permissions(deny=["Bash(rm *)"]),
    ),
    (
        "settings-ignored-value",
        {SETTINGS: {"env": {"REPO_TOP": "${PWD}"}}, "run.sh": "cd $REPO_TOP\n"},
        {"run.sh": "true\n"},
    ),
    ("server-command", SERVER, {"kit/README.md": "Run `npm install` in `db`.\n"}),
    ("personal-path", body(f"Read `{HOME}`."), body(f"Adapted from `{HOME}`.")),
    ("personal-path", body(f"## Steps\n\nRead `{HOME}`."), body(f"## Examples\n\nRead `{HOME}`.")),
    ("hidden-text", body("See [the \u202e page]."), body("Strip `[\u202a-\u202e]`.")),
    ("evals-malformed", {EVALS: [{"id": 1}]}, {EVALS: [{"id": 1, "turns": ["Sort it"]}]}),
    ("evals-malformed", {EVALS: {"cases": [{"id": 1}]}}, {EVALS: {"cases": [{"turns": ["Sort it"]}]}}),
    (
        "evals-malformed",
        {EVALS: [{"promt": "Sort it", "expected_output": "A list"}]},
        {EVALS: [{"input": "Sort it", "expected_output": "A list"}]},
    ),
    ("evals-duplicate", {EVALS: [QUERY, QUERY]}, {EVALS: [QUERY, QUERY | {"setup": "touch a"}]}),
]


@pytest.mark.parametrize(("rule", "faulty", "change"), TWINS, ids=[rule for rule, *_ in TWINS])
def test_what_loses_nothing_is_no_warning(project, rule, faulty, change):
    assert rule in rules_in(project, as_files(KIT | faulty))
    assert rule not in rules_in(project, as_files(change))


def test_a_usual_folder_is_missed_only_if_its_files_lie_elsewhere(project):
    assert rules_in(project, as_files(KIT | manifest(commands="./commands/"))) == []
    assert "plugin-path" in rules_in(project, {"kit/lib/commands/a.md": "Go.\n"})


def test_skills_count_although_commands_names_their_folder_too(project):
    files = KIT | manifest(skills="./lib", commands="./lib") | {"kit/lib/a/SKILL.md": skill()}
    assert "plugin-path" not in rules_in(project, as_files(files))


@pytest.mark.skipif(os.name == "nt", reason="Windows has no run bit")
def test_a_program_needs_its_run_bit_only_if_it_is_called_by_name(project):
    files = KIT | {"kit/bin/tidy": "#!/bin/sh\n", "kit/README.md": "Run `sh bin/tidy`.\n"}
    (write(project, as_files(files)) / "kit/bin/tidy").chmod(0o644)
    assert rules_in(project) == []
    assert rules_in(project, body("Run `tidy`.")) == ["plugin-bin-not-executable"]


@pytest.mark.parametrize(("folder", "found"), [("kit", True), ("plugin-template", False)])
def test_the_steps_of_a_template_are_no_warning(project, folder, found):
    files = {f"{folder}/.claude-plugin/plugin.json": {"name": "kit"}}
    files |= steps("claude plugin add kit", f"{folder}/README.md")
    assert ("install-command" in rules_in(project, as_files(files))) == found


@pytest.mark.parametrize(("folder", "found"), [("tools", True), ("dotfiles", False)])
def test_a_plugin_among_dotfiles_may_name_its_authors_home(tmp_path, folder, found):
    assert ("personal-path" in rules_in(tmp_path / folder, as_files(KIT | body(f"Read `{HOME}`.")))) == found


@pytest.mark.parametrize("rule", ["Bash(git push :*)", "Bash(git push origin :*)", "Bash(git push *:*)"])
def test_no_fix_widens_a_rule_against_deleting_branches_to_every_push(rule):
    assert why_dead(rule, "deny").meant == ()
