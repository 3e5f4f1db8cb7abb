"""The files that a shell command reads and writes, as far as Claude Code knows, and what that needs."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from skillhone.base.paths import is_inside, is_same
from skillhone.base.wording import code
from skillhone.claude.known import commands as known
from skillhone.claude.setup.decisions import paths
from skillhone.claude.setup.decisions.command_line import Part
from skillhone.claude.setup.decisions.policy import Decision, Policy
from skillhone.claude.setup.decisions.read_only import flags_of, only_reads
from skillhone.syntax.shell import Word


class Access(NamedTuple):
    word: Word
    writes: bool = False
    is_redirect: bool = False


def objections(policy: Policy, part: Part, folder: str | None) -> Iterator[Decision]:
    """What stands against the command's use of files. `folder` is where a `cd` in the call leads."""
    words = _file_command(part)
    program = _program(words)
    has_flag = program in ("cp", "mv") and any(word.value.startswith("-") for word in words)
    if has_flag:
        yield Decision("ask", f"With a flag, the files that {code(program)} changes cannot be checked.")
    for access in (*_redirects(part), *_operands(part, words)):
        for found in _against(policy, part, access, None if program == "cd" else folder):
            if found.verdict == "deny" or access.is_redirect or not has_flag:
                yield found


def critical_removals(policy: Policy, part: Part) -> Iterator[Decision]:
    words = _file_command(part)
    if _program(words) in ("rm", "rmdir"):
        for word in _file_words("rm", words[1:]):
            if _is_critical(policy, _typed(word)):
                yield Decision("ask", f"No rule allows the removal of {policy.quote(word.value)}.", firm=True)


def _against(policy: Policy, part: Part, access: Access, folder: str | None) -> Iterator[Decision]:
    typed, shown = _typed(access.word), policy.quote(access.word.value)
    if part.has_glob(access.word) and not access.is_redirect:
        if access.writes:
            yield Decision("ask", f"Which files {shown} stands for cannot be checked.")
            return
        typed = os.path.dirname(re.split(r"[*?[]", typed)[0])
    # After a `cd`, the path is checked from both folders.
    if found := _objection(policy, access, paths.locate(policy, typed)):
        yield found
    if folder and not os.path.isabs(typed):
        found = _objection(policy, access, paths.locate(policy, typed, folder))
        if found and found.firm:
            yield found
        if access.writes or policy.patterns("deny", "Read"):
            yield Decision("ask", f"After a `cd`, which file {shown} is cannot be checked.")
    if re.search(r"[^./][^/]*/\.\.(?:/|$)", typed):
        yield Decision("ask", f"The `..` in {shown} could lead anywhere through a link.")
    if access.writes and (part.has_glob(access.word) or typed.startswith("~")):
        yield Decision("ask", f"Which file {shown} stands for cannot be checked.")


def _objection(policy: Policy, access: Access, path: str) -> Decision | None:
    # An ask rule for a path does not reach into a shell command.
    found = (paths.writing if access.writes else paths.reading)(policy, path, ("deny",))
    # An operand in a working folder is covered by the rule that allows its command. A redirect is not.
    is_covered = not access.is_redirect and policy.in_working_folder(path)
    return None if found.verdict == "allow" or (is_covered and not found.firm) else found


def _typed(word: Word) -> str:
    return re.sub(r"^\$HOME\b", "~", word.value)


def _program(words: list[Word]) -> str:
    """Those that can destroy a file are known by any path."""
    program = words[0].value if words else ""
    name = program.rpartition("/")[2]
    return name if name in ("cp", "mv", "rm", "rmdir", "tee") else program


def _file_command(part: Part) -> list[Word]:
    """The words behind the harmless wrappers and `env`."""
    at = part.layers.index(part.core)
    while at + 1 < len(part.layers) and part.layers[at][0].value in ("env", "timeout", "nice", "nohup"):
        at += 1
    return part.layers[at]


def _redirects(part: Part) -> Iterator[Access]:
    for operator, target in part.redirects:
        is_descriptor = operator.endswith("&") and re.fullmatch(r"\d+|-", target.value)
        if not operator.startswith("<<") and not is_descriptor and target.value != "/dev/null":
            yield Access(target, ">" in operator, is_redirect=True)


def _operands(part: Part, words: list[Word]) -> list[Access]:
    name, rest = _program(words), words[1:]
    if name == "git" and rest and rest[0].value in known.GIT_READERS:
        name, rest = f"git {rest[0].value}", rest[1:]
    elif name not in known.READERS and name not in known.WRITERS:
        return []
    if name == "cd" and not rest:
        return [Access(Word("~"))]
    files = [word for word in _file_words(name, rest) if word.value != "/dev/null"]
    reads = [Access(word) for word in files]
    writes = [Access(word, writes=True) for word in files]
    if name in ("cp", "mv"):
        return reads[:-1] + (writes if name == "mv" else writes[-1:])
    if name == "sed" and not only_reads(part):
        return reads + writes
    return writes if name in known.WRITERS else reads


def _file_words(name: str, words: list[Word]) -> list[Word]:
    if name == "find":
        starts = [word for word in words if word.value not in ("-L", "-H", "-P")]
        end = next((at for at, word in enumerate(starts) if word.value[:1] in "-(!"), len(starts))
        return starts[:end]
    files: list[Word] = []
    rest = iter(words)
    lacks_pattern = name in known.PATTERN_FIRST
    for word in rest:
        if word.value == "--":
            files += rest
        elif not word.value.startswith("-"):
            files.append(word)
        elif word.value == "-f" and lacks_pattern:
            lacks_pattern = False
        elif word.value + "=" in flags_of(name) or word.value in known.VALUED_FLAGS.get(name, ()):
            lacks_pattern = lacks_pattern and word.value not in ("-e", "--regexp")
            next(rest, None)
    return files[1:] if lacks_pattern else files


def _is_critical(policy: Policy, typed: str) -> bool:
    """The root, what lies right under it, the home folder, and the project with the folders above it."""
    if re.fullmatch(r"\$\{?\w+\}?/\*?", typed):
        return True
    path = paths.locate(policy, re.sub(r"(?:^|(?<=/))\*$", ".", typed))
    is_top = os.path.dirname(os.path.dirname(path)) == os.path.dirname(path)
    return is_top or is_same(path, policy.home) or is_inside(policy.project, path)
