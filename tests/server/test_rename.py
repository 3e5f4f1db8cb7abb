from pathlib import Path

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
    agent,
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
    shown, editor.lsp.messages = editor.lsp.messages, []
    return "".join(message.message for message in shown)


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


ADDRESSES = """\
Call GET /deploy, then `ping /deploy`, or open [it](/deploy).
| /deploy | POST |
The `/deploy` endpoint is slow, and so is https://example.com/skills/deploy/x.
```python
@app.get("/deploy")
```
```yaml
/deploy:
```
Then poll /deploy until it answers, as the balancer checks `/deploy` too.
- `/deploy` returns 200.
The server has /ready and /deploy.
"""


async def test_an_address_is_left_and_listed(editor, files, home):
    commands = 'Run `/deploy now`, or say "/deploy".\n```\n/deploy staging\n```\n'
    sandbox.write(files, {SURVEY: skill("survey", commands + ADDRESSES)})
    said = await rename(editor, DEPLOY, "deploy", "ship")
    assert (files / SURVEY).read_text() == skill("survey", commands.replace("deploy", "ship") + ADDRESSES)
    assert f"reference: {SURVEY}:10, " in said
    page = Path(said.rpartition("All are in ")[2])
    assert page.stat().st_mode & 0o077 == 0
    listed = page.read_text()
    assert f'{SURVEY}:14: @app.get("/deploy")' in listed and "README.md:3: We deploy with care." in listed
    assert ".claude/skills/ship/SKILL.md:3: " in listed and "Run `" not in listed


async def test_every_kind_of_file_follows(editor, files):
    project = {
        ".claude/settings.local.json": '{"skillOverrides": {"deploy": "off"}}',
        ".claude/agents/runner.md": agent("runner", "tools: Bash(.claude/skills/deploy/scripts/*)\n"),
        ".claude/skills/survey/references/more.md": "Then /deploy, [see](../../deploy/notes.md).\r\n",
        ".claude/skills/survey/scripts/go.sh": "cat ${CLAUDE_SKILL_DIR}/../deploy/notes.md\n",
        ".claude/hooks/start.sh": 'cat "$CLAUDE_PROJECT_DIR"/.claude/skills/deploy/notes.md\n',
        # In a project skill's hook, this is the skill's folder.
        ".claude/skills/guard/SKILL.md": "---\nhooks: {Stop: [{hooks: [{type: command, command: "
        "'sh ${CLAUDE_PLUGIN_ROOT}/../deploy/scripts/run.sh'}]}]}\n---\n",
        ".claude/skills/survey/evals/evals.json": '[{"query": "/deploy it", "should_trigger": false}]',
        ".claude/evals/routing.json": '{"skill_name": "deploy", "evals": []}',
        "skillhone.toml": 'intended-overlaps = [["survey", "deploy"]]\n',
    }
    plugin = {
        CHECKER: agent("checker") + "Run {baseDir}/skills/release/scripts/tag.sh.\n",
        "ops/workflows/all.js": 'await agent("Use ops:release", { agentType: "ops:checker" })\n',
        "ops/skills/release/scripts/tag.sh": 'cat "$CLAUDE_PLUGIN_ROOT"/skills/release/SKILL.md\n',
    }
    other = {"docs/skills/announce/scripts/x.sh": "ls skills/release/ /release\n"}
    sandbox.write(files, project | plugin | other)
    await rename(editor, DEPLOY, "deploy", "ship")
    await rename(editor, RELEASE, "release", "publish")
    after = tree(files)
    for path, text in (project | plugin).items():
        assert after[path.replace("release", "publish")] == text.replace("deploy", "ship").replace(
            "release", "publish"
        )
    assert other.items() <= after.items()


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
