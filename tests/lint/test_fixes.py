import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillhone.base.errors import SkillhoneError
from skillhone.claude.disk.workspace import Workspace
from skillhone.lint import fixes
from skillhone.lint.config import Config
from skillhone.lint.linter import Linter
from support.fixes import linter_at
from support.linting import agent, faults, markdown, marketplace, skill
from support.sandbox import write

SKILL = ".claude/skills/triage/SKILL.md"
SETTINGS = ".claude/settings.json"
MANIFEST = "kit/.claude-plugin/plugin.json"
CATALOG = ".claude-plugin/marketplace.json"
GRANTING_SKILL = {"kit/skills/a/SKILL.md": skill("allowed-tools: Bash")}


def fixed(project, files, unsafe=False):
    """The fixed text of the first file."""
    write(project, files)
    return fixes.fix_file(linter_at(project), str(project / next(iter(files))), unsafe=unsafe).after


@pytest.mark.parametrize(
    "files",
    [
        {SKILL: skill("allowed_tools: Bash")},
        {SKILL: skill("allowed-tools: bash")},
        {SKILL: skill("allowed-tools: Read, mcp__db__drop(*)")},
        {SKILL: markdown('description: "Flaky" jobs.', "allowed-tools: Bash")},
        {SKILL: "\n" + skill("allowed-tools: Bash")},
        {".claude/agents/a.md": agent("a", "permissionMode: bypass-permissions")},
        {".claude/agents/404.md": agent("404", "permissionMode: acceptEdits")},
        {SETTINGS: '{"permissions": {"allow": ["Bash"],}}'},
        {SETTINGS: '{"cleanupPeriodDays": "3", "permissions": {"defaultMode": "acceptEdits"}}'},
        {SETTINGS: '{"enabledPlugins": {"kit@acme": true},}'},
        {MANIFEST: '{"name": "kit", "version": 1.0}'} | GRANTING_SKILL,
        {CATALOG: marketplace({"name": "kit", "source": "../kit"})} | GRANTING_SKILL,
        {CATALOG: marketplace({"name": "kit", "source": "./kit/.claude-plugin"})} | GRANTING_SKILL,
        {CATALOG: marketplace({"name": "kit", "source": {"source": "github", "repo": "a/b"}, "version": 1})},
        {CATALOG: marketplace({"name": "kit", "source": "kit"})} | GRANTING_SKILL,
        {
            CATALOG: marketplace({"name": "kit", "source": "kit"}),
            "kit/.mcp.json": '{"db": {"command": "date"}}',
        },
        {MANIFEST: '{"name": "kit",}', "kit/monitors/monitors.json": '[{"name": "a", "command": "date"}]'},
        {SKILL: skill("allowed-tools: Bash", "paths: ./logs/**")},
        # The plugin still loads with --plugin-dir.
        {
            "kit/skills/a/SKILL.md": skill("allowed_tools: Bash"),
            CATALOG: marketplace({"name": "kit", "source": "./kit", "tags": 1}),
        },
    ],
)
def test_a_fix_that_brings_a_grant_into_effect_is_unsafe(files, project):
    text = next(iter(files.values()))
    assert fixed(project, files) == text
    assert fixed(project, files, unsafe=True) != text


def test_safe_fixes_do_not_revive_a_grant_together(project):
    text = '{"cleanupPeriodDays": "3", "disableAllHooks": "false", "permissions": {"allow": ["Bash"]}}'
    after = fixed(project, {SETTINGS: text})
    assert '"3"' in after or '"false"' in after


def test_a_fix_that_revives_only_deny_rules_is_safe(project):
    assert (
        fixed(project, {SETTINGS: '{"permissions": {"deny": ["Bash"],}}'})
        == '{"permissions": {"deny": ["Bash"]}}'
    )


