"""Each sign that a file or a step has another use: the finding without it, and none with it."""

import json

import pytest

from support.git import git
from support.linting import agent, markdown, marketplace, rules_in, skill

CATALOG, MANIFEST = ".claude-plugin/marketplace.json", ".claude-plugin/plugin.json"
MEMORY = {"CLAUDE.md": "Be brief.\n"}
PLUGIN = {MANIFEST: '{"name": "kit"}', "skills/a/SKILL.md": skill()}
KIT = {f"kit/{path}": text for path, text in PLUGIN.items()}
OFFERED = KIT | {CATALOG: marketplace({"name": "kit", "source": "./kit"})}
SERVERS = json.dumps({"mcpServers": {"db": {"command": "db-server"}}})
ENABLED = {".claude/settings.json": '{"enabledMcpjsonServers": ["db"]}'}
OWN_SERVER = json.dumps({"mcpServers": {"db": {"command": "db-server", "args": ["${CLAUDE_PLUGIN_ROOT}"]}}})
DENY = json.dumps({"permissions": {"deny": ["Read(./.env)"]}})
SHARED = {".agents/skills/a/SKILL.md": skill()}
IN_A_PROGRAM = MEMORY | {"skills/a/SKILL.md": skill(), "go.mod": ""}
BY_FILE = "/plugin marketplace add https://example.com/{}/.claude-plugin/marketplace.json"
INSTALL = "/plugin install kit@acme\n"
WITH_RULES = KIT | {"kit/rules/style.md": "Indent with tabs."}
HOOKS = json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}})
TAG = {f"tag/{MANIFEST}": '{"name": "tag"}'}
AT_ROOT = {CATALOG: marketplace(), MANIFEST: '{"name": "all"}', "skills/b/SKILL.md": skill()}

