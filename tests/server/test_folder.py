import json

import pytest

from skillhone.lint.config import Config
from skillhone.server.folder import Folder
from support import sandbox
from support.editor_files import PROJECT, SETTINGS, hooks, skill


@pytest.mark.parametrize(
    ("path", "affected"),
    [
        ("src/app.py", False),
        ("tools/lint.sh", True),
        ("skillhone.toml", True),
        (".claude/hooks/new.sh", True),
        ("loose.v2", True),
        ("loose.v2/one/scripts/new.py", True),
    ],
)
def test_only_changes_that_could_matter_cost_a_reload(project, path, affected):
    settings = json.dumps({"hooks": hooks("PostToolUse", "Edit", "$CLAUDE_PROJECT_DIR/tools/lint.sh")})
    sandbox.write(project, PROJECT | {SETTINGS: settings, "loose.v2/one/SKILL.md": skill("one")})
    assert Folder(str(project), Config(), {}).is_affected_by([str(project / path)]) == affected
