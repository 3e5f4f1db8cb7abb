"""What holds for any call, and the corners that the generated proof seldom reaches."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillhone.claude.setup.decisions.decide import decide
from skillhone.claude.setup.decisions.policy import Call, Policy, Rule, Rules
from skillhone.claude.setup.permissions import parse_rule

PIECES = [
    *"&|;()<>{}`$'\"\\\n*=# ",
    "git ",
    "rm ",
    "cd ",
    "cat ",
    "sudo ",
    "timeout ",
    "find ",
    "-f ",
    "a",
    "\0",
]
COMMANDS = st.lists(st.sampled_from([*PIECES, "xargs ", "for ", "if ", "~", "/", "sed ", "time "])).map(
    "".join
)


def verdict(tool, fields, project="/work/app", mode="default", **lists):
    rules = Rules(Rule(name, parse_rule(text)) for name, texts in lists.items() for text in texts)
    return decide(Policy(rules, str(project), "/home/me", mode), Call(tool, fields)).verdict


@given(COMMANDS)
def test_without_a_deny_rule_nothing_is_denied(command):
    assert verdict("Bash", {"command": command}, allow=["Bash(git *)"], ask=["Read(a)"]) in ("allow", "ask")


@given(COMMANDS)
def test_no_allow_rule_lifts_a_denial(command):
    deny = ["Bash(rm *)", "Read(a)", "Edit(a)"]
    if verdict("Bash", {"command": command}, deny=deny) == "deny":
        assert verdict("Bash", {"command": command}, deny=deny, allow=["Bash", "Bash(rm *)"]) == "deny"


@pytest.mark.parametrize(
    ("command", "lists", "expected"),
    [
        ("git push", {"deny": ["Bash(git *)"], "ask": ["Bash(git push:*)"]}, "ask"),
        ("git push -f", {"deny": ["Bash(git *)"], "ask": ["Bash(git push:*)"]}, "deny"),
        ("make | sh", {"deny": ["Bash(* | sh)"]}, "deny"),
        ("make | sh", {"deny": ["Bash(* | sh)"], "allow": ["Bash(make)", "Bash(sh)"]}, "allow"),
        ("make && sh", {"allow": ["Bash(make && sh)"]}, "allow"),
        ("git commit -m \"$(cat <<'EOF'\nFix\nEOF\n)\"", {"allow": ["Bash(git commit *)"]}, "allow"),
        ("cat .env && echo $A", {"deny": ["Read(.env)"]}, "ask"),
        ('rm -rf "$DIR"/*', {"allow": ["Bash"]}, "ask"),
        ("((make))", {}, "ask"),
        ("ls " + "a" * 10_000, {}, "ask"),
    ],
)
def test_commands(command, lists, expected):
    assert verdict("Bash", {"command": command}, **lists) == expected


def test_a_loop_is_denied_only_until_the_first_command_has_run():
    loop = {"command": "for i in 1 2; do make; done"}
    assert verdict("Bash", loop, allow=["Bash(make)"]) == "ask"
    assert verdict("Bash", loop, mode="dontAsk", allow=["Bash(make)"]) == "unknown"


def test_what_may_run_in_some_sessions_is_never_denied():
    calls = [
        ("WebFetch", {"url": "https://docs.some-language.org"}),
        ("Write", {"file_path": "~/.claude/plans/a.md"}),
        ("WebFetch", {"url": "https://example.com"}),
    ]
    assert [verdict(*call, mode="dontAsk") for call in calls] == ["unknown", "unknown", "deny"]


def test_a_link_counts_with_its_target(project):
    (project / "key").symlink_to("../secrets/key")
    assert verdict("Read", {"file_path": "key"}, project) == "ask"
    assert verdict("Read", {"file_path": "key"}, project, deny=["Read(//**/secrets/**)"]) == "deny"
