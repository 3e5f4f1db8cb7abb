import json
import re

import pytest
from playwright.sync_api import expect

from support import sandbox, vscode
from support.editor_files import DEPLOY, PROJECT, REVIEWER, SETTINGS, SURVEY, agent, hooks, skill

FAULTS = {
    DEPLOY: skill("deploy", more="model: sonet\n"),
    REVIEWER: agent("reviewer", "tools: Read, Gerp\nskills: [deploy]\n"),
    SETTINGS: json.dumps({"hooks": hooks("PreTooluse", "Bash", "true")}, indent=2),
}


def test_a_working_session(vsix, project, home):
    sandbox.write(project, PROJECT | FAULTS)
    with vscode.start(vsix, home) as code:
        code.open_folder(project)
        expect(code.status).to_have_attribute("aria-label", re.compile("Running"))

        # VS Code has squiggles of its own for these files, so look at who made each one.
        for path, line, column, rule in [
            (DEPLOY, 4, 10, "skill-model"),
            (SETTINGS, 3, 8, "hook-unknown-event"),
            (REVIEWER, 4, 15, "tool-unknown"),
        ]:
            code.open(path)
            expect(code.squiggles().first).to_be_attached()
            expect(code.hover(line, column)).to_contain_text(f"skillhone{rule}")

        code.editor.locator(".monaco-hover:visible a", has_text="tool-unknown").click()
        expect(code.editor).to_contain_text("# tool-unknown")

        code.open(REVIEWER)
        code.go_to(4, 15)
        # VS Code asks for actions by itself after a move, and drops a request that is then under way.
        code.page.wait_for_timeout(1000)
        code.keyboard.press("Control+.")
        code.choose(".action-widget", "Grep")
        expect(code.editor).to_contain_text("tools: Read, Grep")
        expect(code.squiggles()).to_have_count(0)

        code.keyboard.press("End")
        code.keyboard.type("\npermissionM")
        code.choose(".suggest-widget", "permissionMode")
        code.keyboard.type("acceptE")
        code.choose(".suggest-widget", "acceptEdits")
        expect(code.editor).to_contain_text("permissionMode: acceptEdits")
        code.keyboard.press("Control+S")

        code.open(DEPLOY)
        code.go_to(2, 9)
        code.keyboard.press("F2")
        code.page.locator(".rename-box input").fill("ship")
        code.keyboard.press("Enter")
        renamed = project / ".claude/skills/ship/SKILL.md"
        expect(code.editor).to_contain_text("name: ship")
        vscode.wait_for(lambda: renamed.exists() and "name: ship" in renamed.read_text())
        vscode.wait_for(lambda: "skills: [ship]" in (project / REVIEWER).read_text())
        vscode.wait_for(lambda: "We deploy on Fridays, with /ship." in (project / SURVEY).read_text())
        assert not (project / DEPLOY).parent.exists()
        expect(code.notifications).to_contain_text("the rename leaves `deploy` on 3 lines")

        code.open(REVIEWER)
        expect(code.squiggles("warning")).to_have_count(0)
        renamed.unlink()
        expect(code.squiggles("warning")).to_have_count(1)

        code.command("skillhone: Restart Server")
        code.command("skillhone: Show Log")
        expect(code.page.locator(".part.panel .view-line", has_text="Starting")).to_have_count(2)
        expect(code.status).to_have_attribute("aria-label", re.compile("Running"))


@pytest.mark.parametrize("trusted", [False, True])
def test_the_workspace_chooses_the_program_only_if_it_is_trusted(vsix, project, home, trusted):
    ran = home / "ran"
    program = f'#!/bin/sh\ntouch "{ran}"\nexec "{sandbox.SKILLHONE}" "$@"\n'
    sandbox.write(project, PROJECT | FAULTS | {".venv/bin/skillhone": program})
    if not trusted:
        setting = {"skillhone.path": str(project / ".venv/bin/skillhone")}
        sandbox.write(project, {".vscode/settings.json": json.dumps(setting)})
    # As when the editor is started from a shell in which the workspace's environment is active.
    path = f"{project}/.venv/bin:" * (not trusted) + sandbox.clean_env(home)["PATH"]
    with vscode.start(vsix, home, trusted=trusted, PATH=path) as code:
        code.open_folder(project)
        code.open(REVIEWER)
        expect(code.status).to_have_attribute("aria-label", re.compile("Running"))
        expect(code.squiggles().first).to_be_attached()
        assert ran.exists() == trusted
        code.command("skillhone: Report on a Session")
        expect(code.notifications).to_contain_text("no sessions" if trusted else "untrusted workspace")


def test_without_the_program_it_says_how_to_install_it(vsix, project, home):
    sandbox.write(project, PROJECT)
    with vscode.start(vsix, home, PATH="/usr/bin:/bin") as code:
        code.open_folder(project)
        expect(code.notifications).to_contain_text("uv tool install")


def test_completion_leaves_valid_json(vsix, project, home):
    settings = {"hooks": hooks("PostToolUse", "Bash", "true")}
    sandbox.write(project, PROJECT | {SETTINGS: json.dumps(settings, indent=2)})
    with vscode.start(vsix, home) as code:
        code.open_folder(project)
        code.open(SETTINGS)
        expect(code.status).to_have_attribute("aria-label", re.compile("Running"))
        # After the last key, and then before the first event.
        for line, typed, label in [(14, '\n"disableAllH', "disableAllHooks"), (2, "\nnew", "new hook")]:
            code.go_to(line, 99)
            code.keyboard.type(typed)
            code.keyboard.press("Control+Space")
            code.choose(".suggest-widget", label)
            code.keyboard.press("Escape")
        code.keyboard.press("Control+S")
        vscode.wait_for(lambda: "make lint" in (project / SETTINGS).read_text())
        saved = json.loads((project / SETTINGS).read_text())
        assert (list(saved["hooks"]), saved["disableAllHooks"]) == (["PreToolUse", "PostToolUse"], True)
