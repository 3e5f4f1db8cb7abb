import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from support import lsp, sandbox
from support.editor_files import (
    ANNOUNCE,
    CHECKER,
    DEPLOY,
    MANIFEST,
    RELEASE,
    REVIEWER,
    SETTINGS,
    SURVEY,
    skill,
)


def tree(root):
    files = (path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes().decode() for path in files}


def changed(before, move, replacements):
    after = dict(before)
    for path, old, new in replacements:
        assert old in after[path]
        after[path] = after[path].replace(old, new)
    return {path.replace(*move): text for path, text in after.items()}


async def rename(editor, path, word, name):
    params = types.RenameParams(**editor.at(path, word), new_name=name)
    editor.apply(await editor.lsp.text_document_rename_async(params))


async def test_a_skill_is_renamed_and_prose_is_not(editor, files):
    evals, other = ".claude/skills/deploy/evals/evals.json", ".claude/skills/other/SKILL.md"
    body = "😀 [it](../deploy/SKILL.md), [more](../deploy/notes.md), not /deploy-all or src/deploy/x."
    sandbox.write(
        files, {other: skill("other", body).replace("\n", "\r\n"), evals: '{"skill_name": "deploy"}'}
    )
    before = tree(files)
    await rename(editor, DEPLOY, "deploy", "ship")
    assert tree(files) == changed(
        before,
        ("skills/deploy/", "skills/ship/"),
        [
            (DEPLOY, "name: deploy", "name: ship"),
            (SURVEY, "/deploy", "/ship"),
            (REVIEWER, "[deploy]", "[ship]"),
            (SETTINGS, "Skill(deploy)", "Skill(ship)"),
            (other, "../deploy/", "../ship/"),
            (evals, "deploy", "ship"),
        ],
    )


async def test_an_agent_is_renamed_from_a_reference(editor, files):
    before = tree(files)
    prepared = await editor.lsp.text_document_prepare_rename_async(
        types.PrepareRenameParams(**editor.at(SURVEY, "reviewer"))
    )
    assert prepared.placeholder == editor.under(SURVEY, prepared.range) == "reviewer"
    await rename(editor, SURVEY, "reviewer", "critic")
    edits = [(REVIEWER, "name: reviewer", "name: critic"), (SURVEY, "reviewer", "critic")]
    assert tree(files) == changed(
        before, ("reviewer.md", "critic.md"), [*edits, (SETTINGS, "reviewer", "critic")]
    )


async def test_in_a_marketplace_other_plugins_manifests_and_graders_follow(editor, files):
    grader = "ops/evals/one/graders/fired.md"
    twin = "docs/skills/release/SKILL.md"
    sandbox.write(files, {grader: "---\ntype: tool_used\ntool: Skill\ninput_match: release\n---\n"})
    sandbox.write(files, {twin: skill("release", "Not /release, nor docs:release.")})
    before = tree(files)
    await rename(editor, ANNOUNCE, "ops:release", "publish")
    middle = tree(files)
    assert middle == changed(
        before,
        ("ops/skills/release/", "ops/skills/publish/"),
        [
            (RELEASE, "name: release", "name: publish"),
            (ANNOUNCE, "ops:release", "ops:publish"),
            *((path, "release", "publish") for path in (CHECKER, grader, "ops/hooks/hooks.json")),
        ],
    )
    await rename(editor, CHECKER, "checker", "auditor")
    edits = [(path, "checker", "auditor") for path in (MANIFEST, RELEASE.replace("release", "publish"))]
    assert tree(files) == changed(
        middle, ("checker.md", "auditor.md"), [*edits, (CHECKER, "e: checker", "e: auditor")]
    )


async def test_a_name_that_is_taken_or_unusable_is_refused(editor, files):
    (files / ".claude/skills/empty").mkdir()
    for name, reason in [
        ("survey", "already"),
        ("empty", "exists"),
        ("../x", "letters"),
        ("true", "as text"),
    ]:
        with pytest.raises(JsonRpcException, match=reason):
            await rename(editor, DEPLOY, "deploy", name)


async def test_a_client_that_cannot_move_files_gets_no_half_rename(files, home):
    async with lsp.start(files, home, client=None) as editor:
        with pytest.raises(JsonRpcException, match="cannot rename files"):
            await rename(editor, DEPLOY, "deploy", "ship")
