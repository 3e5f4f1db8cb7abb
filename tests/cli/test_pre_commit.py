"""Real git and real pre-commit, with the hooks installed from a local git URL."""

import json
import os
import shutil
import sys

import pytest
import yaml

from support import sandbox
from support.documented import install_lines
from support.git import IDENTITY, commit, git, snapshot
from support.linting import markdown, skill
from support.sandbox import REPOSITORY, write

pytestmark = pytest.mark.installs
NEW = "plugins/ops/skills/new/SKILL.md"


def test_every_hook(project, tmp_path):
    source = snapshot(tmp_path / "skillhone")
    [[documented]] = [yaml.safe_load(line) for line in install_lines(source) if "repo:" in line]
    env = os.environ | IDENTITY | {"PRE_COMMIT_HOME": str(tmp_path / "environments")}
    shutil.copytree(REPOSITORY / "examples/marketplace", project, dirs_exist_ok=True)

    def use(*hooks):
        repository = documented | {"hooks": hooks}
        git(project, "reset", "--hard", "--quiet")
        commit(project, {".pre-commit-config.yaml": json.dumps({"repos": [repository]})})

    def try_commit(files=None):
        git(write(project, files or {}), "add", "--all")
        done = sandbox.run("git", "commit", "-m", "Change", cwd=project, env=env, timeout=900)
        return done.returncode, done.stdout + done.stderr

    commit(project, {"plugins/ops/commands/old.md": skill(body="Explain $1.\n")})
    use(*documented["hooks"])
    sandbox.run(sys.executable, "-m", "pre_commit", "install", cwd=project, env=env).check_returncode()
    status, output = try_commit({"README.md": "Hello"})
    assert status == 0, output
    (project / "plugins/ops/hooks/refuse-delete.sh").unlink()
    status, output = try_commit()
    assert (status, "plugins/ops/hooks/hooks.json" in output, "old.md" in output) == (1, True, False)

    use({"id": "skillhone-fix"})
    assert try_commit({NEW: markdown("description: Reads #ops. Use when asked.")})[0] == 1
    assert '"Reads #ops. Use when asked."' in (project / NEW).read_text()
    assert try_commit()[0] == 0

    use({"id": "skillhone-coverage"})
    status, output = try_commit({"README.md": "One"})
    assert (status, "ops:new" in output) == (1, True)
    use({"id": "skillhone-coverage", "args": ["--coverage-threshold", "75"]})
    assert try_commit({"README.md": "Two"})[0] == 0

    use({"id": "skillhone-overlap"})
    status, output = try_commit({"plugins/release/skills/copy/SKILL.md": (project / NEW).read_text()})
    assert (status, "skills/new" in output) == (1, True)

    use({"id": "skillhone-test"})
    assert try_commit({"README.md": "Three"})[0] == 0
    status, output = try_commit({"plugins/ops/hooks/refuse-delete.sh": "#!/bin/sh\nexit 1\n"})
    assert (status, "plugins/ops/skillhone-tests.yaml:2: fail" in output) == (1, True)

    use({"id": "skillhone-suites"})
    status, output = try_commit(
        {"plugins/release/evals/new-entry/graders/x.md": markdown("type: regex", body="(?i)a")}
    )
    assert (status, "graders/x.md" in output) == (1, True)
