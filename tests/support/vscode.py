"""Drives real VS Code: code-server in Chromium, with the packaged extension installed."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from support import sandbox, tools

EXTENSION = sandbox.REPOSITORY / "editors" / "vscode"
PATIENCE_MS = 60_000
QUIET = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "editor.wordBasedSuggestions": "off",
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "git.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
BROWSER_FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]


def wait_for(probe):
    """Waits until `probe` gives a true value, and returns it."""
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not (value := probe()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return value


def package(folder):
    """Builds the .vsix into `folder`."""
    if not (EXTENSION / "node_modules").is_dir():
        pytest.skip("the extension's packages are not installed: run tests/install-tools")
    vsix = Path(folder, "skillhone.vsix")
    # A copy, so that tests that run side by side do not share the build's output.
    copy = shutil.copytree(EXTENSION, Path(folder, "source"), ignore=shutil.ignore_patterns("node_modules"))
    (copy / "node_modules").symlink_to(EXTENSION / "node_modules")
    npm = tools.find("npm")
    env = sandbox.clean_env(folder, NO_UPDATE_NOTIFIER="1")
    env["PATH"] += os.pathsep + os.path.dirname(npm)
    done = sandbox.run(npm, "run", "package", "--", "--out", vsix, cwd=copy, env=env)
    assert done.returncode == 0, done.stdout + done.stderr
    return vsix


@contextmanager
def start(vsix, home, *, trusted=True, settings=None, standin=None, **env):
    """Yields a `VSCode`. Unless `trusted`, it opens folders in Restricted Mode."""
    chromium = tools.find("chromium", "chromium-browser", "google-chrome")
    program = tools.find("code-server")
    env = sandbox.clean_env(home, standin, EXTENSIONS_GALLERY="{}", **env)
    # Extensions start only under the Node.js that came with code-server.
    env["PATH"] = os.path.dirname(program) + os.pathsep + env["PATH"]
    sandbox.write(home, {"data/User/settings.json": json.dumps(QUIET | (settings or {}))})
    # Extensions get the PATH of a login shell.
    sandbox.write(home, {".profile": f"export PATH={shlex.quote(env['PATH'])}\n"})
    command = [program, "--user-data-dir", f"{home}/data", "--extensions-dir", f"{home}/extensions"]
    installed = sandbox.run(*command, "--install-extension", vsix, cwd=home, env=env)
    assert installed.returncode == 0, installed.stderr
    command += ["--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-telemetry"]
    command += ["--disable-update-check", *["--disable-workspace-trust"] * trusted]
    with _serve(command, env, Path(home, "code-server.log")) as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)
        page = browser.new_page(viewport={"width": 1200, "height": 700})
        page.set_default_timeout(PATIENCE_MS)
        expect.set_options(timeout=PATIENCE_MS)
        try:
            yield VSCode(page, url)
        except Exception as error:
            page.screenshot(path=Path(home, "failure.png"))
            error.add_note(f"The screen is in {home}/failure.png")
            raise


@contextmanager
def _serve(command, env, log):
    with log.open("w") as output:
        process = subprocess.Popen(
            command, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
    try:
        listening = wait_for(lambda: re.search(r"listening on (http://\S+)", log.read_text()))
        yield listening[1]
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class VSCode:
    def __init__(self, page, url):
        self.page = page
        self.url = url
        self.keyboard = page.keyboard
        self.editor = page.locator(".editor-group-container.active .editor-instance")
        self.status = page.locator('.statusbar-item[id="skillhone.skillhone.skillhone"]')
        self.dialog = page.locator(".monaco-dialog-box")
        self.preview = page.frame_locator("iframe.webview").frame_locator("#active-frame").locator("body")
        self.notifications = page.locator(".notifications-toasts")

    def open_folder(self, folder):
        self.page.goto(f"{self.url}?folder={quote(str(folder))}")
        self.page.locator(".explorer-folders-view .monaco-list-row").first.wait_for()
        self.folder = folder

    def open(self, path):
        self._pick(str(self.folder / path), Path(path).name)
        expect(self.editor.locator(f'.monaco-editor[data-uri$="{quote(path)}"]')).to_be_visible()

    def command(self, title):
        self._pick(f">{title}", title)

    def go_to(self, line, column):
        self._pick(f":{line}:{column}", str(line))

    def hover(self, line, column):
        self.go_to(line, column)
        self.keyboard.press("Control+K")
        self.keyboard.press("Control+I")
        return self.editor.locator(".monaco-hover:visible")

    def choose(self, widget, label):
        """Picks a row of a pop-up list by keyboard, since such lists ignore a pointer that has not moved."""
        rows = self.page.locator(f"{widget} .monaco-list-row")
        expect(rows.filter(has_text=label).first).to_be_visible()
        for _ in range(rows.count()):
            if label in self.page.locator(f"{widget} .monaco-list-row.focused").inner_text():
                return self.keyboard.press("Enter")
            self.keyboard.press("ArrowDown")
        raise AssertionError(f"cannot reach {label}")

    def agree(self, question):
        """Answers the dialog that asks before a paid job."""
        expect(self.dialog).to_contain_text(question)
        self.dialog.get_by_role("button", name="Run").click()

    def lens(self, text):
        return self.editor.locator(".codelens-decoration a", has_text=text)

    def show_tests(self):
        """Opens the Testing view with every branch unfolded, and returns its rows."""
        self.command("Testing: Focus on Test Explorer View")
        rows = self.page.locator(".test-explorer .monaco-list-row")
        expect(rows.first).to_be_visible()
        while (folded := rows.locator(".monaco-tl-twistie.collapsible.collapsed")).count():
            folded.first.click()
            self.page.wait_for_timeout(300)
        return rows

    def squiggles(self, severity="error"):
        return self.editor.locator(f".squiggly-{severity}")

    def _pick(self, typed, label):
        self.keyboard.press("F1")
        box = self.page.locator(".quick-input-widget")
        box.locator("input").fill(typed)
        expect(box.locator(".monaco-list-row.focused")).to_contain_text(label)
        self.keyboard.press("Enter")
        expect(box).to_be_hidden()
