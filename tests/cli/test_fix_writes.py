"""What `--fix` does to the file itself: its owner, its other names, and its content when a write fails."""

import os
import resource
import subprocess

import pytest

from skillhone.base.atomic import write_atomically
from support.git import commit, git
from support.hooks import as_files, command, on
from support.linting import skill
from support.sandbox import SKILLHONE, clean_env, write

SKILL = ".claude/skills/triage/SKILL.md"
BROKEN = "---\ndescription: Reads #ops. Use when asked.\n---\nDo it.\n"


def another_owner():
    """Root may give a file to anyone. Others can only choose among their own groups."""
    return (1234, 1234) if os.geteuid() == 0 else (os.geteuid(), max(os.getgroups(), default=os.getegid()))


def test_the_file_stays_with_its_owner(project, skillhone):
    path = write(project, {SKILL: BROKEN}) / SKILL
    os.chown(path, *another_owner())
    path.chmod(0o600)
    assert skillhone("check", "--fix").returncode == 0
    assert path.read_text() != BROKEN
    assert (path.stat().st_uid, path.stat().st_gid) == another_owner()
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_file_that_we_cannot_give_back_is_written_in_place(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    path = write(tmp_path, {"shared": "the old text"}) / "shared"
    os.chown(path, *another_owner())
    monkeypatch.setattr(os, "chown", refuse)
    write_atomically(path, b"new")
    assert (path.stat().st_uid, path.stat().st_gid) == another_owner()
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"shared": "new"}


@pytest.mark.parametrize("linked", [False, True])
def test_a_write_that_finds_no_room_leaves_the_file_whole(linked, project, home):
    path = write(project, {SKILL: BROKEN}) / SKILL
    if linked:
        (project / "twin.md").hardlink_to(path)
    run = subprocess.run(
        [SKILLHONE, "check", "--fix"],
        env=clean_env(home, None, PYTHONDONTWRITEBYTECODE="1"),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(BROKEN), len(BROKEN))),
    )
    assert run.returncode == 2
    assert f"left {SKILL} as it is" in run.stderr
    assert {file.name: file.read_text() for file in path.parent.iterdir()} == {"SKILL.md": BROKEN}


def test_a_closed_pipe_does_not_stop_the_fixes(project, home):
    files = {f".claude/skills/s{number}/SKILL.md": skill("context: Fork") for number in range(3)}
    write(project, files)
    reader, writer = os.pipe()
    os.close(reader)
    subprocess.run([SKILLHONE, "check", "--fix"], env=clean_env(home, None), stdout=writer, stderr=writer)
    os.close(writer)
    assert {(project / name).read_text() for name in files} == {skill("context: fork")}


def test_a_patch_from_a_subfolder_sets_the_run_bit(project, skillhone):
    app = project / "app"
    hooks = {"hooks": on("Stop", command('"$CLAUDE_PROJECT_DIR/check.sh"'))}
    write(app, as_files({".claude/settings.json": hooks}) | {"check.sh": "#!/bin/sh\n", SKILL: BROKEN})
    (app / "check.sh").chmod(0o644)
    commit(project)
    write(project, {"fixes.patch": skillhone("check", "--diff", "--unsafe-fixes", cwd=app).stdout})
    git(app, "apply", "../fixes.patch")
    assert (app / "check.sh").stat().st_mode & 0o100
    assert (app / SKILL).read_text() != BROKEN


def test_a_patch_names_the_file_behind_a_link(project, skillhone):
    write(project, {"shared/triage/SKILL.md": BROKEN, ".claude/settings.json": "{}"})
    (project / ".claude/skills").symlink_to("../shared")
    commit(project)
    write(project, {"fixes.patch": skillhone("check", "--diff").stdout})
    git(project, "apply", "fixes.patch")
    assert (project / SKILL).read_text() != BROKEN
