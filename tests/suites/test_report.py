"""The table and the saved results, from files that Claude Code wrote."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillhone.base.errors import SkillhoneError
from skillhone.suites import report, saved, table
from skillhone.suites.results import parse
from support.sandbox import write
from support.suites import PLUGIN, RESULTS, under


def sample(name):
    return json.loads((RESULTS / f"{name}.json").read_text())


def encoded(data):
    return json.dumps(data).encode()


def report_of(data):
    return report.build("notes", parse(encoded(data), RESULTS))


def text_of(data):
    return table.as_text([report_of(data)])


def first_row(data):
    return text_of(data).splitlines()[1].split()[2:]


def with_runs(data):
    return data["cases"][0]["arms"]["with"]


def test_the_table():
    assert text_of(sample("full")) == (
        "plugin  case           with  without  delta  fired\n"
        "notes   release-entry  1     0        1      2/2\n"
        "notes   stays-quiet    1     1        0      -\n"
        "notes: cost $0.486032"
    )


@pytest.mark.parametrize(
    ("name", "row", "status"),
    [
        ("full", ["1", "0", "1", "2/2"], 0),
        ("cost-ceiling", ["ceiling", "-", "-", "1/1"], 2),
        ("rate-limited", ["rate-limited", "rate-limited", "-", "-"], 2),
        ("auth-failed", ["auth-failed", "-", "-", "-"], 2),
    ],
)
def test_what_measured_nothing_is_no_score(name, row, status):
    assert (first_row(sample(name)), report_of(sample(name)).status) == (row, status)


def test_a_case_without_runs_is_no_pass():
    data = sample("full")
    data["cases"][0]["arms"] = {"with": []}
    assert (first_row(data)[0], report_of(data).status) == ("not-run", 2)


def test_wide_characters_keep_the_columns():
    data = sample("full")
    data["cases"][0]["name"] = "発表"
    assert text_of(data).splitlines()[1].startswith("notes   発表" + " " * 9 + "1")


def test_a_run_of_one_arm():
    data = sample("one-arm-failing")
    assert first_row(data)[1:3] == ["-", "-"]
    assert report_of(data).status == 1


def test_one_rate_limited_run_is_left_out_of_the_mean():
    data = sample("full")
    with_runs(data)[1] = with_runs(sample("rate-limited"))[0]
    data["cases"][0]["aggregates"]["score"] = 0.5
    assert first_row(data) == ["1", "0", "1", "1/1"]
    assert "rate-limited, 1 of 2 runs with the plugin not counted" in text_of(data)
    assert report_of(data).status == 2


@pytest.mark.parametrize(
    ("error", "cell"),
    [
        ("exit 1: Reached maximum number of turns (5)", "0"),
        ("timed out after 60s", "0"),
        (
            "exit 1: A shell tool (Bash or PowerShell) was granted but this machine cannot confine it",
            "no-sandbox",
        ),
        ("scaffold failed (exit 1): docker: 429 rate limit", "scaffold-error"),
        ('case "authentication": path "a.sh" does not exist', "run-error"),
    ],
)
def test_only_a_run_that_got_to_work_has_a_score(error, cell):
    data = sample("rate-limited")
    with_runs(data)[0]["error"] = error
    assert first_row(data)[0] == cell
    assert error in text_of(data)


def test_a_missing_artifact_is_a_failure_although_the_grader_threw():
    data = sample("full")
    case = data["cases"][0]
    case["arms"]["with"], case["aggregates"]["score"] = case["arms"]["without"], 0
    assert (first_row(data)[0], report_of(data).status) == ("0", 1)
    assert 'heading failed in 2 of 2 runs: case "release-entry" grader focus file' in text_of(data)


@pytest.mark.parametrize(
    ("score", "shown"), [(0.125, "0.13"), (0.875, "0.88"), (0.001, "0"), (2 / 3, "0.67")]
)
def test_rounding(score, shown):
    data = sample("full")
    data["cases"][0]["aggregates"] |= {"score": score, "scoreWithout": 2 * score}
    assert (first_row(data)[0], first_row(data)[2]) == (shown, "0" if shown == "0" else f"-{shown}")


def test_a_mean_that_is_the_threshold_passes():
    data = sample("full")
    data["suite"]["threshold"], data["cases"][0]["aggregates"]["score"] = 0.7, sum([0.7] * 3) / 3
    assert report_of(data).status == 0


@given(st.text(st.sampled_from("a|\n\r<>`*[]@\x1b\u202e\ud83d"), min_size=1))
def test_names_and_evidence_stay_text(text):
    data = sample("full")
    data["cases"][0]["name"] = text
    with_runs(data)[0]["graders"][4] |= {"passed": False, "evidence": "x" + text * 400}
    plain, markdown = text_of(data), table.as_markdown([report_of(data)])
    assert all(line.isprintable() and len(line) < 400 + len(text) for line in plain.split("\n"))
    assert len(plain.split("\n")) == 8
    assert markdown.split("\n")[2].replace("\\|", "").count("|") == 7
    assert "<" not in markdown


def test_complete_results_replace_the_last_and_keep_them(project):
    first, second = sample("full"), sample("full") | {"costUsd": 2}
    for data in (first, sample("cost-ceiling"), second):
        saved.save(project, "notes", encoded(data))
    assert {
        path.relative_to(project).as_posix(): json.loads(path.read_text()) for path in project.rglob("*.json")
    } == {
        "notes.json": second,
        "previous/notes.json": first,
    }
    assert "no score changed" in table.as_text([saved.last_report(project, "notes")])


def test_partial_results_give_way_only_to_those_that_measured_as_much(project):
    some = sample("full") | {"partial": True}
    fewer, again = some | {"cases": some["cases"][:1]}, some | {"costUsd": 2}
    for data, kept in ((some, some), (fewer, some), (again, again)):
        saved.save(project, "notes", encoded(data))
        assert json.loads((project / "notes.json").read_text()) == kept


def test_a_file_that_cannot_be_read_is_kept(project):
    write(project, {"notes.json": '{"schemaVersion": 2, "cases": []}'})
    with pytest.raises(SkillhoneError, match="newer format"):
        saved.last_report(project, "notes")
    saved.save(project, "notes", encoded(sample("full")))
    assert "schemaVersion" in (project / "unreadable/notes.json").read_text()


def test_report_takes_names_and_paths(project, skillhone):
    content = b"\xef\xbb\xbf" + encoded(sample("full"))
    write(
        project,
        under("plugins/dir", PLUGIN) | {"evals-results/notes.json": content, "evals-results/b.json": content},
    )
    for arguments, plugins in (((), ["b", "notes"]), (("b",), ["b"]), (("plugins/dir/",), ["notes"])):
        result = skillhone("suite", "--report", "--format", "json", *arguments)
        assert [each["plugin"] for each in json.loads(result.stdout)["plugins"]] == plugins
    markdown = skillhone("suite", "--report", "--format", "markdown").stdout
    assert "| notes | release-entry | 1 | 0 | 1 | 2/2 |" in markdown


@pytest.mark.parametrize("content", [None, "", "[]", '{"cases": [{"name": 3}]}', "[" * 100_000], ids=range(5))
def test_report_without_usable_results(content, project, skillhone):
    write(project, {} if content is None else {"evals-results/notes.json": content})
    result = skillhone("suite", "--report")
    assert (result.returncode, result.stdout) == (2, "")
    assert "evals-results" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_long_markdown_report_fits_a_comment():
    comment = table.as_markdown([report_of(sample("one-arm-failing"))] * 2000)
    assert len(comment.encode()) < 65_536
    assert comment.count("would not fit") == 3 and " failed in " in comment
