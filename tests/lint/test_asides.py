"""A text that only speaks of a name or a path. Each case is a pair that differs only in the sign."""

import pytest

from support.linting import faults, linter_at, markdown, rules_in, skill

KIT = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}', "kit/skills/sort/SKILL.md": skill()}
SCRIPT = "${CLAUDE_SKILL_DIR}/scripts/run.sh"


def with_command(body):
    return KIT | {"kit/commands/go.md": markdown("description: Goes.", body=body + "\n")}


def with_script(body, name="sort"):
    folder = f".claude/skills/{name}"
    text = markdown(f"description: Does the {name}. Use when asked to.", body=body + "\n")
    return {f"{folder}/SKILL.md": text, f"{folder}/scripts/run.sh": "date\n"}


NAMES = {
    "planned": ("Run /kit:ship (planned).", "It is planned. Run /kit:ship."),
    "gone": ("/kit:ship was\nremoved in 2.0.", "Run /kit:ship.\n- The cache was removed."),
    "what it works on": ("/kit:ship (removed)", "Run /kit:ship to list the files that were removed."),
    "an adjective": ("| /kit:ship | Ships | Planned |", "Run /kit:ship on the planned changes."),
    "an old name": ("It was formerly the separate /kit:ship.", "Find deprecated calls with /kit:ship."),
    "a step's heading": ("## 4. Roadmap\n\nRun /kit:ship.", "## Write roadmap\n\nRun /kit:ship."),
    "denied": ("There is no `/kit:ship`.", "There is no undo for `/kit:ship`."),
    "marked wrong": ("- Wrong: /kit:ship", "- Wrong tag: run /kit:ship"),
    "banned": ("Never run `/kit:ship`.", "Never skip `/kit:ship`."),
    "optional": ("Run /kit:ship if it is installed.", "Run /kit:ship if git is installed."),
    "a list of plans": ("Future work:\n\n- /kit:ship", "Future work:\n\n- Tags\n\nSteps:\n\n- /kit:ship"),
    "a section of plans": ("## Roadmap\n\nRun /kit:ship.", "## Roadmap\n\n## Steps\n\nRun /kit:ship."),
    "a title": ("## Roadmap\n\nRun /kit:ship.", "# Roadmap\n\nRun /kit:ship."),
    "a block marked wrong": ("Bad:\n```\n/kit:ship\n```", "Then:\n```\n/kit:ship\n```"),
}


@pytest.mark.parametrize(("aside", "meant"), NAMES.values(), ids=NAMES)
def test_a_name_in_an_aside_is_an_info(aside, meant, tmp_path):
    assert rules_in(tmp_path / "aside", with_command(aside)) == []
    assert "reference-not-found" in [finding.rule for finding in linter_at(tmp_path / "aside").check()]
    assert rules_in(tmp_path / "meant", with_command(meant)) == ["reference-not-found"]


def test_an_aside_does_not_excuse_another_mention(project):
    [finding] = faults(project, with_command("There is no /kit:ship.\n\nRun /kit:ship."))
    assert finding.rule == "reference-not-found"


@pytest.mark.parametrize(("test", "expected"), [("-f", []), ("-n", ["file-not-found"])])
def test_a_file_that_is_tested_for_may_be_absent(test, expected, project):
    body = f'```sh\n[ {test} "${{CLAUDE_PLUGIN_ROOT}}/scripts/extra.sh" ] && echo yes\n```'
    assert rules_in(project, with_command(body)) == expected


def test_an_inline_command_runs_whatever_is_said_of_it(project):
    assert "variable-unset" in rules_in(project, with_script("Deprecated: !`cat $CLAUDE_SKILL_DIR/a.md`"))


def test_a_script_needs_no_run_bit_where_the_text_gives_its_interpreter(tmp_path):
    body = f"Run `{SCRIPT}` first."
    assert rules_in(tmp_path / "a", with_script(f"{body}\n\n```sh\nbash {SCRIPT}\n```")) == []
    assert rules_in(tmp_path / "b", with_script(body)) == ["script-not-executable"]


def test_a_test_does_not_excuse_a_variable_that_is_never_set(project):
    body = '```sh\n[ -f "$CLAUDE_SKILL_DIR/scripts/run.sh" ] && echo yes\n```'
    assert rules_in(project, with_script(body)) == ["variable-unset"]
