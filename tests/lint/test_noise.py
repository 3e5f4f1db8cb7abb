"""What real repositories hold that is no fault, or is one fault however often it shows."""

import json
from collections import Counter
from pathlib import Path

import pytest

from skillhone.lint.causes import MAX_PLACES
from support.fixes import check_fixes
from support.git import git
from support.linting import agent, faults, linter_at, markdown, marketplace, rules_in, skill
from support.sandbox import write

CASES = [
    json.loads(line) for line in Path(__file__).with_name("false_alarms.jsonl").read_bytes().splitlines()
]
CATALOG = ".claude-plugin/marketplace.json"
MANIFEST = "kit/.claude-plugin/plugin.json"
KIT = {MANIFEST: '{"name": "kit"}'}
AUTO = '{"permissions": {"defaultMode": "auto"}}'
PLUGINS = {f"plugins/{name}/skills/a/SKILL.md": skill() for name in "abc"}
BARE = {"plugin.json": '{"name": "other"}', "skills/a/SKILL.md": skill()}


def under(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


def entries(source, **more):
    return marketplace(*({"name": name, "source": source + name, **more} for name in "abc"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_a_working_project_gets_no_more_than_its_plain_twin(case, tmp_path):
    found, twin = (Counter(rules_in(tmp_path / side, case[side])) for side in ("files", "twin"))
    assert not found - twin, case["observed"]


@pytest.mark.parametrize(
    ("rule", "others", "files"),
    [
        ("marketplace-source", 2, {CATALOG: entries("./gone/")}),
        ("marketplace-source", 2, PLUGINS | {CATALOG: entries("plugins/")}),
        ("marketplace-invalid", 2, PLUGINS | {CATALOG: entries("./plugins/", author="Acme")}),
        (
            "plugin-invalid",
            2,
            {MANIFEST: '{"name": "kit", "skills": ["a", "b"], "commands": "c.md"}'}
            | {
                f"kit/{name}": markdown(f"description: {name}")
                for name in ("a/SKILL.md", "b/SKILL.md", "c.md")
            },
        ),
        (
            "plugin-invalid",
            0,
            {MANIFEST: '{"name": "kit", "agents": ["./agents/"]}', "kit/agents/a.md": agent("a")},
        ),
        (
            "plugin-invalid",
            0,
            {MANIFEST: '{"name": "My Kit"}', CATALOG: marketplace({"name": "kit", "source": "./kit"})},
        ),
    ],
)
def test_one_cause_is_one_finding_with_one_fix(rule, others, files, project):
    [finding] = faults(project, files)
    assert (finding.rule, len(finding.related)) == (rule, others)
    assert check_fixes(project, rule) == ("./gone/" not in files.get(CATALOG, ""))


@pytest.mark.parametrize(
    "files",
    [
        {"claude/.claude/settings.json": AUTO, "zsh/.zshrc": ""},
        {"home/.claude/settings.json": AUTO, "home/.bashrc": ""},
        {
            ".claude/settings.json": AUTO[:-1] + ', "apiKeyHelper": "~/.claude/key.sh"}',
            ".claude/key.sh": "#!/bin/sh\n",
        },
        PLUGINS | {CATALOG: entries("./plugins/"), ".claude-plugin/plugin.json": '{"name": "acme"}'},
        PLUGINS
        | {CATALOG: entries("./plugins/"), "plugins/b/skills/only-b/SKILL.md": markdown("description: B.")}
        | {"plugins/a/agents/x.md": agent("x", "skills: [only-b]")},
        under(".gemini-extensions/kit", BARE),
        KIT | under("kit/ports/copilot", BARE),
        KIT | {"kit/evals/one/prompt.md": "Plan it.\n", "kit/evals/grade.py": ""},
        {
            ".claude/commands/cook.md": "Use the skill.\n",
            ".claude/skills/cooking/SKILL.md": skill("name: cook"),
        },
    ],
)
def test_what_is_meant_for_something_else_is_quiet(files, project):
    assert rules_in(project, files) == []


@pytest.mark.parametrize(
    ("expected", "files"),
    [
        (["settings-ignored-value"], {"web/.claude/settings.json": AUTO, "web/.eslintrc": ""}),
        (["file-misplaced"], under("kit", BARE)),
        (["suite-incomplete-case"], KIT | {"kit/evals/one/prompt.md": "Plan it.\n"}),
        (
            ["suite-incomplete-case"],
            KIT
            | under("kit/evals", dict.fromkeys(["one/prompt.md", "two/prompt.md", "run.sh"], "Plan it.\n"))
            | {"kit/evals/two/graders/a.md": "---\ntype: regex\npattern: plan\n---\n"},
        ),
        (
            ["marketplace-source"],
            {CATALOG: entries("./plugins/"), "plugins/a/skills/a/SKILL.md": skill()},
        ),
    ],
)
def test_the_same_in_a_live_place_is_still_found(expected, files, project):
    assert rules_in(write(project, files)) == expected


def test_a_fix_goes_on_past_the_places_that_one_finding_holds(project):
    path = ".claude/commands/explain.md"
    [finding] = faults(project, {path: "Explain ${ARGUMENTS}.\n" * (MAX_PLACES + 1)})
    assert len(finding.related) == MAX_PLACES - 1
    check_fixes(project, finding.rule)
    assert "{" not in (project / path).read_text()


SKILL = ".claude/skills/a/SKILL.md"
KIT_SKILL = "kit/skills/a/SKILL.md"
BY_HOME = KIT | {KIT_SKILL: skill(body="Run `sh ~/.claude/skills/a/go.sh`.\n"), "kit/skills/a/go.sh": ""}
FROM_HOME = {SKILL: BY_HOME[KIT_SKILL], ".claude/skills/a/go.sh": ""}
OWN_AGENT = KIT | {"kit/agents/b.md": agent("b")}
DATA = {"kit/agents/a.md": agent("a"), "kit/agents/shops/b.md": markdown("name: b", "id: 7")}
BY_OWNER = {SKILL: skill(body="Read `/Users/priya/work/shop/notes/plan.md`.\n")}


def reading(path):
    return KIT | {KIT_SKILL: skill("allowed-tools: Bash", body=f"!`cat {path}`\nIf that is empty, ask.\n")}


def hook(command):
    return json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}})


