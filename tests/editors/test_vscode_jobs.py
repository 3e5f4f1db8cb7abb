"""The four jobs from real VS Code, through the real Claude Code."""

import re

import pytest
from playwright.sync_api import expect

from support import editor_jobs as jobs
from support import tuning, vscode
from support.editor_jobs import BUILDER, CURE, GRADER, LOST, OPEN_PR, QUERIES, SUBMIT


@pytest.fixture
def code(vsix, project, home, standin):
    jobs.write_marketplace(project)
    standin.respond = jobs.model
    with vscode.start(vsix, home, standin=standin, **jobs.ENV) as started:
        started.open_folder(project)
        yield started


def test_routing_overlap_and_a_transcript(code, project, home, standin):
    code.open(OPEN_PR)
    code.lens("routing not run · 1 similar skill").click()
    expect(code.dialog).to_contain_text("This costs about $")
    assert standin.requests == []
    code.agree("Run 3 queries")
    expect(code.lens("routing 2/3")).to_be_visible()
    code.open(QUERIES)
    expect(code.lens("Run · failed")).to_be_visible()
    expect(code.squiggles("warning")).to_have_count(1)
    expect(code.hover(7, 20)).to_contain_text("ship:submit won this query")

    code.open(OPEN_PR)
    code.go_to(3, 999)
    code.keyboard.type(f" {CURE}")
    expect(code.lens("routing 2/3 (stale)")).to_be_visible()
    code.command("skillhone: Run Routing Evals of This Skill")
    code.agree("Unsaved text is used")
    expect(code.notifications).to_contain_text(f"Now passing: `{LOST}`")
    assert CURE not in (project / OPEN_PR).read_text()

    code.lens("Check overlap").click()
    code.agree("judge 3 pairs")
    code.open(SUBMIT)
    expect(code.squiggles("warning").first).to_be_attached()
    expect(code.hover(3, 20)).to_contain_text("Overlaps with git:open-pr")

    jobs.write_session(project)
    code.open(BUILDER)
    code.command("skillhone: Report on a Session")
    code.choose(".quick-input-widget", "Build the exporter")
    expect(code.page.locator(".editor-group-container").nth(1)).to_contain_text("session-5e551011.md")
    expect(code.preview).to_contain_text("builder")
    expect(code.hover(2, 9)).to_contain_text("in session 5e551011")


def test_the_testing_view_runs_and_cancels(code, home, standin):
    code.open(GRADER)
    expect(code.lens("Run case")).to_be_visible()
    code.command("Test: Run All Tests")
    code.agree("Run 4 queries")  # One is the suite's prompt.
    code.agree("notes: 1 case, 2 runs")
    expect(code.lens("0.00 with the plugin")).to_be_visible()
    expect(code.squiggles("warning")).to_have_count(1)
    failed = code.show_tests().filter(has_text=LOST)
    expect(code.page.locator(".test-explorer .result-summary")).to_contain_text("3/5")
    expect(failed).to_have_attribute("aria-label", re.compile("Failed"))

    standin.respond, sent = jobs.never_answers, len(standin.requests)
    failed.hover()
    failed.get_by_role("button", name="Run Test").click()
    code.agree("Run 1 query")
    vscode.wait_for(lambda: len(standin.requests) > sent)
    code.command("Test: Cancel Test Run")
    vscode.wait_for(lambda: len(jobs.job_processes(home)) == 1)
    assert len(standin.requests) == sent + 1
    expect(failed).to_have_attribute("aria-label", re.compile("Failed"))


def test_the_testing_view_follows_a_lens_and_saves_no_draft(code, project):
    code.open(OPEN_PR)
    code.lens("routing not run").dblclick()
    code.agree("Run 3 queries")
    expect(code.lens("routing 2/3")).to_be_visible()
    expect(code.dialog).to_have_count(0)
    lost = code.show_tests().filter(has_text=LOST)
    expect(lost).to_have_attribute("aria-label", re.compile("Failed"))

    code.open(OPEN_PR)
    code.go_to(3, 999)
    code.keyboard.type(f" {CURE}")
    expect(lost).to_have_attribute("aria-label", re.compile("outdated"))
    lost.hover()
    lost.get_by_role("button", name="Run Test").click()
    code.agree("Unsaved text is used")
    expect(lost).to_have_attribute("aria-label", re.compile("Passed"))
    assert CURE not in (project / OPEN_PR).read_text()


def test_a_better_description_is_an_unsaved_edit(vsix, project, home, standin):
    tuning.plugin(project, rival_cases=0, positives=tuning.POSITIVES[:6], negatives=[])
    standin.respond = tuning.model(tuning.in_turn(tuning.GOOD))
    with vscode.start(vsix, home, standin=standin, **jobs.ENV) as code:
        code.open_folder(project)
        code.open(tuning.TRIAGE)
        expect(code.lens("routing not run")).to_be_visible()
        code.command("skillhone: Improve This Description")
        code.agree("Look for a better description")
        expect(code.notifications).to_contain_text("5/5 after")
        expect(code.page.locator(".view-lines").first).to_contain_text("traceback")
        assert tuning.WEAK in (project / tuning.TRIAGE).read_text()
