"""What the real Claude Code makes of the mistakes in tests/lint/test_text_mistakes.py."""

import json

import pytest

from support.linting import faults, markdown, skill
from support.sandbox import clean_env, run_claude, write
from support.standin import StandIn, call

from .observe import in_turn, observe
from .real import start

KIT = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}', "kit/scripts/mark.sh": "echo MARK\n"}
ROOT = "CLAUDE_PLUGIN_ROOT"


@pytest.mark.parametrize(
    "code",
    [
        f'sh "${{{ROOT}}}/scripts/mark.sh"',
        f'sh "${{{ROOT}:-.}}/scripts/mark.sh"',
        f'sh "${ROOT}"/scripts/mark.sh',
        f'sh "${{{ROOT}}}/scripts/relay.sh"',
        f'{ROOT}="${{{ROOT}}}" sh "${{{ROOT}}}/scripts/relay.sh"',
        'test -n "$CLAUDE_SESSION_ID" && echo MA""RK',
        'test -n "${CLAUDE_SESSION_ID}" && echo MA""RK',
        "sh mark.sh",
    ],
)
def test_what_a_step_can_count_on(project, home, code):
    files = {
        "kit/commands/go.md": skill(body=f"```sh\n{code}\n```\n"),
        "kit/scripts/relay.sh": f'sh "${ROOT}/scripts/mark.sh"\n',
    }
    found = faults(project, KIT | files)
    replies = [call("Skill", {"skill": "kit:go"})]

    def respond(request):
        if len(standin.requests) == 2:  # Claude runs the block as it was given.
            replies.append(call("Bash", {"command": request.text.split("```sh\n")[-1].partition("\n")[0]}))
        return in_turn(replies)(request)

    with StandIn(respond) as standin:
        options = ("--plugin-dir=kit", "--allowedTools=Bash,Skill")
        run_claude("-p", "x", *options, cwd=project, env=clean_env(home, standin))
    assert len(standin.requests) == 3
    assert ("MARK" in json.dumps(standin.requests[-1].body["messages"])) != bool(found)


@pytest.mark.parametrize("typed", ["/kit:git:push", "/git:push"])
def test_a_subfolder_is_no_prefix(project, home, standin, typed):
    files = {
        "kit/commands/git/push.md": markdown("description: Pushes.", body="MARK"),
        "kit/commands/go.md": markdown("description: Goes.", body=f"Run {typed}."),
    }
    found = faults(project, KIT | files)
    run_claude("-p", typed, "--plugin-dir=kit", cwd=project, env=clean_env(home, standin))
    assert any("MARK" in request.text for request in standin.requests) != bool(found)


@pytest.mark.parametrize(
    "lines",
    [["when-to-use: MARK"], ["whenToUse: MARK"], ["description: Audits.", "when-to-use: MARK"]],
    ids=str,
)
def test_what_stands_in_for_the_description_of_a_plugins_agent(project, lines):
    found = faults(project, KIT | {"kit/agents/a.md": markdown(*lines)})
    assert ("MARK" in start(project, "--plugin-dir=kit").agent_text) != bool(found)


def test_a_plain_skill_needs_no_approval(project, home):
    write(project, {".claude/skills/a/SKILL.md": skill()})
    assert [seen.decision for seen in observe(project, [("Skill", {"skill": "a"})], home=home)] == ["allow"]
