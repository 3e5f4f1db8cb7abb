"""Takes the pictures in docs/images. Run as `PYTHONPATH=tests python tests/editors/screenshots.py`."""

import os
import shutil
import tempfile
from pathlib import Path
from unittest import mock

from playwright.sync_api import expect

from support import editor_jobs as jobs
from support import sandbox, vscode
from support.standin import StandIn

IMAGES = sandbox.REPOSITORY / "docs" / "images"
SETTINGS = {"editor.wordWrap": "on", "editor.hover.above": False}


def take(code, name):
    code.page.wait_for_timeout(1000)
    code.page.screenshot(path=IMAGES / f"{name}.png")


def of_the_server(vsix, scratch):
    shutil.copytree(sandbox.REPOSITORY / "examples" / "faulty", scratch / "faulty")
    with vscode.start(vsix, scratch / "home", settings=SETTINGS) as code:
        code.open_folder(scratch / "faulty")
        code.open("plugins/ops/skills/log-triage/SKILL.md")
        expect(code.squiggles("warning").first).to_be_attached()
        code.command("View: Focus Problems")
        code.open("plugins/ops/skills/log-triage/SKILL.md")
        expect(code.hover(3, 50)).to_contain_text("What Claude sees")
        take(code, "vscode")

        code.command("View: Toggle Panel Visibility")
        code.open("plugins/ops/agents/log-reader.md")
        code.go_to(3, 999)
        code.keyboard.type("\nskills: ", delay=150)
        expect(code.page.locator(".suggest-widget")).to_contain_text("log-triage")
        take(code, "vscode-completion")


def of_the_jobs(vsix, scratch, standin):
    project, home = jobs.write_marketplace(scratch / "tools"), scratch / "jobs-home"
    with mock.patch.dict(os.environ, HOME=str(home), CLAUDE_CONFIG_DIR=""):
        jobs.write_session(project)
    with vscode.start(vsix, home, settings=SETTINGS, standin=standin, **jobs.ENV) as code:
        code.open_folder(project)
        code.open(jobs.OPEN_PR)
        code.lens("routing not run").click()
        expect(code.dialog).to_be_visible()
        take(code, "jobs-ask")
        code.agree("Run 3 queries")
        expect(code.lens("routing 2/3")).to_be_visible()
        code.open(jobs.QUERIES)
        expect(code.lens("Run · failed")).to_be_visible()
        expect(code.hover(7, 20)).to_contain_text("won this query")
        take(code, "jobs-failed")

        code.open(jobs.OPEN_PR)
        code.go_to(3, 999)
        code.keyboard.type(f" {jobs.CURE}")
        code.lens("(stale)").click()
        code.agree("Unsaved text")
        expect(code.lens("routing 3/3")).to_be_visible()
        notice = code.notifications.locator(".notification-list-item", has_text="Now passing")
        notice.hover()
        notice.get_by_role("button", name="Expand").click()
        take(code, "jobs-passed")

        code.open(jobs.BUILDER)
        code.command("skillhone: Report on a Session")
        code.choose(".quick-input-widget", "Build the exporter")
        expect(code.preview).to_contain_text("builder")
        code.command("Notifications: Clear All Notifications")
        code.command("View: Focus Problems")
        expect(code.page.locator(".markers-panel")).to_contain_text("in session")
        take(code, "jobs-transcript")

        code.command("View: Close Editors in Other Groups")
        code.open(jobs.GRADER)
        code.command("Test: Run All Tests")
        code.agree("1 case")
        expect(code.lens("with the plugin")).to_be_visible()
        code.command("View: Toggle Panel Visibility")
        code.command("Notifications: Clear All Notifications")
        code.show_tests()
        take(code, "jobs-testing")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, StandIn(jobs.model) as model:
        extension = vscode.package(folder)
        of_the_server(extension, Path(folder))
        of_the_jobs(extension, Path(folder), model)
