"""Servers, memory files, rules, READMEs, pages and hook scripts, in the real Neovim and VS Code."""

import json
import re

from playwright.sync_api import expect

from support import sandbox, vscode
from support.hooks import command, on
from support.linting import markdown, marketplace, skill
from support.neovim import run_neovim

PAGE = ".claude/skills/sort/steps.md"
AROUND = {
    ".git/HEAD": "",
    ".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"}),
    "kit/.claude-plugin/plugin.json": '{"name": "kit"}',
    ".claude/skills/sort/SKILL.md": skill(body="Follow steps.md.\n"),
    ".claude/settings.json": json.dumps(
        {"hooks": on("PreToolUse", command('sh "$CLAUDE_PROJECT_DIR/log.sh"'))}
    ),
    "docs/release.md": "Tag from main.\n",
}
SERVERS = {"mcpServers": {"db": {"command": "db", "args": ["${env:KEY}"]}}}
# The text, what is underlined, and the rule.
FAULTS = {
    ".mcp.json": (json.dumps(SERVERS, indent=1), "${env:KEY}", "server-variable"),
    "CLAUDE.md": ("See @docs/relaese.md\n", "docs/relaese.md", "import-not-found"),
    ".claude/rules/sql.md": (markdown("globs: db/**"), "globs", "rule-scope"),
    "README.md": ("`/plugin install kit@acne`\n", "kit@acne", "install-command"),
    "log.sh": ('echo "$CLAUDE_TOOL_NAME" >> log\n', "$CLAUDE_TOOL_NAME", "hook-unset-variable"),
    PAGE: ("See [the rest](more.md).\n", "more.md", "page-reference"),
}
FILES = AROUND | {path: text for path, (text, _, _) in FAULTS.items()}


def test_neovim_underlines_each_kind_and_fixes_a_server(project, home):
    sandbox.write(project, FILES)
    opened = "".join(f'Open("{path}") WaitForFindings(1) seen["{path}"] = Underlined()\n' for path in FAULTS)
    lua = f"""
        local seen = {{}}
        {opened}
        Open(".mcp.json")
        GoTo("env:KEY")
        vim.lsp.buf.code_action({{ apply = true, filter = function(it) return it.title:find("KEY") end }})
        WaitForFindings(0)
        vim.cmd.write()
        return seen
    """
    seen = run_neovim(lua, cwd=project, home=home)
    assert seen == {path: [underlined] for path, (_, underlined, _) in FAULTS.items()}
    assert '"${KEY}"' in (project / ".mcp.json").read_text()


def test_vscode_explains_a_finding_in_each_kind(vsix, project, home):
    sandbox.write(project, FILES)
    with vscode.start(vsix, home) as code:
        code.open_folder(project)
        expect(code.status).to_have_attribute("aria-label", re.compile("Running"))
        for path, (text, underlined, rule) in FAULTS.items():
            lines = text.partition(underlined)[0].split("\n")
            code.open(path)
            expect(code.squiggles().or_(code.squiggles("warning")).first).to_be_attached()
            expect(code.hover(len(lines), len(lines[-1]) + 2)).to_contain_text(f"skillhone{rule}")
