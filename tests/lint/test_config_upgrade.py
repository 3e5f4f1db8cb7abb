"""A config for 0.1.0: the one in its manual, which has every key, and the names of all its rules."""

import json
from pathlib import Path

from skillhone.lint.config_search import load_config
from support.linting import skill
from support.sandbox import write

HERE = Path(__file__).parent


def test_every_key_keeps_its_meaning(project, skillhone):
    body = "Read [the guide](references/guide.md) first.\n"
    skills = {
        f"{top}/.claude/skills/a/SKILL.md": skill("allowed-tools: Deploy", body=body)
        for top in ("plugins/legacy", "plugins/new", "vendor")
    }
    write(project, {"skillhone.toml": (HERE / "config-0.1.0.toml").read_bytes(), **skills})
    config = load_config(str(project))
    assert (config.portable, config.listing_budget, config.coverage_threshold) == (True, 40000, 80)
    assert config.intended_overlaps == (("ops:deploy", "ops:rollback"),)
    assert list(config.prices) == ["house-model"]
    findings = json.loads(skillhone("check", "--format", "json").stdout)["findings"]
    assert {
        (finding["path"].partition("/.claude")[0], finding["rule"], finding["severity"])
        for finding in findings
        if finding["rule"] in ("file-not-found", "tool-unknown")
    } == {("plugins/legacy", "file-not-found", "info"), ("plugins/new", "file-not-found", "error")}
    skillhone("check", "--write-baseline")
    assert (project / "ci/baseline.json").exists()


def test_every_rule_can_still_be_named(project):
    names = (HERE / "rules-0.1.0.txt").read_text().split()
    write(project, {"skillhone.toml": f"ignore = {json.dumps(names)}"})
    assert set(load_config(str(project)).ignore) == set(names)
