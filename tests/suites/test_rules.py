"""The mistakes that Claude Code's loader lets through. test_loader.py has those that it rejects."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillhone.claude.known import suites as known
from support.fixes import check_fixes, linter_at
from support.sandbox import write
from support.suites import CASE, GRADER, PROMPT, front, plugin

HEAD = 'schema_version: "1.1"\nname: entry\n'


def found(project, files):
    """Each finding's rule without its prefix, its severity and the text that it underlines."""
    write(project, plugin(entry=CASE | files))
    linter = linter_at(project, select=("suite-*",))
    return [
        (
            f"{each.severity} {each.rule[6:]}",
            linter.workspace.files.document(each.path).text[slice(*each.location.span)],
        )
        for each in linter.check()
    ]


def grader(*lines, body=""):
    return {"graders/g.md": front("\n".join(lines), body)}


def regex(pattern, *more):
    return grader("type: regex", f"pattern: {pattern}", *more)


def used(tool, *more):
    return grader("type: tool_used", f"tool: {tool}", *more)


def fired(pattern):
    return {"graders/fired.md": front(f"type: tool_used\ntool: Skill\ninput_match: '{pattern}'")}


def prompt(fields):
    return {"prompt.md": front(fields, PROMPT)}


def context(setting, **files):
    return {"case.yaml": f"{HEAD}context:\n  {setting}\n", **files}


def scaffold(script):
    return context("scaffold_script: go.sh") | {"go.sh": script, "fixtures/a.csv": ""}


