import json

import pytest

from support.fixes import check_fixes
from support.linting import agent, faults, marketplace, rules_in

MANIFEST = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}', "kit/server/main.py": "print()\n"}
ROOT = "${CLAUDE_PLUGIN_ROOT}"
GO = {"command": "gopls", "extensionToLanguage": {".go": "go"}}


def in_project(server):
    return {".mcp.json": json.dumps({"mcpServers": {"db": server}}, indent=2), "tools/run.py": "print()\n"}


def in_plugin(server):
    return MANIFEST | {"kit/.mcp.json": json.dumps({"db": server}, indent=2)}


def in_manifest(server):
    return MANIFEST | {
        "kit/.claude-plugin/plugin.json": json.dumps({"name": "kit", "mcpServers": {"db": server}})
    }


def lsp(servers):
    return MANIFEST | {"kit/.lsp.json": json.dumps(servers, indent=2)}


def settings(**values):
    return {".claude/settings.json": json.dumps(values)}


@pytest.mark.parametrize(
    ("files", "rule", "is_fixed"),
    [
        (in_project({"command": "db", "env": {"PORT": 5432}}), "server-invalid", True),
        (in_project({"type": "streamableHttp", "url": "https://example.com"}), "server-invalid", True),
        (in_project({"command": ["db", "serve"]}), "server-invalid", False),
        ({".mcp.json": '{"db": {"command": "db"}}'}, "server-invalid", True),
        ({".mcp.json": '{"servers": {"db": {"command": "db"}}}'}, "server-invalid", True),
        ({".mcp.json": '{"mcpServers": {"db": {"command": "db"},}}'}, "json-syntax", True),
        (MANIFEST | {"kit/.mcp.json": '\ufeff{"db": {"command": "db"}}'}, "server-invalid", True),
        (lsp({"lspServers": {"go": GO}}), "server-invalid", True),
        (lsp({"go": GO | {"filetypes": ["go"]}}), "server-invalid", False),
        (lsp({"go": GO | {"command": "gopls serve"}}), "server-invalid", False),
        (lsp({"go": GO | {"extensionToLanguage": {"go": "go"}}}), "server-invalid", True),
        (in_project({"command": "db", "environment": {"A": "b"}}), "server-ignored-key", True),
        (in_project({"command": "npx -y db-server"}), "server-command", True),
        (in_project({"command": "~/bin/db"}), "server-command", True),
        (in_project({"command": "python3", "args": ["tools/rnu.py"]}), "server-command", False),
        (
            in_manifest({"command": "python3", "args": ["./server/main.py"], "cwd": ROOT}),
            "server-command",
            True,
        ),
        (in_plugin({"command": "node", "args": [f"{ROOT}/dist/index.js"]}), "server-command", False),
        (in_plugin({"command": "node", "args": [f"{ROOT}/../shared/index.js"]}), "server-command", False),
        (in_plugin({"command": f"{ROOT}/server/main.py"}), "server-command", False),
        (in_plugin({"command": "db", "args": ["$CLAUDE_PLUGIN_ROOT/data"]}), "server-variable", True),
        (in_plugin({"command": "db", "args": ["${CLAUDE_PLUGIN_ROOT:-.}/data"]}), "server-variable", True),
        (in_plugin({"command": "db", "env": {"KEY": "${user_config.key}"}}), "server-variable", False),
        (in_project({"command": "db", "args": ["${workspaceFolder}/data"]}), "server-variable", True),
        (in_project({"command": "db", "args": ["${CLAUDE_PROJECT_DIR}"]}), "server-variable", True),
        (in_project({"command": "db", "env": {"KEY": "${env:KEY}"}}), "server-variable", True),
        ({".claude/.mcp.json": '{"mcpServers": {"db": {"command": "db"}}}'}, "file-misplaced", False),
        (MANIFEST | {"kit/.claude-plugin/.mcp.json": '{"db": {"command": "db"}}'}, "file-misplaced", False),
        (settings(lspServers={"go": GO}), "settings-ignored-key", False),
        (in_project({"command": "db"}) | settings(enabledMcpjsonServers=["DB"]), "server-not-found", True),
        (
            in_plugin({"command": "db"})
            | {"kit/agents/a.md": agent("a", "tools: Read, mcp__plugin_kit_dbs__run")},
            "server-not-found",
            True,
        ),
        (
            MANIFEST
            | {".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"})}
            | settings(enabledPlugins={"kits@acme": True}),
            "plugin-not-found",
            True,
        ),
    ],
)
def test_a_fault_gets_one_finding(project, files, rule, is_fixed):
    assert rules_in(project, files) == [rule]
    assert bool(check_fixes(project, rule)) == is_fixed


@pytest.mark.parametrize(
    "files",
    [
        {".mcp.json": '\ufeff{"$schema": "x", "mcpServers": {"//": "A note", "db": {"command": "db"}}}'},
        {".mcp.json": "{}"},
        {".mcp.json": '{"mcpServers": {"db!": {"command": "db"}}}'}
        | settings(permissions={"allow": ["mcp__db___run"]}),
        in_project({"command": "db", "disabled": False, "description": "Ours", "autoApprove": []}),
        in_project({"command": "sh", "args": ["-c", "exec db $HOME ${CLAUDE_PROJECT_DIR}"]}),
        in_project({"command": "db", "args": ["${CLAUDE_PROJECT_DIR:-.}", "${TOKEN}"]}),
        in_project({"command": "node", "args": ["dist/index.js"]}),
        in_project({"command": "/Applications/My App/db"}),
        in_plugin({"command": "uv", "args": ["--directory", ROOT, "run", "server/main.py"]}),
        in_plugin({"command": "python3", "args": [f"{ROOT}/server/main.py", "${CLAUDE_PROJECT_DIR}"]}),
        in_plugin({"type": "http", "url": ""}),
        in_plugin({"type": "http", "url": "", "command": "a b", "args": None, "env": {"A": "$TOKEN"}}),
        in_project({"command": "db"}) | {".claude/mcp.json": "{}"},
        in_project({"command": "db"}) | settings(permissions={"allow": ["mcp__github__search", "mcp__db"]}),
        settings(enabledPlugins={"kit@elsewhere": True, "old": False}),
        lsp({"go": GO | {"restartOnCrash": True}}),
    ],
)
def test_what_works_is_left_alone(project, files):
    assert faults(project, files) == []


def test_a_plain_fix_starts_no_server(project, skillhone):
    files = {".mcp.json": '{"mcpServers": {"db": {"command": "db", "args": [1]},}}'}
    faults(project, files)
    skillhone("check", "--fix")
    assert "[1]" in (project / ".mcp.json").read_text()
    assert "the server `db`" in skillhone("check", "--fix", "--unsafe-fixes").stderr
