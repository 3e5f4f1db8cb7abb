"""What git knows of the working folder. Without a repository or a usable git, it knows nothing."""

import errno
import os
import re
from collections.abc import Iterable

from skillhone.base.errors import SkillhoneError
from skillhone.base.git import git, output_of, repository_around, start
from skillhone.base.paths import ancestors, resolve


def ignored_below(folder: str, meanwhile: Iterable[object]) -> set[str] | None:
    if not (top := repository_around(folder)):
        return None
    within = () if folder == top else ("--", ":(literal)" + folder)
    options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    try:
        process = start("ls-files", *options, *within, folder=top)
    except SkillhoneError:
        return None
    names, warnings = map(os.fsdecode, output_of(process, meanwhile))
    if unread := re.search(r"unable to access '(.*(?:ignore|exclude)[^/]*)': Permission denied", warnings):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), resolve(top, unread[1]))
    if process.returncode:
        return None
    return {resolve(top, name) for name in names.split("\0") if name}


def is_tracked(path: str) -> bool:
    try:
        return bool(git("ls-files", "--", ":(literal)" + path, folder=repository_around(path)))
    except SkillhoneError:
        return False


def is_ignored(path: str) -> bool:
    """Whether git would ignore the path, which need not exist."""
    if not (top := repository_around(os.path.dirname(path))):
        return False
    try:
        return bool(git("check-ignore", "--", path, folder=top))
    except SkillhoneError:
        return False


def remotes(top: str) -> list[str]:
    """Their addresses."""
    try:
        listed = git("config", "--local", "--get-regexp", r"^remote\..*\.url$", folder=top)
    except SkillhoneError:
        return []
    return [line.rpartition(" ")[2] for line in os.fsdecode(listed).splitlines()]


def is_unfetched(path: str) -> bool:
    """A submodule that is not checked out is an empty folder, which only the index tells from any other."""
    folder = next(filter(os.path.isdir, ancestors(path)), path)
    try:
        with os.scandir(folder) as entries:
            if any(entries):
                return False
        entry = git("ls-files", "--stage", "--", ":(literal)" + folder, folder=repository_around(folder))
    except (OSError, SkillhoneError):
        return False
    return entry.startswith(b"160000 ")


def converts_to_crlf(path: str) -> bool:
    if not (top := repository_around(os.path.dirname(path))):
        return False

    def setting(name: str, *options: str) -> str:
        return git("config", *options, f"core.{name}", folder=top).decode().strip()

    try:
        listed = git("ls-files", "--eol", "--cached", "--others", "--", ":(literal)" + path, folder=top)
        # Such as `i/lf w/crlf attr/text=auto eol=lf`. A file that is not staged yet has a bare `i/`.
        facts = listed.partition(b"\t")[0].decode().replace("attr/", "").split()
        if {"i/crlf", "i/mixed", "-text", "eol=lf", "eol=crlf"}.intersection(facts):
            return False
        if setting("autocrlf", "--default=false", "--type=bool-or-str") == "true":
            return True
        ending = setting("eol", "--default=native")
    except SkillhoneError:
        return False
    is_text = "text" in facts or "text=auto" in facts
    return is_text and (ending == "crlf" or (ending == "native" and os.name == "nt"))
