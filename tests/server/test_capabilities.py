"""A client gets only what it has said that it can take."""

from lsprotocol import types

from support import lsp
from support.editor_files import DEPLOY, REVIEWER, SURVEY, agent, skill


async def test_a_client_without_markdown_gets_plain_text(files, home):
    async with lsp.start(files, home, client=None) as editor:
        place = editor.type(DEPLOY, "---\ndescription: Ships **all** of `it`\\‸.\n---\n")
        contents = (await editor.lsp.text_document_hover_async(types.HoverParams(**place))).contents
        assert contents.kind == "plaintext"
        assert contents.value.startswith("What Claude sees\n\n- deploy: Ships **all** of `it`\\.\n")

        for marked in ("---\n‸\n---\n", "---\nmodel: ‸\n---\n"):
            params = types.CompletionParams(**editor.type(DEPLOY, marked))
            items = (await editor.lsp.text_document_completion_async(params)).items
            assert {type(item.documentation) for item in items} - {type(None)} == {str}
            assert not any(item.insert_text_format or "${" in item.text_edit.new_text for item in items)
            assert max(item.kind for item in items) <= types.CompletionItemKind.Reference


async def test_a_client_without_literals_fixes_through_a_command(files, home):
    capabilities = types.ClientCapabilities(workspace=types.WorkspaceClientCapabilities(apply_edit=True))
    async with lsp.start(files, home, capabilities=capabilities) as editor:
        editor.type(REVIEWER, agent("reviewer", "tools: Read, Gerp\n"))
        offers = await editor.offers(REVIEWER, "Gerp")
        [fix] = [command for title, command in offers.items() if "Grep" in title]
        await editor.lsp.workspace_execute_command_async(
            types.ExecuteCommandParams(fix.command, fix.arguments)
        )
        assert "tools: Read, Grep\n" in (files / REVIEWER).read_text()


async def test_a_plain_client_gets_diagnostics_without_links(files, home):
    async with lsp.start(files, home, client=None) as editor:
        editor.type(SURVEY, skill("deploy"))
        await editor.until(lambda: bool(editor.problems(SURVEY)), True)
        assert not any(
            found.code_description or found.related_information for found in editor.diagnostics(SURVEY)
        )
