import json
import random
import re

import pytest
from lsprotocol import types

from support import lsp
from support.editor_files import MARKETPLACE, PROJECT

PIECES = [
    *("😀", "é", "\u2028", "\x85", "\f", "\r\n", "\r", "\n", "\t", " ", "x", "---", "- ", ": ", "#", "\\"),
    *("[", "]", "{", "}", '"', "'", ",", "`", "```\n", "&a ", "*a", "/deploy", "ops:release", "[a](gone.md)"),
    *("\nname: deploy", "\nmodel: sonet", "\ntools: Gerp", "\nhooks:\n  Stop: 1", "${CLAUDE_SKILL_DIR}/x"),
]
ORIGINALS = {path: text for path, text in (PROJECT | MARKETPLACE).items() if path.endswith((".md", ".json"))}


def edited(rng, path, text):
    if rng.random() < 0.2:
        text = ORIGINALS[path].replace("\n", rng.choice(["\n", "\r\n"]))
    start = rng.randint(0, len(text))
    end = start + rng.choice([0, 0, 0, 1, 5, 40])
    return text[:start] + rng.choice(PIECES) + lsp.CURSOR + text[end:]


async def ask_everything(client, place):
    document, position = place["text_document"], place["position"]
    where = types.Range(types.Position(0, 0), position)
    await client.text_document_completion_async(types.CompletionParams(**place))
    await client.text_document_hover_async(types.HoverParams(**place))
    await client.text_document_references_async(types.ReferenceParams(types.ReferenceContext(True), **place))
    await client.text_document_prepare_rename_async(types.PrepareRenameParams(**place))
    await client.text_document_document_symbol_async(types.DocumentSymbolParams(document))
    await client.text_document_code_action_async(
        types.CodeActionParams(document, where, types.CodeActionContext([]))
    )


def shown(editor):
    return {
        (editor.path(uri), repr(each.range), each.code, each.message)
        for uri, diagnostics in editor.lsp.diagnostics.items()
        for each in diagnostics
    }


def in_editor(editor, finding):
    """Counts code units by itself, so that a fault in the server's counting cannot cancel out."""
    lines = re.split("\r\n|\r|\n", editor.text(finding["path"]))

    def position(line, column):
        before = lines[line - 1][: column - 1]
        units = len(before.encode()) if editor.encoding == "utf-8" else len(before.encode("utf-16-le")) // 2
        return types.Position(line - 1, units)

    start = position(finding["line"], finding["column"])
    end = position(finding["end_line"], finding["end_column"])
    return finding["path"], repr(types.Range(start, end)), finding["rule"], finding["message"]


@pytest.mark.parametrize(("seed", "encoding"), [(1, "utf-8"), (2, "utf-16")])
async def test_the_server_ends_with_the_findings_of_check(files, home, skillhone, seed, encoding):
    rng = random.Random(seed)
    async with lsp.start(files, home, encoding=encoding) as editor:
        for _ in range(4):
            for _ in range(60):
                path = rng.choice(list(ORIGINALS))
                await ask_everything(editor.lsp, editor.type(path, edited(rng, path, editor.text(path))))
                if rng.random() < 0.1:
                    editor.close(path)
                    await editor.round_trip()
            # The server is not told of this, so it must have got there by the edits alone.
            for path, text in editor.buffers.items():
                (files / path).write_bytes(text.encode())
            checked = json.loads(skillhone("check", "--all", "--format", "json").stdout)["findings"]
            assert checked
            expected = {in_editor(editor, each) for each in checked}
            await editor.until(lambda expected=expected: shown(editor) ^ expected, set())
