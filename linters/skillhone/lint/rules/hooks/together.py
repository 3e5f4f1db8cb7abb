"""What only shows when all the hooks of a file are taken together."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from skillhone.base.limits import MAX_SHOWN
from skillhone.base.paths import is_inside, relative
from skillhone.base.wording import code
from skillhone.claude.disk.components import File
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.known.hooks import EVENTS
from skillhone.claude.known.kinds import HOOK_HOLDERS, HOOK_KEYS
from skillhone.claude.setup.handlers import handlers
from skillhone.claude.setup.hook_commands import script_paths
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.variables import variables
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.guesses import SCRIPT_ENDINGS
from skillhone.lint.registry import rule
from skillhone.lint.rules.hooks.sources import Source, sources, sources_in

_HEADER = 300  # Characters in which a script says what it is.
_BY_CHOICE = r"(?i)opt[- ]in|optional|disabled|deprecated|legacy|by default"
# Not one that is only passed on, as in `PATH=$PATH:bin`, which hooks have already.
_EXPORTED = r"(?:echo|printf) [\"']?export ([A-Z_][A-Z\d_]*+)=(?!.{0,200}\$\{?\1\b)"


@rule("hook-not-wired", "warning", on="hooks")
def hook_not_wired(file: File, config: Config) -> Iterator[Problem]:
    """A plugin's README names a hook's script, and the plugin has no hook on that script's event.

    The script never runs. It counts if it lies beside the scripts that are wired, calls itself a hook for
    that event at its top, and is the only one. A script that another one or a skill names, or that is
    said to be optional, is left alone.

    With: .claude-plugin/plugin.json
        {"name": "kit"}
    With: README.md
        start.sh greets you, and stop.sh runs the tests.
    With: hooks/start.sh
        echo Hello
    With: hooks/stop.sh
        # Stop hook
        make test
    Bad: hooks/hooks.json
        {"hooks": {
          "SessionStart": [{"hooks": [
            {"type": "command", "command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/hooks/start.sh"]}
          ]}]
        }}
    Good: hooks/hooks.json
        {"hooks": {
          "SessionStart": [{"hooks": [
            {"type": "command", "command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/hooks/start.sh"]}
          ]}],
          "Stop": [{"hooks": [
            {"type": "command", "command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/hooks/stop.sh"]}
          ]}]
        }}
    """
    plugin = file.scope
    # Several tend to be a catalog, from which users choose.
    found = list(islice(_unwired(file, plugin), 2)) if plugin.kind == "plugin" else []
    if len(found) == 1:
        path, event = found[0]
        message = f"{code(relative(path, plugin.root))} calls itself a {event} hook, and nothing runs it."
        yield Problem(file.document.key_span(("hooks",)), f"{message} Add it under {code(event)}.")


def _unwired(file: File, plugin: Scope) -> Iterator[tuple[str, str]]:
    files, wired = plugin.workspace.files, script_paths(file)
    readme = files.document(os.path.join(plugin.root, "README.md")).text
    folders = {os.path.dirname(path) for path in wired if is_inside(path, plugin.root)}
    beside = {os.path.join(folder, name) for folder in folders for name in files.folder(folder).files}
    named = (path for path in sorted(beside - wired) if os.path.basename(path) in readme)
    for path in islice((path for path in named if path.endswith(SCRIPT_ENDINGS)), MAX_SHOWN):
        name = os.path.basename(path)
        header = files.document(path).text[:_HEADER]
        event = next((word for word in re.findall(r"(\w+) [Hh]ook\b", header) if word in EVENTS), None)
        if not event or _may_run(plugin, os.path.splitext(name)[0], event):
            continue
        about = [header, *(line for line in readme.split("\n") if name in line)]
        if not any(re.search(_BY_CHOICE, text) for text in about) and not _is_named(plugin, path):
            yield path, event


def _is_named(plugin: Scope, path: str) -> bool:
    """By a skill, an installer or another script, which may run it or wire it."""
    files, name = plugin.workspace.files, os.path.basename(path)
    folders = {os.path.dirname(path), *(os.path.join(plugin.root, inner) for inner in ("", "scripts", "bin"))}
    near = (os.path.join(folder, other) for folder in folders for other in files.folder(folder).files)
    others = {*plugin.files, *(other for other in near if other.endswith((*SCRIPT_ENDINGS, ".json")))}
    return any(name in files.document(other).text for other in others - {path})


def _may_run(plugin: Scope, stem: str, event: str) -> bool:
    return any(
        handler.event == event or any(stem in source.code for source in sources(handler))
        for file in plugin.files.values()
        for handler in handlers(file)
    )


@rule("hook-env-file", "warning", on=HOOK_HOLDERS, keys=HOOK_KEYS)
def hook_env_file(file: File, config: Config) -> Iterator[Problem]:
    """A hook reads a variable that another hook exports to `$CLAUDE_ENV_FILE`.

    That file is only for Claude's own Bash commands, so the hook gets an empty value. Keep the value in a
    file of your own, named after the `session_id` that every hook is given.

    Bad: .claude/settings.json
        {"hooks": {
          "SessionStart": [{"hooks": [
            {"type": "command", "command": "echo 'export STAGE=test' >> \\"$CLAUDE_ENV_FILE\\""}
          ]}],
          "Stop": [{"hooks": [{"type": "command", "command": "make \\"$STAGE\\""}]}]
        }}
    Good: .claude/settings.json
        {"env": {"STAGE": "test"}, "hooks": {
          "Stop": [{"hooks": [{"type": "command", "command": "make \\"$STAGE\\""}]}]
        }}
    """
    writers = {source.code for source in sources_in(file) if "CLAUDE_ENV_FILE" in source.code}
    exported = {name for text in writers for name in re.findall(_EXPORTED, text)}
    if not exported:
        return
    exported -= Setup.of(file).settings.members("env").keys()
    for source in sources_in(file):
        names = sorted(exported & source.flow.settings)[:MAX_SHOWN]
        if use := next(filter(None, (_bare_use(source, name) for name in names)), None):
            message = f"`${use[1]}` is exported to `$CLAUDE_ENV_FILE`, which hooks do not get."
            yield source.problem(use.span(1), f"{message} Keep the value in a file, and read that here.")


def _bare_use(source: Source, name: str) -> re.Match[str] | None:
    """In a hook that has no other way to the value."""
    if name in variables(source.handler.file, source.handler.keys):
        return None
    if any(other.search(rf"ENV_FILE|\b{name}=") for other in sources(source.handler)):
        return None
    return source.search(rf"\b({name})\b")
