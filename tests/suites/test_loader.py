"""The linter and the real loader of `claude plugin eval` agree on which cases are rejected."""

import re

import pytest

from skillhone.base.paths import relative
from skillhone.claude.disk import suites
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.known.suites import BLANK_CRITERIA, BLANK_PROMPT
from skillhone.claude.known.tools import RETIRED_TOOLS, TOOL_ALIASES, TOOLS
from support.fixes import linter_at
from support.sandbox import clean_env, run_claude, write
from support.standin import StandIn
from support.suites import GRADER, PLUGIN, front, plugin

HEAD = 'schema_version: "1.1"\nname: NAME\n'
RUN = "execution: {prompt: Hello}\n"
GRADE = "graders: [{name: g, type: regex, pattern: ok}]\n"

PROMPT_FIELDS = r"""
schema_version: 1.1 | schema_version: "2.0" | schema_version: "1.9" | schema_version: "abc"
schema_version: "1" | schema_version: "0.1" | schema_version: "1x" | schema_version: "10.0"
schema_version: | name: 3 | name: "" | name: | description: 3 | description: | description: ""
description: a: b | description: [a | description: `a` b | description: yes | description: 2020-01-01
description: @a | tags: a | tags: [1] | tags: | tags:;TAB- a | runs: 0 | runs: 50 | runs: 51 | runs: 1.5
runs: 2.0 | runs: "2" | runs: 0x2 | runs: true | runs: 1;runs: 2 | max_turns: 200 | max_turns: 201
timeout_seconds: 0 | timeout_seconds: 3600 | timeout_seconds: 3601 | allowed_tools: Read
allowed_tools: [Reed] | allowed_tools: [Bash(git:*)] | disallowed_tools: Read | disallowed_tools: [Reed]
disallowed_tools: [Bash(rm:*)] | disallowed_tools: [mcp__a__b] | disallowed_tools: [Zork] | env: {A: b}
env: {EVAL_A: 1} | env: [] | prompt: x | graders: [] | context: {} | scaffold_script: a.sh | zzz: 1
artifact_publish: true | artifact_publish: 3 | growthbook_overrides: {a: 1} | growthbook_overrides: 3
plugins: [nope] | plugins: ['../..'] | plugins: [] | plugins: ['.'] | plugins: ['../../..'] | plugins: ../..
model: 3 | model: "" | append_system_prompt: 4 | expected_outcome: [a] | - a | just text | # comment
description: a --- b;zzz: 1 | description: "a --- b"
"""
GRADER_FIELDS = r"""
type: regex | type: regex;pattern: '' | type: regex;pattern: 3 | type: regex;pattern:
type: regex;pattern: [abc] | type: regex;pattern: "\d" | type: regex;pattern: [a-z]+
type: regex;pattern: a: b | type: regex;pattern: ( | REGEX;flags: x | REGEX;flags: ii | REGEX;flags:
REGEX;match: count:2 | REGEX;match: 'count: 2' | REGEX;target: trace | REGEX;target: files
REGEX;target: file | REGEX;target: {source: file} | REGEX;focus: trace
REGEX;target: {source: file, path: a, x: 1} | REGEX;target: {source: trace}
REGEX;target: {source: file, path: ''} | REGEX;weight: 0 | REGEX;weight: 0.5 | REGEX;arm: with
REGEX;arm: both | REGEX;name: x | REGEX;name: 3 | REGEX;description: x | pattern: a | type: Regex | type: 3
type: [a] | # comment | - a | {} | type: tool_used | type: tool_used;tool: '' | USED;min: -1 | USED;max: 1.5
USED;max: 0 | USED;input_match: 3 | type: tool_order;before: A
type: tool_order;before: {tool: A, x: 1};after: B | type: tool_order;before: {};after: B
type: tool_order;before: A;after: {tool: B, input_match: x} | type: file_exists | type: file_exists;path: ''
type: file_exists;path: a;exists: no | type: file_exists;path: *.md | type: llm | type: llm;criteria: ''
type: llm;criteria: Pass if: x | type: llm;criteria: x;target: trace
type: llm;criteria: x;focus: mock_calls | type: baseline;criteria: x | type: baseline;baseline_file: a
type: baseline;baseline_file: a;criteria: x
"""
PROMPTS = [
    *("", "  \n", "---\nruns: 1\nHi", "---\nHi", "\ufeff---\nzz: 1\n---\nHi", "---\r\nzz: 1\r\n---\r\nHi"),
    *("\ufeff---\r\nruns: 1\r\n---\r\nHi", "\n---\nzz: 1\n---\nHi", "---\n---\nHi", "--- \nzz: 1\n--- \nHi"),
    *(
        "---\nruns: 1\n---",
        "----\nzz\n",
        "---\nruns: 1\n---Hi",
        "---\nruns: 1\n...\nHi",
        "---\rzz: 1\r---\rHi",
    ),
    *("TODO: something", f"x\n{BLANK_PROMPT}\ny", f"  {BLANK_PROMPT} now", f"Fix the `{BLANK_PROMPT}` line"),
]
CASE_FILES = [
    *("", "- a", RUN + GRADE, 'schema_version: "1.1"\n' + RUN + GRADE, HEAD + GRADE, HEAD + RUN),
    *(HEAD + RUN + "graders: []", HEAD + "execution: {prompt: ' '}\n" + GRADE, HEAD + "prompt: Hi\n" + GRADE),
    HEAD + RUN + "graders: [{type: regex, pattern: a}]",
    HEAD + RUN + "graders: [3]",
    HEAD + RUN + "graders: [{name: a, type: llm, criteria: x, zz: 1}]",
    HEAD + RUN + "graders: [&a {name: a, type: llm, criteria: x}, {<<: *a, name: b}]",
    HEAD + RUN + "graders: [&a {name: a, type: llm, criteria: x}, *a]",
    *(start + HEAD + RUN + GRADE for start in ("", "\ufeff", "---\n")),
    *(
        HEAD + RUN + GRADE + more
        for more in (
            "zz: 1",
            "context: {zz: 1}",
            "context:",
            "description: a: b",
            "context: {add_dirs: a}",
            "---\n",
        )
    ),
]
# A case.yaml beside a grader file, and the frontmatter of the prompt.md beside them.
MIXED = [
    *((text, "") for text in ("", "# comment", HEAD, HEAD + GRADE, "context: {}", 'schema_version: "1.1"')),
    *((HEAD + more, "") for more in ("execution: 3", "execution:", "graders: 3", "graders:", "runs: 0")),
    (HEAD + "runs: 0", "runs: 1"),
    (HEAD + "execution: {max_turns: 0}", "max_turns: 1"),
    (HEAD + "execution: {max_turns: 0}", "runs: 1"),
    ("name: NAME", 'schema_version: "1.1"'),
    ('schema_version: "1.1"', "name: NAME"),
]
ONLY_GRADERS = [
    {},
    *({name: GRADER} for name in ("graders/g.MD", "graders/sub/g.md", "graders/.g.md", "graders/g.yaml")),
    *({"graders/g.md": text} for text in ("No frontmatter.", "\n" + GRADER, "\ufeff" + GRADER)),
    *(
        {"graders/g.md": GRADER, "graders/h.md": text}
        for text in ("Notes.", "---\ntype: llm\n", "---\n---\nx")
    ),
    *(
        {"graders/g.md": front(f"type: {kind}", body)}
        for kind in ("regex", "llm")
        for body in ("x", BLANK_CRITERIA)
    ),
    {"graders/g.md": GRADER, "graders/h.md": front("type: llm\nname: g", "x")},
    {"graders": "A file."},
]


