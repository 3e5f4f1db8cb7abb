"""Says what a field does, what Claude sees of a description, and what a matcher matches."""

import re

from lsprotocol import types

from skillhone.base.escape import fenced, for_markdown
from skillhone.base.wording import excerpt
from skillhone.claude.disk.components import Component, File
from skillhone.claude.known import hooks
from skillhone.claude.setup import matchers
from skillhone.claude.setup.entries import width
from skillhone.claude.setup.listing import Listing
from skillhone.claude.setup.session import Setup
from skillhone.lint.config import Config
from skillhone.server import choices
from skillhone.server.cursor import Cursor
from skillhone.server.links import link_at
from skillhone.server.session import Session, Spot
from skillhone.server.shapes import cursor_in, shape_at
from skillhone.syntax.document import KeyPath, Span
from skillhone.syntax.js_text import length
from skillhone.syntax.schema import Shape

Answer = tuple[list[str], Span]  # Paragraphs of Markdown, and the text that they are about.


def hover(session: Session, params: types.HoverParams) -> types.Hover | None:
    spot = session.spot(params.text_document, params.position)
    if not spot:
        return None
    cursor = cursor_in(spot.file.document, spot.offset)
    said = _on_reference(spot) or _on_variable(spot, cursor) or (cursor and _on_field(spot, cursor))
    if not said or not any(said[0]):
        return None
    text = "\n\n".join(filter(None, said[0]))
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text), spot.positions.range(*said[1]))


def what_claude_sees(component: Component, config: Config) -> list[str]:
    title = "**What Claude sees**"
    setup, scope = Setup.of(component), component.scope
    if loss := setup.loss(component):
        return [f"{title}: nothing. This {component.kind} does not load: {loss.cause.rstrip('.')}."]
    # A loose skill gets copied into a project by itself.
    listing = (Setup([scope], [component]) if scope.kind == "loose" else setup).listing(config.listing_budget)
    entry = listing.entry(component)
    if loss := setup.loading.unlisted(component):
        return [f"{title}: nothing, as {loss.cause}. Otherwise it would see:", _block(entry)]
    if component.kind == "agent":
        return [title, _block(entry), "Agents are listed in full, outside the skills' budget."]
    size, budget = width(entry), listing.budget
    share = f"{size:,} characters, {size / max(budget, 1):.1%} of the listing's budget of {budget:,}."
    if len(listing.skills) > 1:
        needs = f"{listing.size:,} of the {listing.room:,}"
        share += f" This {scope.kind} needs {needs} that the built-in skills leave."
    if component in listing.dropped:
        share = f"The listing is over its budget, so this description is **dropped**. It takes {share}"
    return [title, _block(listing.line(component) or ""), *_cut(listing, component), share]


def _cut(listing: Listing, skill: Component) -> list[str]:
    if not (lost := listing.cut_text(skill)):
        return []
    said = f"It is **cut** at {listing.longest_text:,} characters. Claude misses these {length(lost):,}:"
    return [said, _block(excerpt(lost, 300))]


def _on_reference(spot: Spot) -> Answer | None:
    link = link_at(spot.file, spot.offset)
    target = link and spot.folder.workspace.component(link.target)
    if not link or not target:
        return None
    title = f"**{for_markdown(target.qualified_name)}** ({target.kind})"
    return [title, _block(target.description)], link.span


def _on_variable(spot: Spot, cursor: Cursor | None) -> Answer | None:
    span = _word_at(spot, r"\w+")
    keys = cursor.path if cursor else ()
    is_filled_in = choices.runs_command(keys) or choices.in_server(spot.file, keys)
    known = choices.variables(spot.file, keys if is_filled_in else None)
    doc = known.get(spot.file.document.text[span.start : span.end])
    return ([doc], span) if doc else None


def _on_field(spot: Spot, cursor: Cursor) -> Answer | None:
    file, text = spot.file, spot.file.document.text
    span = Span(cursor.start, cursor.end)
    keys = (*cursor.path, text[span.start : span.end]) if cursor.on_key else cursor.path
    shape = shape_at(file, cursor.data, keys)
    if not shape or span.start == span.end:
        return None
    if isinstance(file, Component) and keys in (("description",), ("when_to_use",)):
        return [*what_claude_sees(file, spot.folder.config), shape.doc if cursor.on_key else ""], span
    if shape.names == "matcher" and isinstance(matcher := file.document.get(keys), str):
        return [_matches(spot, shape, keys, matcher), shape.doc], span
    if not cursor.on_key:
        word = _word_at(spot, r"[\w-]+")
        for choice in choices.values(file, shape, keys):
            if choice.doc and choice.text == text[word.start : word.end]:
                return [f"**{choice.text}**: {choice.doc}"], word
    return _field(file, keys, shape), span


def _field(file: File, keys: KeyPath, shape: Shape) -> list[str]:
    said = [shape.doc]
    if shape.values:
        said.append(f"One of {_listed(shape.values)}.")
    if shape.expects:
        said.append(f"Takes {shape.expects}.")
    if event := choices.event_of(file, keys[-1:]):
        matched = (
            f"The matcher is compared with the {event.subject}." if event.subject else "It has no matcher."
        )
        said.append(f"{matched} Runs handlers of type {_listed(event.types)}.")
    return said


def _matches(spot: Spot, shape: Shape, keys: KeyPath, matcher: str) -> str:
    event = choices.event_of(spot.file, keys)
    if not event or not event.subject:
        return "**Always fires**: this event ignores its matcher."
    if matchers.matches_all(matcher):
        return f"**Matches** every {event.subject}."
    subjects = [choice.text for choice in choices.values(spot.file, shape, keys)]
    matched = matchers.matching(matcher, subjects)
    if matched is None or not subjects:
        return f"Compared with the {event.subject}."
    if matched:
        return f"**Matches** {', '.join(map(for_markdown, matched))}."
    return (
        "**Matches no** built-in tool."
        if event.subject == hooks.TOOL
        else f"**Matches no** known {event.subject}."
    )


def _word_at(spot: Spot, pattern: str) -> Span:
    near = re.compile(pattern).finditer(spot.file.document.text, max(spot.offset - 80, 0), spot.offset + 80)
    return next(
        (Span(*word.span()) for word in near if word.start() <= spot.offset <= word.end()), Span(0, 0)
    )


def _listed(words: tuple[str, ...]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def _block(text: str) -> str:
    """Users' text, shown exactly and never read as Markdown."""
    return fenced(text + "\n")
