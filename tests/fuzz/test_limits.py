"""Inputs that once took quadratic time or worse, and what happens at the limits."""

import json
import os

import pytest

from fuzz import large
from skillhone.base.errors import SkillhoneError
from skillhone.claude.setup.matchers import fires
from skillhone.lint.config_search import load_config
from skillhone.lint.fixes import fix_file, fix_files
from skillhone.lint.suggest import near_miss
from skillhone.transcripts.records import UNREADABLE, read_records
from support.fixes import linter_at
from support.hooks import command, on
from support.linting import faults, rules_in, skill
from support.sandbox import write

COSTLY = "*a" * 12 + "*b"


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("wildcards", 280_000),
        ("grants", 100_000),
        ("shared", 200_000),
        ("sources", 700_000),
        ("fixes", 200_000),
        ("files", 990_000),
        ("body '$1'", 990_000),
        ("body '```!'", 990_000),
        ("body 'p:a№ '", 990_000),
        ("allowed ' '", 990_000),
        ("preload 'p:s№, '", 990_000),
        ("transcript agent 'a№.py '", 500_000),
        ("transcript agent 'RESULT: a№\\n'", 990_000),
    ],
)
def test_a_huge_input_is_done_with(name, size, project, monkeypatch):
    monkeypatch.setattr(large, "MAX_SECONDS", 10)  # Only to tell a hang; the sweep holds the target.
    assert large.overrun(write(project, large.BASE | large.inputs(size)[name]())) is None


def test_too_many_json_values_are_refused(project):
    [finding] = faults(project, large.rules(allow=[f"Bash(a{n})" for n in range(20_000)]))
    assert "more than 30,000" in finding.message


def test_a_marketplace_may_be_larger(project):
    remote = {"source": "github", "repo": "acme/kit"}
    assert faults(project, large.catalog([remote] * 3_000)) == []


def test_a_rule_says_that_it_stopped(project):
    hooks = on("Stop", *(command(f'"$CLAUDE_PROJECT_DIR/step{n}.sh"') for n in range(300)))
    findings = faults(project, {large.SETTINGS: json.dumps({"hooks": hooks})})
    assert ["stops after 200" in each.message for each in findings] == [False] * 199 + [True]


@pytest.mark.parametrize(("place", "left"), [("deny", 0), ("allow", 1_000)])
def test_fixes_that_are_judged_together_grant_nothing(place, left, project):
    write(project, large.rules(**{"allow": [], place: [f"bash(a{n})" for n in range(1_000)]}))
    assert fix_file(linter_at(project), str(project / large.SETTINGS)).after.count("bash(") == left


def test_a_costly_gitignore_line_is_passed_over(project):
    files = {".gitignore": f"{COSTLY}\n[[a]x\n**/x/**/*.min.*/\n", "a" * 99 + "/SKILL.md": "---\n[\n---\n"}
    assert rules_in(project, files | {"x/a.min.b/SKILL.md": "---\n[\n---\n"}) == ["frontmatter-syntax"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"exclude = [{json.dumps(COSTLY)}]", "too many wildcards"),
        ("a = " + "[" * 100_000, "nested too deeply"),
        ("#" * 5_000_001, "over the limit of 5,000,000"),
    ],
    ids=["wildcards", "deep", "large"],
)
def test_a_config_past_a_limit_is_refused(text, cause, project):
    with pytest.raises(SkillhoneError, match=cause):
        load_config(str(write(project, {"skillhone.toml": text})))


def test_a_config_that_is_no_file_is_refused(project):
    os.mkfifo(project / "skillhone.toml")
    with pytest.raises(SkillhoneError, match="regular file"):
        load_config(str(project))


@pytest.mark.parametrize("subject", ["a" * 5_000, "\ud800"], ids=["long", "surrogate"])
def test_a_matcher_is_not_run_on_an_odd_name(subject):
    assert fires("PreToolUse", ".*.*.*!", subject)


def test_deep_folders_get_a_finding(project):
    [finding] = faults(project, {".claude/commands/" + "a/" * 210 + "c.md": skill()})
    assert "200 folders deep" in finding.message


def test_a_chain_of_paired_links_is_not_followed_every_way(project):
    write(project, {".claude/settings.json": "{}", "z/30/c.md": skill()})
    for level in range(30):
        (project / f"z/{level}").mkdir()
        for name in "ab":
            (project / f"z/{level}/{name}").symlink_to(f"../{level + 1}")
    (project / ".claude/commands").symlink_to("../z/0")
    assert len(list(linter_at(project).workspace.files.below(str(project / ".claude/commands")))) == 8


@pytest.mark.parametrize(
    "path", ["p/skills/s/evals/evals.json", "p/evals/c/case.yaml", "p/evals/c/graders/more.md", large.CATALOG]
)
def test_a_dangling_link_gets_a_finding(path, project):
    (write(project, large.BASE | large.case()) / path).parent.mkdir(exist_ok=True)
    (project / path).symlink_to("gone")
    [finding] = faults(project)
    assert finding.path == str(project / path)
    assert "does not exist" in finding.message


def test_a_file_that_is_no_transcript_is_not_read_to_its_end(project):
    damaged = ("junk\n" * 9_999 + "{}\n") * 2
    records = list(read_records(str(write(project, {"s.jsonl": damaged + "junk\n" * 50_000}) / "s.jsonl")))
    assert (len(records), sum(each is not UNREADABLE for each in records)) == (30_000, 2)


def test_fixes_in_two_files_do_not_grant_together(project):
    files = {large.MANIFEST: '{"name": "p",}', large.SKILL: skill("allowed_tools: Bash")}
    fixed = fix_files(linter_at(write(project, files)), [str(project / path) for path in files])
    assert [each.after for each in fixed] == ['{"name": "p"}', files[large.SKILL]]


def test_a_slip_of_case_is_told_among_many_like_names():
    assert near_miss("Page-01.png", [f"page-{n:02}.png" for n in range(100)]) == "page-01.png"
