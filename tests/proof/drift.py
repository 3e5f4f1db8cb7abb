"""Say what a Claude Code changed against the tables in linters/skillhone/claude/known/.

The exit code is 1 if anything differs.
"""

import argparse
import json
import re
import sys
import tempfile
from pathlib import Path

from skillhone.claude.known import CLAUDE_CODE_VERSION, builtins, tools
from skillhone.claude.known.hooks import EVENTS
from skillhone.claude.setup import listing
from skillhone.jobs.extra import bundled_claude
from support.sandbox import clean_env, run, write

from .real import empty_session, launch, start

# Offered in some sessions only, so their absence from ours says nothing.
_SOMETIMES = {"claude-code-guide", "TaskCreate", *tools.OPTIONAL_TOOLS}
# Claude Code runs these itself. Nobody types them.
_INTERNAL = {"__remote-workflow", "workflow-launch-exec"}


def changes(claude=None):
    """A line for each difference, which starts with the name of the table to edit."""
    session = empty_session(claude)
    init = session.init
    yield from _compare("CLAUDE_CODE_VERSION", [init["claude_code_version"]], [CLAUDE_CODE_VERSION])
    yield from _compare("BUILTIN_AGENTS", init["agents"], builtins.BUILTIN_AGENTS)
    sizes = _entry_sizes(session.skill_lines)
    yield from _compare("BUILTIN_SKILLS", [*init["skills"], *sizes], builtins.BUILTIN_SKILLS)
    # Only additions show: print mode lacks many of the commands.
    typed = {*init["slash_commands"], *builtins.BUILTIN_COMMANDS} - {*init["skills"], *sizes, *_INTERNAL}
    yield from _compare("BUILTIN_COMMANDS", typed, builtins.BUILTIN_COMMANDS)
    yield from _compare("BUILTIN_ENTRY_SIZES", sizes.items(), builtins.BUILTIN_ENTRY_SIZES.items())
    with tempfile.TemporaryDirectory() as folder:
        yield from _tools(Path(folder, "tools"), init["tools"], claude)
        yield from _compare("EVENTS", _events(Path(folder, "events"), claude), EVENTS)
        yield from _compare(
            "MODEL_ALIASES", _aliases(folder, claude), builtins.MODEL_ALIASES.keys() - {"inherit"}
        )


def _compare(table, real, known):
    yield from (f"{table}: new: {each}" for each in sorted(set(real) - set(known)))
    yield from (f"{table}: gone: {each}" for each in sorted(set(known) - set(real) - _SOMETIMES))


def _entry_sizes(lines):
    entries = re.split(r"\n(?=- )", "\n".join(lines))
    return {entry[2:].partition(":")[0]: listing.width(entry.replace("\n", "")) + 1 for entry in entries}


def _tools(folder, offered, claude):
    """Agents name the tools that the main thread lacks, and the old names."""
    names = ["Glob", "Grep", *tools.TOOL_ALIASES, *tools.RETIRED_TOOLS]
    agent = "---\nname: {0}\ndescription: x\ntools: {0}\n---\n"
    got = launch(
        write(folder, {f".claude/agents/{name}.md": agent.format(name) for name in names}),
        names,
        claude=claude,
    )
    real = {tools.TOOL_ALIASES.get(name, name) for name in offered}.union(*got.values())
    yield from _compare("TOOLS", real, tools.TOOLS)
    aliases = [(name, tool) for name, given in got.items() for tool in given if tool != name]
    yield from _compare("TOOL_ALIASES", aliases, tools.TOOL_ALIASES.items())


def _events(folder, claude):
    """Claude Code lists the valid events when it meets an unknown one."""
    write(folder, {".claude/settings.json": json.dumps({"hooks": {"NoSuchEvent": []}})})
    result = run(claude or bundled_claude(), "doctor", cwd=folder, env=clean_env(folder / "home"))
    listed = re.search(r"Valid events: (\w+(?:,\s+\w+)+)", result.stdout)
    if not listed:
        raise RuntimeError(
            f"`claude doctor` no longer lists the hook events:\n{result.stdout}{result.stderr}"
        )
    return re.findall(r"\w+", listed[1])


def _aliases(folder, claude):
    """Those that we know or that the Agent tool offers, if they resolve to another name."""
    (agent_tool,) = (
        tool for tool in empty_session(claude).requests[0].body["tools"] if tool["name"] == "Agent"
    )
    names = {*builtins.MODEL_ALIASES, *agent_tool["input_schema"]["properties"]["model"]["enum"]} - {
        "inherit"
    }
    return [
        name
        for name in names
        if start(folder, "--model", name, claude=claude).requests[0].body["model"] != name
    ]


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.proof.drift", description=__doc__)
    parser.add_argument("claude", nargs="?", type=Path, help="the program to ask (default: the SDK's own)")
    claude = parser.parse_args().claude
    if claude and not claude.is_file():
        parser.error(f"{claude}: no such file")
    found = list(changes(claude and claude.absolute()))
    print("\n".join(found) or f"The tables match Claude Code {CLAUDE_CODE_VERSION}.")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
