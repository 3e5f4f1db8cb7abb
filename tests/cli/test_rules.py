import json

from skillhone.lint.registry import all_rules, rules_matching
from support.sandbox import REPOSITORY


def test_the_reference_is_current(skillhone):
    current = (REPOSITORY / "docs/rules.md").read_text("utf-8") == skillhone(
        "rules", "--format", "markdown"
    ).stdout
    assert current, "run: skillhone rules --format markdown > docs/rules.md"


def test_rules_lists_every_rule(skillhone):
    assert [line.split()[0] for line in skillhone("rules").stdout.splitlines()] == list(all_rules())
    rows = json.loads(skillhone("rules", "S7", "--format", "json").stdout)["rules"]
    assert [(row["name"], row["aliases"]) for row in rows] == [("skill-name", ["S7"])]


def test_explain_gives_the_consequence_and_both_examples(skillhone):
    text = skillhone("explain", "suppression-unused").stdout
    assert text.startswith("suppression-unused (warning)\n")
    assert "It would hide the next fault" in text
    assert "Bad: .claude/skills/survey/SKILL.md\n    ---\n    # skillhone: ignore" in text
    assert "Good: " in text


def test_explain_takes_an_id_that_several_rules_share(skillhone):
    text = skillhone("explain", "s17").stdout
    assert len(rules_matching("S17")) > 1
    assert all(f"{rule.name} (" in text for rule in rules_matching("S17"))


def test_explain_suggests_a_name(skillhone):
    done = skillhone("explain", "evals-mising")
    assert (done.returncode, done.stdout) == (2, "")
    assert "Did you mean `evals-missing`?" in done.stderr
