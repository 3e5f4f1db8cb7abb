import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillhone.claude.disk.frontmatter import parse_markdown
from skillhone.claude.setup.tool_lists import split_tools, tool_entries, tools_in_effect

entries = st.from_regex(r"[A-Z][a-z]{1,5}(\([a-z ,*]{0,8}\))?", fullmatch=True)


def agent(block):
    return parse_markdown("a.md", f"---\n{block}\n---\n")


def test_only_commas_and_spaces_outside_parentheses_separate():
    assert split_tools("Bash(a, b) Read;Edit,, Bash (c)") == ["Bash(a, b)", "Read;Edit", "Bash", "(c)"]


@given(st.lists(entries, unique=True, min_size=1), st.sampled_from([",", ", ", " ", "\n  - "]))
def test_entries_come_back_with_their_places(written, separator):
    document = agent("tools: " + (separator if "-" in separator else "") + separator.join(written))
    found = tool_entries(document, "tools")
    assert [entry.text for entry in found] == written
    for entry in found:
        assert document.text[slice(*document.find(entry.keys, entry.text))] == entry.text


@pytest.mark.parametrize(
    ("block", "tools"),
    [
        ("tools: Task, Read, Read, LS", ["Agent", "Read"]),
        ("tools: Bash(git status), Grep", ["Bash"]),
        ("tools: Bash, Grep, Monitor\ndisallowedTools: Bash(rm *)", ["Grep"]),
        ("tools: mcp__db__query, Workflow", ["mcp__db__query"]),
        ("tools: []\nmemory: user", ["Write", "Edit", "Read"]),
        ("tools:", []),
        ("tools: read", None),
    ],
)
def test_tools_in_effect(block, tools):
    assert tools_in_effect(agent(block)) == tools
