"""Tells whether an address is that of the repository which is being checked."""

import re
from typing import TYPE_CHECKING

from skillhone.base.memo import remembered
from skillhone.claude.disk import checkout

if TYPE_CHECKING:
    from skillhone.claude.disk.workspace import Workspace

_ADDRESS = r"(?:(?:\w+://|git@)[^/:]++[/:])?([\w.-]++/[\w.-]+?)(?:\.git)?/?"


def owner_and_name(address: str) -> str | None:
    """`acme/tools`, for that or a URL that ends in `/Acme/tools.git`. One with a `#ref` has none."""
    found = re.fullmatch(_ADDRESS, address[:500])
    return found[1].lower() if found else None


@remembered
def hosted_as(workspace: "Workspace") -> set[str]:
    """The owner and name of each remote."""
    addresses = checkout.remotes(workspace.repository) if workspace.repository else []
    return set(filter(None, map(owner_and_name, addresses)))


def is_this_repository(workspace: "Workspace", address: str) -> bool:
    return owner_and_name(address) in hosted_as(workspace)
