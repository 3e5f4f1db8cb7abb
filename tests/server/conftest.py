import pytest

from support import lsp, sandbox
from support.editor_files import MARKETPLACE, PROJECT


@pytest.fixture
def files(project):
    """A project and a marketplace in one folder."""
    return sandbox.write(project, PROJECT | MARKETPLACE)


@pytest.fixture
async def editor(files, home):
    async with lsp.start(files, home) as started:
        yield started
