import pytest

from support import vscode


@pytest.fixture(scope="session")
def vsix(tmp_path_factory):
    return vscode.package(tmp_path_factory.mktemp("vsix"))
