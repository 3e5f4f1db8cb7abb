"""The skills that a run compares."""

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from math import comb
from typing import NamedTuple

from skillhone.base.paths import relative
from skillhone.claude.disk.components import Component, File
from skillhone.claude.setup.tool_lists import tool_entries
from skillhone.lint.config import Config
from skillhone.overlap import outline
from skillhone.syntax.document import Document, as_text

_BODY_LENGTH = 2000
_NOT_BLANK = re.compile(r"\S")


class Skill(NamedTuple):
    """A skill's text at one moment. Each text but the body is on one line."""

    path: str  # Of its SKILL.md.
    folder: str  # As reports name it.
    qualified_name: str
    name: str  # Its folder's, and the one in its frontmatter if that differs.
    description: str  # With `when_to_use`.
    body: str  # Only the start.
    tools: tuple[str, ...] = ()
    not_for: tuple[str, ...] = ()  # Its negative eval queries.
    steps: str = ""
    output: str = ""


class Catalog:
    def __init__(
        self,
        skills: list[Skill],
        new: list[Skill] | None,
        config: Config,
        left_out: dict[str, str] | None = None,
    ) -> None:
        self.left_out = left_out or {}  # Why, by folder.
        self.skills = skills
        self.new = new  # None in a full scan.
        self.to_check = skills if new is None else new
        self.by_path = {skill.path: skill for skill in skills}
        self.config = config
        self._sides: dict[str, set[tuple[int, int]]] = {}

    @property
    def pairs_possible(self) -> int:
        """Those with a skill to check on at least one side."""
        return comb(len(self.skills), 2) - comb(len(self.skills) - len(self.to_check), 2)

    def is_intended(self, a: Skill, b: Skill) -> bool:
        """Whether the config says that these two are meant to overlap."""
        if not self.config.intended_overlaps:
            return False
        return any((entry, 1 - side) in self._sides_of(b) for entry, side in self._sides_of(a))

    def _sides_of(self, skill: Skill) -> set[tuple[int, int]]:
        """Each place in the config's list of pairs that names this skill."""
        if skill.path not in self._sides:
            folder = relative(os.path.dirname(skill.path), self.config.root or os.sep)
            names = (folder, skill.qualified_name, skill.qualified_name.rpartition(":")[2])
            self._sides[skill.path] = {
                (entry, side)
                for entry, pair in enumerate(self.config.intended_overlaps)
                for side, written in enumerate(pair)
                if any(fnmatchcase(name, _pattern(written)) for name in names)
            }
        return self._sides[skill.path]


def read_skill(component: Component, base: str, *, for_judge: bool = False) -> Skill:
    """`base` is the folder from which reports name it. Only the judge needs more than its start."""
    when = as_text(component.fields.get("when_to_use") or "")
    skill = Skill(
        path=component.path,
        folder=_encodable(relative(component.folder, base)),
        qualified_name=_line(component.qualified_name),
        name=_line(f"{component.stem} {component.alias or ''}"),
        description=_line(f"{component.declared_description or ''} {when}"),
        body=_encodable(_start_of_body(component.document)),
        tools=tuple(_line(entry.text) for entry in tool_entries(component.document, "allowed-tools")),
    )
    if not for_judge:
        return skill
    return skill._replace(
        not_for=_negative_queries(component),
        steps=_encodable(outline.steps(component.document)),
        output=_encodable(outline.output(component.document)),
    )


def why_left_out(skill: Component) -> str | None:
    """Such a skill has no text to compare, and would match the others like it by its name alone."""
    if skill.declared_description or _start_of_body(skill.document):
        return None
    return skill.document.fault.message if skill.document.fault else "it has no description and no body"


def fault_of(skill: Component) -> str | None:
    """Without its description a skill matches little, which should not pass for having no overlap."""
    if reason := why_left_out(skill):
        return f"left out: {reason}"
    fault = skill.document.fault
    return f"its description cannot be read: {fault.message}" if fault else None


def load_catalog(
    components: Iterable[Component],
    config: Config,
    base: str,
    *,
    new: Iterable[Component] | None = None,
    for_judge: bool = False,
) -> Catalog:
    """`new` skills are compared with the others and with each other. Without them, it is a full scan."""
    left_out: dict[str, str] = {}

    def read(components: Iterable[Component]) -> Iterator[Skill]:
        for component in components:
            skill = read_skill(component, base, for_judge=for_judge)
            if reason := why_left_out(component):
                left_out[skill.folder] = reason
            else:
                yield skill

    if new is None:
        return Catalog([*read(components)], None, config, left_out)
    # A skill that is named through a link is no duplicate of itself.
    skills = {os.path.realpath(skill.path): skill for skill in read(components)}
    to_check = [skills.setdefault(os.path.realpath(skill.path), skill) for skill in read(new)]
    return Catalog([*skills.values()], [*dict.fromkeys(to_check)], config, left_out)


def skills_among(files: Iterable[File]) -> list[Component]:
    return [file for file in files if isinstance(file, Component) and file.kind == "skill"]


def _start_of_body(document: Document) -> str:
    if not (first := _NOT_BLANK.search(document.text, document.body_start)):
        return ""
    start = document.text[first.start() : first.start() + 2 * _BODY_LENGTH]
    return start.replace("\r\n", "\n")[:_BODY_LENGTH]


def _pattern(written: str) -> str:
    return written.replace("\\", "/").removeprefix("./").removesuffix("/SKILL.md").rstrip("/")


def _negative_queries(component: Component) -> tuple[str, ...]:
    from skillhone.lint.eval_queries import queries_of

    return tuple(_line(query.text) for query in queries_of(component) if not query.should_trigger)


def _line(text: str) -> str:
    return _encodable(" ".join(text.split()))


def _encodable(text: str) -> str:
    """A file name or a YAML escape can hold half a character."""
    return text.encode(errors="replace").decode()
