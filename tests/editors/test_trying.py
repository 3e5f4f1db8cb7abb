"""Trying a call and running cases, in real Neovim and VS Code."""

import re

from playwright.sync_api import expect

from support import guarded, sandbox, vscode
from support.guarded import CASES, GUARD
from support.hooks import SETTINGS
from support.neovim import run_neovim


def test_neovim_asks_before_hooks_run_and_marks_the_failing_case(project, home):
    sandbox.write(project, guarded.FILES)
    lua = f"""
        Open("{SETTINGS}")
        WaitForLens("Try Bash(git push --force)")
        GoTo("Bash(git push")
        Choose("Cancel")
        vim.lsp.codelens.run()
        WaitFor("the question", function() return ASKED[1] end)
        vim.cmd("Skillhone try Read(README.md)")
        WaitForNotice("allow: `Read(README.md)`")
        local unasked = {{ #ASKED, vim.uv.fs_stat("ran") ~= nil }}
        Choose("Run")
        vim.lsp.codelens.run()
        WaitForNotice("deny: `Bash(git push --force)`")
        vim.cmd("Skillhone test")
        local failure = WaitForResult("{CASES}", "Expected deny, got allow")
        vim.cmd.wincmd("l")
        return {{ unasked = unasked, asked = ASKED, failure = failure, page = Text() }}
    """
    seen = run_neovim(lua, cwd=project, home=home)
    assert seen["unasked"] == [1, False]
    assert all(GUARD in question for question in seen["asked"])
    assert "allow  Bash(git push -f)" in seen["page"]
    assert seen["failure"]["lnum"] == 3 and "other text beside the JSON" in seen["failure"]["message"]


def test_an_untrusted_workspace_runs_no_hook(project, home):
    sandbox.write(project, guarded.FILES)
    lua = f"""
        vim.lsp.config("skillhone", {{ init_options = {{ trusted = false }} }})
        Choose("Run")
        Open("{CASES}")
        vim.cmd("Skillhone test")
        vim.cmd("Skillhone try Bash(git reset --hard)")
        WaitFor("two refusals", function() return #NOTICES == 2 end)
        return NOTICES
    """
    assert all("untrusted" in notice for notice in run_neovim(lua, cwd=project, home=home))
    assert not (project / "ran").exists()


def test_the_testing_view_fails_a_case_until_the_guard_is_mended(vsix, project, home):
    sandbox.write(project, guarded.FILES)
    with vscode.start(vsix, home) as code:
        code.open_folder(project)
        code.open(CASES)
        code.lens("Run 2 cases").click()
        expect(code.dialog).to_contain_text(GUARD)
        assert not (project / "ran").exists()
        code.agree("Run 2 cases")
        expect(code.squiggles("warning").first).to_be_attached()
        reset = code.show_tests().filter(has_text="git reset")
        expect(reset).to_have_attribute("aria-label", re.compile("Failed"))

        sandbox.write(project, {GUARD: guarded.MENDED})
        expect(reset).to_have_attribute("aria-label", re.compile("outdated"))
        reset.hover()
        reset.get_by_role("button", name="Run Test").click()
        code.agree("Run 1 case")
        expect(reset).to_have_attribute("aria-label", re.compile("Passed"))
