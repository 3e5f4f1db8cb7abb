import fnmatch
import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillhone.claude.setup.path_patterns import PathIndex, path_pattern
from skillhone.claude.setup.permissions import (
    Permission,
    RuleSet,
    covers,
    flaw_of,
    parse_rule,
    wildcard_match,
)
from skillhone.lint.dead_rules import why_dead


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


@pytest.mark.parametrize(
    ("wide", "narrow", "as_allow", "as_deny"),
    [
        ("**/.env", ".env", True, True),
        (".env*", "./.env.local", True, True),
        ("/.env", ".env", False, False),
        ("/src/a", "src/a", True, False),
        ("./**", "src/**", True, True),
        ("/src/**", "src/**", True, False),
        ("src/**", "/src/*.py", True, True),
        ("*.pem", "keys/*.pem", True, True),
        ("src/*.py", "src/**", False, False),
        ("*a*", "[ab]", False, False),
        ("**", "~/notes", False, False),
        ("**", "../other/**", False, False),
        ("**", "${CLAUDE_PLUGIN_ROOT}/**", False, False),
    ],
)
def test_which_path_covers_which(wide, narrow, as_allow, as_deny):
    wide, narrow = Permission("Read", wide), Permission("Read", narrow)
    found = [RuleSet([wide], restricts).covering(narrow) == wide for restricts in (False, True)]
    assert found == [as_allow, as_deny]


PATTERNS = st.lists(st.sampled_from(["a", "b", "*", "**", "a*", "?", "[ab]", ""]), min_size=1, max_size=3)
PATHS = [path for depth in (1, 2, 3) for path in itertools.product(["a", "b", "ab", "c"], repeat=depth)]


@given(PATTERNS, PATTERNS, st.booleans())
def test_a_covering_pattern_matches_all_that_the_other_does(one, other, restricts):
    wide, narrow = (path_pattern("/".join(segments), restricts) for segments in (one, other))
    matched = [path for path in PATHS if narrow.matches(path)]
    assert all(PathIndex([narrow]).candidates("/".join(path)) for path in matched)
    if wide.covers(narrow, restricts):
        assert all(map(wide.matches, matched))


@pytest.mark.parametrize(
    "text",
    [
        *("bash(rm *)", "Bash (rm *)", " Bash", "Bash()", "Read(a:*)", "Write(.env)", "Glob(src/**)"),
        *("mcp__db__query(a)", "WebFetch(a.test)", "WebFetch(domain:a.test/b)", "rm -rf"),
        *("Write(content:*a*)", "WebFetch(prompt:a)"),
    ],
)
@pytest.mark.parametrize("verdict", ["allow", "deny"])
def test_the_linter_reports_each_rule_that_the_model_sets_aside(text, verdict):
    assert flaw_of(parse_rule(text), verdict)
    assert why_dead(text, verdict)


def test_a_deny_rule_may_test_a_field_of_a_file_tool():
    assert not flaw_of(parse_rule("Write(content:secret*)"), "deny")
    assert not why_dead("Write(content:secret*)", "deny")
