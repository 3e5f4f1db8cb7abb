"""Fresh installs outside the checkout, and every command that the README, the docs and `--help` show."""

import json
import os
import sys

import pytest

from support import sandbox, tools
from support.documented import readme_session, shell_lines
from support.git import snapshot
from support.sandbox import REPOSITORY

pytestmark = pytest.mark.installs
OLDEST, NEWEST = "python3.11", "python3.15"


def succeed(*command, cwd):
    done = sandbox.run(*command, cwd=cwd, env=os.environ, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    clone = snapshot(folder / "clone")
    succeed(sys.executable, "-m", "build", "--outdir", folder, cwd=clone)
    [wheel], [sdist] = folder.glob("*.whl"), folder.glob("*.tar.gz")
    return {"wheel": wheel.as_uri(), "sdist": sdist.as_uri(), "git": f"git+file://localhost{clone}"}


def test_the_readme_s_first_screen(tmp_path):
    install, test = shell_lines(REPOSITORY / "README.md")
    assert test in (REPOSITORY / ".ci/run").read_text().splitlines()
    commands, shown = zip(*readme_session(), strict=True)
    printed = succeed("sh", "-c", "\n".join([install, *commands]), cwd=snapshot(tmp_path / "clone"))
    assert " ".join("".join(shown).split()) in " ".join(printed.split())


@pytest.mark.parametrize(
    ("source", "python", "extra"),
    [
        ("wheel", OLDEST, ""),
        ("wheel", NEWEST, "[evals]"),
        ("sdist", OLDEST, "[evals]"),
        ("sdist", NEWEST, ""),
        ("git", OLDEST, ""),
        ("git", NEWEST, "[evals]"),
    ],
)
def test_a_fresh_install_runs_every_documented_command(source, python, extra, sources, tmp_path):
    programs = tmp_path / "environment/bin"
    succeed(tools.find(python), "-m", "venv", programs.parent, cwd=tmp_path)
    succeed(programs / "pip", "install", f"skillhone{extra} @ {sources[source]}", cwd=tmp_path)
    installed = {
        each["name"] for each in json.loads(succeed(programs / "pip", "list", "--format=json", cwd=tmp_path))
    }
    assert ("claude-agent-sdk" in installed) == bool(extra)

    command = [
        REPOSITORY / "tests/offline",
        sys.executable,
        "-m",
        "support.documented",
        programs,
        tmp_path / "work",
    ]
    done = sandbox.run(
        *command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(REPOSITORY / "tests")}, timeout=900
    )
    assert done.returncode == 0, done.stderr
    results = json.loads(done.stdout)
    assert len(results) > 50
    failed = {
        line: error
        for line, (status, error) in results.items()
        if status not in (0, 1) or "Traceback" in error
    }
    # Without the extra, a command says how to get it, and no suite has results to report.
    excused = () if extra else ("`evals` extra", "no results")
    assert {line: error for line, error in failed.items() if not any(map(error.count, excused))} == {}
    assert bool(failed) == (not extra)
