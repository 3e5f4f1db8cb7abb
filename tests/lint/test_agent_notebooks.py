from support.linting import agent, rules_in

TESTER, NOTEBOOK = ".claude/agents/tester.md", ".claude/agents/lessons/tester.md"


def test_a_page_that_an_agent_reads_by_its_path_is_no_agent(tmp_path):
    files = {NOTEBOOK: "# Lessons\n", TESTER: agent("tester", body=f"Read `{NOTEBOOK}` first.\n")}
    assert rules_in(tmp_path / "read", files) == []
    assert rules_in(tmp_path / "unread", files | {TESTER: agent("tester")}) == ["agent-incomplete"]
