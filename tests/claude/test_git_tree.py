"""A commit and the index read as their checkout does."""

import os
import random

import pytest

from skillhone.base.errors import SkillhoneError
from skillhone.base.git import branch_point, find_commit
from skillhone.claude.disk import git_tree
from skillhone.claude.disk.files import Files
from support.git import commit, git
from support.sandbox import write

NAMES = ("a", "b.md", "é c", "-d")


def random_path(rng):
    return "/".join(rng.choices(NAMES, k=rng.randint(1, 3)))


def change_at_random(project, rng):
    for _ in range(25):
        path = project / random_path(rng)
        try:
            if not path.is_dir() or path.is_symlink():
                path.unlink(missing_ok=True)
            if rng.random() < 0.7 and path.parent.resolve().is_relative_to(project):
                path.parent.mkdir(parents=True, exist_ok=True)
                if rng.random() < 0.3:
                    path.symlink_to(rng.choice(["", "../"]) + random_path(rng))
                else:
                    path.write_bytes(rng.choice([b"", b"one\r\n", b"\xff\0", b"two\n"]))
                    path.chmod(rng.choice([0o644, 0o755]))
        except (OSError, RuntimeError):
            continue  # A file or a loop is in the way.
    git(project, "add", "--all")
    git(project, "clean", "-dfq")


def everything(files, project):
    seen = {}
    paths = [str(project)]
    for _ in range(3):
        paths = [os.path.join(folder, name) for folder in paths for name in NAMES]
        for path in paths:
            folder, runs = files.folder(path), files.is_file(path) and files.is_executable(path)
            text = files.read(path) if files.is_file(path) else None
            real = files.real_path(path) if files.exists(path) else None
            seen[path] = (list(folder.files), list(folder.folders), folder.links, runs, text, real)
    return seen


@pytest.mark.parametrize("seed", range(12))
def test_they_agree_with_the_disk(project, seed):
    rng, top = random.Random(seed), str(project)
    git(project, "init", "--quiet")
    change_at_random(project, rng)
    first = everything(Files(), project)
    assert everything(Files(tree=git_tree.index(top)), project) == first
    commit(project)
    change_at_random(project, rng)
    second = everything(Files(), project)
    assert everything(Files(tree=git_tree.index(top)), project) == second
    commit(project)
    change_at_random(project, rng)
    old, new = find_commit("HEAD~", top), find_commit("HEAD", top)
    assert everything(Files(tree=git_tree.between(top, old, new)), project) == second
    assert everything(Files(tree=git_tree.GitTree(top, old)), project) == first


def test_a_file_past_the_limit_does_not_spoil_the_next(project):
    commit(project, {"large.md": "x" * 1_000_001, "small.md": "Hello"})
    files = Files(tree=git_tree.index(str(project)))
    assert "over the limit" in files.document(str(project / "large.md")).fault.message
    assert files.read(str(project / "small.md")) == "Hello"


def test_a_file_that_is_only_meant_to_be_added_is_not_there(project):
    git(write(commit(project), {"new.md": "Hello"}), "add", "--intent-to-add", "new.md")
    assert not Files(tree=git_tree.index(str(project))).exists(str(project / "new.md"))


def test_a_missing_commit_says_what_to_do(project, tmp_path):
    commit(commit(project))
    with pytest.raises(SkillhoneError, match="no commit `mian`"):
        branch_point("mian", str(project))
    git(tmp_path, "clone", "--quiet", "--depth=1", project.as_uri(), "shallow")
    with pytest.raises(SkillhoneError, match="fetch-depth: 0"):
        find_commit("HEAD~", str(tmp_path / "shallow"))
