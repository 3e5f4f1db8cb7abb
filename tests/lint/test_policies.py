import json
import re
import tomllib

import jsonschema
import pytest

from skillhone.base.errors import SkillhoneError
from skillhone.lint.config_search import load_config
from support.fixes import linter_at
from support.git import git
from support.linting import agent, marketplace, skill
from support.sandbox import REPOSITORY, write

SKILL = "ops/skills/deploy/SKILL.md"
AGENT = "ops/agents/helper.md"
MANIFEST = "ops/.claude-plugin/plugin.json"
CATALOG = ".claude-plugin/marketplace.json"
SETTINGS = ".claude/settings.json"
KINDS = {SKILL: "skill", AGENT: "agent", MANIFEST: "plugin", CATALOG: "marketplace", SETTINGS: "settings"}
ENTRY = {"name": "ops", "source": "./ops", "version": "1.0.0"}
FILES = {CATALOG: marketplace(ENTRY), MANIFEST: '{"name": "ops"}', SKILL: skill()}


def policy(terms, name="house"):
    return f'[[policy]]\nname = "{name}"\nmessage = "Ask the team."\n{terms}\n'


def said(project, terms, files):
    write(project, FILES | files | {"skillhone.toml": policy(terms)})
    findings = [finding for finding in linter_at(project).check() if finding.rule == "house"]
    return [finding.message.removesuffix(" Ask the team.") for finding in findings]


CASES = [
    (
        'require-fields = ["metadata.owner"]',
        SKILL,
        skill("metadata: {owner: me}"),
        skill("metadata: {owner: ''}"),
        "`metadata.owner` is missing.",
    ),
    (
        'require_fields = ["plugins.*.tags"]',
        CATALOG,
        marketplace(ENTRY | {"tags": []}),
        marketplace(ENTRY),
        "`plugins.*.tags` is missing.",
    ),
    ('forbid-fields = ["context"]', SKILL, skill(), skill("context: fork"), "`context` is not allowed."),
    (
        "fields.model.pattern = 'haiku|sonnet'",
        SKILL,
        skill(),
        skill("model: sonnet[1m]"),
        "`model` has `sonnet[1m]`, which does not match `haiku|sonnet`.",
    ),
    (
        "fields.name.max-length = 3",
        SKILL,
        skill("name: é😀x"),
        skill("name: four"),
        "`name` has 4 characters, more than 3.",
    ),
    (
        "fields.tags.min-length = 2",
        SKILL,
        skill("tags: [a, b]"),
        skill("tags: [long]"),
        "`tags` has 1 item, fewer than 2.",
    ),
    (
        'fields.tools.type = "list"',
        AGENT,
        agent("helper", "tools: [Read]"),
        agent("helper", "tools: Read"),
        "`tools` must be of the type `list`.",
    ),
    (
        'fields.name.same-as = "path"',
        AGENT,
        agent("helper"),
        agent("aide"),
        "`name` differs from the name in the path, `helper`.",
    ),
    (
        'fields.version.same-as = "marketplace"',
        MANIFEST,
        '{"version": "1.0.0"}',
        '{"version": "2.0.0"}',
        "`version` is `1.0.0` in the marketplace's entry.",
    ),
    ("name-pattern = 'de.*'", SKILL, skill(), skill("name: ship"), "The name `ship` does not match `de.*`."),
    (
        'require-headings = ["## Usage"]',
        SKILL,
        skill(body="## usage \n"),
        skill(body="# Usage\n```\n## Usage\n```\n"),
        "The heading `## Usage` is missing.",
    ),
    (
        "require-text = ['^Owner: \\w+$']",
        SKILL,
        skill(body="Owner: me\n"),
        skill(body="No Owner: me\n"),
        "No text matches `^Owner: \\w+$`.",
    ),
    (
        "forbid-text = ['/home/\\w+$']",
        SKILL,
        skill(),
        skill(body="😀\n\nSee /home/me\n"),
        "`/home/me` is not allowed.",
    ),
    (
        'forbid-tools = ["Bash"]',
        SKILL,
        skill("allowed-tools: Read"),
        skill("allowed-tools: Bash(ls)"),
        "`Bash(ls)` is not allowed.",
    ),
    (
        'forbid-tools = ["Bash(*)"]',
        SKILL,
        skill("allowed-tools: Bash(ls *)"),
        skill("allowed-tools: Bash"),
        "`Bash` is not allowed.",
    ),
    (
        'forbid-tools = ["Bash(git push *)"]',
        SETTINGS,
        '{"permissions": {"allow": ["Bash(ls)"], "deny": ["Bash"]}}',
        '{"permissions": {"allow": ["Bash(git:*)"]}}',
        "`Bash(git:*)` is not allowed.",
    ),
    (
        'forbid-tools = ["mcp__db__*"]',
        SKILL,
        skill("allowed-tools: mcp__dbx__a"),
        skill("allowed-tools: mcp__db"),
        "`mcp__db` is not allowed.",
    ),
    (
        'forbid-tools = ["Write"]',
        AGENT,
        agent("helper", "disallowedTools: Write"),
        agent("helper"),
        "This agent gets every tool, and so `Write`.",
    ),
    ("max-lines = 4", SKILL, skill(), skill(body="a\nb"), "The file has 5 lines, more than 4."),
    (
        "max-body-length = 3",
        SKILL,
        skill(body="a\nb\n"),
        skill(body="abcd"),
        "The body has 4 characters, more than 3.",
    ),
    ("min-body-length = 2", SKILL, skill(), skill(body="a"), "The body has 1 character, fewer than 2."),
]