@pytest.mark.parametrize(
    ("rule", "quiet", "reported"),
    [
        ("skill-name", {SKILL: skill("name: ops:triage")}, {".claude/skills/a b/SKILL.md": skill()}),
        ("skill-name", {"skills/a/SKILL.md": skill("name: a_b")}, {"skills/a b/SKILL.md": skill()}),
        ("agent-name", {".claude/agents/a.md": agent("Log Reader")}, {".claude/agents/a.md": agent("k:a")}),
        (
            "argument-clash",
            {SKILL: skill(body="```sql\nSELECT 1 WHERE id = $1\n```\nUse $ARGUMENTS.\n")},
            {SKILL: skill(body="```sh\nawk '$1 > 9'\n```\nUse $ARGUMENTS.\n")},
        ),
        (
            "argument-clash",
            {SKILL: skill(body='```bash\n#!/bin/bash\ncat "$1"\n```\n')},
            {SKILL: skill(body='```bash\n#!/bin/bash\ncat "$1"\n```\nUse $ARGUMENTS.\n')},
        ),
        (
            "unknown-key",
            {SKILL: skill("context: fork", "agents: [a, b]")},
            {SKILL: skill("context: fork", "agents: Explore")},
        ),
        (
            "settings-ignored-key",
            {".claude/settings.json": '{"feedbackSurveyState": {"lastShownTime": 1}}'},
            {".claude/settings.json": '{"feedbackSurveyRates": 0}'},
        ),
        (
            "reference-not-found",
            KIT | {"kit/skills/work/SKILL.md": skill(body="/kit:work를 사용하세요.\n")},
            KIT | {"kit/skills/work/SKILL.md": skill(body="/kit:wrok를 사용하세요.\n")},
        ),
        (
            "reference-not-found",
            KIT | {"kit/skills/status/SKILL.md": skill(body="Add `# >>> kit:statuz >>>`.\n")},
            KIT | {"kit/skills/status/SKILL.md": skill(body="Then `kit:statuz`.\n")},
        ),
        (
            "path-not-installed",
            BY_HOME
            | {KIT_SKILL: skill(body="Run `sh ~/.claude/plugins/marketplaces/kit/skills/a/go.sh`.\n")},
            BY_HOME | {KIT_SKILL: skill(body="Run `sh ~/.claude/plugins/kit/skills/a/go.sh`.\n")},
        ),
        (
            "personal-path",
            {".claude/settings.json": '{"permissions": {"allow": ["Bash(cd /home/priya/shop*)"]}}'},
            {".claude/settings.json": '{"permissions": {"deny": ["Read(//home/priya/keys/**)"]}}'},
        ),
        (
            "file-not-found",
            {SKILL: skill(body="```markdown\n```sh\nls\n```\nSee [more](more.md).\n```\n")},
            {SKILL: skill(body="```markdown\n# A page\n```\nSee [more](more.md).\n")},
        ),
        (
            "description-missing",
            KIT | {"kit/commands/a.md": "Do it.\n"},
            KIT | {"kit/commands/a.md": markdown("model: haiku")},
        ),
        (
            "argument-clash",
            {SKILL: skill(body="A query for $ARGUMENTS takes `$1`.\n")},
            {SKILL: skill(body="A query for $ARGUMENTS costs $1.\n")},
        ),
        (
            "file-not-found",
            {SKILL: skill(body="Run `rm -f ${CLAUDE_SKILL_DIR}/state.json`.\n")},
            {SKILL: skill(body="Run `cat ${CLAUDE_SKILL_DIR}/state.json`.\n")},
        ),
        (
            "key-without-effect",
            KIT
            | {
                "kit/agents/a.md": agent("a", "mcpServers: [db]", "tools: Read"),
                "kit/.mcp.json": '{"mcpServers": {"db": {"command": "db"}}}',
            },
            KIT | {"kit/agents/a.md": agent("a", "mcpServers: [db]", "tools: Read")},
        ),
        (
            "marketplace-source",
            under(".claude-plugin", KIT)
            | {CATALOG: marketplace({"name": "kit", "source": "./.claude-plugin/kit"})},
            {CATALOG: marketplace({"name": "kit", "source": "./.claude-plugin"})},
        ),
        (
            "file-misplaced",
            {".claude/skills/_disabled/a/SKILL.md": skill()},
            {".claude/skills/ops/a/SKILL.md": skill()},
        ),
        (
            "file-misplaced",
            KIT | {"kit/agents/openai.yaml": "description: A.\n"},
            KIT | {"kit/agents/a.yaml": "description: A.\n"},
        ),
        (
            "placeholder-unknown",
            {SKILL: skill("arguments: $QUERY", body="Find $QUERY.\n")},
            {SKILL: skill("arguments: query", body="Find $QUERY.\n")},
        ),
        (
            "file-misplaced",
            KIT | dict.fromkeys(["kit/SKILL.md", KIT_SKILL], skill("name: a")),
            KIT | {"kit/SKILL.md": skill("name: b"), KIT_SKILL: skill("name: a")},
        ),
        (
            "agent-incomplete",
            {".claude/agents/CREDITS.md": "# Credits\n"},
            {".claude/agents/critic.md": "# Critic\n"},
        ),
        ("path-not-installed", FROM_HOME | {"install.sh": "cp -r .claude/skills ~/.claude\n"}, FROM_HOME),
        (
            "call-not-found",
            OWN_AGENT | {KIT_SKILL: skill(body='Agent(subagent_type="b") ❌\n')},
            OWN_AGENT | {KIT_SKILL: skill(body='Agent(subagent_type="b") ✅\n')},
        ),
        (
            "skill-duplicate",
            KIT
            | {KIT_SKILL: skill(), "kit/commands/a.md": "Read ${CLAUDE_PLUGIN_ROOT}/skills/a/SKILL.md.\n"},
            KIT | {KIT_SKILL: skill(), "kit/commands/a.md": "Use the a skill.\n"},
        ),
        ("shell-may-fail", reading("${CLAUDE_SKILL_DIR}/SKILL.md"), reading("plan.md")),
        (
            "personal-path",
            {".claude/settings.json": hook("sh /Users/priya/.claude/a.sh"), ".claude/a.sh": ""},
            {".claude/settings.json": hook("sh /Users/priya/.claude/a.sh")},
        ),
        (
            "reference-not-found",
            KIT | {KIT_SKILL: skill(body="| `/kit:list` | `/help` |\n")},
            KIT | {KIT_SKILL: skill(body="| `/kit:list` | Lists them |\n")},
        ),
        (
            "file-not-found",
            {SKILL: skill(body="Cite as [a](../../path/to/a.py).\n")},
            {SKILL: skill(body="See [a](../../lib/a.py).\n")},
        ),
        (
            "file-not-found",
            {SKILL: skill(body="SKILL.md " * 5 + "may run ${CLAUDE_SKILL_DIR}/a.js.\n")},
            {SKILL: skill(body="Run ${CLAUDE_SKILL_DIR}/a.js.\n")},
        ),
        (
            "agent-tool-ignored",
            {".claude/agents/a.md": agent("a", "tools: Read(**/*)")},
            {".claude/agents/a.md": agent("a", "tools: Read(src/**)")},
        ),
        ("agent-incomplete", DATA | {MANIFEST: '{"name": "kit", "agents": ["./agents/a.md"]}'}, DATA | KIT),
        (
            "reference-not-found",
            KIT | {KIT_SKILL: skill(body="Next: /kit:ds:{step}\n")},
            KIT | {KIT_SKILL: skill(body="Next: /kit:ds:step\n")},
        ),
        ("personal-path", BY_OWNER, BY_OWNER | {"notes/plan.md": ""}),
        (
            "hook-script-missing",
            {".claude/settings.json": hook('sh "$CLAUDE_PROJECT_DIR/check.sh"'), ".zshrc": ""},
            {".claude/settings.json": hook('sh "$CLAUDE_PROJECT_DIR/check.sh"')},
        ),
    ],
)
def test_what_works_as_meant_is_told_from_its_broken_neighbour(rule, quiet, reported, tmp_path):
    assert rules_in(tmp_path / "quiet", quiet) == []
    assert rules_in(tmp_path / "reported", reported) == [rule]


