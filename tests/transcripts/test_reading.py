import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillhone.base.errors import SkillhoneError
from skillhone.claude.disk.workspace import Workspace
from skillhone.lint.config import Config
from skillhone.transcripts import agent_files, locate
from skillhone.transcripts.driver import Transcripts
from skillhone.transcripts.markdown import to_markdown
from skillhone.transcripts.session import read_session
from support.sandbox import write
from support.transcripts import Thread, report_on, save_session, unpack_samples


@pytest.mark.parametrize(
    ("change", "unreadable"),
    [
        (lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n"), 0),
        (lambda data: data.replace(b"Done", "a\u2028b\x85c".encode()), 0),
        (lambda data: data.replace(b"Done", rb"half an emoji \ud83d"), 0),
        (lambda data: data.replace(b"Done", b"\xff"), 0),
        (lambda data: data + b'{"type":"new-kind","message":3,"timestamp":5}\n', 0),
        (lambda data: data + data, 0),
        (lambda data: data + data[:40], 1),
        (lambda data: b'{"type":"api-request","half\n[1]\n\0\0\n' + data, 3),
        (lambda data: b'{"type":"assistant","message":3}\n{"a":' + b"[" * 100_000 + b"\n" + data, 2),
    ],
)
def test_damage_loses_nothing_else(project, change, unreadable):
    path = save_session(project, main=Thread().say().say())
    path.write_bytes(change(path.read_bytes()))
    report = report_on(path, project)
    assert (report.summary.session_cost_usd, report.summary.unreadable_lines) == (0.0006, unreadable)
    assert report.main.first_user_prompt == "Do it."


def test_a_session_can_be_read_at_any_moment_while_it_is_written(tmp_path):
    sample = unpack_samples(tmp_path) / "messy"
    files = {path: path.read_bytes() for path in sorted(sample.glob("projects/**/*.json*"))}
    (main,) = sample.glob("projects/*/*.jsonl")

    @settings(max_examples=20)
    @given(st.lists(st.floats(0, 1), min_size=len(files), max_size=len(files)))
    def check(shares):
        for (path, data), share in zip(files.items(), shares, strict=True):
            path.write_bytes(data[: int(len(data) * share)])
        report = report_on(main, sample / "project")
        assert report.summary.session_cost_usd <= 2.49192815
        assert to_markdown(report).count("\n| S") >= 17

    check()


def test_records_without_timestamps(project):
    agents = [Thread("a").read("x").say(), Thread("b").say()]
    for record in agents[0].records + agents[1].records:
        del record["timestamp"]
    report = report_on(save_session(project, *agents), project)
    assert [(agent.turns, agent.duration_s) for agent in report.agents] == [(2, None), (1, None)]


def test_a_nested_fork_leaves_the_reply_to_its_parent(project):
    fork, parent = Thread("fork", spawnDepth=2).say(), Thread("a", spawnDepth=1).say().say()
    fork.records.insert(0, parent.records[1])
    report = report_on(save_session(project, fork, parent), project)
    assert {agent.agent_type: agent.turns for agent in report.agents} == {"a": 2, "fork": 1}


def test_interleaved_inline_agents_are_told_apart(project):
    main, first, second = Thread(), Thread(prompt="one").say().say(), Thread(prompt="two").say()
    main.call("Task", subagent_type="b", prompt="two").call("Task", subagent_type="a", prompt="one")
    for thread in (first, second):
        for before, record in zip([{}, *thread.records], thread.records, strict=False):
            record |= {"isSidechain": True, "parentUuid": before.get("uuid")}
    main.records += sorted(first.records + second.records, key=lambda record: record["timestamp"])
    report = report_on(save_session(project, main=main), project)
    assert [(agent.agent_type, agent.turns) for agent in report.agents] == [("a", 2), ("b", 1)]


def test_unknown_models_and_the_configs_prices(project):
    path = save_session(project, Thread("Plan").say(model="local-1", input_tokens=10**6, output_tokens=0))
    report = report_on(path, project)
    assert report.summary.total_cost_usd == 2
    assert report.notes == ["unknown model local-1 priced as claude-sonnet-5-6"]
    rates = "input = 7\noutput = 0"
    report = report_on(path, write(project, {"skillhone.toml": f"[prices.local-1]\n{rates}"}))
    assert (report.summary.total_cost_usd, report.notes) == (7, [])


def test_the_cross_check_uses_the_last_total_unless_the_session_went_on(project):
    main = Thread().say().add("cost-state", totalCostUSD=0.0003).say().add("cost-state", totalCostUSD=0.5)
    notes = report_on(save_session(project, main=main), project).notes
    assert "Claude Code counted $0.500000, and this report $0.000600" in notes
    assert "counted" not in str(report_on(save_session(project, main=main.say()), project).notes)


def test_progress_can_cancel(project):
    def cancel(done, total, message):
        if done:
            raise InterruptedError

    files = locate.find_session(str(save_session(project, Thread("a"))), str(project))
    with pytest.raises(InterruptedError):
        read_session(files, {}, cancel)


def test_sessions_are_newest_first_and_only_this_projects(project):
    root = project / "a.b"
    save_session(root, main=Thread(at=50), name="new")
    save_session(root, main=Thread(at=10), name="moved", cwd="/elsewhere")
    folder = save_session(project / "a-b", name="collides").parent
    write(folder, {"empty.jsonl": "", "summary.jsonl": json.dumps({"type": "summary"})})
    assert [files.id for files in locate.project_sessions(str(root))] == ["new", "moved"]


def test_finding_a_session(project, monkeypatch, tmp_path):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "con[fig]"))
    for name in ("ab", "abc1", "abc2"):
        save_session(project, name=name)
    assert save_session(project / "other", name="far").is_relative_to(tmp_path / "con[fig]")
    assert [locate.find_session(name, str(project)).id for name in ("ab", "abc1.jsonl", "f")] == [
        "ab",
        "abc1",
        "far",
    ]
    for name, message in (("abc", "matches 2 sessions"), ("zz", "no session zz"), ("x/y.jsonl", "no such")):
        with pytest.raises(SkillhoneError, match=message):
            locate.find_session(name, str(project))


def test_a_report_from_another_folder_says_so(project, home):
    assert "the session ran in" in report_on(save_session(home), project).notes[0]
    assert "the session ran in" not in str(report_on(save_session(project), project).notes)


@pytest.mark.parametrize("cores", [2, 3])
def test_several_processes_read_the_same_as_one(cores, project, tmp_path, monkeypatch):
    parent = Thread("w").read("a").say()
    forks = [Thread("fork", spawnDepth=1).say() for _ in range(3)]
    for fork in forks:
        fork.records.insert(0, parent.records[-1])
    messy = unpack_samples(tmp_path / "samples") / "messy"
    paths = [save_session(project, parent, *forks), *messy.glob("projects/*/*.jsonl")]
    alone = [report_on(path, messy / "project") for path in paths]
    monkeypatch.setattr(agent_files, "cores", lambda: cores)
    monkeypatch.setattr(agent_files, "_BYTES_WORTH_A_PROCESS", 1)
    assert [report_on(path, messy / "project") for path in paths] == alone
    assert alone[0].totals["subagents"].turns == 5


def test_scan_reads_each_session_once(project):
    save_session(project, Thread("w").say(), name="with-agent")
    save_session(project, name="plain")
    steps = []
    report = Transcripts(Workspace(project), Config()).report(
        "plain", lambda done, total, message: steps.append(message), scan=True
    )
    assert (report.session_id, steps.count("main thread")) == ("with-agent", 2)
