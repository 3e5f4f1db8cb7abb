from support.linting import agent, markdown, rules_in

TESTER, NOTEBOOK = ".claude/agents/tester.md", ".claude/agents/lessons/tester.md"


def test_a_page_that_an_agent_reads_by_its_path_is_no_agent(tmp_path):
    files = {NOTEBOOK: "# Lessons\n", TESTER: agent("tester", body=f"Read `{NOTEBOOK}` first.\n")}
    assert rules_in(tmp_path / "read", files) == []
    assert rules_in(tmp_path / "unread", {NOTEBOOK: "# Lessons\n"}) == ["agent-incomplete"]


def test_a_subfolder_is_for_agents_if_it_holds_one(tmp_path):
    files = {NOTEBOOK: "# Lessons\n", TESTER: agent("tester")}
    assert rules_in(tmp_path / "notes", files) == []
    beside = {".claude/agents/lessons/tutor.md": markdown("name: tutor", "description: Teaches.")}
    assert rules_in(tmp_path / "agents", files | beside) == ["agent-incomplete"]


def test_a_page_may_lie_beside_the_agent_that_reads_it(tmp_path):
    page = ".claude/agents/lessons.md"
    files = {page: "# Lessons\n", TESTER: agent("tester", body=f"Read `{page}` first.\n")}
    assert rules_in(tmp_path / "read", files) == []
    assert rules_in(tmp_path / "unread", files | {TESTER: agent("tester")}) == ["agent-incomplete"]
