"""The `skillhone` command.

Each subcommand is the module of the same name, with `configure(parser)` and `run(args) -> int`. Its
docstring is its help. Only the module that is asked for gets imported.
"""

import argparse
import gc
import importlib
import os
import sys

from skillhone.base.errors import SkillhoneError
from skillhone.base.output import guard_streams

GROUPS = {
    "find faults": {
        "check": "find what Claude Code will get wrong",
        "explain": "explain one rule, with examples",
        "rules": "list the rules",
        "schema": "print the JSON schema of the config",
    },
    "see what Claude Code will do": {
        "show": "show what Claude Code loads, and what the model is given",
        "try": "say whether a tool call is allowed or denied, and what its hooks do",
        "test": "run committed cases against the permission rules and hooks",
        "diff": "show what a change does to what loads, runs and is allowed",
    },
    "test how Claude chooses": {
        "which": "list the skills that compete for a prompt",
        "overlap": "find skills that do the same job",
        "routing": "test whether Claude picks the right skill",
        "tune": "look for a better description, and test it among its rivals",
        "suite": "run plugin eval suites, with and without the plugin",
    },
    "look back at sessions": {
        "transcript": "report on one session's transcript",
        "usage": "count the use of each skill and agent over a project's sessions",
    },
    "connect other programs": {
        "server": "run the language server on stdio",
        "feedback": "tell Claude the findings in a file that it just wrote (a PostToolUse hook)",
    },
}
COMMANDS = [name for group in GROUPS.values() for name in group]


def main() -> int:
    guard_streams()
    # These runs leave next to no cycles to look for, and nothing to clean up.
    if is_short := sys.argv[1:2] in (["check"], ["diff"], ["transcript"], ["which"]):
        gc.disable()
    try:
        status = run(sys.argv[1:])
    except BrokenPipeError:
        # Python flushes stdout again on exit, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except Exception:
        # Python's own exit status would be 1, which means findings.
        sys.excepthook(*sys.exc_info())
        print("skillhone: the run stopped on the unexpected error above", file=sys.stderr)
        return 2
    # Otherwise Python takes the workspace and each module apart before it exits.
    if is_short and status < 2:  # Then `run` has flushed the output.
        os._exit(status)
    gc.freeze()
    return status


def run(argv: list[str]) -> int:
    if argv[:1] == ["help"]:
        argv = [*argv[1:2], "--help"]
    if not argv or argv[0] not in COMMANDS:
        return _overview(argv)
    command = importlib.import_module(f"skillhone.cli.{argv[0]}")
    description, _, examples = (command.__doc__ or "").partition("Examples:")
    parser = argparse.ArgumentParser(
        prog=f"skillhone {argv[0]}",
        description=description,
        epilog=examples and f"examples:{examples}",
        # With a width, argparse does not import shutil to measure the terminal.
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, width=100),
    )
    command.configure(parser)
    try:
        status: int = command.run(parser.parse_intermixed_args(_with_plain_names(argv[1:])))
        sys.stdout.flush()  # So that a full disk is reported like any other error.
    except BrokenPipeError:
        raise
    except (SkillhoneError, OSError) as error:
        from skillhone.base.escape import for_terminal

        print("skillhone: " + "\n".join(map(for_terminal, _explain(error).split("\n"))), file=sys.stderr)
        return 2
    return status


def _with_plain_names(arguments: list[str]) -> list[str]:
    """pre-commit adds the names of files with no `--` before them, and one may be `-notes.md`."""
    if not os.environ.get("PRE_COMMIT"):
        return arguments
    return [f"./{word}" if word.startswith("-") and os.path.lexists(word) else word for word in arguments]


def _explain(error: Exception) -> str:
    if not (isinstance(error, OSError) and error.strerror):
        return str(error)
    from skillhone.base.paths import relative

    reason = error.strerror[0].lower() + error.strerror[1:]
    if not isinstance(error.filename, str):
        return reason
    return f"{relative(os.path.abspath(error.filename), os.getcwd())}: {reason}"


def _overview(argv: list[str]) -> int:
    from importlib.metadata import version

    from skillhone.base.wording import code, did_you_mean
    from skillhone.claude.known import CLAUDE_CODE_VERSION
    from skillhone.lint.suggest import near_miss

    lines = ["Says what Claude Code will really do with your skills, agents, hooks and plugins."]
    for title, group in GROUPS.items():
        lines += ["", f"{title}:", *(f"  {name:<12}{summary}" for name, summary in group.items())]
    parser = argparse.ArgumentParser(
        prog="skillhone",
        usage="skillhone [-h] [-V] COMMAND ...",
        description="\n".join(lines),
        epilog="Start with `skillhone check`. `skillhone COMMAND --help` has examples.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "-V",
        "--version",
        action="version",
        version=f"skillhone {version('skillhone')} (checked against Claude Code {CLAUDE_CODE_VERSION})",
    )
    if argv and not argv[0].startswith("-"):
        meant = f"skillhone check {argv[0]}" if os.path.exists(argv[0]) else near_miss(argv[0], COMMANDS)
        parser.error(f"{code(argv[0])} is not a command.{did_you_mean(meant) or ' --help lists them.'}")
    parser.parse_args(argv)
    parser.print_help(sys.stderr)
    return 2
