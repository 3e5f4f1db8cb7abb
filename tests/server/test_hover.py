import json

from lsprotocol import types

from support.editor_files import CHECKER, DEPLOY, RELEASE, REVIEWER, SETTINGS, SURVEY, hooks, skill


async def hover(editor, place):
    found = await editor.lsp.text_document_hover_async(types.HoverParams(**place))
    return found and found.contents.value


async def test_fields_values_and_references_are_explained(editor):
    assert "The only tools that the agent gets" in await hover(editor, editor.at(REVIEWER, "tools"))
    assert "Reads a file" in await hover(editor, editor.at(REVIEWER, "Read"))
    assert "`fork`, `inline`" in await hover(editor, editor.at(SURVEY, "context"))
    assert "Acts as the reviewer" in await hover(editor, editor.at(SURVEY, "reviewer"))
    assert "folder of this SKILL.md" in await hover(editor, editor.at(DEPLOY, "CLAUDE_SKILL_DIR"))
    assert "Can block it" in await hover(editor, editor.at(SETTINGS, "PreToolUse"))
    assert await hover(editor, editor.at(SURVEY, "Fridays")) is None


async def test_a_description_shows_the_line_that_claude_is_given(editor, skillhone):
    shown = json.loads(skillhone("show", "--format", "json").stdout)["components"]
    for path in (DEPLOY, RELEASE, CHECKER):
        [line] = [each["listing"] for each in shown if each["path"] == path]
        assert f"\n{line}\n" in await hover(editor, editor.at(path, "Use when"))
    text = await hover(editor, editor.type(DEPLOY, f"---\ndescription: >\n  ‸``` <b>{'x' * 277}\n---\n"))
    assert "````text\n- deploy: ``` &lt;b&gt;xxx" in text
    assert "300 characters, 1.0% of the listing's budget of 30,000" in text


async def test_a_description_says_what_is_lost(editor):
    text = await hover(editor, editor.type(DEPLOY, f"---\ndescription: ‸{'x' * 1535}the rest\n---\n"))
    assert "x…\n" in text
    assert "these 8:\n\n```text\nthe rest\n" in text
    hidden = skill("deploy", more="disable-model-invocation: yes\n").replace("Runs", "‸Runs")
    assert "nothing, as `disable-model-invocation` is set" in await hover(editor, editor.type(DEPLOY, hidden))
    editor.type(SETTINGS, '{"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "6000"}}')
    text = await hover(editor, editor.at(SURVEY, "description"))
    assert "\n- survey\n" in text
    assert "**dropped**" in text


async def test_an_agents_stop_hook_has_a_matcher(editor):
    text = (
        "---\nname: a\ndescription: A.\nhooks:\n  Stop:\n    - matcher: ‸Explore\n      hooks: []\n---\nGo."
    )
    assert (await hover(editor, editor.type(".claude/agents/a.md", text))).startswith("**Matches** Explore")


async def test_a_matcher_shows_what_it_matches(editor):
    for event, matcher, said in [
        ("PreToolUse", "Edit|Write", "**Matches** Edit, Write."),
        ("PreToolUse", "Edit$", "**Matches** Edit, NotebookEdit."),
        ("PreToolUse", "bash", "**Matches no** built-in tool."),
        ("PreToolUse", "*", "**Matches** every tool name."),
        ("PreToolUse", "(.*)*(.*)*x", "Compared with the tool name."),
        ("SubagentStop", "review.*", "**Matches** reviewer."),
        ("Stop", "Bash", "**Always fires**"),
    ]:
        text = json.dumps({"hooks": hooks(event, "‸" + matcher, "true")}, ensure_ascii=False)
        assert (await hover(editor, editor.type(SETTINGS, text))).startswith(said)
