import json
import shutil

import pytest

from support import sandbox
from support.editor_files import DEPLOY, GUARD, PROJECT, REVIEWER, SETTINGS, SURVEY, agent, skill
from support.neovim import run_neovim


@pytest.fixture
def neovim(project, home):
    sandbox.write(project, PROJECT)
    return lambda lua, **env: run_neovim(lua, cwd=project, home=home, **env)


def test_typing_gives_a_finding_that_is_explained_and_fixed(neovim):
    seen = neovim(f"""
        Open("{REVIEWER}")
        vim.api.nvim_buf_set_lines(0, 3, 4, true, {{ "tools: Bash(é😀), Gerp" }})
        local underlined = WaitFor("a finding", function()
          return vim.list_contains(Underlined(), "Gerp") and Underlined()
        end)
        GoTo("Gerp")
        vim.cmd("Skillhone explain")
        local page = FloatText()
        vim.lsp.buf.code_action({{ apply = true, filter = function(it) return it.title:find("Grep") end }})
        WaitFor("the fix", function() return not vim.list_contains(Underlined(), "Gerp") end)
        return {{ underlined = underlined, page = page, text = Text() }}
    """)
    assert "Gerp" in seen["underlined"]
    assert seen["page"].startswith("# tool-unknown")
    assert "tools: Bash(é😀), Grep\n" in seen["text"]


def test_fix_all_keeps_the_line_endings(neovim, project):
    sandbox.write(project, {REVIEWER: agent("reviewer", "tools: read, grep\n").replace("\n", "\r\n")})
    neovim(f"""
        Open("{REVIEWER}")
        WaitFor("findings", function() return #Underlined() > 0 end)
        vim.cmd("Skillhone fix")
        WaitForFindings(0)
        vim.cmd.write()
    """)
    assert (project / REVIEWER).read_bytes().decode() == agent("reviewer", "tools: Read, Grep\n").replace(
        "\n", "\r\n"
    )


def test_a_quick_fix_makes_a_script_executable(neovim, project):
    (project / GUARD).chmod(0o644)
    neovim(f"""
        Open("{SETTINGS}")
        WaitForFindings(1)
        GoTo("guard.sh")
        vim.lsp.buf.code_action({{ apply = true }})
        WaitForFindings(0)
    """)
    assert (project / GUARD).stat().st_mode & 0o777 == 0o755


def test_evals_are_created(neovim, project):
    neovim(f"""
        Open("{DEPLOY}")
        local function missing()
          return vim.iter(vim.diagnostic.get(0)):any(function(it) return it.code == "evals-missing" end)
        end
        WaitFor("the finding", missing)
        vim.lsp.buf.code_action({{ apply = true, filter = function(it) return it.title:find("Create") end }})
        WaitFor("the new file to open", function() return vim.endswith(vim.fn.bufname(), "evals.json") end)
        vim.cmd.buffer("SKILL.md")
        WaitFor("the finding to go", function() return not missing() end)
        vim.cmd.wall()
    """)
    queries = json.loads((project / ".claude/skills/deploy/evals/evals.json").read_text())
    assert [query["should_trigger"] for query in queries] == [True, False]


def test_hover_definition_and_rename(neovim, project):
    hover = neovim(f"""
        Open("{SURVEY}")
        GoTo("Runs the")
        vim.lsp.buf.hover()
        local hover = FloatText()
        GoTo("/deploy")
        vim.cmd.normal("l")
        vim.lsp.buf.definition()
        WaitFor("the jump", function() return vim.endswith(vim.fn.expand("%:p"), "{DEPLOY}") and Client() end)
        vim.lsp.buf.rename("ship")
        WaitFor("the rename", function() return vim.fn.expand("%:p"):find("skills/ship/") end)
        vim.cmd.wall()
        WaitForFindings(0)
        return hover
    """)
    assert "- survey: Runs the survey job. Use when asked to." in hover
    assert sorted(path.name for path in (project / ".claude/skills").iterdir()) == ["ship", "survey"]
    assert "name: ship\n" in (project / ".claude/skills/ship/SKILL.md").read_text()
    assert "skills: [ship]" in (project / REVIEWER).read_text()
    assert "Skill(ship)" in (project / SETTINGS).read_text()


def test_it_leaves_other_files_alone_and_restarts(neovim):
    seen = neovim(f"""
        vim.cmd.edit("README.md")
        local first = Open("{SETTINGS}")
        vim.cmd("Skillhone restart")
        WaitFor("a new server", function() return Client() and Client().id ~= first.id end)
        local on_readme = #vim.lsp.get_clients({{ bufnr = vim.fn.bufnr("README.md") }})
        vim.cmd.checkhealth("skillhone")
        WaitFor("the report", function() return Text():find("Running in") end)
        return {{ on_readme = on_readme, health = Text() }}
    """)
    assert seen["on_readme"] == 0
    assert f"at {sandbox.SKILLHONE}" in seen["health"]
    assert "ERROR" not in seen["health"]


def test_a_personal_skill_does_not_make_home_the_workspace(neovim, project, home):
    shutil.copytree(project / ".claude", home / ".claude")
    assert neovim(f'return Open("{home / DEPLOY}").root_dir') == str(home / ".claude")


def test_without_the_program_it_says_how_to_install_it(neovim):
    seen = neovim(
        f"""
        vim.cmd.edit("{DEPLOY}")
        vim.cmd.checkhealth("skillhone")
        WaitFor("the report", function() return Text():find("ERROR") end)
        return {{ NOTICES[1], Text() }}
        """,
        PATH="/usr/bin:/bin",
    )
    assert all("uv tool install" in text for text in seen)


def test_rename_leaves_an_address_and_says_so(neovim, project):
    local = ".claude/settings.local.json"
    body = "Run /deploy.\nThen GET /deploy."
    sandbox.write(project, {SURVEY: skill("survey", body), local: '{"skillOverrides": {"deploy": "on"}}\n'})
    notice = neovim(f"""
        Open("{DEPLOY}")
        GoTo("deploy")
        vim.lsp.buf.rename("ship")
        WaitFor("the rename", function() return Text():find("name: ship") end)
        vim.cmd.wall()
        return WaitForNotice("the rename leaves")
    """)
    assert (project / SURVEY).read_text() == skill("survey", "Run /ship.\nThen GET /deploy.")
    assert '"ship"' in (project / local).read_text()
    assert f"{SURVEY}:7" in notice


def test_a_workspace_job_reaches_a_second_folder(neovim, tmp_path):
    second = sandbox.write(
        tmp_path / "second",
        {DEPLOY: skill("deploy"), ".claude/skills/deploy/evals/evals.json": '[{"query": "Ship it"}]'},
    )
    notice = neovim(f"""
        Open("{DEPLOY}")
        vim.lsp.buf.add_workspace_folder([[{second}]])
        vim.cmd("Skillhone routing workspace")
        return WaitForNotice("skillhone:")
    """)
    assert "needs `should_trigger`" in notice
