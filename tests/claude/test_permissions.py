import fnmatch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillhone.claude.setup.permissions import RuleSet, covers, parse_rule, wildcard_match


@given(st.text("ab*", max_size=6), st.text("ab", max_size=6))
def test_a_star_is_any_text(pattern, text):
    assert wildcard_match(pattern, text) == fnmatch.fnmatchcase(text, pattern)


@pytest.mark.parametrize(
    ("wide", "narrow", "covered"),
    [
        ("Bash(git:*)", "Bash(git push *)", True),
        ("Bash(git *)", "Bash(git:*)", True),
        ("Bash(git push *)", "Bash(git *)", False),
        ("Bash(git *)", "Bash(gitk)", False),
        ("Bash(git * main)", "Bash(git push *)", False),
        ("Bash", "Bash(ls)", True),
        ("Bash(ls)", "Bash", False),
        ("Web*", "WebFetch(domain:example.com)", True),
        ("mcp__notes", "mcp__notes__add", True),
        ("mcp__notes", "mcp__notes2__add", False),
        ("Task(Explore)", "Agent(Explore)", True),
        ("Read(./src/**)", "Read(src/a.py)", True),
    ],
)
def test_which_rule_covers_which(wide, narrow, covered):
    wide, narrow = parse_rule(wide), parse_rule(narrow)
    assert covers(wide, narrow) is covered
    assert RuleSet([wide]).covering(narrow) == (wide if covered else None)
