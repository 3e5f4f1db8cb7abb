"""Asks git, in such a way that a repository's config starts no program and opens no connection."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import ancestors

if TYPE_CHECKING:
    import subprocess

# Of the programs that a config can name, the commands that we use would start only a file monitor, and
# a transport to fetch what a partial clone lacks. To compare working files, add `no_filters`.
_COMMAND = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false")
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
# Git sets these for a hook. They describe the working directory's repository, and no other.
_OF_THIS_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


def start(
    *arguments: str, folder: str | None = None, settings: Mapping[str, str] = {}
) -> "subprocess.Popen[bytes]":
    """With pipes for all three streams. `folder` is the top of a repository; by default, of this one."""
    import subprocess

    environment = os.environ | _ENVIRONMENT
    own = repository_around(os.getcwd())
    if folder and own and folder != own and os.path.exists(os.path.join(folder, ".git")):
        environment = {name: text for name, text in environment.items() if name not in _OF_THIS_REPOSITORY}
    first = int(environment.get("GIT_CONFIG_COUNT") or 0)
    for number, (name, value) in enumerate(settings.items(), first):
        environment |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": value}
    environment["GIT_CONFIG_COUNT"] = str(first + len(settings))
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(
            [*_COMMAND, *arguments], cwd=folder, env=environment, stdin=pipe, stdout=pipe, stderr=pipe
        )
    except FileNotFoundError as error:
        raise SkillhoneError("this needs git, which is not on PATH") from error
    except ValueError as error:  # A NUL or half a surrogate pair, from a path in some file.
        raise SkillhoneError(f"git {arguments[0]} was given a name that no file can have") from error


def output_of(process: "subprocess.Popen[bytes]", meanwhile: Iterable[object]) -> list[bytes]:
    """Its stdout and stderr. For as long as it runs, the steps of `meanwhile` are taken."""
    from threading import Thread

    streams: list[bytes] = []
    reader = Thread(target=lambda: streams.extend(process.communicate()), daemon=True)
    reader.start()
    for _ in meanwhile:
        if not reader.is_alive():
            break
    reader.join()
    return streams


def git(*arguments: str, folder: str | None = None, settings: Mapping[str, str] = {}) -> bytes:
    process = start(*arguments, folder=folder, settings=settings)
    output, errors = process.communicate()
    if process.returncode:
        reason = errors.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
        raise SkillhoneError(f"git {arguments[0]} failed: {reason}")
    return output


def no_filters(top: str) -> dict[str, str]:
    """Settings that turn off the programs through which git would pass a working file to compare it."""
    names = os.fsdecode(git("config", "--list", "--name-only", "-z", folder=top)).split("\0")
    return {name: "" for name in names if name.startswith("filter.")}


def repository_around(folder: str) -> str | None:
    return next((top for top in ancestors(folder) if os.path.exists(os.path.join(top, ".git"))), None)


def top_folder() -> str:
    """Of the working directory's repository.

    Git is asked last. In the hooks of a linked worktree, it takes any working directory for the top.
    """
    if "GIT_WORK_TREE" not in os.environ and (top := repository_around(os.getcwd())):
        return top
    return os.path.abspath(os.fsdecode(git("rev-parse", "--show-cdup").strip()))


def find_commit(ref: str, top: str) -> str:
    """The id of the commit that a user named."""
    try:
        arguments = ("--verify", "--end-of-options", ref + "^{commit}")
        return git("rev-parse", *arguments, folder=top).decode().strip()
    except SkillhoneError as error:
        raise SkillhoneError(f"git knows no commit `{ref}`. {_way_out(top)}") from error


def branch_point(ref: str, top: str, branch: str = "HEAD") -> str:
    """The id of the commit at which a branch left `ref`."""
    commits = find_commit(ref, top), find_commit(branch, top)
    try:
        return git("merge-base", *commits, folder=top).decode().strip()
    except SkillhoneError as error:
        raise SkillhoneError(f"`{ref}` and `{branch}` share no commit. {_way_out(top)}") from error


def _way_out(top: str) -> str:
    if git("rev-parse", "--is-shallow-repository", folder=top).strip() == b"true":
        return (
            "This clone is shallow: run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`."
        )
    return "Check the name, or run `git fetch`."
