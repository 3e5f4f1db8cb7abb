"""One habit of one author is one finding in a report, and two different mistakes stay two."""

import json

import pytest

from skillhone.lint.folding import folded
from support.hooks import command, on
from support.linting import agent, faults, markdown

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
    "reference-not-found": ("", "Then run /kit:tidy."),
    "cannot-ask-user": ("context: fork", "Confirm it with AskUserQuestion."),
    "file-not-found": ("", "See references/a.md, references/b.md and assets/c.md."),
}


@pytest.mark.parametrize(("rule", "text"), HABITS.items(), ids=HABITS)
def test_a_habit_is_one_finding(rule, text, project):
    found = faults(project, skills(text, text, text))
    assert len(found) == 3
    assert [finding.rule for finding in folded(found)] == [rule]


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


def test_agents_that_limit_their_shell_in_vain_are_one_finding(project):
    files = {f"agents/{name}.md": agent(name, "tools: Read, Bash(git *)") for name in "abc"}
    assert [finding.rule for finding in folded(faults(project, files))] == ["agent-tool-ignored"]


def stop_hooks(*commands):
    return json.dumps({"hooks": on("Stop", *map(command, commands))})


def test_a_habit_in_several_scripts_is_one_finding(project):
    files = {f"kit/{name}.sh": 'echo "$CLAUDE_TOOL_NAME" >> /tmp/tools.log\n' for name in "abc"}
    files["kit/hooks/hooks.json"] = stop_hooks(
        *(f'bash "${{CLAUDE_PLUGIN_ROOT}}/{name}.sh"' for name in "abc")
    )
    found = faults(project, KIT | files)
    assert [finding.path for finding in found] == [str(project / "kit" / f"{name}.sh") for name in "abc"]
    (finding,) = folded(found)
    assert finding.message.endswith("(The same in 2 more files, which --all lists.)")


def test_a_finding_does_not_count_its_own_file_among_the_others(project):
    (finding,) = faults(project, skills(("tools: Bash", "Go.")))
    (shown,) = folded([finding, finding._replace(message="Again.")])
    assert shown.message.endswith("(The same in 1 more place, which --all lists.)")
