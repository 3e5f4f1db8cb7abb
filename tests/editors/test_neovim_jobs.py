"""The four jobs from real Neovim, through the real Claude Code."""

import time

import pytest

from support import editor_jobs as jobs
from support import tuning
from support.editor_jobs import BUILDER, CURE, GRADER, LOST, OPEN_PR, PROMPT, QUERIES, SUBMIT
from support.neovim import run_neovim


@pytest.fixture
def neovim(project, home, standin):
    jobs.write_marketplace(project)
    standin.respond = jobs.model
    return lambda lua: run_neovim(lua, cwd=project, home=home, standin=standin, **jobs.ENV)


def test_routing_on_unsaved_text(neovim, project, standin):
    seen = neovim(f"""
        Choose("Run")
        Open("{QUERIES}")
        GoTo("{LOST}")
        vim.cmd("Skillhone routing query")
        local failure = WaitForResult("{QUERIES}", "Claude chose")
        Open("{OPEN_PR}")
        GoTo("description")
        vim.cmd.normal("A {CURE}")
        WaitForResult("{QUERIES}", "Stale")
        WaitForLens("stale")
        Choose("routing", "Run")
        vim.lsp.codelens.run()
        WaitForNotice("Now passing")
        local lens = WaitForLens("3/3")
        return {{ failure = failure, lens = lens, left = Underlined("{QUERIES}"), asked = ASKED }}
    """)
    assert (seen["failure"]["lnum"], seen["left"]) == (6, [])
    assert seen["failure"]["user_data"]["lsp"]["relatedInformation"][0]["location"]["uri"].endswith(SUBMIT)
    assert seen["lens"].startswith("routing 3/3 · 1 similar skill · ")
    assert "Run 1 query" in seen["asked"][0] and "Run 3 queries" in seen["asked"][-1]
    assert len(standin.requests) == 4
    assert CURE not in (project / OPEN_PR).read_text()


def test_overlap_suite_transcript_and_suggestions(neovim, project):
    jobs.write_session(project)
    seen = neovim(f"""
        Choose("Run", "ship:submit")
        Open("{OPEN_PR}")
        vim.cmd("Skillhone overlap workspace")
        WaitForResult("{OPEN_PR}", "Overlaps with ship:submit")
        WaitForResult("{SUBMIT}", "Overlaps with git:open-pr")

        vim.cmd("Skillhone which open a pull request")
        WaitFor("the jump", function() return vim.endswith(vim.fn.expand("%:p"), "{SUBMIT}") and Client() end)
        vim.cmd("Skillhone suggest")
        WaitForNotice("added 2")
        local drafted = Text()

        Open("{PROMPT}")
        Choose("Run this eval case", "Run", "Build the exporter")
        vim.lsp.buf.code_action()
        WaitForResult("{GRADER}", "headed failed")

        vim.cmd.only()
        Open("{BUILDER}")
        vim.cmd("Skillhone transcript")
        WaitForResult("{BUILDER}", "session 5e551011")
        local still_in = vim.fn.expand("%:p")
        vim.cmd.wincmd("l")
        return {{ drafted = drafted, still_in = still_in, report = Text() }}
    """)
    assert jobs.DRAFTS["positives"][0] in seen["drafted"]
    assert seen["still_in"].endswith(BUILDER)
    assert "5e551011" in seen["report"] and "builder" in seen["report"]


@pytest.mark.parametrize(
    "ending", ['vim.cmd("Skillhone cancel") WaitForNotice("cancelled")', "", "os.exit(0)"]
)
def test_cancelling_quitting_or_crashing_stops_the_job(neovim, standin, home, ending):
    arrived = home / "arrived"
    standin.respond = lambda request: arrived.touch() or jobs.never_answers(request)
    neovim(f"""
        Choose("Run")
        Open("{OPEN_PR}")
        vim.cmd("Skillhone routing")
        WaitFor("a request", function() return vim.uv.fs_stat("{arrived}") end)
        vim.fn.writefile({{ "null" }}, "{home}/result.json")
        {ending}
    """)
    deadline = time.monotonic() + 5
    while jobs.job_processes(home) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert (jobs.job_processes(home), len(standin.requests)) == ([], 1)


def test_a_better_description_can_be_undone(project, home, standin):
    tuning.plugin(project, rival_cases=0, positives=tuning.POSITIVES[:6], negatives=[])
    standin.respond = tuning.model(tuning.in_turn(tuning.GOOD))
    lua = f"""
        Choose("Run")
        Open("{tuning.TRIAGE}")
        vim.cmd("Skillhone tune")
        WaitForNotice("5/5 after")
        local improved = Text()
        vim.cmd.undo()
        return {{ improved = improved, undone = Text() }}
    """
    seen = run_neovim(lua, cwd=project, home=home, standin=standin, **jobs.ENV)
    assert tuning.GOOD in seen["improved"]
    assert tuning.WEAK in seen["undone"]
    assert tuning.WEAK in (project / tuning.TRIAGE).read_text()
