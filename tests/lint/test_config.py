import re

import pytest

from skillhone.base.errors import SkillhoneError
from skillhone.claude.known.prices import Price
from skillhone.lint.config_search import load_config
from skillhone.lint.config_shape import CONFIG
from support.adoption import DEAD_LINK, NEEDS_FORK, SKILL, faults, rules_in, skill
from support.fixes import linter_at
from support.sandbox import REPOSITORY, write


def load(project, text):
    return load_config(str(write(project, {"skillhone.toml": text})))


def test_the_documented_example_sets_everything(project):
    text = re.search(r"```toml\n(.*?)```", (REPOSITORY / "docs/configuration.md").read_text(), re.S)[1]
    assert all(key in text for key in CONFIG.fields)
    config = load(project, text)
    assert config.extra_tools == ("Deploy",)
    assert (config.portable, config.listing_budget, config.coverage_threshold) == (True, 40000, 80)
    assert config.intended_overlaps == (("ops:deploy", "ops:rollback"),)
    assert config.prices == {"house-model": Price(2, 10, 0.2, 2.5, 4)}
    assert config.baseline_path == str(project / "ci/baseline.json")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("skillhone.toml", 'extra-tools = ["A"]'),
        ("skillhone.toml", 'extra_tools = ["A"]'),
        ("skillhone.toml", '\ufeff# Ours\r\nextra-tools = ["A"]\r\n'),
        ("skillhone.toml", '[tool.skillhone]\nextra-tools = ["A"]'),
        ("pyproject.toml", '\ufeff[tool.skillhone]\r\nextra-tools = ["A"]\r\n[project]\r\nname = "x"'),
    ],
)
def test_it_is_found_from_below_however_it_is_saved(project, name, content):
    write(project, {name: content, "sub/pyproject.toml": '[project]\ndependencies = ["skillhone"]'})
    assert load_config(str(project / "sub")).extra_tools == ("A",)


def test_the_search_ends_at_the_repository(project):
    write(project, {"skillhone.toml": "portable = true", "clone/.git/HEAD": ""})
    assert not load_config(str(project / "clone")).portable


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("excludes = []", "no setting `excludes`. Did you mean `exclude`?"),
        ('ignore = ["evals-mising"]', "no rule `evals-mising`. Did you mean `evals-missing`?"),
        ('select = ["evls-*"]', "Did you mean `evals-*`?"),
        ('select = ["F1"]', "`F1` is a check of `skillhone transcript`"),
        ('ignore = "evals-missing"', "`ignore` must be a list"),
        ('[severity]\nevals-missing = "warn"', "Did you mean `warning`?"),
        ('[severity]\nevals-mising = "off"', "Did you mean `evals-missing`?"),
        ('[[overrides]]\npath = ["a"]', "no setting `overrides[0].path`. Did you mean `paths`?"),
        ("[[overrides]]\npaths = []", "at least one"),
        ('[[overrides]]\npaths = ["a"]\nignore = ["nope"]', "no rule `nope`"),
        ("coverage-threshold = 101", "from 0 to 100"),
        ("coverage-threshold = nan", "from 0 to 100"),
        ("listing-budget = true", "`listing-budget` must be a number"),
        ("baseline = 2020-01-01", "`baseline` must be text"),
        ('intended-overlaps = [["a"]]', "two skills"),
        ("[prices.m]\ninput = 1", "`prices.m.output` is missing"),
        ("[prices.m]\ninput = -1\noutput = 1", "0 or more"),
        ("ignore = [", "skillhone.toml: Invalid value"),
        pytest.param("a = " + "[" * 100_000, "skillhone.toml: ", id="deep"),
        ("portable = true".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_mistake_is_named(project, text, message):
    with pytest.raises(SkillhoneError, match=re.escape(message)):
        load(project, text)


def test_ignore_takes_ids_and_transcript_checks(project):
    write(project, {"skills/survey it/SKILL.md": skill()})
    assert rules_in(project) == ["skill-name"]
    assert load(project, 'ignore = ["s7", "F10", "O5"]').ignore == ("s7", "F10", "O5")
    assert rules_in(project) == []


def test_the_last_override_and_the_narrowest_name_win(project):
    write(project, {f"{top}/{SKILL}": skill(NEEDS_FORK) for top in ("app", "old", "old/kept")})
    load(
        project,
        """
        severity = {agent-needs-fork = "warning", "agent-*" = "off"}
        [[overrides]]
        paths = ["old/"]
        ignore = ["agent-*"]
        [[overrides]]
        paths = ["./old/kept"]
        severity = {agent-needs-fork = "error"}
        """,
    )
    found = linter_at(project, select=("agent-needs-fork",)).check()
    assert [(each.path, each.severity) for each in found] == [
        (str(project / "app" / SKILL), "warning"),
        (str(project / "old/kept" / SKILL), "error"),
    ]


def test_an_excluded_file_is_not_checked_but_can_be_referred_to(project):
    files = {SKILL: skill(body=DEAD_LINK), ".claude/skills/survey/references/guide.md": "Guide"}
    write(project, files | {f"vendor/{SKILL}": skill(NEEDS_FORK)})
    assert load(project, "").exclusion is None
    assert faults(project) == [(f"vendor/{SKILL}", "agent-needs-fork")]
    load(project, 'exclude = ["vendor", "references/"]')
    assert faults(project) == []
