"""How much of the context files take. Tokens are estimated from characters."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.servers import servers_in
from skillhone.claude.known.builtins import CHARACTERS_PER_TOKEN
from skillhone.claude.setup.entries import width
from skillhone.claude.setup.handlers import handlers
from skillhone.claude.setup.instructions import imports, style_name, why_waiting
from skillhone.claude.setup.listing import Listing
from skillhone.claude.setup.servers import server_loss
from skillhone.claude.setup.session import Setup
from skillhone.syntax.document import Document

# Hooks on these add to the context of every session or prompt.
_SPEAKING_EVENTS = ("SessionStart", "UserPromptSubmit")


class Size(NamedTuple):
    always_on: int  # Tokens in every request.
    on_use: int  # Tokens that come when a skill, an agent or a rule is used, all added up.
    unknown: list[str]  # What adds to the first, and cannot be told from files.


def size_of(setup: Setup, listing: Listing, files: Iterable[File]) -> Size:
    always, on_use, unknown = 0, 0, set()
    for file in files:
        if setup.loss(file):
            continue
        if isinstance(file, Component):
            always += width(listing.line(file) or "")
            on_use += _body_size(file.document)
            continue
        if file.kind == "style" and style_name(file) != setup.settings.get("outputStyle"):
            on_use += _body_size(file.document)
        elif file.kind in ("memory", "rule", "style"):
            if why_waiting(file):
                on_use += text_size(file)
            else:
                always += text_size(file)
        if any(hook.event in _SPEAKING_EVENTS and not setup.loss(hook) for hook in handlers(file)):
            unknown.add("hook output")
        if any(server.protocol == "mcp" and not server_loss(setup, server) for server in servers_in(file)):
            unknown.add("MCP schemas")
    return Size(tokens(always), tokens(on_use), sorted(unknown))


def text_size(file: File) -> int:
    """In characters, with the imports that lie in the repository."""
    files = file.scope.workspace.files
    imported = [found.mention.target for found in imports(file) if found.outcome == "loads"]
    return sum(map(_body_size, [file.document, *map(files.document, imported)]))


def tokens(characters: int) -> int:
    return math.ceil(characters / CHARACTERS_PER_TOKEN)


def _body_size(document: Document) -> int:
    return len(document.text[document.body_start :].strip())
