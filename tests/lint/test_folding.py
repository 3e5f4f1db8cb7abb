"""What one change mends is one finding in a report. Files that each need an edit each keep theirs."""

import json

import pytest

from skillhone.lint.folding import folded
from support.hooks import command, on
from support.linting import agent, faults, markdown, skill

KIT = {
    "kit/.claude-plugin/plugin.json": '{"name": "kit"}',
    "kit/agents/judge.md": markdown("name: judge", "description: Judges. Use at the end."),
}


def skills(*texts):
    """Each text is a line of frontmatter and a body."""
    return KIT | {
        f"kit/skills/s{number}/SKILL.md": markdown(f"description: Takes step {number}.", line, body=body)
        for number, (line, body) in enumerate(texts)
    }


HABITS = {
    "unknown-key": ("tools: Bash", "Go."),
    "description-split": ("Use when: a job fails.", "Go."),
    "tool-unknown": ("allowed-tools: MultiEdit", "Go."),
    "skill-model": ("model: default", "Go."),
    "argument-index": ("argument-hint: <file>", "Sort $1."),
    "placeholder-unknown": ("", "Sort {{args}}."),
    "call-not-found": ("", 'Start it with subagent_type: "judge".'),
    "cannot-ask-user": ("context: fork", "Confirm it with AskUserQuestion."),
    "file-not-found": ("", "See references/a.md, references/b.md and assets/c.md."),
}


@pytest.mark.parametrize(("rule", "text"), HABITS.items(), ids=HABITS)
def test_json_keeps_each_file_that_needs_its_own_edit(rule, text, project, skillhone):
    faults(project, skills(*[text] * 7))
    found = json.loads(skillhone("check", "--format", "json").stdout)["findings"]
    assert [finding["rule"] for finding in found if finding["severity"] != "info"] == [rule] * 7


@pytest.mark.parametrize("body", ["Then run /kit:tidy.", "Read `${CLAUDE_PLUGIN_ROOT}/shared/rules.md`."])
def test_one_thing_that_is_missing_is_one_finding(body, project):
    found = faults(project, skills(*[("", body)] * 3))
    (finding,) = folded(found)
    assert len(found) == 3
    assert finding.message.endswith("(The same in 2 more files, which --all lists.)")


@pytest.mark.parametrize(
    "texts",
    [
        [("tools: Bash", "Go."), ("user_invocable: false", "Go.")],
        [("", "Then run /kit:tidy."), ("", "Then run /kit:merge.")],
        [("", "See references/a.md."), ("", "See references/a.md.")],
    ],
)
def test_different_mistakes_stay_apart(texts, project):
    assert len(folded(faults(project, skills(*texts)))) == 2


def stop_hooks(*commands):
    return json.dumps({"hooks": on("Stop", *map(command, commands))})


def test_each_script_keeps_its_finding(project):
    files = {f"kit/{name}.sh": 'echo "$CLAUDE_TOOL_NAME" >> /tmp/tools.log\n' for name in "abc"}
    files["kit/hooks/hooks.json"] = stop_hooks(
        *(f'bash "${{CLAUDE_PLUGIN_ROOT}}/{name}.sh"' for name in "abc")
    )
    found = folded(faults(project, KIT | files))
    assert [finding.path for finding in found] == [str(project / "kit" / f"{name}.sh") for name in "abc"]


def test_a_finding_does_not_count_its_own_file_among_the_others(project):
    (finding,) = faults(project, skills(("", "Then run /kit:tidy.")))
    (shown,) = folded([finding, finding._replace(message="Again.")])
    assert shown.message.endswith("(The same in 1 more place, which --all lists.)")


def test_a_source_stands_for_its_built_copy(project):
    settings = stop_hooks('make "$CLAUDE_TOOL_NAME"')
    files = {f"{place}/.claude/settings.json": settings for place in ("dist", "src")}
    (finding,) = folded(faults(project, files))
    assert finding.path == str(project / "src/.claude/settings.json")


def test_a_name_that_repeats_its_prefix_is_one_finding(project):
    files = skills(*[("", "Spawn the `kit:cook` agent.")] * 2) | {"kit/agents/cook.md": agent("kit:cook")}
    assert [found.rule for found in folded(faults(project, files))].count("reference-not-found") == 1


def test_scripts_in_one_folder_that_lack_their_run_bit_are_one_finding(project):
    files = {f".claude/skills/a/scripts/{name}.sh": "date\n" for name in "ab"}
    files[".claude/skills/a/SKILL.md"] = skill(body="Run `scripts/a.sh`. Then run `scripts/b.sh`.\n")
    found = faults(project, files)
    assert (len(found), len(folded(found))) == (2, 1)
