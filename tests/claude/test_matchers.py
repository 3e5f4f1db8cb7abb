import pytest

from skillhone.claude.setup.matchers import alternatives, fires, matched_tools


@pytest.mark.parametrize(
    ("matcher", "tools"),
    [
        ("Edit, Write", ["Edit", "Write"]),
        ("Edit$", ["Edit", "NotebookEdit"]),
        ("Task", ["Agent"]),
        ("^(?i:bash)$", ["Bash"]),
        ("(?i)bash", []),
    ],
)
def test_which_tools_a_matcher_selects(matcher, tools):
    assert matched_tools(matcher) == tools


@pytest.mark.parametrize(
    "matcher", ["((.*)*)*!", "(.|.|.|.)+!", ".?" * 40 + "!", "(|)" * 40 + "!", "(){999999999}"]
)
def test_a_pattern_that_could_hang_is_not_run(matcher):
    assert matched_tools(matcher) is None
    assert fires("PreToolUse", matcher, "Bash")


def test_bars_in_groups_and_classes_do_not_split():
    assert alternatives(r"a(b|c)|[|]|\|") == ["a(b|c)", "[|]", r"\|"]
