import json
import shutil
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.uris import to_fs_path

from support import lsp, sandbox
from support.editor_files import (
    ANNOUNCE,
    DEPLOY,
    GUARD,
    MANIFEST,
    RELEASE,
    REVIEWER,
    SETTINGS,
    SURVEY,
    agent,
    skill,
)

TYPO = agent("reviewer", "tools: Read, Gerp\n")


@pytest.mark.parametrize(("encoding", "character"), [("utf-8", 22), ("utf-16", 17), ("utf-32", 16)])
async def test_a_range_is_in_the_negotiated_encoding(files, home, encoding, character):
    async with lsp.start(files, home, encoding=encoding) as editor:
        editor.type(DEPLOY, skill("deploy", "é😀\u2028 [the notes](gone.md)").replace("\n", "\r\n"))
        await editor.expect(DEPLOY, ["gone.md"])
        assert editor.diagnostics(DEPLOY)[-1].range.start == types.Position(5, character)


async def test_a_finding_follows_the_unsaved_text_and_links_to_its_rule(editor):
    editor.type(REVIEWER, TYPO)
    await editor.expect(REVIEWER, ["Gerp"])
    [found] = [each for each in editor.diagnostics(REVIEWER) if "Gerp" in each.message]
    assert found.source == "skillhone"
    assert Path(to_fs_path(found.code_description.href)).read_text().startswith(f"# {found.code}\n")
    editor.close(REVIEWER)
    await editor.expect(REVIEWER, [])


async def test_closed_files_are_checked_and_their_advice_is_only_a_hint(files, home):
    sandbox.write(files, {REVIEWER: TYPO})
    async with lsp.start(files, home) as editor:
        await editor.expect(REVIEWER, ["Gerp"])

        def severities():
            return [each.severity for each in editor.diagnostics(DEPLOY) if each.code == "evals-missing"]

        await editor.until(severities, [types.DiagnosticSeverity.Hint])
        editor.type(DEPLOY)
        await editor.until(severities, [types.DiagnosticSeverity.Information])


async def test_an_edit_updates_the_files_that_depend_on_it(editor):
    editor.type(REVIEWER, agent("reviewers"))
    await editor.expect(SURVEY, ["reviewer"])
    editor.type(REVIEWER, agent("reviewer"))
    await editor.expect(SURVEY, [])


async def test_a_finding_across_files_points_at_the_other_file(editor):
    twin = ".claude/agents/twin.md"
    editor.type(twin, agent("reviewer").replace("Acts", "Works"))
    await editor.expect(twin, ["reviewer"])
    [related] = [each for found in editor.diagnostics(twin) for each in found.related_information or ()]
    assert editor.path(related.location.uri) == REVIEWER
    assert editor.under(REVIEWER, related.location.range) == "reviewer"


async def test_deleting_moving_and_creating_on_disk(editor, files):
    await editor.until(lambda: bool(editor.diagnostics(RELEASE)), True)
    shutil.move(files / "ops/skills/release", files / "attic")
    editor.report("ops/skills/release", "attic")
    await editor.expect(ANNOUNCE, ["ops:release"])
    await editor.until(lambda: editor.diagnostics(RELEASE), [])
    sandbox.write(files, {RELEASE: skill("release", more="when_to_use: To tag.\n")})
    editor.report(RELEASE, change=types.FileChangeType.Created)
    await editor.expect(ANNOUNCE, [])
    (files / GUARD).unlink()
    editor.report(GUARD, change=types.FileChangeType.Deleted)
    await editor.until(lambda: ["guard.sh" in each for each in editor.problems(SETTINGS)], [True])


async def test_a_deleted_file_is_gone_although_its_tab_is_open(editor, files):
    editor.type(DEPLOY)
    await editor.round_trip()
    shutil.rmtree((files / DEPLOY).parent)
    editor.report(".claude/skills/deploy", change=types.FileChangeType.Deleted)
    await editor.expect(REVIEWER, ["deploy"])
    editor.save(DEPLOY)
    await editor.expect(REVIEWER, [])


async def test_without_a_watcher_saving_reads_the_disk_again(files, home):
    async with lsp.start(files, home, client=None) as editor:
        editor.type(DEPLOY)
        await editor.expect(DEPLOY, [])
        (files / ".claude/skills/deploy/notes.md").unlink()
        editor.save(DEPLOY)
        await editor.expect(DEPLOY, ["notes.md"])


async def test_the_config_applies_at_once_and_a_broken_one_is_reported(editor, files):
    editor.type(REVIEWER, TYPO)
    await editor.expect(REVIEWER, ["Gerp"])
    for config, problems in [('exclude = [".claude/agents"]', []), ("", ["Gerp"]), ('ignore = ["S17"]', [])]:
        sandbox.write(files, {"skillhone.toml": config})
        editor.report("skillhone.toml")
        await editor.expect(REVIEWER, problems)
    sandbox.write(files, {"skillhone.toml": "ignore = ["})
    editor.report("skillhone.toml")
    await editor.until(lambda: len(editor.lsp.messages), 1)
    assert "skillhone.toml" in editor.lsp.messages.pop().message


