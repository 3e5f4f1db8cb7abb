"""Takes the pictures in docs/images. Run as `PYTHONPATH=tests python tests/editors/screenshots.py`."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from support import sandbox, vscode

IMAGES = sandbox.REPOSITORY / "docs" / "images"
SETTINGS = {"editor.wordWrap": "on", "editor.hover.above": False}


def main(scratch):
    shutil.copytree(sandbox.REPOSITORY / "examples" / "faulty", scratch / "faulty")
    with vscode.start(vscode.package(scratch), scratch / "home", settings=SETTINGS) as code:
        code.open_folder(scratch / "faulty")
        code.open("plugins/ops/skills/log-triage/SKILL.md")
        expect(code.squiggles("warning").first).to_be_attached()
        code.command("View: Focus Problems")
        code.open("plugins/ops/skills/log-triage/SKILL.md")
        expect(code.hover(3, 50)).to_contain_text("What Claude sees")
        code.page.wait_for_timeout(1000)
        code.page.screenshot(path=IMAGES / "vscode.png")

        code.command("View: Toggle Panel Visibility")
        code.open("plugins/ops/agents/log-reader.md")
        code.go_to(3, 999)
        code.keyboard.type("\nskills: ", delay=150)
        expect(code.page.locator(".suggest-widget")).to_contain_text("log-triage")
        code.page.wait_for_timeout(1000)
        code.page.screenshot(path=IMAGES / "vscode-completion.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