MISTAKES = [
    (regex("'('"), "error regex", "'('"),
    (regex("(?P<n>a)"), "error regex", "(?P<n>a)"),
    (regex(r"\Aok"), "error regex", r"\A"),
    (regex(r"\p{L}"), "error regex", r"\p"),
    (regex(r'"\bok"'), "error regex", r'"\bok"'),
    (regex("a[[:digit:]]"), "error regex", "[:digit:]"),
    (regex("a", "flags: ii"), "error regex", "ii"),
    (regex("a++"), "error regex", "a++"),
    (regex(r"a\-b", "flags: u"), "error regex", r"a\-b"),
    (regex("/ok/i"), "warning regex", "/ok/i"),
    (regex("'^## Added'"), "warning regex", "'^## Added'"),
    (regex("''"), "warning regex", "''"),
    (grader("type: regex", body="\n(?i)ok\n"), "error regex", "(?i)ok"),
    (used("Write", "input_match: '*.md'"), "error regex", "'*.md'"),
    (grader("type: tool_order", "before: Read", "after: {tool: Write, input_match: (}"), "error regex", "("),
    (regex("a---b"), "error frontmatter", "---"),
    (used("Write", "max: 0"), "error grader-counts", "0"),
    (used("Write", "min: 3", "max: 2"), "error grader-counts", "2"),
    (used("Write", "min: 0"), "warning grader-counts", "0"),
    (used("Wirte", "min: 0", "max: 0"), "error unknown-tool", "Wirte"),
    (used("Task"), "error unknown-tool", "Task"),
    (used("Write|Edit"), "error unknown-tool", "Write|Edit"),
    (used("Teleport"), "warning unknown-tool", "Teleport"),
    (grader("type: tool_order", "before: skill", "after: Write"), "error unknown-tool", "skill"),
    (prompt("allowed_tools: [Read, Wirte]"), "error unknown-tool", "Wirte"),
    (used("WebSearch"), "warning tool-withheld", "WebSearch"),
    (used("Monitor"), "error tool-withheld", "Monitor"),
    (prompt("disallowed_tools: [Write, Edit, Bash]"), "error tool-withheld", "CHANGELOG.md"),
    (grader("type: file_exists", "path: out/"), "error grader-path", "out/"),
    (grader("type: file_exists", "path: a/$ARGUMENTS/b"), "error grader-path", "a/$ARGUMENTS/b"),
    (grader("type: file_exists", "path: a.{md,txt}"), "error grader-path", "a.{md,txt}"),
    (regex("a", "target: {source: file, path: a/*.md}"), "error grader-path", "a/*.md"),
    (regex("a", "target: {source: file, path: ../a}"), "error grader-path", "../a"),
    (regex("a", "target: mock_calls"), "error no-mocks", "mock_calls"),
    (grader("type: baseline", "baseline_file: a.jsonl", body="x"), "error bad-path", "a.jsonl"),
    (context("history_file: h.md") | {"h.md": "Hello"}, "error bad-path", "h.md"),
    (context("add_dirs: [..]"), "error bad-path", ".."),
    (context("add_dirs: [graders]"), "error bad-path", "graders"),
    (context("add_dirs: [prompt.md]"), "error bad-path", "prompt.md"),
    (context("add_dirs: [data]"), "error bad-path", "data"),
    (context("scaffold_script: echo hi"), "error bad-path", "echo hi"),
    (prompt("env: {EVAL_a: b}"), "error env-name", "EVAL_a"),
    (scaffold("set -e\r\n"), "error scaffold", "go.sh"),
    (scaffold("#!/usr/bin/env python3\n"), "error scaffold", "go.sh"),
    (scaffold('cp "$(dirname "$0")/fixtures/b.csv" .'), "error scaffold", "go.sh"),
    (
        scaffold('here="$(cd "$(dirname "$0")" && pwd)"\ncp "$here/fixtures/b.csv" .'),
        "error scaffold",
        "go.sh",
    ),
    ({"fixtures/a.csv": ""}, "warning unused-setup", "---"),
    ({"case.yaml": HEAD + "scaffold_script: go.sh"}, "error key-ignored", "scaffold_script"),
    ({"case.yaml": HEAD + "execution: {max_turn: 3}"}, "error key-ignored", "max_turn"),
    ({"case.yaml": HEAD + "owner: me"}, "warning key-ignored", "owner"),
    ({"case.yaml": HEAD + "runs: 5"}, "warning key-ignored", "runs"),
    ({"case.yml": HEAD}, "error file-ignored", 'schema_version: "1.1"'),
    ({"../other/Prompt.md": "Hi", "../other/graders/g.md": GRADER}, "error file-ignored", "Hi"),
    ({"../other/graders/g.md": GRADER}, "error file-ignored", "---"),
    ({"inner/prompt.md": "Hi", "inner/graders/g.md": GRADER}, "error file-ignored", "Hi"),
    ({"graders/g.md": "Pass if good."}, "error frontmatter", "Pass if good."),
    ({"prompt.md": "\n" + front("runs: 1", PROMPT)}, "error frontmatter", ""),
    ({"prompt.md": PROMPT.encode("utf-16")}, "error unreadable", ""),
    (grader("type: regex", "patern: a"), "error invalid-field", "patern"),
    (fired("notes:release"), "error unknown-skill", "'notes:release'"),
    (fired("other:changelog"), "error unknown-skill", "'other:changelog'"),
    (
        fired(r'"skill"\s*:\s*"(?:[\w-]+:)?news"'),
        "error unknown-skill",
        r"""'"skill"\s*:\s*"(?:[\w-]+:)?news"'""",
    ),
    (used("Skill", "input_match: CSV"), "warning unknown-skill", "CSV"),
    (
        {"../../skills/changelog/SKILL.md": front("disable-model-invocation: true")},
        "error unknown-skill",
        "changelog",
    ),
]
FINE = [
    {},
    regex(r"'(?<=a)(?<n>b)\k<n>[^]\\A'"),
    regex(r"\p{L}", "flags: u"),
    regex("'^## Added'", "flags: m"),
    regex("(a*)*b"),
    regex("a", "target: {source: file, path: ./a.md}"),
    regex("a", "target: mock_calls") | {"mocks/server/tool.md": "Done."},
    used("mcp__plugin_notes_db__query"),
    used("WebSearch", "min: 0", "max: 0"),
    used("WebSearch") | prompt("allowed_tools: [WebSearch, Bash(git:*), Task, mcp__db__*]"),
    grader("type: file_exists", "path: '**/[id]/*.md'"),
    *map(
        fired,
        ["notes:", r'"skill"\s*:\s*"(?:[\w-]+:)?changelog"', "(news|changelog)", "chan.+og", "code-review"],
    ),
    scaffold('# cp fixtures/b.csv .\ncp -r "$(dirname "${BASH_SOURCE[0]}")"/fixtures/. .\ncp fixtures/a b'),
    context("add_dirs: [fixtures]") | {"fixtures/app/prompt.md": "", "fixtures/app/graders/x.md": "---\n["},
    {"graders/README.md": "About these.", "graders/.DS_Store": b"\0\0", "../results/run/prompt.md": ""},
    {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in CASE.items()},
]


