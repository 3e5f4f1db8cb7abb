"""One difference between two setups."""

from typing import NamedTuple


class Change(NamedTuple):
    kind: str  # Such as "skill", "permission" or "hook".
    name: str
    path: str
    # What it was and is, in words. None where it was, or is, not in effect.
    before: str | None
    after: str | None
    widens: bool = False
    note: str = ""

    @property
    def change(self) -> str:
        return "added" if self.before is None else "removed" if self.after is None else "changed"