async def test_a_broken_baseline_leaves_the_rest_of_the_config(project, home):
    config = {"skillhone.toml": 'exclude = ["a/"]', "skillhone-baseline.json": "<<<<<<< HEAD"}
    sandbox.write(project, {f"{name}/{REVIEWER}": TYPO for name in "ab"} | config)
    async with lsp.start(project, home) as editor:
        await editor.expect(f"b/{REVIEWER}", ["Gerp"])
        assert editor.problems(f"a/{REVIEWER}") == []
        assert "cannot be read as a baseline" in editor.lsp.messages.pop().message


async def test_a_backup_has_problems_only_while_it_is_open(project, home):
    backup = f"backups/monday/{REVIEWER}"
    sandbox.write(project, {REVIEWER: TYPO, backup: TYPO})
    async with lsp.start(project, home) as editor:
        await editor.expect(REVIEWER, ["Gerp"])
        assert editor.problems(backup) == []
        editor.type(backup)
        await editor.expect(backup, ["Gerp"])
        editor.close(backup)
        await editor.expect(backup, [])


async def test_folders_have_their_own_configs_and_come_and_go(project, home):
    sandbox.write(
        project, {f"{name}/{REVIEWER}": TYPO for name in "abc"} | {"b/skillhone.toml": 'ignore = ["S17"]'}
    )
    async with lsp.start(project, home, folders=["a", "b"]) as editor:
        await editor.expect(f"a/{REVIEWER}", ["Gerp"])
        added, removed = ([types.WorkspaceFolder(editor.uri(name), name)] for name in "ca")
        event = types.WorkspaceFoldersChangeEvent(added, removed)
        editor.lsp.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))
        await editor.expect(f"c/{REVIEWER}", ["Gerp"])
        assert editor.problems(f"a/{REVIEWER}") == editor.problems(f"b/{REVIEWER}") == []


async def test_files_with_no_folder_still_see_each_other(files, home):
    sandbox.write(files, {"loose/SKILL.md": skill("loose"), f"loose/deep/{REVIEWER}": TYPO})
    async with lsp.start(files, home, folders=[]) as editor:
        editor.type("loose/SKILL.md", skill("loose", "[a](gone.md)"))
        await editor.expect("loose/SKILL.md", ["gone.md"])
        editor.type(SURVEY)
        editor.type(REVIEWER, agent("reviewers"))
        await editor.expect(SURVEY, ["reviewer"])
        assert editor.diagnostics(f"loose/deep/{REVIEWER}") == []
        editor.close(SURVEY)
        editor.close(REVIEWER)
        await editor.until(lambda: editor.diagnostics(SURVEY), [])


async def test_other_files_are_left_alone(editor):
    for path in ("NOTES.md", "package.json", "docs/agents.md", ".vscode/settings.json"):
        place = editor.type(path, "---\nmodel: [‸\n---\n[a](gone.md)")
        assert await editor.lsp.text_document_completion_async(types.CompletionParams(**place)) is None
        assert await editor.lsp.text_document_hover_async(types.HoverParams(**place)) is None
        assert not editor.lsp.diagnostics.get(editor.uri(path))


async def test_a_loose_file_is_checked_once_it_has_frontmatter(editor):
    path = "catalog/agents/new.md"
    editor.type(path, "Notes")
    editor.type(path, TYPO.replace("reviewer", "new"))
    await editor.expect(path, ["Gerp"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
async def test_the_encoding_on_disk_counts_although_the_editor_hides_it(files, home, encoding):
    path = "ops/hooks/hooks.json"
    text = (files / path).read_text()
    sandbox.write(files, {path: text.encode(encoding)})
    async with lsp.start(files, home) as editor:
        editor.type(path, text + "\n")
        await editor.until(lambda: len(editor.problems(path)), 1)
        editor.save(path)
        await editor.expect(path, [])


async def test_a_manifest_edit_reaches_other_plugins(editor):
    editor.type(ANNOUNCE, skill("announce", "After /ops:releas."))
    await editor.expect(ANNOUNCE, ["ops:releas"])
    editor.type(MANIFEST, json.dumps({"name": "ops", "commands": ["./releas.md"]}))
    editor.type("ops/releas.md", skill("releas"))
    await editor.expect(ANNOUNCE, [])


async def test_a_hooks_script_shows_its_findings_as_it_is_typed(editor):
    editor.type(GUARD, """#!/bin/sh\necho '{"decision": "deny"}'\n""")
    await editor.expect(GUARD, ["decision"])
    [found] = editor.diagnostics(GUARD)
    assert found.range.start == types.Position(1, 8)
    assert to_fs_path(found.related_information[0].location.uri).endswith("settings.json")
    editor.type(SETTINGS, "{}")
    await editor.expect(GUARD, [])


async def test_a_closed_script_is_in_the_list_of_problems(files, home):
    sandbox.write(files, {GUARD: "#!/bin/sh\njq -r .file_path >> log\n"})
    async with lsp.start(files, home) as editor:
        await editor.expect(GUARD, ["file_path"])


async def test_typing_in_a_shared_eval_file_covers_a_skill(editor, files):
    def is_missing():
        return any(found.code == "evals-missing" for found in editor.diagnostics(DEPLOY))

    shared = ".claude/evals/routing.json"
    sandbox.write(files, {shared: "[]"})
    editor.report(shared)
    editor.type(DEPLOY)
    await editor.until(is_missing, True)
    editor.type(shared, '[{"query": "Ship it", "should_trigger": true, "skill": "deploy"}]')
    await editor.until(is_missing, False)
    editor.close(shared)
    await editor.until(is_missing, True)