@pytest.mark.parametrize(
    ("script", "expected"), [("gen/a.js", []), (".claude/gen/a.js", ["hook-script-missing"])]
)
def test_a_script_that_git_ignores_is_taken_to_be_built(script, expected, project):
    git(project, "init")
    files = {".gitignore": "gen/\n", ".claude/settings.json": hook(f'node "$CLAUDE_PROJECT_DIR/{script}"')}
    assert rules_in(project, files) == expected


def test_a_link_to_what_a_clone_lacks_is_no_fault(project):
    git(project, "init")
    write(project, {".gitignore": "installed/\n", SKILL: skill()})
    for folder in ("installed", "module", "gone"):
        (project / ".claude/skills" / f"from-{folder}").symlink_to(f"../../{folder}/b")
    (project / ".claude/skills/from-afar").symlink_to("/Users/nobody-here/skills/b")
    (project / "module").mkdir()
    git(project, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    assert [Path(finding.path).name for finding in faults(project)] == ["from-gone"]


def test_a_loop_over_a_scripts_own_parameters_is_one_finding(project):
    body = '```bash\nwhile [ $# -gt 0 ]; do\n  case "$1" in -v) loud=1 ;; esac; shift\ndone\n```\n'
    assert rules_in(project, {SKILL: skill(body=body + "Use $ARGUMENTS.")}) == ["argument-clash"]


def test_a_dead_import_is_reported_only_in_the_file_that_holds_it(project):
    files = {"CLAUDE.md": "See @.claude/CLAUDE.md\n", ".claude/CLAUDE.md": "See @notes.md\n", "notes.md": ""}
    assert rules_in(project, files) == ["import-not-found"]


KIT_COMMAND = "kit/commands/go.md"
JUDGE = KIT | {"kit/agents/judge.md": agent("judge")}
PROMPT = KIT | {"kit/agents/judge.md": "# Judge\n\nGrade the answer.\n"}
DRAWING = "```\nout/\n├── {}\n└── guide.md\n```\nSee [the guide](./guide.md).\n"
IMPORTS_A_RULE = {".claude/CLAUDE.md": "See @.claude/rules/api.md\n"}


def in_kit(body):
    return KIT | {KIT_COMMAND: skill(body=body + "\n")}


@pytest.mark.parametrize(
    ("rule", "doubtful", "sure"),
    [
        (
            "call-not-found",
            JUDGE | in_kit("Use the **judge** agent."),
            JUDGE | in_kit("Use the `judge` agent."),
        ),
        ("agent-incomplete", PROMPT | in_kit("Follow ${CLAUDE_PLUGIN_ROOT}/agents/judge.md."), PROMPT),
        (
            "file-not-found",
            {SKILL: skill(body=DRAWING.format("index.md"))},
            {SKILL: skill(body=DRAWING.format("SKILL.md"))},
        ),
        (
            "file-not-found",
            {SKILL: skill(body='Cite it as "From [Title](pages/a.md)".\n')},
            {SKILL: skill(body='For "titles", see [this](pages/a.md).\n')},
        ),
        ("agent-incomplete", PROMPT | in_kit("Follow ${CLAUDE_PLUGIN_ROOT}/agents/<name>.md."), PROMPT),
        (
            "file-not-found",
            {SKILL: skill(body='```sh\nhas_tool || tool="${CLAUDE_SKILL_DIR}/a.sh"\n```\n')},
            {SKILL: skill(body='```sh\ntool="${CLAUDE_SKILL_DIR}/a.sh"\n```\n')},
        ),
        ("file-not-found", in_kit("See [it](../api/a.md)."), in_kit("See [it](../a.md).")),
        (
            "argument-clash",
            {SKILL: skill(body="For $ARGUMENTS:\n```sh\n# The title is $1.\n```\n")},
            {SKILL: skill(body="For $ARGUMENTS:\n```sh\ntitle=$1\n```\n")},
        ),
        ("personal-path", in_kit("Una ruta: `/Users/yo/tienda`."), in_kit("Run `cd /Users/yo/tienda`.")),
        ("personal-path", in_kit("Una ruta: `/Users/yo/tienda`."), in_kit("Read `/Users/yo/plan.md`.")),
        (
            "personal-path",
            {MANIFEST: '{"name": "kit", "description": "Una ruta: /Users/yo/tienda"}'},
            {".mcp.json": '{"mcpServers": {"db": {"command": "/Users/yo/tienda"}}}'},
        ),
        (
            "import-not-found",
            IMPORTS_A_RULE | {".claude/rules/api.md": "Use REST.\n"},
            IMPORTS_A_RULE | {".claude/rules/api.md": "---\npaths: ['**/*.md']\n---\nUse REST.\n"},
        ),
    ],
)
def test_what_is_often_harmless_stays_as_an_info(rule, doubtful, sure, tmp_path):
    assert rules_in(tmp_path / "doubtful", doubtful) == []
    assert rule in [finding.rule for finding in linter_at(tmp_path / "doubtful").check()]
    assert rules_in(tmp_path / "sure", sure) == [rule]


@pytest.mark.parametrize(
    ("test", "expected"), [("args.name === 'stop'", []), ("busy()", ["hook-cannot-block"])]
)
def test_a_subcommand_of_a_javascript_hook_may_be_for_another_caller(test, expected, project):
    script = f"""
        function read(words) {{ const out = {{}}; for (const word of words) out.name = word; return out }}
        const args = read(process.argv.slice(2))
        if ({test}) {{ if (!ready()) {{ console.error('Refusing to stop'); process.exit(2) }} }}
    """
    handler = {"type": "command", "command": 'node "$CLAUDE_PROJECT_DIR/state.js" save'}
    settings = json.dumps({"hooks": {"SessionEnd": [{"hooks": [handler]}]}})
    assert rules_in(project, {".claude/settings.json": settings, "state.js": script}) == expected


@pytest.mark.parametrize("lead", ["Current errors:", "Current syntax errors:"])
def test_the_block_tells_an_example_of_a_command_and_the_words_before_it_do_not(lead, tmp_path):
    for language, expected in (("", []), ("markdown", ["shell-example-runs"])):
        files = {SKILL: skill(body=f"{lead}\n```{language}\n!`git status`\n```\n")}
        assert rules_in(tmp_path / f"in-{language}", files) == expected


def test_an_edit_that_stops_reading_a_prompt_may_change_any_finding(project):
    write(project, PROMPT | in_kit("Follow agents/judge.md."))
    linter = linter_at(project)
    linter.check()
    assert linter.edit(str(project / KIT_COMMAND), skill()) is None