def test_a_fix_keeps_comments_order_line_endings_and_the_bom(project):
    text = (
        "\ufeff---\r\n# mine\r\ncontext: Fork  # why\r\ndescription: Reads #ops. "
        "Use when é😀.\r\n---\r\nBody\r\n"
    )
    assert fixed(project, {SKILL: text}) == (
        "\ufeff---\r\n# mine\r\ncontext: fork  # why\r\n"
        'description: "Reads #ops. Use when é😀."\r\n---\r\nBody\r\n'
    )


def test_a_version_keeps_its_digits(project):
    assert (
        fixed(project, {MANIFEST: '{"name": "kit", "version": 1.10}'}) == '{"name": "kit", "version": "1.10"}'
    )


def test_writing_keeps_the_mode_and_both_kinds_of_link(project):
    real = write(project, {"shared.md": skill("context: Fork")}) / "shared.md"
    real.chmod(0o640)
    (project / "twin.md").hardlink_to(real)
    (project / SKILL).parent.mkdir(parents=True)
    (project / SKILL).symlink_to(real)
    fixes.write(fixes.fix_file(linter_at(project), str(project / SKILL)))
    assert (project / SKILL).is_symlink()
    assert (project / "twin.md").read_text() == real.read_text() == skill("context: fork")
    assert real.stat().st_mode & 0o777 == 0o640


def test_a_file_that_is_not_utf8_is_never_rewritten(project):
    content = skill("context: Fork", body="café").encode("latin-1")
    write(project, {SKILL: content})
    with pytest.raises(SkillhoneError, match="not valid UTF-8"):
        fixes.write(fixes.fix_file(linter_at(project), str(project / SKILL)))
    assert (project / SKILL).read_bytes() == content


WORDS = [
    "log",
    "#12",
    "when:",
    '"a"',
    "it's",
    "&x",
    "!y",
    "[z]",
    "{k}",
    "*",
    "\\d",
    "é😀",
    "-",
    "|",
    "@b",
    "\n ",
    "\n",
]


def test_two_slips_for_one_key_do_not_become_a_duplicate(project):
    after = fixed(project, {SKILL: skill("when-to-use: At night.", "whenToUse: By day.")})
    assert after == skill("when_to_use: At night.", "whenToUse: By day.")


def test_a_placeholder_that_is_only_quoted_is_left_as_written(project):
    text = skill(body="Other agents write `{{args}}`.\n")
    assert fixed(project, {SKILL: text}) == text


def test_a_command_under_the_type_prompt_has_two_readings(project):
    text = '{"hooks": {"Stop": [{"hooks": [{"type": "prompt", "command": "make check"}]}]}}'
    assert fixed(project, {SETTINGS: text}) == text


@given(
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=7), st.sampled_from(["\n", "\r\n"]), st.booleans()
)
def test_fixing_a_description_loses_no_word_and_settles(words, newline, unsafe):
    root = Path("/nowhere").resolve()
    path = str(root / SKILL)
    text = markdown("description: " + " ".join(words), "model: haiku").replace("\n", newline)

    def fix(content):
        return fixes.fix_file(Linter(Workspace(root, {path: content}), Config()), path, unsafe=unsafe).after

    after = fix(text)
    assert fix(after) == after
    assert [c for c in after if c.isalnum()] == [c for c in text if c.isalnum()]
    assert after.count("\n") == after.count(newline)
    if after != text:
        assert Workspace(root, {path: after}).component(path).fields["model"] == "haiku"


def test_safe_fixes_in_two_files_do_not_revive_a_plugin_together(project):
    handler = '{"type": "command", "command": "true", "timeout": "5"}'
    files = {
        MANIFEST: '{"name": "kit", "version": 1.0}',
        "kit/hooks/hooks.json": f'{{"hooks": {{"PreToolUse": [{{"hooks": [{handler}]}}]}}}}',
    }
    write(project, files | GRANTING_SKILL)
    done = fixes.fix_files(linter_at(project), [str(project / name) for name in files])
    assert [each.after != each.before for each in done] == [True, False]


