"""The config in the editor: completing it, and its house rules."""

import tomllib
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from skillhone.server.capabilities import without_placeholders
from support import sandbox
from support.editor_files import DEPLOY, skill

CONFIG = "skillhone.toml"
POLICY = '[[policy]]\nname = "no-todo"\nmessage = "Finish it."\nforbid-text = ["TODO"]\n'


async def complete(editor, marked, path=CONFIG):
    found = await editor.lsp.text_document_completion_async(
        types.CompletionParams(**editor.type(path, marked))
    )
    for item in found.items:
        item.text_edit.new_text = without_placeholders(item.text_edit.new_text)
    return {item.label: editor.edited(path, [item.text_edit]) for item in found.items}


async def test_the_config_is_completed(editor):
    for template, typed, label, written in [
        ("%s", "ex‸", "exclude", "exclude = []"),
        ("# [x]\r\n%s = true\r\n", "po‸rt", "portable", "portable"),
        ("portable = %s", "‸", "true", "true"),
        ('ignore = [\n  "S8", # "\n  "%s",\n]', "hook-‸", "hook-bash-only", "hook-bash-only"),
        ("[[%s]]", "po‸", "policy", "policy"),
        ("[severity]\n%s", "‸", "skill-name", 'skill-name = ""'),
        ("[[overrides]]\nseverity = { skill-name = %s }", "‸", "off", '"off"'),
        (POLICY + "kinds = [%s]", "‸", "agent", '"agent"'),
        (POLICY + 'fields."a.b".%s', "‸", "max-length", "max-length = 1"),
        ("[tool.skillhone.prices.mine]\n%s", "‸", "input", "input = 1"),
    ]:
        texts = await complete(editor, template % typed)
        assert texts[label] == template % written
        assert all(map(tomllib.loads, texts.values()))
    for marked in ("# ‸", "portable = true ‸", '[[policy]]\nmessage = "‸"', "[other]\n‸", 'select = ["a"‸]'):
        assert await complete(editor, marked) == {}
    assert await complete(editor, "[project]\n‸", "pyproject.toml") == {}
    assert "select" in await complete(editor, "[tool.skillhone]\n‸", "pyproject.toml")


async def test_a_house_rule_shows_as_you_type(editor, files):
    sandbox.write(files, {CONFIG: POLICY})
    editor.report(CONFIG)
    editor.type(DEPLOY, skill("deploy", "TODO"))
    await editor.expect(DEPLOY, ["TODO"])
    [found] = [diagnostic for diagnostic in editor.diagnostics(DEPLOY) if diagnostic.code == "no-todo"]
    assert "    Finish it." in Path(to_fs_path(found.code_description.href)).read_text()
    assert "no-todo" in await complete(editor, 'ignore = ["‸"]')

    sandbox.write(files, {CONFIG: POLICY.replace("TODO", "job")})
    editor.report(CONFIG)
    await editor.expect(DEPLOY, ["job"])
