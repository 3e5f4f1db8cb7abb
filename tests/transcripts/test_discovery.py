import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillhone.claude.disk.workspace import Workspace
from skillhone.lint.config import Config
from skillhone.transcripts import contracts, dag
from skillhone.transcripts.project import Project
from support.sandbox import write
from support.transcripts import agent_file, skill_file


def discover(project, files):
    return Project(Workspace(write(project, files)), Config(), [])


@pytest.mark.parametrize(
    ("body", "declared"),
    [
        ("**Status:** complete | blocked", "**Status:** complete | blocked"),
        ("- **Status**: `ok` / `needs work` (say why)", "**Status:** ok | needs work"),
        ("**Status:** [✅ pass, ❌ fail]", "**Status:** pass | fail"),
        ("**Status:** <done|stuck>", "**Status:** done | stuck"),
        ("End with `RESULT: PASS` when it works.\nRESULT: FAIL - <reason>", "RESULT: PASS | FAIL"),
        ("End with `RESULT: PASS` or `RESULT: FAIL`.", "RESULT: PASS | FAIL"),
        ("RESULT: <value>", "RESULT: <value>"),
        ("---\n**Version:** 2\n**Status:** Production Ready", ""),
        ("1. **Status**: Confirm design document generated at `specs/a.md`", ""),
        ("- **Title**: Short\n- **Status**: Proposed / Accepted", ""),
        ("**Status**: partially_implemented | **Maturity**: 3", ""),
        ("**Agent:** qa\n**Status:** pass | fail", "**Status:** pass | fail"),
        ("End your reply with **Status:** Done", "**Status:** Done"),
        ("Write a decision record:\n```\n**Status:** Proposed | Accepted\n```", ""),
        ("When you are stuck, return:\n```\n**Status:** blocked\n```", ""),
        ("When done, return:\n```\n**Status:** ok | stuck\n```", "**Status:** ok | stuck"),
        ("Report the status: briefly.\n**Status:**\n", ""),
    ],
)
def test_handoffs(body, declared):
    assert "".join(map(str, contracts.handoffs(body))) == declared


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Status: signed-off.", "signed-off"),
        ("**Status:** ✅ `signed`\n", "signed"),
        ("**Status:** signed\nOn second thought,\n**Status:** signed-off", "signed-off"),
        ("**Status:** signed-out", None),
        ("It is not signed.", None),
    ],
)
def test_status_in_a_reply(text, status):
    assert contracts.status_in(text, contracts.handoffs("**Status:** signed | signed-off")) == status


@pytest.mark.parametrize(
    ("line", "written"),
    [
        ("Output: docs/a.md", "/p/docs/a.md"),
        ("- **Writes to:** `./docs/<feature>/a.md` (append)", "/p/docs/cart/a.md"),
        ("Delivers: a.csv, b.csv and c.csv.", "/p/c.csv"),
        ("3. **Output:** docs/a.md", "/p/docs/a.md"),
        ("Artifact: reports/", "/p/reports/x/y.html"),
        ("Artifact: reports/*", "/p/reports/y.html"),
        ("Output: `my docs/résumé.md`", "/p/my docs/résumé.md"),
        ("Output: ${CLAUDE_PROJECT_DIR}/log/YYYY-MM-DD.md", "/p/log/2026-01-02.md"),
    ],
)
def test_artifacts(line, written):
    declared = contracts.declared_artifacts(line)
    assert contracts.is_artifact(written, declared)
    assert not contracts.is_artifact("/p/other.txt", declared)


@pytest.mark.parametrize(
    "line",
    [
        "Output: JSON",
        "Output: pass/fail",
        "Output: Node.js code",
        "Output: https://a.test/b.md",
        "Output:",
        "## Examples\n### Tests\n**Output**: testing.md",
        "```yaml\n  output: 'a.sarif'\n```",
    ],
)
def test_prose_declares_no_artifact(line):
    assert contracts.declared_artifacts(line) == []


def test_a_log_skill_gives_its_paths(project, home):
    write(home, skill_file("team-log", "Read notes.md first.\nWrites to: docs/team.md"))
    files = skill_file("shop-log", "Append to `docs/log.md`.") | agent_file(
        "a", "Use shop-log, /team-log, no-log."
    )
    assert discover(project, files).agents["a"].artifacts == ["docs/log.md", "docs/team.md"]


def test_roles_types_and_the_name_that_falls_back_to_the_file(project):
    files = agent_file("a-qa", "**Status:** complete") | agent_file("b", "**Status:** complete")
    files |= {".claude/agents/c.md": "**Status:** signed-off", "Dockerfile": "", "x.py": ""}
    found = discover(project, files)
    assert [(name, agent.role) for name, agent in found.agents.items()] == [
        ("a-qa", "reviewer"),
        ("b", "producer"),
        ("c", "reviewer"),
    ]
    assert found.types == ["docker", "python"]


@pytest.mark.parametrize(
    ("bodies", "shape"),
    [
        ({}, "unknown"),
        ({"a": "Spawn b.", "b": "Tell user to invoke c.", "c": ""}, "sequential"),
        ({"a": "Spawn the `b` and `c` agents.", "b": "", "c": ""}, "branching"),
        ({"a": "Delegate to b.\nThen hand off to **c**.", "b": "", "c": ""}, "branching"),
        ({"a": "Spawn b. Never invoke c. Spawn b-two.", "b": "", "c": ""}, "sequential"),
        ({"a": "Spawn b.", "b": "Hand off to c. If it fails, hand off to a.", "c": ""}, "sequential"),
        ({"a": "Spawn b.", "b": "Hand off to c. Otherwise invoke a.", "c": ""}, "sequential"),
        ({"a": "Spawn b and c.", "b": "On failure invoke a.", "c": "If blocked, invoke a."}, "branching"),
    ],
)
def test_shape(project, bodies, shape):
    files = {path: text for name, body in bodies.items() for path, text in agent_file(name, body).items()}
    assert discover(project, files).dag_shape == shape


@pytest.mark.parametrize(
    ("description", "upstreams"),
    [("Invoked after a and b.", ["a", "b"]), ("Use it after `a` completes.", ["a"]), ("Named after a.", [])],
)
def test_upstreams(description, upstreams):
    assert dag.links("c", description, "", {"a": "a", "b": "b"}).upstreams == upstreams


def parse_everywhere(text):
    contracts.is_artifact("/a/b.md", contracts.log_artifacts(text))
    dag.links("a", text, text, {"b": "b"})
    return contracts.status_in(text, contracts.handoffs(text))


PIECES = ["**Status:**", "RESULT:", "Output:", "spawn ", "after ", "<<a", "a.md", *"b`'\"<>[]{}()|/\\*$ \n-"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_parses(text):
    assert (parse_everywhere(text) or "") in text


@pytest.mark.parametrize("piece", PIECES)
def test_no_pattern_is_quadratic(piece):
    started = time.process_time()
    parse_everywhere(f"Output: {piece * 20_000}\n**Status:** a{piece * 20_000}\nspawn {piece * 20_000}")
    assert time.process_time() - started < 2
