import os

from lsprotocol import types

from support.editor_files import GUARD, REVIEWER, SETTINGS, agent


async def actions(editor, place, only=None):
    where = types.Range(place["position"], place["position"])
    params = types.CodeActionParams(place["text_document"], where, types.CodeActionContext([], only))
    return await editor.lsp.text_document_code_action_async(params)


def result(editor, path, action):
    [change] = action.edit.document_changes
    return editor.edited(path, change.edits)


async def test_a_finding_can_be_fixed_or_silenced(editor):
    place = editor.type(REVIEWER, agent("reviewer", "tools: Read, G‸erp\n").replace("\n", "\r\n"))
    fix, silence = await actions(editor, place, ["quickfix"])
    assert result(editor, REVIEWER, fix) == editor.text(REVIEWER).replace("Gerp", "Grep")
    assert fix.diagnostics[0] in editor.diagnostics(REVIEWER)
    editor.type(REVIEWER, result(editor, REVIEWER, silence))
    assert "Gerp" in editor.text(REVIEWER)
    await editor.expect(REVIEWER, [])


async def test_fix_all_does_what_the_command_line_does(editor, files, skillhone):
    text = agent("reviewer", "tools: read, grep\ncolor: blue\npermissionMode: Plan\n")
    [fix_all] = await actions(editor, editor.type(REVIEWER, text), ["source.fixAll"])
    editor.save(REVIEWER)
    skillhone("check", "--fix", REVIEWER)
    assert result(editor, REVIEWER, fix_all) == (files / REVIEWER).read_text() != text


async def test_no_file_is_made_executable_unless_a_finding_asks(editor, files):
    (files / GUARD).chmod(0o644)
    editor.report(GUARD)
    for script, executable in [("README.md", False), (GUARD, True)]:
        arguments = [str(files / SETTINGS), str(files / script)]
        params = types.ExecuteCommandParams("skillhone.makeExecutable", arguments)
        await editor.lsp.workspace_execute_command_async(params)
        assert os.access(files / script, os.X_OK) == executable


async def test_a_fix_that_starts_a_hook_says_so_and_is_never_applied_unasked(editor):
    text = '{"hooks": {"st‸op": [{"hooks": [{"type": "command", "command": "make check"}]}]}}'
    place = editor.type(SETTINGS, text)
    [fix] = await actions(editor, place, ["quickfix"])
    assert fix.title == "Rename to `Stop`, which puts into effect the Stop hook `make check`"
    assert not fix.is_preferred
    assert not await actions(editor, place, ["source.fixAll"])
