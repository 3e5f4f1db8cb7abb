import pytest

from skillhone.claude.disk.workspace import Workspace
from skillhone.routing import cases
from skillhone.routing.plan import Options, make_plan
from skillhone.routing.run import Run
from support.routing import obey, use_standin


@pytest.fixture(autouse=True)
def model(monkeypatch, home, standin):
    use_standin(monkeypatch, home, standin)
    standin.respond = obey


@pytest.fixture
def route(project):
    """Runs every case in the project through the real Claude Code, and returns the report."""

    async def run(overlay=None, **options):
        selection = cases.select(cases.subjects_at(Workspace(project, overlay), str(project)))
        assert not selection.problems
        return await Run(make_plan(selection.groups, Options(**{"workers": 1, **options}))).execute()

    return run
