"""Mistakes that a sample of public fix commits and reports showed us to miss, each with a correct twin."""

import json

import pytest

from support.fixes import check_fixes
from support.hooks import SETTINGS, command, on
from support.linting import agent, faults, markdown, marketplace, rules_in, skill

KIT = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}'}
AGENT, SKILL, HOOKS = ".claude/agents/watch.md", "kit/skills/sort/SKILL.md", "kit/hooks/hooks.json"
LISTED = "### references/\n\n- **orders.md** - Ways to sort\n\n### Output\n\n- `sorted.md`\n"
SHELL = "#!/bin/sh\ndate\n"


def hooks(event, *handlers):
    return json.dumps({"hooks": on(event, *handlers)})


def guard(name, text):
    """A project whose one guard is this script."""
    return {SETTINGS: hooks("PreToolUse", command(f'"$CLAUDE_PROJECT_DIR/{name}"')), name: text}


def server(token):
    return agent("watch", "mcpServers:", f"  - db: {{command: db-server, env: {{MODE: '{token}'}}}}")


def reads_tool(source):
    return guard("guard.sh", f'#!/bin/sh\ninput=$(cat)\ntool={source}\n[ "$tool" != Bash ] || exit 2\n')


def ruby_guard(status):
    return guard(
        "guard.rb", f'#!/usr/bin/env ruby\nif STDIN.read =~ /rm/\n  warn "Blocked"\n  exit {status}\nend\n'
    )


def perl_guard(text):
    return guard("guard.pl", f'#!/usr/bin/perl\nif (<STDIN> =~ /rm/) {{ print STDERR "{text}"; exit(1); }}\n')


MISTAKES = {
    "a mode of `background`": (
        "key-without-effect",
        {AGENT: agent("watch", "run_mode: background")},
        {AGENT: agent("watch", "background: true", "category: background")},
    ),
    "the Agent tool's parameter as a key": (
        "unknown-key",
        {AGENT: agent("watch", "run_in_background: true")},
        {AGENT: agent("watch", "background: true")},
    ),
    "a variable in an agent's server": (
        "server-variable",
        {AGENT: server("${MODE}")},
        {AGENT: server("fast")},
    ),
    "a template's folder in a plugin's hook": (
        "hook-unset-variable",
        {HOOKS: hooks("Stop", command("sh", args=["{{hooksDir}}/tidy.sh"])), "kit/hooks/tidy.sh": SHELL},
        {SETTINGS: hooks("Stop", command("sh", args=["{{hooksDir}}/tidy.sh"]))},
    ),
    "an empty default for the tool's name": (
        "hook-unset-variable",
        reads_tool('"${CLAUDE_TOOL_NAME:-}"'),
        reads_tool('"${CLAUDE_TOOL_NAME:-}"\ntool=$(echo "$input" | jq -r .tool_name)'),
    ),
    "exit 1 in Ruby": ("hook-cannot-block", ruby_guard(1), ruby_guard(2)),
    "exit 1 in Perl": ("hook-cannot-block", perl_guard("Not allowed"), perl_guard("No log file")),
    "a skill as JSON": (
        "file-misplaced",
        {".claude/skills/sort/skill.json": '{"description": "Sorts."}'},
        {
            ".claude/skills/sort/skill.json": '{"description": "Sorts."}',
            ".claude/skills/sort/SKILL.md": skill(),
        },
    ),
    "a flat skill in a catalog": (
        "file-misplaced",
        {"skills/sort/SKILL.md": skill(), "skills/tag.md": markdown("description: Tags. Use it.")},
        {"skills/sort/SKILL.md": skill(), "skills/guide.md": "# Guide\n", "app/skills/tag.md": skill()},
    ),
    "its own folder at home": (
        "path-not-installed",
        {SKILL: skill(body='```bash\nHERE="$HOME/.claude/skills/sort"\n```\n')},
        {SKILL: skill(body='```bash\nOTHER="$HOME/.claude/skills/tag"\n```\n')},
    ),
    "a list under a folder's name": (
        "file-not-found",
        {SKILL: skill(body=LISTED)},
        {SKILL: skill(body=LISTED), "kit/skills/sort/references/orders.md": "By date.\n"},
    ),
}


def test_a_readmes_settings_need_a_marketplace(project):
    source = {"kit": {"source": {"source": "github", "repo": "acme/kit"}}}
    readme = f"```json\n{json.dumps({'extraKnownMarketplaces': source})}\n```\n"
    files = {".claude-plugin/plugin.json": '{"name": "kit"}', "README.md": readme}
    assert rules_in(project, files) == ["install-command"]
    catalog = marketplace({"name": "kit", "source": "./"})
    assert rules_in(project, {".claude-plugin/marketplace.json": catalog}) == []


def test_an_agents_server_gets_its_headers_filled_in(project):
    remote = {"db": {"type": "http", "url": "https://example.com", "headers": {"X-Key": "${KEY}"}}}
    assert rules_in(project, {AGENT: agent("watch", f"mcpServers: {json.dumps([remote])}")}) == []


@pytest.mark.parametrize(("rule", "wrong", "right"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_is_found_and_its_twin_is_quiet(rule, wrong, right, tmp_path):
    assert {finding.rule for finding in faults(tmp_path / "wrong", KIT | wrong)} == {rule}
    assert faults(tmp_path / "right", KIT | right) == []
    check_fixes(tmp_path / "wrong", rule)
