import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillhone.base.errors import SkillhoneError
from skillhone.claude.disk.files import parse
from skillhone.claude.disk.workspace import Workspace
from skillhone.lint import eval_format, eval_queries
from skillhone.lint.config import Config
from skillhone.lint.linter import Linter
from support.routing import evals, marketplace, skill
from support.sandbox import write

FOLDER = ".claude/skills/deploy"
EVALS = f"{FOLDER}/evals/evals.json"


def workspace(project, files):
    """One skill and these files, all unsaved."""
    files = {f"{FOLDER}/SKILL.md": skill("Deploys"), **files}
    return Workspace(project, {str(project / name): text for name, text in files.items()})


def deploy(project, files):
    return workspace(project, files).component(str(project / FOLDER / "SKILL.md"))


def findings(project, files, **config):
    found = Linter(workspace(project, files), Config(**config)).check()
    return [finding for finding in found if finding.rule.startswith("evals-")]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("evals.json", evals(["a"], ["b"]), [("a", True), ("b", False)]),
        ("evals.json", "\ufeff" + evals(["日本語"]).replace("\n", "\r\n"), [("日本語", True)]),
        ("trigger_eval.json", evals(no=["b"]), [("b", False)]),
        ("evals.json", '[{"prompt": "b", "should_trigger": false}]', [("b", False)]),
        (
            "evals.json",
            '{"evals": [{"id": 1, "prompt": "a"}, {"id": 2, "prompt": "/deploy"}]}',
            [("a", True)],
        ),
        ("evals.json", '[{"prompt": "a", "expected_output": "x", "scenario_type": "edge"}]', [("a", True)]),
        (
            "evals.json",
            '[{"prompt": "b", "expected_output": "x", "scenario_type": "negative"}]',
            [("b", False)],
        ),
        (
            "routing.yaml",
            "tests:\n- {prompt: a, expected_skill: deploy}\n- {prompt: b, expected_skill: null}\n",
            [("a", True), ("b", False)],
        ),
    ],
)
def test_each_shape_is_recognised_by_its_content(project, name, text, expected):
    files = {f"{FOLDER}/evals/{name}": text}
    queries = eval_queries.queries_of(deploy(project, files))
    assert [(query.text, query.should_trigger) for query in queries] == expected
    assert all(query.document.get(query.keys) == query.text for query in queries)
    assert findings(project, files) == []


@pytest.mark.parametrize(
    ("text", "rule", "underlined"),
    [
        ("", "evals-unreadable", ""),
        ('[{"query": "a", "should_trigger": true},]', "evals-unreadable", ","),
        ("[]", "evals-empty", "[]"),
        ('{"evals": []}', "evals-empty", "[]"),
        ('{"query": "a"}', "evals-malformed", '{"query": "a"}'),
        ('{"should_trigger": ["a", " "]}', "evals-malformed", '" "'),
        ('["a"]', "evals-malformed", '"a"'),
        ('[{"query": "a"}]', "evals-malformed", '{"query": "a"}'),
        ('[{"query": " ", "should_trigger": true}]', "evals-malformed", '" "'),
        ('[{"query": "/deploy", "should_trigger": true}]', "evals-malformed", '"/deploy"'),
        ('[{"query": "caf\ufffd", "should_trigger": true}]', "evals-malformed", '"caf\ufffd"'),
        ('[{"query": "a", "should_trigger": "false"}]', "evals-malformed", '"false"'),
        ('{"evals": [{"prompt": "a", "shouldTrigger": false}]}', "evals-malformed", "false"),
        ('[{"query": "a", "should_trigger": true, "max_turns": 0}]', "evals-malformed", "0"),
        (evals(["Ship it", "ship  it"]), "evals-duplicate", '"ship  it"'),
        (evals(["Ship it"], ["ship it"]), "evals-contradiction", '"ship it"'),
    ],
)
def test_one_fault_gives_one_finding(project, text, rule, underlined):
    [finding] = findings(project, {EVALS: text})
    assert (finding.rule, text[slice(*finding.location.span)]) == (rule, underlined)


