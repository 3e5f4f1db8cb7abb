"""The lines of docs/install.md, against a local git URL. tests/cli/test_pre_commit.py has the git hooks'."""

import json
import os
import sys
import tomllib
import zipfile

import pytest
import yaml

from support import sandbox, tools
from support.documented import install_lines
from support.editor_files import REVIEWER, agent
from support.git import git, snapshot
from support.neovim import run_neovim
from support.sandbox import REPOSITORY, write

VERSION = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["version"]
FAULTY = {REVIEWER: agent("reviewer", "tools: Read, Gerp\n")}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return snapshot(tmp_path_factory.mktemp("source") / "skillhone")


def line_with(text, source):
    return next(line for line in install_lines(source) if text in line)


def shell(script, cwd, **env):
    folders = [os.path.dirname(sys.executable), os.environ["PATH"], os.path.dirname(tools.find("npm"))]
    env = os.environ | {"PATH": os.pathsep.join(folders), "UV_PYTHON": sys.executable} | env
    return sandbox.run("bash", "-eo", "pipefail", "-c", script, cwd=cwd, env=env, timeout=900)


@pytest.mark.installs
@pytest.mark.parametrize(("text", "has_extra"), [("install git+", False), ("[evals]", True)])
def test_the_command(text, has_extra, source, project, home):
    done = shell(line_with(text, source), project)
    assert done.returncode == 0, done.stderr
    assert shell("~/.local/bin/skillhone --version", project).stdout.startswith(f"skillhone {VERSION} ")
    assert "Gerp" in shell("~/.local/bin/skillhone check", write(project, FAULTY)).stdout
    assert any(home.glob(".local/share/uv/tools/skillhone/lib/*/*/claude_agent_sdk")) == has_extra


@pytest.mark.installs
def test_the_action(source, project, tmp_path):
    """For `uses`, GitHub unpacks an archive of the commit outside the workspace, and runs the steps."""
    [step] = yaml.safe_load(line_with("uses:", source))
    action, output = tmp_path / "action", tmp_path / "output"
    git(source, "archive", "--format=zip", f"--output={action}.zip", step["uses"].partition("@")[2])
    with zipfile.ZipFile(f"{action}.zip") as archive:
        archive.extractall(action)
    steps = yaml.safe_load((action / "action.yml").read_text())["runs"]["steps"]
    scripts = {step["name"]: step["run"] for step in steps if "run" in step}
    runner = {"GITHUB_ACTION_PATH": str(action), "GITHUB_OUTPUT": str(output), "RUNNER_TEMP": str(tmp_path)}
    done = shell(scripts["Install skillhone"], write(project, FAULTY), PYTHON=sys.executable, **runner)
    assert done.returncode == 0, done.stderr
    command = output.read_text().strip().removeprefix("command=")
    assert f"file={REVIEWER}," in shell(scripts["Check"], project, SKILLHONE=command, PATHS=".").stdout


def test_the_neovim_plugin(source, project, home):
    # Neovim would ask before it clones.
    init = "vim.fn.confirm = function() return 1 end\n" + line_with("vim.pack", source)
    lua = f"""
        Open("{REVIEWER}")
        WaitFor("a finding", function() return #Underlined() > 0 end)
        return Underlined()
    """
    assert "Gerp" in run_neovim(lua, cwd=write(project, FAULTY), home=home, init=init)


@pytest.mark.installs
def test_one_command_builds_everything(tmp_path):
    clone = snapshot(tmp_path / "clone")
    done = shell(line_with("scripts/build", clone), clone)
    assert done.returncode == 0, done.stdout + done.stderr
    endings = ("-py3-none-any.whl", ".tar.gz", ".vsix")
    built = {path.name for path in clone.glob("dist/skillhone*")}
    assert built == {f"skillhone-{VERSION}{ending}" for ending in endings}


def test_every_part_has_the_same_version():
    for name in ("vscode/package.json", "vscode/package-lock.json", "claude-code/.claude-plugin/plugin.json"):
        assert json.loads((REPOSITORY / "editors" / name).read_text())["version"] == VERSION, name
    assert f"skillhone-{VERSION}.vsix" in (REPOSITORY / "docs/editors.md").read_text("utf-8")
