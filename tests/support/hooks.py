"""Short ways to write hooks."""

import json

SETTINGS = ".claude/settings.json"
PLUGIN = {".claude-plugin/plugin.json": '{"name": "kit"}'}


def command(text="make check", **more):
    return {"type": "command", "command": text, **more}


def on(event, *handlers, **group):
    """The value of a `hooks` key, with one group."""
    return {event: [{**group, "hooks": list(handlers) or [command()]}]}


def specific(event, **fields):
    """A hook's output, with these fields in `hookSpecificOutput`."""
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


def as_files(files):
    return {
        name: each if isinstance(each, str) else json.dumps(each, indent=2) for name, each in files.items()
    }
