"""In a server's fields, the editor offers and explains the variables that are filled in there."""

import pytest
from lsprotocol import types

from support.editor_files import MANIFEST

IN_PLUGIN = MANIFEST.replace(".claude-plugin/plugin.json", ".mcp.json")
OF_PLUGIN = {"${CLAUDE_PLUGIN_ROOT}", "${CLAUDE_PLUGIN_DATA}", "${CLAUDE_PROJECT_DIR}"}
SERVER = '{"mcpServers": {"db": {%s}}}'


@pytest.mark.parametrize(("path", "offered"), [(IN_PLUGIN, OF_PLUGIN), (".mcp.json", set())])
async def test_completion(editor, path, offered):
    for field in (
        '"command": "${‸"',
        '"command": "db", "args": ["$‸"]',
        '"command": "db", "env": {"A": "${‸"}',
    ):
        place = editor.type(path, SERVER % field)
        found = await editor.lsp.text_document_completion_async(types.CompletionParams(**place))
        assert {item.label for item in found.items} == offered


async def test_hover(editor):
    async def said(name):
        place = editor.type(IN_PLUGIN, SERVER % f'"command": "db", "env": {{"A": "${{CLAUDE_‸{name}}}"}}')
        found = await editor.lsp.text_document_hover_async(types.HoverParams(**place))
        return found.contents.value if found else ""

    assert "survives updates" in await said("PLUGIN_DATA")
    assert "effort level" not in await said("EFFORT")