# By rule: the files that have the finding, and what excuses them. None takes a file away.
EXCUSES = {
    "file-misplaced": [
        ({".claude/plugin.json": '{"name": "kit"}'}, {".claude/plugin.json": '{"title": "kit"}'}),
        (
            {".claude/plugin.json": '{"name": "kit"}'},
            {".claude/plugin.json": '{"name": "kit", "$schema": "https://example.com/plugin"}'},
        ),
        ({".claude/servers.json": SERVERS}, {"README.md": "Our script reads .claude/servers.json."}),
        ({".claude/servers.json": SERVERS}, {".claude/servers.json": '{"mcpServers": {}}'}),
        ({".claude/mcp/db.json": SERVERS}, {".claude/mcp/web.json": SERVERS}),
        ({".claude/mcp.json": SERVERS}, {".mcp.json": SERVERS}),
        ({".claude/strict.json": DENY}, {"Makefile": "claude --settings $(FILE)"}),
        ({".claude-code/commands/go.md": "Go."}, {".claude/commands/go.md": "Go."}),
        ({".claude-code/commands/go.md": "Go."}, {"README.md": "Copy them to .claude/commands."}),
        (PLUGIN | {"mcp.json": SERVERS}, {".mcp.json": SERVERS}),
        (PLUGIN | {"mcp.json": SERVERS}, {MANIFEST: '{"name": "kit", ' + SERVERS[1:]}),
        (
            {".claude/skills/sort.md": "# Sort"},
            {".claude/skills/sort.md": None, ".claude/skills/todo.md": "x"},
        ),
        (
            {MANIFEST: PLUGIN[MANIFEST], "skills/sort.md": "# Sort"},
            {"skills/SKILL.md": skill()},
        ),
        (PLUGIN | {"agents/qa.yml": "description: Tests.\n"}, {"package.json": "{}"}),
        (PLUGIN | {"agents/qa.yml": "description: Tests.\n"}, {"agents/qa.yml": "model: large\n"}),
        (PLUGIN | {"agent/b.md": agent("b")}, {"agent/b.md": None, "agent/skills/b/c.md": agent("b")}),
        (
            PLUGIN | {"commands/skill.md": markdown("description: Lists."), "commands/go.md": skill()},
            {"commands/go.md": "Step 2."},
        ),
    ],
    "skills-unread": [
        (MEMORY | SHARED, {"README.md": "Link them from .claude/skills yourself."}),
        (MEMORY | SHARED, {"CLAUDE.md": None, ".claude/commands/go.md": skill()}),
        (IN_A_PROGRAM, {"go.mod": None}),
        (IN_A_PROGRAM, {"README.md": "# Skills"}),
    ],
    "plugin-servers-in-project": [
        (PLUGIN | ENABLED | {".mcp.json": OWN_SERVER}, {".claude/settings.json": "{}"}),
        (PLUGIN | ENABLED | {".mcp.json": OWN_SERVER}, {".mcp.json": SERVERS}),
    ],
    "plugin-unlisted": [
        (OFFERED | TAG, {f"tag/{MANIFEST}": '{"name": "tag", "description": "[Deprecated] Use kit."}'}),
        (AT_ROOT, OFFERED),
        (
            {f".claude/plugins/{path}": text for path, text in KIT.items()},
            {".claude/settings.json": '{"env": {"KIT": ".claude/plugins/kit"}}'},
        ),
    ],
    "plugin-rules-ignored": [
        (KIT | {f"kit/{MANIFEST}": '{"name": "kit", "rules": "./rules"}'}, KIT),
        (WITH_RULES, {"kit/rules/style.md": None, "kit/rules/secrets.yaml": "rules: []"}),
        (WITH_RULES, {"kit/rules/style.md": markdown("globs: src/**")}),
        (WITH_RULES, {"kit/README.md": "Copy them to .claude/rules."}),
        (WITH_RULES, {"README.md": "Our installer links each plugin's rules/ folder."}),
        (WITH_RULES, {"kit/skills/a/SKILL.md": skill(body="Read `${CLAUDE_PLUGIN_ROOT}/rules/style.md`.")}),
        (WITH_RULES, {"kit/.cursor-plugin/plugin.json": "{}"}),
        (WITH_RULES, {"kit/hooks/hooks.json": HOOKS}),
        (WITH_RULES, {f"kit/{MANIFEST}": '{"name": "kit", ' + HOOKS[1:]}),
    ],
    "install-command": [
        *(
            (OFFERED | {"README.md": INSTALL}, {"README.md": step + INSTALL})
            for step in ("/plugin marketplace add a/b\n", "Add our marketplace.\n")
        ),
        (OFFERED | {"README.md": INSTALL}, {"README.md": None, "kit/README.md": INSTALL}),
        (OFFERED | {"README.md": BY_FILE.format("acme")}, {"README.md": BY_FILE.format("other")}),
        (
            OFFERED | {"README.md": BY_FILE.format("acme")},
            {CATALOG: marketplace({"name": "kit", "source": {"source": "github", "repo": "a/b"}})},
        ),
        (OFFERED | {"README.md": "/plugin install a/kit"}, {"README.md": "/plugin install a/<name>"}),
        (OFFERED | {"README.md": "claude plugin install ."}, {"README.md": "codex plugin install ."}),
        (OFFERED | {"README.md": "/plugin marketplace add ."}, {"README.md": "/plugin marketplace add ./"}),
        (
            PLUGIN | {"README.md": "/plugin marketplace add ./"},
            {CATALOG: marketplace({"name": "kit", "source": "./"})},
        ),
    ],
}


@pytest.mark.parametrize(
    ("rule", "wrong", "excuse"), [(rule, *pair) for rule, pairs in EXCUSES.items() for pair in pairs]
)
def test_an_excuse_is_needed_and_enough(tmp_path, rule, wrong, excuse):
    excused = {path: text for path, text in (wrong | excuse).items() if text is not None}
    for name, files, expected in (("wrong", wrong, [rule]), ("excused", excused, [])):
        (tmp_path / name).mkdir()
        git(tmp_path / name, "init", "-q")
        assert rules_in(tmp_path / name, files) == expected
