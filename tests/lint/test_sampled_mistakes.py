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


def started(program, *arguments):
    servers = {"db": {"command": program, "args": arguments}}
    return {"kit/.mcp.json": json.dumps(servers), "kit/mcp/main.py": "print()\n"}


def reads_tool(source):
    return guard("guard.sh", f'#!/bin/sh\ninput=$(cat)\ntool={source}\n[ "$tool" != Bash ] || exit 2\n')


def ruby_guard(status):
    return guard(
        "guard.rb", f'#!/usr/bin/env ruby\nif STDIN.read =~ /rm/\n  warn "Blocked"\n  exit {status}\nend\n'
    )


def perl_guard(text):
    return guard("guard.pl", f'#!/usr/bin/perl\nif (<STDIN> =~ /rm/) {{ print STDERR "{text}"; exit(1); }}\n')


CATALOG = {".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"})}
PACKAGES = '{"dependencies": {"zod": "3"}}'
NODE = {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/mcp/main.mjs"]}
SCRIPT = {"kit/mcp/main.mjs": 'import fs from "fs";\nimport { z } from "zod";\n'}
NODE_SERVER = SCRIPT | {"kit/.mcp.json": json.dumps({"db": NODE})}
NODE_HOOK = SCRIPT | {HOOKS: hooks("Stop", {"type": "command", **NODE})}

IN_CLONE = "Run `sh ~/.claude/plugins/marketplaces/{}/kit/run.sh`.\n"
BESIDE = '```bash\n{}HERE="$(dirname "${{BASH_SOURCE[0]}}")"\nls "$HERE/skills"\nsh "$HERE/run.sh"\n```\n'
RUN = CATALOG | {"kit/run.sh": SHELL}
QUIETER = """#!/bin/sh\nnew=$(cat | jq '.tool_input.command += " -q"{}')\necho "$new"\n"""
UPDATE = ' | {hookSpecificOutput: {hookEventName: "PreToolUse", updatedInput: .tool_input}}'

MISTAKES = {
    "a server's script behind a shell": (
        "server-command",
        started("bash", "-c", "exec python3 mcp/main.py"),
        started("bash", "-c", 'cd "${CLAUDE_PLUGIN_ROOT}" && python3 mcp/main.py'),
    ),
    "a missing script behind a shell": (
        "server-command",
        started("sh", "-c", 'python3 "${CLAUDE_PLUGIN_ROOT}/main.py"'),
        started("sh", "-c", 'python3 "${CLAUDE_PLUGIN_ROOT}/mcp/main.py"'),
    ),
    "a server's own module": (
        "server-command",
        started("python3", "-m", "mcp.main"),
        started("python3", "-m", "db_server"),
    ),
    "the clone of another marketplace": (
        "path-not-installed",
        RUN | {SKILL: skill(body=IN_CLONE.format("acme-plugins"))},
        RUN | {SKILL: skill(body=IN_CLONE.format("acme"))},
    ),
    "a home folder in quotes": (
        "path-not-installed",
        RUN | {SKILL: skill(body='!"~/.claude/plugins/marketplaces/acme/kit/run.sh"\n')},
        RUN | {SKILL: skill(body='!"$HOME/.claude/plugins/marketplaces/acme/kit/run.sh"\n')},
    ),
    "a block that takes itself for a script": (
        "path-not-installed",
        RUN | {SKILL: skill(body=BESIDE.format(""))},
        RUN | {SKILL: skill(body=BESIDE.format("#!/bin/bash\n"))},
    ),
    "changed input that is printed back": (
        "hook-output-ignored",
        guard("quiet.sh", QUIETER.format("")),
        guard("quiet.sh", QUIETER.format(UPDATE)),
    ),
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
    "a server's package from a nested package.json": (
        "server-command",
        NODE_SERVER | {"kit/mcp/package.json": PACKAGES, "kit/mcp/package-lock.json": "{}"},
        NODE_SERVER | {"kit/package.json": PACKAGES, "kit/package-lock.json": "{}"},
    ),
    "a hook's package without a lockfile": (
        "hook-import-fails",
        NODE_HOOK | {"kit/package.json": PACKAGES},
        NODE_HOOK | {"kit/package.json": PACKAGES, "kit/scripts/prepare.sh": "#!/bin/sh\nnpm install\n"},
    ),
    "another program's variable for a plugin's root": (
        "server-variable",
        started("python3", "${PLUGIN_ROOT}/mcp/main.py"),
        started("python3", "${CLAUDE_PLUGIN_ROOT}/mcp/main.py"),
    ),
    "quotes around a server's script": (
        "server-command",
        started("python3", '"${CLAUDE_PLUGIN_ROOT}/mcp/main.py"'),
        started("python3", "${CLAUDE_PLUGIN_ROOT}/mcp/main.py", '"as it is"'),
    ),
    "a tilde before a server's script": (
        "server-command",
        started("node", "~/db/main.js"),
        started("db-server", "~/db"),
    ),
    "a server's own folder, from the project": (
        "server-command",
        started("uv", "run", "--directory", "./mcp", "main.py"),
        started("uv", "run", "--directory", "${CLAUDE_PLUGIN_ROOT}/mcp", "main.py"),
    ),
    "several commands in one rule": (
        "allowed-tools-dead-rule",
        {SKILL: skill("allowed-tools: Bash(mkdir, grep, sort:*)")},
        {SKILL: skill("allowed-tools: Bash(mkdir:*), Bash(grep:*), Bash(sort:*)")},
    ),
    "a gateway's name for a model": (
        "agent-model",
        {AGENT: agent("watch", "model: anthropic/claude-sonnet-4-6")},
        {AGENT: agent("watch", "model: claude-sonnet-4-6")},
    ),
    "an agent that a plugin lacks, in backticks": (
        "call-not-found",
        {SKILL: skill(body="Use the Agent tool with `subagent_type: tidier` for that.\n")},
        {SKILL: skill(body="Use the Agent tool with `subagent_type: Explore` for that.\n")},
    ),
    "a page in a folder of the author's naming": (
        "file-not-found",
        {SKILL: skill(body="See `modules/ties.md`.\n"), "kit/skills/sort/modules/dates.md": "By date.\n"},
        {SKILL: skill(body="Write `out/ties.md`.\n"), "kit/skills/sort/out/.keep": ""},
    ),
    "a path in the marketplace's repository": (
        "path-not-installed",
        CATALOG | {SKILL: skill(body="Read `kit/orders/{name}.md`.\n"), "kit/orders/date.md": "Date.\n"},
        CATALOG | {SKILL: skill(body="It is kept in `kit/orders/`.\n"), "kit/orders/date.md": "Date.\n"},
    ),
    "a list of marketplaces in a README": (
        "install-command",
        CATALOG | {"README.md": '```json\n{"extraKnownMarketplaces": [{"repo": "acme/kit"}]}\n```\n'},
        CATALOG | {"README.md": '```json\n{"extraKnownMarketplaces": {}}\n```\n'},
    ),
    "the plugin's name as a folder at home": (
        "path-not-installed",
        {SKILL: skill(body="Run `~/.claude/kit/skills/sort/a.sql`.\n"), "kit/skills/sort/a.sql": ""},
        {SKILL: skill(body="Save it as `~/.claude/kit/state.json`.\n"), "kit/state.json": "{}"},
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
