"""Say whether Claude Code runs a tool call, asks first or denies it, and why.

The call itself never runs. With --run-hooks the matching command hooks do, as Claude Code would run them.
A call that is denied is tried again in other spellings.

Exit 0: whatever the decision. 2: it could not try the call.

Examples:
  skillhone try 'Bash(git push -f)'
  skillhone try 'Edit(src/app.py)' --mode acceptEdits --run-hooks
  skillhone try Write --input '{"file_path": ".env", "content": "x"}' --agent log-reader
  skillhone try --event SessionStart --input '{"source": "compact"}' --run-hooks
"""

import argparse
import json
import os
from typing import Any

from skillhone.base.errors import SkillhoneError
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.known.cases import HOSTS
from skillhone.claude.known.hooks import EVENTS
from skillhone.claude.known.permissions import MODES
from skillhone.claude.setup.session import Setup
from skillhone.cli.arguments import add_format, add_hook_timeout, existing
from skillhone.cli.session import add_installed, open_session
from skillhone.lint.cases import Trial
from skillhone.trials.bench import PATIENCE, Bench
from skillhone.trials.report import describe
from skillhone.trials.text import render


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("call", nargs="?", metavar="CALL", help="such as 'Bash(git push)' or 'Read(.env)', or a tool's name")
    add("--input", type=_object, default={}, metavar="JSON", help="fields of the tool's or the event's input")
    add("--event", type=_event, metavar="NAME", help="another event than PreToolUse")
    add("--run-hooks", action="store_true", help="run the matching command hooks")
    add("--mode", choices=MODES, metavar="MODE", help=f"{', '.join(MODES)} (default: that of the settings)")
    inside = parser.add_mutually_exclusive_group()
    inside.add_argument("--skill", metavar="NAME", help="while this skill is in use")
    inside.add_argument("--agent", metavar="NAME", help="inside this agent")
    add("--plugin", action="append", default=[], metavar="PATH", help="load this plugin too")
    add("--host", choices=HOSTS, default="sdk", help="an app on the Agent SDK asks more often (default: sdk)")
    add_installed(parser)
    add_hook_timeout(add, PATIENCE)
    add_format(add, ["text", "json"])


def run(args: argparse.Namespace) -> int:
    if not args.call and not args.event:
        raise SkillhoneError("name a call, such as 'Bash(git push -f)', or an event with --event")
    workspace = Workspace(os.getcwd())
    setup = open_session(workspace, _plugins(workspace, args.plugin), installed=args.installed)
    trial = Trial(args.call, args.event, args.input, args.mode, args.skill, args.agent, args.host)
    with Bench(setup, run_hooks=args.run_hooks, patience=args.timeout) as bench:
        report = describe(bench, trial, os.getcwd())
    if args.format == "json":
        print(json.dumps(report, indent=2))
    else:
        from skillhone.cli.style import paint

        print(render(report, paint))
    return 0


def _plugins(workspace: Workspace, named: list[str]) -> list[Scope]:
    """Those that are named, the one that we stand in, and the local ones that are enabled or all there is."""
    found = list(workspace.owners(workspace.root))
    for path, typed in zip(existing(named), named, strict=True):
        if not (owners := [scope for scope in workspace.owners(path) if isinstance(scope, Plugin)]):
            raise SkillhoneError(f"{typed} is not a plugin")
        found += owners
    project = Setup.at(workspace, workspace.root)
    enabled = project.settings.members("enabledPlugins")
    is_only_plugins = not project.scopes and not found
    below = os.path.join(workspace.root, "plugins")
    folders = [os.path.join(below, name) for name in workspace.files.folder(below).folders if is_only_plugins]
    for marketplace in workspace.marketplaces(workspace.root)[:1]:
        for name, folder in marketplace.folders.items():
            switch = enabled.get(f"{name}@{marketplace.data.get('name')}")
            if is_only_plugins or (switch and switch.value):
                folders.append(folder)
    return found + [scope for folder in folders for scope in workspace.owners(folder)]


def _object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise argparse.ArgumentTypeError(f"this is not JSON: {error}") from error
    if not isinstance(value, dict):
        raise argparse.ArgumentTypeError('give a JSON object, such as {"command": "ls"}')
    return value


def _event(name: str) -> str:
    if name not in EVENTS:
        from skillhone.lint.suggest import near_miss

        raise argparse.ArgumentTypeError(f"{code(name)} is no event.{did_you_mean(near_miss(name, EVENTS))}")
    return name
