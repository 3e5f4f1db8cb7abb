"""Parts of a repository that look like mistakes and change nothing, each beside a twin that does."""

import json

import pytest

from skillhone.lint.folding import folded
from support.linting import agent, faults, marketplace, rules_in, skill

HUNK = "<<<<<<< HEAD\nOne.\n=======\nTwo.\n>>>>>>> other\n"
MANIFEST = ".claude-plugin/plugin.json"


@pytest.mark.parametrize(
    ("body", "rules"),
    [
        (f"```markdown\nShow it so:\n```\n{HUNK}```\nThen ask.\n```\n", []),
        (f"```sh\nmake\n```\n{HUNK}", ["merge-conflict"]),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_conflict_in_a_nested_sample(project, body, rules, ending):
    text = skill(body=body).replace("\n", ending).encode()
    assert rules_in(project, {".claude/skills/merge/SKILL.md": text}) == rules


@pytest.mark.parametrize(
    ("source", "rules"), [("./all", []), ("./all/sort", ["plugin-unlisted", "plugin-path"])]
)
def test_a_manifest_inside_a_bundle_is_not_read(project, source, rules):
    files = {
        ".claude-plugin/marketplace.json": marketplace({"name": source.rpartition("/")[2], "source": source}),
        f"all/{MANIFEST}": json.dumps({"name": "all", "skills": ["./sort/"]}),
        f"all/sort/{MANIFEST}": json.dumps({"name": "sort", "skills": ["./SKILL.md"]}),
        "all/sort/SKILL.md": skill(),
    }
    assert rules_in(project, files) == rules


@pytest.mark.parametrize(("folder", "rules"), [("skills/web/audit/agents", []), ("agents", ["unknown-key"])])
def test_the_prompts_of_a_skill_in_a_category_are_no_agents(project, folder, rules):
    files = {
        "skills/web/audit/SKILL.md": skill(),
        f"{folder}/probe.md": agent("probe", "allowed_tools: Read"),
    }
    assert rules_in(project, files) == rules


def test_a_home_made_format_of_hooks_is_one_finding(project):
    hooks = {name: {"run": "make"} for name in ("audit", "publish", "tidy")}
    found = faults(project, {MANIFEST: '{"name": "kit"}', "hooks/hooks.json": json.dumps({"hooks": hooks})})
    assert (len(found), [finding.rule for finding in folded(found)]) == (3, ["hook-unknown-event"])


def kit(files):
    return {MANIFEST: '{"name": "kit"}'} | files


@pytest.mark.parametrize(("prompts", "rules"), [(True, []), (False, ["hook-cannot-block"])])
def test_a_script_may_refuse_on_another_event(project, prompts, rules):
    run = {"type": "command", "command": 'bash "${CLAUDE_PLUGIN_ROOT}/a.sh"'}
    hooks = {"PreToolUse": [{"hooks": [run | {"async": True}]}]}
    hooks |= {"UserPromptSubmit": [{"hooks": [run]}]} if prompts else {}
    script = "if grep -q secret; then echo No. >&2; exit 2; fi\n"
    assert rules_in(project, kit({"hooks/hooks.json": json.dumps({"hooks": hooks}), "a.sh": script})) == rules


@pytest.mark.parametrize(("name", "rules"), [("acme", []), ("acne", ["install-command"])])
@pytest.mark.parametrize("mark", "。，：")
def test_an_install_step_ends_at_a_full_width_mark(project, name, rules, mark):
    readme = f"/plugin marketplace add acme/acme\n/plugin install kit@{name}{mark}然后重启\n"
    files = {
        ".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./"}),
        "README.md": readme,
    }
    assert rules_in(project, kit(files | {"skills/go/SKILL.md": skill()})) == rules


@pytest.mark.parametrize(("more", "rules"), [("It needs /other:setup.", []), ("", ["call-wrong-prefix"])])
def test_a_namesake_in_a_plugin_that_has_other_commands(project, more, rules):
    body = f"Run /other:review for a second view.\n\n{more}\n"
    assert rules_in(project, kit({"skills/review/SKILL.md": skill(body=body)})) == rules


