"""The hook handlers in a file: when each fires, and whether it loads."""

from functools import lru_cache
from typing import Any, NamedTuple

from skillhone.claude.disk import hooks
from skillhone.claude.disk.components import Component, File
from skillhone.claude.known.hooks import EVENTS, HANDLER
from skillhone.claude.setup import settings
from skillhone.syntax.document import Document, KeyPath
from skillhone.syntax.schema import mismatches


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

    def text(self, key: str) -> str:
        """A field that holds a string; empty if it is absent or holds anything else."""
        value = self.fields.get(key)
        return value if isinstance(value, str) else ""

    @property
    def defect(self) -> str | None:
        """Why it never runs, whatever the rest of the file holds."""
        if not isinstance(self.group.fields.get("matcher", ""), str):
            return "its `matcher` is not a string"
        if any(each.kind != "unknown" for each in mismatches(HANDLER, self.fields)):
            return "it is not a valid handler"
        if self.type not in EVENTS[self.event].types:
            return f"`{self.type}` handlers do not run on {self.event}"
        return None


def groups(file: File) -> list[Group]:
    """The matcher groups under the known events."""
    return [
        Group((*keys, at), event, group)
        for keys, event, value in hooks.events(file)
        if event in EVENTS and isinstance(value, list)
        for at, group in enumerate(value)
        if isinstance(group, dict)
    ]


def handlers(file: File) -> list[Handler]:
    """The handlers in those groups, valid or not. One loads unless `why_off` or its `defect` says why not."""
    return _handlers(file, file.document)


@lru_cache(maxsize=1)  # Many rules ask, one file at a time. An edit gives the file a new document.
def _handlers(file: File, _: Document) -> list[Handler]:
    return [
        Handler(file, (*group.keys, "hooks", at), group, fields)
        for group in groups(file)
        if isinstance(group.fields.get("hooks"), list)
        for at, fields in enumerate(group.fields["hooks"])
        if isinstance(fields, dict)
    ]


def why_off(file: File) -> str | None:
    """Why none of the file's hooks load."""
    if file.kind == "settings" and settings.is_skipped(file):
        return "Claude Code skips this settings file"
    if file.kind == "hooks" and file.document.bom:
        return "the file starts with a byte-order mark"
    if file.kind == "hooks" and not isinstance(file.fields.get("description", ""), str):
        return "the file's `description` is not a string"
    if file.kind != "marketplace" and hooks.breaks_guard(file):
        return "a hook for a guard event in this file is invalid"
    if isinstance(file, Component) and file.obstacle:
        return file.obstacle
    applied = [each for each in file.scope.of_kind("settings") if not settings.is_skipped(each)]
    switches = [each.fields["disableAllHooks"] for each in applied if "disableAllHooks" in each.fields]
    return "`disableAllHooks` is on" if switches and switches[-1] else file.scope.rejection
