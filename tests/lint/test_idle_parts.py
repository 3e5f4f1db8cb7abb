"""Parts of a repository that look like mistakes and change nothing, each beside a twin that does."""

import json

import pytest

from skillhone.lint.folding import folded
from support.linting import agent, faults, marketplace, rules_in, skill

HUNK = "<<<<<<< HEAD\nOne.\n=======\nTwo.\n>>>>>>> other\n"
MANIFEST = ".claude-plugin/plugin.json"


@pytest.mark.parametrize(
    ("body", "rules"),
    [
        (f"```markdown\nShow it so:\n```\n{HUNK}```\nThen ask.\n```\n", []),
        (f"```sh\nmake\n```\n{HUNK}", ["merge-conflict"]),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_conflict_in_a_nested_sample(project, body, rules, ending):
    text = skill(body=body).replace("\n", ending).encode()
    assert rules_in(project, {".claude/skills/merge/SKILL.md": text}) == rules


@pytest.mark.parametrize(
    ("source", "rules"), [("./all", []), ("./all/sort", ["plugin-unlisted", "plugin-path"])]
)
def test_a_manifest_inside_a_bundle_is_not_read(project, source, rules):
    files = {
        ".claude-plugin/marketplace.json": marketplace({"name": source.rpartition("/")[2], "source": source}),
        f"all/{MANIFEST}": json.dumps({"name": "all", "skills": ["./sort/"]}),
        f"all/sort/{MANIFEST}": json.dumps({"name": "sort", "skills": ["./SKILL.md"]}),
        "all/sort/SKILL.md": skill(),
    }
    assert rules_in(project, files) == rules


@pytest.mark.parametrize(("folder", "rules"), [("skills/web/audit/agents", []), ("agents", ["unknown-key"])])
def test_the_prompts_of_a_skill_in_a_category_are_no_agents(project, folder, rules):
    files = {
        "skills/web/audit/SKILL.md": skill(),
        f"{folder}/probe.md": agent("probe", "allowed_tools: Read"),
    }
    assert rules_in(project, files) == rules


def test_a_home_made_format_of_hooks_is_one_finding(project):
    hooks = {name: {"run": "make"} for name in ("audit", "publish", "tidy")}
    found = faults(project, {MANIFEST: '{"name": "kit"}', "hooks/hooks.json": json.dumps({"hooks": hooks})})
    assert (len(found), [finding.rule for finding in folded(found)]) == (3, ["hook-unknown-event"])