def test_two_skills_cannot_both_win_a_query(project):
    other = {".claude/skills/ship/SKILL.md": skill("Ships"), EVALS: evals(["Ship it"])}
    path = ".claude/skills/ship/evals/evals.json"
    assert findings(project, {**other, path: evals(no=["Ship it"])}) == []
    [finding] = findings(project, {**other, path: evals(["Ship it"])})
    assert "should also trigger `deploy`" in finding.message


@pytest.mark.parametrize(
    ("threshold", "severity"), [(None, "info"), (0, "info"), (80, "warning"), (100, "error")]
)
def test_missing_evals_are_info_without_a_threshold(project, threshold, severity):
    results = {
        f"{FOLDER}/evals/eval_results.json": '{"results": [{"query": "a"}]}',
        f"{FOLDER}/evals/tests.yaml": "tests: [{prompt: a, rubric: b}]",
    }
    [finding] = findings(project, results, coverage_threshold=threshold)
    assert (finding.rule, finding.severity) == ("evals-missing", severity)


def test_coverage_counts_shared_tests_and_not_faulty_files_or_manual_skills(project):
    marketplace(project, b='[{"query": "a", "should_trigger": true}, 1]')
    files = {
        "plugins/a/evals/routing.yaml": "tests:\n- {prompt: a, expected_skill: 'a:deploy'}\n",
        "plugins/a/skills/manual/SKILL.md": skill("Manual", disable_model_invocation="true"),
    }
    coverage = eval_queries.coverage(Workspace(write(project, files)).skills)
    assert (coverage.percent, [each.qualified_name for each in coverage.missing]) == (50, ["b:deploy"])


KEYS = st.sampled_from(["query", "prompt", "should_trigger", "evals", "tests", "expected_skill", "max_turns"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
)


@given(VALUES | st.lists(st.dictionaries(KEYS, VALUES), max_size=3))
def test_any_json_gives_queries_or_faults(data):
    found = eval_format.read(parse("/evals.json", json.dumps(data)))
    assert found.queries or found.problems or "/" in json.dumps(data)


@given(
    old=st.lists(st.sampled_from(["a", "b", "é]"]), unique=True),
    new=st.lists(st.tuples(st.sampled_from(["A", "c", '"\n', "/x", ""]), st.booleans())),
    indent=st.sampled_from([None, 2, "\t"]),
    windows=st.booleans(),
)
def test_adding_only_inserts_what_is_new(project, old, new, indent, windows):
    entries = [{"query": text, "should_trigger": True, "note": 1} for text in old]
    before = json.dumps(entries, indent=indent) + "\n"
    before = "\ufeff" + before.replace("\n", "\r\n") if windows else before
    addition = eval_queries.add_queries(deploy(project, {EVALS: before}), new)
    after = json.loads(addition.text.encode().decode("utf-8-sig"))
    assert after == entries + [{"query": text, "should_trigger": wanted} for text, wanted in addition.added]
    assert {text for text, _ in addition.added} == {t for t, _ in new if t.lower() not in ("/x", "", *old)}
    at = addition.edit.span.start + windows
    assert addition.text[:at] + addition.text[at + len(addition.edit.text) :] == before
    assert addition.text.count("\r") == addition.text.count("\n") * windows


def test_adding_leaves_tasks_and_broken_files_alone(project):
    addition = eval_queries.add_queries(
        deploy(project, {EVALS: '{"evals": [{"prompt": "a"}]}'}), [("b", True)]
    )
    assert addition.document.path.endswith("trigger_eval.json")
    assert addition.text == '[\n  {"query": "b", "should_trigger": true}\n]\n'
    with pytest.raises(SkillhoneError, match="cannot add queries"):
        eval_queries.add_queries(deploy(project, {EVALS: "[{"}), [("b", True)])
