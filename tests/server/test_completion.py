import json

import pytest
import pytest_asyncio
from lsprotocol import types

from skillhone.server.capabilities import without_placeholders
from support import lsp, sandbox
from support.editor_files import (
    ANNOUNCE,
    CATALOG,
    DEPLOY,
    MANIFEST,
    MARKETPLACE,
    PROJECT,
    RELEASE,
    REVIEWER,
    SETTINGS,
    SURVEY,
    skill,
)

pytestmark = pytest.mark.asyncio(loop_scope="module")
HANDLER = '{"hooks": {"PreToolUse": [{"hooks": [{%s}]}]}}'
YAML_HANDLER = "---\nhooks:\n  Stop:\n    - hooks:\n        - type: http\n          %s\n---\n"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def editor(tmp_path_factory):
    root = sandbox.write(tmp_path_factory.mktemp("completion"), PROJECT | MARKETPLACE)
    async with lsp.start(root, tmp_path_factory.mktemp("home")) as started:
        yield started


async def complete(editor, path, marked):
    """The text that each item leaves, by its label."""
    found = await editor.lsp.text_document_completion_async(
        types.CompletionParams(**editor.type(path, marked))
    )
    for item in found.items:
        if item.insert_text_format == types.InsertTextFormat.Snippet:
            item.text_edit.new_text = without_placeholders(item.text_edit.new_text)
    texts = {
        item.label: editor.edited(path, [item.text_edit, *(item.additional_text_edits or ())])
        for item in found.items
    }
    editor.close(path)
    return texts


@pytest.mark.parametrize(
    ("path", "template", "typed", "label", "written"),
    [
        (DEPLOY, "---\nname: a\n%s\n---\n", "allo‸", "allowed-tools", "allowed-tools: "),
        (DEPLOY, "---\r\n%s: a\r\n---\r\n", "mo‸dle", "model", "model"),
        (DEPLOY, "---\ndescription: 😀 [\nmodel: %s", "so‸", "sonnet", "sonnet"),
        (DEPLOY, "---\nuser-invocable: %s\n---\n", "‸", "false", "false"),
        (DEPLOY, "---\nallowed-tools: Bash(git *), %s\n---\n", "Gr‸", "Grep", "Grep"),
        (DEPLOY, "---\nagent: %s\n---\n", "‸", "reviewer", "reviewer"),
        (DEPLOY, "---\nagent: %s\n---\n", "‸", "Explore", "Explore"),
        (RELEASE, "---\nagent: %s\n---\n", "ops:c‸", "ops:checker", "ops:checker"),
        (DEPLOY, "---\nhooks:\n  %s\n---\n", "Pre‸", "PreToolUse", "PreToolUse: "),
        (DEPLOY, YAML_HANDLER, "‸", "url", "url: "),
        (REVIEWER, "---\ntools: [Read, %s\n---\n", "‸", "Bash", "Bash"),
        (REVIEWER, "---\nskills:\n  - %s\n---\n", "de‸", "deploy", "deploy"),
        (REVIEWER, "---\npermissionMode: '%s'\n---\n", "‸", "plan", "plan"),
        (DEPLOY, skill("a", "Run %s now"), "${CL‸}", "${CLAUDE_SKILL_DIR}", "${CLAUDE_SKILL_DIR}"),
        (DEPLOY, skill("a", "${CLAUDE_SKILL_DIR}/scripts/%s"), "‸", "ship.sh", "ship.sh"),
        (DEPLOY, skill("a", "See [it](%s)"), "‸", "notes.md", "notes.md"),
        (DEPLOY, skill("a", "Run `scripts/%s`"), "s‸", "ship.sh", "ship.sh"),
        (SURVEY, skill("a", "Then /%s."), "de‸", "deploy", "deploy"),
        (ANNOUNCE, skill("a", "Then /%s"), "ops:‸", "ops:release", "ops:release"),
        (SETTINGS, "{%s}", "‸", "permissions", '"permissions": {}'),
        (SETTINGS, '{\n  "model": "opus"%s\n', '\n  "ho‸', "hooks", ',\n  "hooks": {}'),
        (SETTINGS, '{\n  %s\n  "model": "opus"\n}', '"ho‸"', "hooks", '"hooks": {},'),
        (SETTINGS, '{"hooks": {%s}}', '"Ses‸"', "SessionStart", '"SessionStart": []'),
        (SETTINGS, '{"hooks": {"PreToolUse": [{"matcher": "Edit|%s"', "W‸", "Write", "Write"),
        (SETTINGS, '{"hooks": {"SessionStart": [{"matcher": %s}', "‸", "compact", '"compact"'),
        (SETTINGS, '{"hooks": {"SubagentStop": [{"matcher": "%s"}', "‸", "reviewer", "reviewer"),
        (SETTINGS, HANDLER % '"type": "%s"', "‸", "mcp_tool", "mcp_tool"),
        (SETTINGS, HANDLER % '%s, "type": "command"', '"‸"', "async", '"async": true'),
        (SETTINGS, HANDLER % '"type": "command", "async": %s', "‸", "true", "true"),
        (
            SETTINGS,
            HANDLER % '"type": "command", "command": "$CLAUDE_PROJECT_DIR/.claude/hooks/%s"',
            "‸",
            "guard.sh",
            "guard.sh",
        ),
        (SETTINGS, '{"permissions": {"allow": ["Skill(%s)"]}}', "‸", "survey", "survey"),
        (
            "ops/hooks/hooks.json",
            HANDLER % '"type": "command", "command": "%s"',
            "$‸",
            "${CLAUDE_PLUGIN_ROOT}",
            "${CLAUDE_PLUGIN_ROOT}",
        ),
        (MANIFEST, '{"name": "ops", "agents": ["./agents/%s"]}', "‸", "checker.md", "checker.md"),
        (MANIFEST, '{"name": "ops", "hooks": {%s}}', '"‸"', "Stop", '"Stop": []'),
        (CATALOG, '{"plugins": [{"source": "%s"}]}', "‸", "./ops/", "./ops/"),
        (CATALOG, '{"plugins": [{"source": {"source": "github", %s}}]}', "‸", "repo", '"repo": ""'),
        ("ops/evals/one/graders/fired.md", "---\ntype: %s\n---\n", "‸", "tool_used", "tool_used"),
        ("ops/evals/one/graders/fired.md", "---\ntype: regex\n%s\n---\n", "‸", "pattern", "pattern: "),
        ("ops/evals/one/case.yaml", "execution:\n  %s", "‸", "prompt", "prompt: "),
        (".claude/skills/deploy/evals/evals.json", "[{%s}]", "‸", "query", '"query": ""'),
    ],
)
async def test_offers(editor, path, template, typed, label, written):
    assert (await complete(editor, path, template % typed))[label] == template % written


