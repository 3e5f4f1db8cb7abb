from lsprotocol import types

from support.editor_files import (
    ANNOUNCE,
    CATALOG,
    CHECKER,
    DEPLOY,
    GUARD,
    MANIFEST,
    RELEASE,
    REVIEWER,
    SETTINGS,
    SURVEY,
)

SHIP = ".claude/skills/deploy/scripts/ship.sh"


async def test_definitions(editor):
    for path, word, target in [
        (REVIEWER, "deploy", DEPLOY),
        (SURVEY, "reviewer", REVIEWER),
        (SURVEY, "/deploy", DEPLOY),
        (SURVEY, "deploy on", None),
        (DEPLOY, "ship.sh", SHIP),
        (SETTINGS, "guard.sh", GUARD),
        (SETTINGS, "deploy", DEPLOY),
        (ANNOUNCE, "ops:release", RELEASE),
        (MANIFEST, "checker.md", CHECKER),
        (CATALOG, "./ops", MANIFEST),
        ("ops/hooks/hooks.json", "tag.sh", "ops/skills/release/scripts/tag.sh"),
    ]:
        found = await editor.lsp.text_document_definition_async(
            types.DefinitionParams(**editor.at(path, word))
        )
        assert (found and editor.path(found.uri)) == target


async def test_references(editor):
    async def references(path, word, declaration=False):
        params = types.ReferenceParams(types.ReferenceContext(declaration), **editor.at(path, word))
        found = await editor.lsp.text_document_references_async(params)
        return sorted((at := editor.path(each.uri), editor.under(at, each.range)) for each in found)

    uses = [(REVIEWER, "deploy"), (SETTINGS, "deploy"), (SURVEY, "deploy")]
    assert await references(DEPLOY, "deploy") == uses
    assert await references(REVIEWER, "deploy", declaration=True) == sorted([*uses, (DEPLOY, "deploy")])
    assert await references(DEPLOY, "ship.sh") == [(DEPLOY, "${CLAUDE_SKILL_DIR}/scripts/ship.sh")]


async def test_links_and_symbols(editor):
    document = editor.document(DEPLOY)
    links = await editor.lsp.text_document_document_link_async(types.DocumentLinkParams(document))
    assert [editor.path(link.target) for link in links] == [SHIP, ".claude/skills/deploy/notes.md"]
    [own] = await editor.lsp.text_document_document_symbol_async(types.DocumentSymbolParams(document))
    assert [own.name, *(each.name for each in own.children)] == ["deploy", "name", "description", "ship.sh"]
    for query, paths in [("opsrel", [RELEASE]), ("REVIEW", [REVIEWER]), ("guard", [GUARD]), ("ship", [SHIP])]:
        found = await editor.lsp.workspace_symbol_async(types.WorkspaceSymbolParams(query))
        assert [editor.path(each.location.uri) for each in found] == paths
