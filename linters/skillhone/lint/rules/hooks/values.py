"""Handler fields that are valid, and do not do what their author meant."""

import re
from collections.abc import Iterator

from skillhone.base.wording import code, listed
from skillhone.claude.disk.components import File
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.known.kinds import HOOK_HOLDERS, HOOK_KEYS
from skillhone.claude.setup.handlers import handlers
from skillhone.claude.setup.session import Setup
from skillhone.lint import edits, restructure
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.registry import rule
from skillhone.lint.rules.hooks.sources import once_a_file, once_a_message, sources
from skillhone.syntax.document import as_text
from skillhone.syntax.schema import unquoted

_VARIABLE = r"\$\{?([A-Z_][A-Z0-9_]*+)\}?"
_SLOW = r"claude (?:-p|--print)|(?:npx|uvx|git (?:push|pull)|sleep (?:[2-9]|\d\d++))\b"
_DETACHES = r"(?m)nohup|disown|setsid|[^&>]&(?:\s|\)|$)"
_TIME_LIMIT = "CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS"


@rule("hook-timeout-unit", "warning", on=HOOK_HOLDERS, keys=HOOK_KEYS)
@once_a_file
def hook_timeout_unit(file: File, config: Config) -> Iterator[Problem]:
    """A `timeout` looks like milliseconds.

    It is read as seconds, so a hook that hangs holds up the session for a thousand times as long. An
    `async` hook holds up nothing, so that is an info.

    Bad: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make", "timeout": 5000}]}]}}
    Good: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make", "timeout": 5}]}]}}
    """
    for handler in handlers(file):
        timeout = unquoted(as_text(handler.fields.get("timeout")))
        keys = (*handler.keys, "timeout")
        # Long timeouts in seconds are whole minutes, such as 1800 or 3600.
        if isinstance(timeout, int) and 1000 <= timeout < 10**9 and timeout % 500 == 0:
            meant = timeout / 1000 if timeout % 1000 else timeout // 1000
            wait = f"{timeout // 60} minutes" if timeout < 7200 else f"{timeout // 3600:,} hours"
            message = f"`timeout` is in seconds, so this hook may hang for {wait}. Did you mean `{meant}`?"
            fix = edits.set_value(file.document, keys, meant, f"Write `{meant}`")
            yield Problem(keys, message, fix, "info" if handler.fields.get("async") is True else None)


@rule("hook-cut-short", "warning", on=HOOK_HOLDERS, keys=HOOK_KEYS)
def hook_cut_short(file: File, config: Config) -> Iterator[Problem]:
    """A `SessionEnd` hook waits for slow work, such as a model or a download.

    Claude Code cancels it after 1.5 seconds. A `timeout` gives it longer in a settings file, but not in a
    plugin. So does `CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS` under `env`. A hook that is `async` runs to its
    end.

    Bad: .claude/settings.json
        {"hooks": {"SessionEnd": [{"hooks": [{"type": "command", "command": "git push"}]}]}}
    Good: .claude/settings.json
        {"hooks": {"SessionEnd": [{"hooks": [{"type": "command", "command": "git push", "async": true}]}]}}
    """
    ending = [handler for handler in handlers(file) if handler.event == "SessionEnd"]
    if not ending or _TIME_LIMIT in Setup.of(file).settings.members("env"):
        return
    if file.scope.kind != "plugin" and any("timeout" in handler.fields for handler in ending):
        return
    for handler in ending:
        hook = [] if handler.in_background else sources(handler)
        if any(source.search(_DETACHES) for source in hook):
            continue
        commands = (command for source in hook for script in source.scripts for command in script.commands)
        # A function, or a branch of a `case`, may be for another event.
        plain = (command for command in commands if {"function", "case"}.isdisjoint(command.inside))
        slow = (re.match(_SLOW, command.text) for command in plain)
        if found := next(filter(None, slow), None):
            message = (
                f"This hook is cancelled after 1.5 seconds, which {code(found[0])} is likely to outlast."
            )
            yield Problem((*handler.keys, "command"), f'{message} Add `"async": true`.')


@rule("hook-http-request", "error", on=HOOK_HOLDERS, keys=HOOK_KEYS)
@once_a_message
def hook_http_request(file: File, config: Config) -> Iterator[Problem]:
    """An `http` handler uses a variable that is not filled in, or a URL that is not HTTP.

    `url` is never expanded. A variable in `headers` becomes empty unless `allowedEnvVars` names it.

    Bad: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [
          {"type": "http", "url": "https://example.com/log", "headers": {"X-Key": "$LOG_KEY"}}
        ]}]}}
    Good: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [
          {"type": "http", "url": "https://example.com/log", "headers": {"X-Key": "$LOG_KEY"},
           "allowedEnvVars": ["LOG_KEY"]}
        ]}]}}
    """
    document = file.document
    for handler in handlers(file):
        if handler.type != "http" or handler.loss:
            continue
        url, keys = handler.text("url"), (*handler.keys, "url")
        if variable := re.search(_VARIABLE, url):
            message = f"`url` is not expanded, so {code(variable[0])} is sent as it stands. Write it out."
            yield Problem(keys, message)
        elif not url.strip().lower().startswith(("http:", "https:")):
            yield Problem(keys, "`url` must start with `http://` or `https://`. Nothing is posted.")
        allowed = handler.fields.get("allowedEnvVars")
        for header, value in handler.fields.get("headers", {}).items():
            if missing := sorted(set(re.findall(_VARIABLE, value)) - set(allowed or ())):
                title = "Add to `allowedEnvVars`"
                if allowed is None:
                    steps = restructure.add_after(
                        document, (*handler.keys, "headers"), "allowedEnvVars", missing
                    )
                    fix = restructure.fix(title, steps)
                else:
                    fix = edits.set_value(
                        document, (*handler.keys, "allowedEnvVars"), allowed + missing, title
                    )
                message = (
                    f"`allowedEnvVars` lacks {listed(missing)}, so the header is sent without that value."
                )
                yield Problem((*handler.keys, "headers", header), message, fix)


@rule("hook-unscoped-server", "error", on=HOOK_HOLDERS, keys=HOOK_KEYS)
def hook_unscoped_server(file: File, config: Config) -> Iterator[Problem]:
    """An `mcp_tool` handler names its plugin's own server without the plugin.

    The bare name does not resolve, so the tool is never called.

    With: .claude-plugin/plugin.json
        {"name": "tidy", "mcpServers": {"notes": {"command": "notes-server"}}}
    Bad: hooks/hooks.json
        {"hooks": {"Stop": [{"hooks": [{"type": "mcp_tool", "server": "notes", "tool": "add"}]}]}}
    Good: hooks/hooks.json
        {"hooks": {"Stop": [{"hooks": [{"type": "mcp_tool", "server": "plugin:tidy:notes", "tool": "add"}]}]}}
    """
    for handler in handlers(file):
        server, keys = handler.text("server"), (*handler.keys, "server")
        bare = server.removeprefix(file.scope.prefix)
        if handler.type == "mcp_tool" and isinstance(file.scope, Plugin) and bare in file.scope.servers:
            meant = f"plugin:{file.scope.name}:{bare}"
            fix = edits.set_value(file.document, keys, meant, f"Write {code(meant)}", safe=True)
            message = f"This plugin's server is named {code(meant)}, so the tool is never called."
            yield Problem(keys, message, fix)