@pytest.mark.parametrize(
    ("path", "marked", "label"),
    [
        (DEPLOY, "---\n‸\nmodel: opus\n---\n", "model"),
        (DEPLOY, "---\n‸\n---\n", "permissionMode"),
        (DEPLOY, YAML_HANDLER % "‸", "command"),
        (DEPLOY, skill("a", "${‸"), "${CLAUDE_PLUGIN_ROOT}"),
        (SETTINGS, HANDLER % '"type": "command", "command": "${‸"', "${CLAUDE_SKILL_DIR}"),
    ],
)
async def test_withholds_what_would_not_work(editor, path, marked, label):
    offered = await complete(editor, path, marked)
    assert offered
    assert label not in offered


@pytest.mark.parametrize(
    "marked",
    [
        skill("a", "Plain ‸prose"),
        "---\ndescription: >\n  Use ‸\n---\n",
        "---\nmodel:‸\n---\n",
        "---\nallowed-tools: Bash(git ‸\n---\n",
    ],
)
async def test_is_quiet_elsewhere(editor, marked):
    assert await complete(editor, DEPLOY, marked) == {}


@pytest.mark.parametrize(
    ("path", "marked", "label"),
    [
        (".claude/skills/fresh/SKILL.md", "‸", "new skill"),
        (".claude/agents/fresh.md", "new‸", "new agent"),
        (DEPLOY, skill("deploy", more="‸\n"), "new hook"),
        (SETTINGS, "{‸}", "new hook"),
        (SETTINGS, '{"hooks": {"‸"}}', "new hook"),
    ],
)
async def test_a_snippet_gives_a_file_without_faults(editor, path, marked, label):
    text = (await complete(editor, path, marked))[label]
    if path == SETTINGS:
        assert json.loads(text)["hooks"]["PostToolUse"][0]["matcher"] == "Edit|Write"
    editor.type(path, text)
    await editor.expect(path, [])
    editor.close(path)
