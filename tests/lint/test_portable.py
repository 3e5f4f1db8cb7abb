import pytest

from support.adoption import rules_in, skill
from support.sandbox import write


@pytest.mark.parametrize(
    ("folder", "text", "expected"),
    [
        ("3d-2", skill("name: 3d-2\ncompatibility: Needs git\nmetadata:\n  owner: ops\n"), []),
        ("cafe\u0301", skill("name: café\n"), []),
        ("a" * 64, skill(f"name: {'a' * 64}\n"), []),
        ("a" * 65, skill(f"name: {'a' * 65}\n"), ["portable-name"]),
        ("a--b", skill("name: a--b\n"), ["portable-name"]),
        ("a-", skill("name: a-\n"), ["portable-name"]),
        ("Ab", skill("name: Ab\n"), ["portable-name"]),
        ("a", skill("name: b\n"), ["portable-name"]),
        ("a", skill("name: a\n", description=f"description: {'é' * 1024}\n"), []),
        ("a", skill("name: a\n", description=f"description: {'é' * 1025}\n"), ["portable-field"]),
        ("a", skill("name: a\n", description=""), ["portable-field"]),
        ("a", skill(f"name: a\ncompatibility: {'x' * 501}\n"), ["portable-field"]),
        ("a", skill("name: a\nmetadata: [x]\n"), ["portable-field"]),
        ("a", skill("name: a\nmetadata:\n\towner: ops\n"), ["portable-yaml"]),
    ],
)
def test_the_limits_apply_only_when_asked_for(project, folder, text, expected):
    write(project, {f"skills/{folder}/SKILL.md": text})
    assert rules_in(project, select=("portable-*",)) == expected
    assert not [rule for rule in rules_in(project) if rule.startswith("portable-")]


def test_one_cause_gives_one_finding(project):
    write(project, {"skills/Ab/SKILL.md": skill("name: Ab\n", description="")})
    assert sorted(rules_in(project, portable=True)) == ["description-missing", "portable-name"]