def blocks(table):
    table = table.replace("REGEX", "type: regex;pattern: a").replace("USED", "type: tool_used;tool: Skill")
    return [each.replace(";", "\n").replace("TAB", "\t") for each in re.split(r" \| |\n", table.strip())]


def prose(fields=""):
    return {"prompt.md": front(fields, "Hello"), "graders/g.md": GRADER}


CASES = [
    *map(prose, blocks(PROMPT_FIELDS)),
    *(prose(f"disallowed_tools: [{tool}]") for tool in [*TOOLS, *TOOL_ALIASES, *RETIRED_TOOLS]),
    *({"prompt.md": "Hello", "graders/g.md": front(fields)} for fields in blocks(GRADER_FIELDS)),
    *({"prompt.md": text, "graders/g.md": GRADER} for text in PROMPTS),
    *({"case.yaml": text} for text in CASE_FILES),
    *(prose(fields) | {"case.yaml": text} for text, fields in MIXED),
    *({"prompt.md": "Hello"} | files for files in ONLY_GRADERS),
]


def rejected_by_claude(root, home):
    """A ceiling of 0 makes it load every case and run none."""
    with StandIn() as standin:
        arguments = ("plugin", "eval", root, "--trust-plugin", "--no-publish", "--max-cost-usd", "0")
        result = run_claude(*arguments, cwd=root, env=clean_env(home, standin))
    assert not standin.requests
    places = re.findall(rf"(?m)^✗ {re.escape(str(root))}/([^:]+):", result.stderr)
    return {place.removesuffix("/case.yaml") for place in places}


def test_the_linter_rejects_the_cases_that_claude_code_rejects(project, home):
    cases = {
        f"c{number}": {path: text.replace("NAME", f"c{number}") for path, text in case.items()}
        for number, case in enumerate(CASES)
    }
    write(project, plugin(**cases))
    theirs = {folder.removeprefix("evals/") for folder in rejected_by_claude(project, home)}
    ours = {
        relative(finding.path, str(project)).split("/")[1]
        for finding in linter_at(project).check()
        if suites.REJECTED in finding.message
    }
    assert 100 < len(theirs) < len(cases) - 100
    assert [cases[name] for name in theirs - ours] == []
    assert [cases[name] for name in ours - theirs] == []


@pytest.mark.parametrize("declared", [None, '"qa"', '"qa/e"', '["./qa/e/", "evals"]', '"../qa"', "3"])
def test_both_find_the_same_cases(declared, project, home):
    folders = """evals/a evals/a/inner evals/b/c evals/.hidden evals/results/x evals/b/mocks/x
        evals/b/fixtures/x skills/changelog/evals/x docs/evals other/x .claude/evals/x
        qa/e/x qa/x docs/qa/x docs/qa/e/x evals/node_modules/x"""
    # None has a grader, so each that is found is named in an error.
    write(project, PLUGIN | {f"{folder}/prompt.md": "Hello" for folder in folders.split()})
    if declared:
        write(
            project,
            {".claude-plugin/plugin.json": f'{{"name": "notes", "experimental": {{"evals": {declared}}}}}'},
        )
    theirs = rejected_by_claude(project, home)
    [found] = Workspace(project).plugins
    assert theirs
    assert {relative(case.folder, str(project)) for case in suites.cases(found)} == theirs
    findings = linter_at(project, select=("suite-incomplete-case",)).check()
    assert {relative(each.path, str(project)).removesuffix("/prompt.md") for each in findings} == theirs
