import os

import pytest
from hypothesis import HealthCheck, settings

from support import sandbox
from support.standin import StandIn

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test sees the settings, transcripts, caches or credentials of whoever runs it."""
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "CLAUDE", "SKILLHONE_", "XDG_", "EVALS_", "GITHUB_")):
            monkeypatch.delenv(name)
    for name, value in sandbox.home_variables(folder).items():
        monkeypatch.setenv(name, value)
    return folder


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty folder that is the working directory."""
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def standin():
    with StandIn() as server:
        yield server


@pytest.fixture
def skillhone(project, home):
    """Runs the installed command in `project`. Pass `standin=` to give it a model, `env=` for more."""

    def run(*arguments, standin=None, env=None, cwd=project, **options):
        full_env = sandbox.clean_env(home, standin, **(env or {}))
        return sandbox.run(sandbox.SKILLHONE, *arguments, cwd=cwd, env=full_env, **options)

    return run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    # What skips under wine, for want of a program, has run on Linux.
    if report.skipped and os.environ.get("CI") == "true" and not sandbox.ON_WINDOWS:
        report.outcome = "failed"
        report.longrepr = f"CI may not skip a test: {report.longrepr}"
    return report