@pytest.mark.parametrize("key", ["_env", "__disableAllHooks", "env_", "#env"])
def test_a_parked_setting_is_left_alone(key, project):
    value = "true" if "Hooks" in key else '{"STAGE": "dev"}'
    text = f'{{"{key}": {value}}}'
    assert fixed(project, {SETTINGS: text}, unsafe=True) == text
    assert faults(project) == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_fix_inside_a_block_keeps_the_block_and_its_comment(newline, project):
    def with_command(path):
        head = ("hooks:", "  Stop:", "    - hooks:", "        - type: command")
        block = ("          command: | # note", "            date", f"            ls {path}")
        return skill(*head, *block).replace("\n", newline)

    after = fixed(project, {SKILL: with_command("$CLAUDE_PROJECT_DIR/logs")}, unsafe=True)
    assert after in (with_command('"$CLAUDE_PROJECT_DIR"/logs'), with_command('"$CLAUDE_PROJECT_DIR/logs"'))


CONFLICT = "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> other\n"


@pytest.mark.parametrize(
    "files",
    [
        {SKILL: "---\nname: triage\n" + CONFLICT.format("description: One.", "description: Two.") + "---\n"},
        {SKILL: skill("context: Fork", body=CONFLICT.format("One.", "Two.")).replace("\n", "\r\n")},
        {SETTINGS: "{\n" + CONFLICT.format('"model": "opus",', '"model": "haiku",') + "}"},
    ],
)
def test_a_merge_conflict_is_the_only_finding_and_stops_every_fix(files, project):
    assert fixed(project, files, unsafe=True) == next(iter(files.values()))
    assert [finding.rule for finding in faults(project)] == ["merge-conflict"]


def test_markers_in_a_code_block_are_no_finding_and_still_stop_the_fixes(project):
    text = skill("context: Fork", body="```\n" + CONFLICT.format("One.", "Two.") + "```\n")
    assert fixed(project, {SKILL: text}, unsafe=True) == text
    assert [finding.rule for finding in faults(project)] == ["skill-value"]


def test_skills_in_folders_of_one_name_are_not_all_given_that_name(project):
    text = skill("name: Log Triage")
    assert fixed(project, {"triage/.claude/skills/main/SKILL.md": text}, unsafe=True) == text


def test_an_unused_suppression_may_be_needed_in_another_checkout(project):
    text = skill(body="<!-- skillhone: ignore[file-not-found] -->\nRead [the table](built.md).\n")
    assert fixed(project, {SKILL: text, ".claude/skills/triage/built.md": ""}) == text


def test_a_title_names_what_the_last_of_several_fixes_starts(project):
    text = (
        '{"includeCoAuthoredBy": "true", "spinnerTipsEnabled": "false", "permissions": {"allow": ["Bash"]}}'
    )
    write(project, {SETTINGS: text})
    done = fixes.fix_file(linter_at(project), str(project / SETTINGS), unsafe=True)
    assert [(finding.fix.title, finding.fix.safe) for finding in done.findings] == [
        ("Write `true`", True),
        ("Write `false`, which puts into effect the allow rule `Bash`", False),
    ]


@pytest.mark.parametrize("rule", ["Bash(api:security-*)", "Bash(git -C :* diff:*)"])
def test_no_rule_is_offered_that_would_match_no_command(rule, project):
    text = f'{{"permissions": {{"allow": ["{rule}"]}}}}'
    assert fixed(project, {SETTINGS: text}, unsafe=True) == text
    assert [finding.rule for finding in faults(project)] == ["permission-dead-rule"]


def test_single_quotes_that_a_program_needs_stay(project):
    handler = {"type": "command", "command": "envsubst '$CLAUDE_PROJECT_DIR' < notes.txt"}
    text = json.dumps({"hooks": {"Stop": [{"hooks": [handler]}]}})
    assert fixed(project, {SETTINGS: text}, unsafe=True) == text
