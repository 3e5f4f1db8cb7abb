"""The settings in effect. One bad value makes Claude Code skip a whole file."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from skillhone.base.memo import remembered
from skillhone.claude.disk import hooks
from skillhone.claude.disk.components import File
from skillhone.claude.known.settings import RULE_LISTS, SETTINGS, TOLERATED
from skillhone.syntax.document import KeyPath
from skillhone.syntax.schema import Mismatch, as_dict, as_list, mismatches


class Setting(NamedTuple):
    """A value, and where it is written."""

    value: Any
    file: File
    keys: KeyPath


class Settings:
    def __init__(self, files: Iterable[File]) -> None:
        """The files come weakest first."""
        self.files = [file for file in files if not is_skipped(file)]

    def all(self, *keys: str) -> list[Setting]:
        """What each file gives at these keys, weakest first."""
        files = self.files
        is_rule_list = keys[0] == "permissions" and keys[-1] in RULE_LISTS
        if is_rule_list and self.is_locked("allowManagedPermissionRulesOnly"):
            files = [file for file in files if file.scope.kind == "managed"]
        found = (Setting(file.document.get(keys), file, keys) for file in files)
        return [setting for setting in found if setting.value is not None]

    def is_locked(self, switch: str) -> bool:
        """Whether managed settings turn this on. It counts nowhere else."""
        managed = [setting.value for setting in self.all(switch) if setting.file.scope.kind == "managed"]
        return managed[-1:] == [True]

    def get(self, *keys: str) -> Any:
        """The single value that wins; None if no file gives one."""
        found = self.all(*keys)
        return found[-1].value if found else None

    def items(self, *keys: str) -> list[Setting]:
        """The items of a list. Claude Code joins those of all the files."""
        return [
            Setting(item, file, (*keys, index))
            for value, file, _ in self.all(*keys)
            for index, item in enumerate(as_list(value))
        ]

    def members(self, *keys: str) -> dict[str, Setting]:
        """The members of an object. Each comes from the strongest file that has it."""
        return {
            name: Setting(member, file, (*keys, name))
            for value, file, _ in self.all(*keys)
            for name, member in as_dict(value).items()
        }


@remembered
def settings_mismatches(file: File) -> list[Mismatch]:
    """Where the file departs from the schema. Hooks have rules of their own."""
    data = file.document.data
    if isinstance(data, dict):
        data = {key: value for key, value in data.items() if key != "hooks"}
    return [] if file.document.fault else list(mismatches(SETTINGS, data))


def is_fatal(mismatch: Mismatch) -> bool:
    return mismatch.kind != "unknown" and not (mismatch.keys and mismatch.keys[0] in TOLERATED)


def is_skipped(file: File) -> bool:
    fault = file.document.fault
    # An empty file counts as `{}`.
    unparsed = fault is not None and (fault.cause != "syntax" or bool(file.document.text.strip()))
    return unparsed or any(map(is_fatal, settings_mismatches(file))) or hooks.breaks_guard(file)
