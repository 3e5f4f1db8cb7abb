"""The hook handlers in a file: when each fires, and whether it loads."""

from typing import Any, NamedTuple

from skillhone.base.memo import remembered
from skillhone.claude.disk import hooks
from skillhone.claude.disk.components import File
from skillhone.claude.known.hooks import EVENTS, HANDLER
from skillhone.claude.setup.losses import Loss
from skillhone.syntax.document import KeyPath
from skillhone.syntax.schema import as_list, invalid


class Group(NamedTuple):
    keys: KeyPath
    event: str
    fields: dict[str, Any]

    @property
    def matcher(self) -> str:
        matcher = self.fields.get("matcher")
        return matcher if isinstance(matcher, str) else ""


class Handler(NamedTuple):
    file: File
    keys: KeyPath
    group: Group
    fields: dict[str, Any]

    @property
    def event(self) -> str:
        return self.group.event

    @property
    def matcher(self) -> str:
        return self.group.matcher

    @property
    def type(self) -> str:
        return self.text("type")

    @property
    def in_background(self) -> bool:
        """Whether Claude Code goes on without waiting for it."""
        return self.type == "command" and bool(self.fields.get("async") or self.fields.get("asyncRewake"))

    def text(self, key: str) -> str:
        """A field that holds a string; empty if it is absent or holds anything else."""
        value = self.fields.get(key)
        return value if isinstance(value, str) else ""

    @property
    def loss(self) -> Loss | None:
        """Why it never runs, whatever the rest of the file holds."""
        if not isinstance(self.group.fields.get("matcher", ""), str):
            cause = "its `matcher` is not a string"
        elif invalid(HANDLER, self.fields):
            cause = "it is not a valid handler"
        elif self.type not in EVENTS[self.event].types:
            cause = f"`{self.type}` handlers do not run on {self.event}"
        else:
            return None
        return Loss(cause, "hook", self.file.path)


def fired_as(file: File, event: str) -> str:
    """An agent's Stop hooks run when that agent stops."""
    return "SubagentStop" if file.kind == "agent" and event == "Stop" else event


def groups(file: File) -> list[Group]:
    """The matcher groups under the known events."""
    return [
        Group((*keys, at), event, group)
        for keys, event, value in hooks.events(file)
        if event in EVENTS
        for at, group in enumerate(as_list(value))
        if isinstance(group, dict)
    ]


@remembered
def handlers(file: File) -> list[Handler]:
    """The handlers in those groups, valid or not. `Setup.loss` says whether one loads."""
    return [
        Handler(file, (*group.keys, "hooks", at), group, fields)
        for group in groups(file)
        for at, fields in enumerate(as_list(group.fields.get("hooks")))
        if isinstance(fields, dict)
    ]
