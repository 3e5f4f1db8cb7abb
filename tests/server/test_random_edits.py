import json
import random

import pytest
from lsprotocol import types

from skillhone.server.positions import Positions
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
    found = []
    for uri, diagnostics in editor.lsp.diagnostics.items():
        text = editor.text(editor.path(uri))
        positions, characters = Positions(text, editor.encoding), Positions(text, "utf-32")
        for each in diagnostics:
            start, end = (
                characters.position(positions.offset(at)) for at in (each.range.start, each.range.end)
            )
            place = (start.line + 1, start.character + 1, end.line + 1, end.character + 1)
            found.append((editor.path(uri), *place, each.code, each.message))
    return sorted(found)


@pytest.mark.parametrize(("seed", "encoding"), [(1, "utf-8"), (2, "utf-16")])
async def test_the_server_ends_with_the_findings_of_check(files, home, skillhone, seed, encoding):
    rng = random.Random(seed)
    keys = ("path", "line", "column", "end_line", "end_column", "rule", "message")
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
            checked = json.loads(skillhone("check", "--format", "json").stdout)["findings"]
            assert checked
            await editor.until(lambda: shown(editor), sorted(tuple(map(each.get, keys)) for each in checked))
