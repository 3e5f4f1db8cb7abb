"""Asks git."""

import os
import subprocess

from skillhone.base.errors import SkillhoneError


def git(*arguments: str, input: bytes = b"") -> bytes:
    try:
        done = subprocess.run(["git", *arguments], input=input, capture_output=True)
    except FileNotFoundError as error:
        raise SkillhoneError("this needs git, which is not on PATH") from error
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
        raise SkillhoneError(f"git {arguments[0]} failed: {reason}")
    return done.stdout


def top_folder() -> str:
    return os.path.abspath(os.fsdecode(git("rev-parse", "--show-cdup").strip()))