@pytest.mark.parametrize(("terms", "path", "good", "bad", "message"), CASES)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_check(project, terms, path, good, bad, message, newline):
    terms = f'kinds = ["{KINDS[path]}"]\n{terms}'
    assert said(project, terms, {path: good.replace("\n", newline)}) == []
    assert said(project, terms, {path: bad.replace("\n", newline)}) == [message]


def test_forbidden_text_can_have_exceptions(project):
    terms = "forbid-text = ['/home/\\w+']\nallow-text = ['/home/vscode']"
    assert said(project, terms, {SKILL: skill(body="/home/vscode /home/me")}) == [
        "`/home/me` is not allowed."
    ]


def test_files_and_paths(project):
    terms = 'kinds = ["skill", "plugin"]\nrequire-files = ["README.md"]\nforbid-files = ["tmp"]'
    files = {"ops/README.md": "", "ops/tmp/a": ""}
    assert said(project, terms, files) == ["`tmp` is not allowed.", "`README.md` is missing."]
    assert said(project, f'{terms}\npaths = ["ops/", "!ops/skills/"]', files) == ["`tmp` is not allowed."]


def test_no_pattern_can_hang_a_run(project):
    terms = "forbid-text = ['(a+)+b', '(a|aa)*c$']\nfields.description.pattern = '(.*)*x'"
    assert len(said(project, terms, {SKILL: skill(body="a" * 500_000)})) == 1


def test_a_pattern_that_runs_out_of_time_says_so(project, monkeypatch):
    monkeypatch.setattr("skillhone.lint.policies.patterns._MAX_SECONDS", -1)
    assert said(project, "forbid-text = ['o']", {}) == [
        "The pattern `o` is too slow on this file. Simplify it."
    ]


@pytest.mark.parametrize(
    ("config", "reason"),
    [
        (policy("forbid-text = ['(']"), "not valid in RE2"),
        (policy("fields.name.pattern = '(?=a)'"), "no look-around"),
        (policy("forbid-text = ['a*']"), "matches empty text"),
        (policy(f"forbid-text = ['{'[ab]{999}' * 6}']"), "too large"),
        (policy(""), "checks nothing"),
        (policy("max-line = 3"), "Did you mean `max-lines`"),
        (policy('max-lines = 3\nkinds = ["skills"]'), "Did you mean `skill`"),
        (policy("max-lines = 3", "skill-name"), "name of another rule"),
        (policy("max-lines = 3") * 2, "name of another rule"),
        ('ignore = ["huose"]\n' + policy("max-lines = 3"), "Did you mean `house`"),
    ],
)
def test_a_faulty_policy_is_a_config_error(project, config, reason):
    write(project, {"skillhone.toml": config})
    with pytest.raises(SkillhoneError, match=reason):
        load_config(project)


def test_it_is_a_rule_like_any_other(project, skillhone):
    config = policy("forbid-text = ['TODO']\nrequire-fields = ['license']")
    write(project, FILES | {"skillhone.toml": config, SKILL: skill(body="TODO\n")})

    def found(*options):
        report = json.loads(skillhone("check", "--format=json", *options).stdout)
        return [(row["rule"], row["severity"]) for row in report["findings"] if row["severity"] != "info"]

    assert found() == found("--select=house") == [("house", "error")] * 2
    assert found("--ignore=hou*") == []
    assert "Ask the team." in skillhone("explain", "house").stdout
    assert "A house rule for skills." in skillhone("rules").stdout
    assert "A house rule for skills." in skillhone("check", "--format=sarif").stdout
    git(project, "init")
    git(project, "add", ".")
    assert found("--staged") == [("house", "error")] * 2

    write(project, {"skillhone.toml": 'severity.house = "warning"\n' + config})
    write(project, {SKILL: skill(body="TODO <!-- skillhone: ignore[house] -->\n")})
    assert found() == [("house", "warning")]
    skillhone("check", "--write-baseline")
    write(project, {SKILL: skill(body="Done.\n").replace("Groups", "Sorts")})
    assert found() == []
    write(project, {SKILL: skill(body="TODO\n")})
    assert found() == [("house", "warning")]


def test_the_manual_s_example_loads_and_fits_the_schema(project, skillhone):
    validator = jsonschema.Draft7Validator(json.loads(skillhone("schema").stdout))
    validator.check_schema(validator.schema)
    for page in ("configuration.md", "house-rules.md"):
        text = re.search(r"```toml\n(.*?)```", (REPOSITORY / "docs" / page).read_text(), re.S)[1]
        validator.validate(tomllib.loads(text))
        assert load_config(write(project, {"skillhone.toml": text})).policies
    for wrong in ({"selct": []}, {"severity": {"a": "fatal"}}, {"policy": [{"name": "a"}]}):
        assert not validator.is_valid(wrong)
