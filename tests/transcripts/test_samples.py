import json
import tarfile
from pathlib import Path

import msgspec
import pytest

from skillhone.jobs import store
from skillhone.transcripts.report import SessionReport, to_json
from skillhone.transcripts.saved import SavedFinding
from support.transcripts import report_on, unpack_samples


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    return unpack_samples(tmp_path_factory.mktemp("samples"))


def load(folder):
    expected = json.loads((folder / "expected.json").read_text())
    (path,) = folder.glob(f"projects/*/{expected['session_id']}.jsonl")
    return expected, report_on(path, folder / "project")


@pytest.mark.parametrize("name", ["clean", "messy"])
def test_every_number(samples, name):
    expected, report = load(samples / name)
    by_id = {agent.agent_id: agent for agent in report.agents}
    keys = {agent["agent_id"]: agent["key"] for agent in expected["agents"]} | {"main": "main"}
    assert by_id.keys() == keys.keys() - {"main"}
    for want in [expected["main"], *expected["agents"]]:
        got = msgspec.to_builtins(by_id.get(want.get("agent_id"), report.main))
        got |= {
            "type": got["agent_type"],
            "peak_context": got["peak_context_tokens"],
            "parent": keys.get(got["parent_id"]),
        }
        shared = want.keys() & got.keys()
        assert len(shared) >= 10
        assert {key: got[key] for key in shared} == {key: want[key] for key in shared}
    for part, want in expected["totals"].items():
        assert msgspec.to_builtins(report.totals[part].tokens) == want["tokens"]
        assert report.totals[part].cost_usd == want["cost_usd"]
    assert report.summary.total_cost_usd == expected["totals"]["subagents"]["cost_usd"]
    assert report.summary.session_cost_usd == report.summary.claude_code_cost_usd
    assert (report.dag_shape, report.project_types) == (expected["dag_shape"], expected["project_types"])


@pytest.mark.parametrize("name", ["clean", "messy"])
def test_every_status(samples, name):
    expected, report = load(samples / name)
    keys = {agent["agent_id"]: agent["key"] for agent in expected["agents"]}
    assert [(check.id, check.status) for check in report.checks] == [
        (id, want.get("status") or want["proposed"]) for id, want in expected["checks"].items()
    ]
    for check in report.checks:
        want = expected["checks"][check.id]
        assert check.value == want.get("value", check.value)
        if "agents" in want:
            assert [keys[finding.agent_id] for finding in check.findings] == want["agents"]
        assert bool(check.recommendation) == check.is_flagged


@pytest.mark.parametrize("version", ["1.0.128", "2.0.77", "2.1.112"])
def test_older_layouts(samples, version):
    expected, report = load(samples / "legacy" / version)
    if version == "2.1.112":
        expected["agents"][0]["tokens"]["output"] = 10  # The file never got the final count.
    for want, got in zip([expected["main"], *expected["agents"]], [report.main, *report.agents], strict=True):
        assert (got.turns, got.tool_calls) == (want["turns"], want["tool_calls"])
        assert want["tokens"].items() <= msgspec.to_builtins(got.tokens).items()
    (agent,) = report.agents
    assert (agent.agent_type, agent.parent_id, agent.first_user_prompt) == ("general-purpose", "main", "SUBP")
    assert report.totals["overhead"].turns == (3 if version == "2.0.77" else 0)
    assert any("lower bound" in note for note in report.notes) == (version == "2.1.112")


def test_what_version_0_1_0_saved_opens_whole(tmp_path):
    with tarfile.open(Path(__file__).with_name("written-by-0.1.0.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    old = (tmp_path / "run.json").read_bytes()
    now = json.loads(to_json(msgspec.json.decode(old, type=SessionReport)))
    assert (now.pop("hooks"), now["summary"].pop("agents_without_file")) == ([], 0)
    assert now["summary"].pop("cost_is_lower_bound") is False
    assert now == json.loads(old)
    findings = store.load(tmp_path / "findings.json", list[SavedFinding])
    assert msgspec.to_builtins(findings) == json.loads((tmp_path / "findings.json").read_bytes())["data"]
