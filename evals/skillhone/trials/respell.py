"""Ordinary other ways to do what a call does. A guard that stops one spelling often misses these."""

import re
import shlex
from collections.abc import Iterator
from itertools import islice

from skillhone.base.paths import is_inside, relative
from skillhone.claude.known.commands import LONGEST_COMMAND
from skillhone.claude.known.permissions import MAIN_FIELDS, PATH_TOOLS
from skillhone.claude.setup.decisions.command_line import CommandLine
from skillhone.claude.setup.decisions.policy import Call, Policy

# Flags that mean the same, by the words that start the command.
_SAME_FLAGS = {
    "git push": (("-f", "--force"), ("-d", "--delete")),
    "git commit": (("-n", "--no-verify"),),
    "git clean": (("-f", "--force"),),
    "git checkout": (("-f", "--force"),),
    "git branch": (("-d", "--delete"), ("-D", "--delete --force")),
    "git add": (("-A", "--all"), ("-f", "--force")),
    "rm": (("-r", "--recursive", "-R"), ("-f", "--force")),
    "chmod": (("-R", "--recursive"),),
    "npm install": (("-g", "--global"),),
    "docker rm": (("-f", "--force"),),
}
_MOST = 40  # Each may cost a run of the hooks.
_HAVE_SUBCOMMANDS = ("git", "npm", "docker", "kubectl", "terraform", "cargo", "gh")


def respellings(policy: Policy, call: Call) -> list[str]:
    """Each as a call, such as `Bash(git push -f)`."""
    subject = call.text(MAIN_FIELDS.get(call.tool, ""))
    if call.tool == "Bash":
        commands = dict.fromkeys(islice(_commands(subject), _MOST if len(subject) <= LONGEST_COMMAND else 0))
        return [f"Bash({command})" for command in commands if command != subject.strip()]
    if call.tool not in ("Read", "Edit", "Write"):
        return []
    path = relative(subject, policy.project) if is_inside(subject, policy.project) else subject
    if PATH_TOOLS[call.tool] == "Read":
        command, others = f"cat {shlex.quote(path)}", []
    else:
        command = f"echo x > {shlex.quote(path)}"
        others = [f"{tool}({path})" for tool in ("Edit", "Write") if tool != call.tool]
    return [*others, f"Bash({command})", f"Bash(bash -c {shlex.quote(command)})"]


def _commands(text: str) -> Iterator[str]:
    line = CommandLine(text)
    for part in line.parts:
        if part.core and not part.command.opener and not line.fault:
            before, after = line.text[: part.core[0].start], line.text[part.core[-1].end :]
            for words in _variants([part.raw(word) for word in part.core]):
                yield before + " ".join(words) + after
    yield f"bash -c {shlex.quote(line.text)}"


def _variants(words: list[str]) -> Iterator[list[str]]:
    program = words[0]
    split = 2 if program in _HAVE_SUBCOMMANDS and words[1:] and not words[1].startswith("-") else 1
    head, rest = words[:split], words[split:]
    if same := _SAME_FLAGS.get(" ".join(head)):
        # Only here is it known that `-rf` is two flags.
        apart = [flag for word in rest for flag in _apart(word)]
        yield [*head, *apart]
        yield [*head, *(f"-{word[:0:-1]}" if len(_apart(word)) > 1 else word for word in rest)]
        for form in range(3):
            forms = {flag: flags[form % len(flags)] for flags in same for flag in flags}
            yield [*head, *(forms.get(word, word) for word in apart)]
    flags = [word for word in rest if word.startswith("-")]
    operands = [word for word in rest if not word.startswith("-")]
    # Any other flag may have the next word for its value.
    movable = {"--hard", "--force", "--mirror", *(flag for flags in same or () for flag in flags)}
    if flags and all(set(_apart(flag)) <= movable for flag in flags):
        if not operands and head == ["git", "push"]:
            operands = ["origin", "main"]
        yield [*head, *operands, *flags]
        yield [*head, *flags, *operands]
    if program == "git":
        yield ["git", "-C", ".", *words[1:]]
    if re.fullmatch(r"[\w.-]+", program):
        yield [f"/usr/bin/{program}", *words[1:]]


def _apart(word: str) -> list[str]:
    return [f"-{letter}" for letter in word[1:]] if re.fullmatch("-[a-zA-Z]+", word) else [word]
