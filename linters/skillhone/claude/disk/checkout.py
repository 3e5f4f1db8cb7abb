"""What git knows of the working folder. Without a repository or a usable git, it knows nothing."""

import errno
import os
import re

from skillhone.base.errors import SkillhoneError
from skillhone.base.git import git, repository_around, start
from skillhone.base.paths import resolve


def ignored_below(folder: str) -> set[str] | None:
    if not (top := repository_around(folder)):
        return None
    within = () if folder == top else ("--", ":(literal)" + folder)
    options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    try:
        process = start("ls-files", *options, *within, folder=top)
    except SkillhoneError:
        return None
    names, warnings = map(os.fsdecode, process.communicate())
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