@pytest.mark.parametrize(("files", "rule", "underlined"), MISTAKES)
def test_a_mistake_gets_one_finding_in_the_right_place(files, rule, underlined, project):
    assert found(project, files) == [(rule, underlined)]


@pytest.mark.parametrize("files", FINE)
def test_what_works_is_left_alone(files, project):
    assert found(project, files) == []


@pytest.mark.parametrize(
    ("text", "underlined"),
    [
        ("/notes:changelog 1.2", "/notes:changelog"),
        ("Run /notes:anything now", "/notes:anything"),
        ("Try notes:changelog.", "notes:changelog"),
        ("Please (/changelog) do it", "/changelog"),
        ("Use the `changelog` skill", "changelog` skill"),
        ("Use your Notes plugin", "Notes plugin"),
        ("There is a skill called changelog", "skill called changelog"),
        ("Do the release-entry for 1.2", "release-entry"),
        ("请用release-entry记录", "release-entry"),
        ("Use the Release Entry skill", "Release Entry skill"),
        ("Add this to the changelog, from my notes: CSV export", None),
        ("Update CHANGELOG.md, docs/changelog, /changelog/1.md and release-entry.md", None),
        ("See https://example.com/changelog and/or the news/changelog", None),
        ("Write a release entry and a follow-up", None),
        ("I am writing a notes plugin, to train my changelog skill", None),
    ],
)
def test_a_prompt_that_names_its_skill(text, underlined, project):
    write(project, {f"skills/{name}/SKILL.md": "Text." for name in ("release-entry", "follow-up")})
    findings = found(project, fired("release-entry|follow-up") | {"prompt.md": text})
    assert findings == ([("warning prompt-names-skill", underlined)] if underlined else [])


@pytest.mark.parametrize(
    "graders",
    [
        "[{name: g, type: tool_used, tool: Write, max: 0}]",
        "\n  - max: 0\n    name: g\n    type: tool_used\n    tool: Write",
    ],
)
def test_min_is_added_in_either_style(graders, project):
    write(project, plugin(entry=CASE | {"case.yaml": f"{HEAD}graders: {graders}\n"}))
    assert check_fixes(project, "suite-grader-counts") == 1


def test_findings_follow_unsaved_edits(project):
    write(project, plugin(entry={"prompt.md": PROMPT, "graders/g.md": GRADER}))
    linter = linter_at(project, select=("suite-*",))
    assert linter.check() == []
    linter.edit(str(project / "evals/entry/graders/g.md"), "Notes.")
    assert {each.rule for each in linter.check()} == {"suite-frontmatter", "suite-incomplete-case"}


KEYS = st.sampled_from(
    sorted(
        {
            *known.PROMPT_FILE.fields,
            *known.CASE_FILE.fields,
            *known.CONTEXT_FIELDS,
            *known.GRADER.fields,
            "prompt",
        }
        | {key for kind in known.GRADER.variants.values() for key in kind.fields}
    )
)
VALUES = st.recursive(
    st.sampled_from(
        ["0", "1.5", "null", "true", '""', '"\\0"', "a", "Skill", "..", "'('", *known.GRADER.variants]
    ),
    lambda inner: (
        st.lists(inner, max_size=2).map(lambda items: f"[{', '.join(items)}]")
        | st.lists(st.tuples(KEYS, inner), max_size=4).map(
            lambda pairs: "{" + ", ".join(map(": ".join, pairs)) + "}"
        )
    ),
    max_leaves=6,
)
BLOCKS = st.lists(st.tuples(KEYS, VALUES).map(": ".join), max_size=8).map("\n".join)


@given(BLOCKS, BLOCKS, BLOCKS, st.sampled_from(sorted(known.GRADER.variants)))
def test_no_value_crashes_a_rule(project, in_prompt, in_case, in_grader, kind):
    findings = found(project, prompt(in_prompt) | {"case.yaml": in_case} | grader(f"type: {kind}", in_grader))
    assert all(rule.startswith(("error", "warning")) for rule, _ in findings)


def test_a_case_may_test_what_a_command_does(project):
    files = {"prompt.md": "/notes:changelog 1.2", "graders/fired.md": front("type: tool_used\ntool: Read")}
    findings = found(project, files)
    assert findings == [("info prompt-names-skill", "/notes:changelog")]