@pytest.mark.parametrize(
    ("folder", "rules"), [("${CLAUDE_PLUGIN_ROOT}", []), ("web", ["path-not-installed"])]
)
def test_a_text_that_first_goes_to_its_plugin(project, folder, rules):
    body = f'```sh\ncd "{folder}"\n```\n{"Take care. " * 40}\n```sh\npython3 scripts/sort.py\n```\n'
    assert rules_in(project, kit({"skills/go/SKILL.md": skill(body=body), "scripts/sort.py": ""})) == rules


@pytest.mark.parametrize(("first", "rules"), [("Load the `style` skill.", []), ("", ["path-not-installed"])])
def test_a_command_that_loads_the_skill_knows_its_folder(project, first, rules):
    files = {"skills/style/SKILL.md": skill(), "skills/style/references/names.md": "Short ones.\n"}
    command = f"---\ndescription: Tidies the code.\n---\n{first}\n\nRead `references/names.md`.\n"
    assert rules_in(project, kit(files | {"commands/tidy.md": command})) == rules


def test_options_that_no_manifest_declares_are_one_finding(project):
    server = {"command": "db", "env": {name: f"${{user_config.{name}}}" for name in ("host", "port")}}
    found = faults(project, kit({".mcp.json": json.dumps({"mcpServers": {"db": server}})}))
    assert (len(found), [finding.rule for finding in folded(found)]) == (2, ["server-variable"])


def test_it_is_the_user_who_loses_a_cut_hint(project):
    (finding,) = faults(project, {".claude/skills/go/SKILL.md": skill("argument-hint: fix #issue now")})
    assert "the user never sees" in finding.message


GUARD = {"type": "command", "command": 'bash "${CLAUDE_PLUGIN_ROOT}/a.sh"'}
TWO_TOOLS = [{"matcher": "Bash", "hooks": [GUARD | {"async": True}]}, {"matcher": "Write", "hooks": [GUARD]}]
RUN = "```sh\npython3 scripts/sort.py\n```\n"
STILL_WRONG = [
    (
        "path-not-installed",
        {
            "commands/go.md": "Use the sort skill.\n```sh\npython3 skills/sort/run.py\n```\n",
            "skills/sort/SKILL.md": skill(),
            "skills/sort/run.py": "",
        },
    ),
    (
        "call-wrong-prefix",
        {"commands/docs/sync.md": "---\ndescription: Syncs.\n---\nRun /docs:sync, and then /docs:build.\n"},
    ),
    (
        "hook-cannot-block",
        {
            "hooks/hooks.json": json.dumps({"hooks": {"PreToolUse": TWO_TOOLS}}),
            "a.sh": "if grep -q secret; then echo No. >&2; exit 2; fi\n",
        },
    ),
    ("merge-conflict", {"skills/go/SKILL.md": skill(body=f"```markdown\n# Title\n```\n{HUNK}Go on.\n")}),
    (
        "path-not-installed",
        {
            "skills/go/SKILL.md": skill(body=RUN + 'Then `cd "${CLAUDE_PLUGIN_ROOT}"`.\n'),
            "scripts/sort.py": "",
        },
    ),
    (
        "path-not-installed",
        {"skills/go/SKILL.md": skill(body="Run `npm test`.\n```sh\nnode lib/a.js\n```\n"), "lib/a.js": ""},
    ),
    (
        "skill-duplicate",
        {
            "skills/deploy/SKILL.md": skill(body="Ship it with care.\n" * 20),
            "commands/deploy.md": "---\ndescription: Undoes it.\n---\nRoll back the `deploy` branch.\n",
        },
    ),
]


@pytest.mark.parametrize(("rule", "files"), STILL_WRONG)
def test_what_only_resembles_an_excuse(project, rule, files):
    assert rules_in(project, kit(files)) == [rule]
