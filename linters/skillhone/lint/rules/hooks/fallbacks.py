"""Reads that come up empty, and that a hook does not depend on."""

import re

from skillhone.lint.rules.hooks.sources import Source
from skillhone.syntax.flow.steps import CHECK, Step
from skillhone.syntax.markdown import line_before
from skillhone.syntax.shell import SHELLS

_NEARBY = 200  # Characters between a test and what it leads to.
_IF_EMPTY = r'(?:if (?:not |\(!)|-z "?\$\{?)(\w++)'
_THEN_LEAVES = r"""(?::|\) ?\{?)\s*+(?:[\w.]++\(["']\{\}["']\);?\s*+)?(?:return|(?:\w++\.)?exit)\b"""
_HAS_DEFAULT = r""" ?(?:\|\||\?\?) ?(?!["'](?:\{\})?["']|null|undefined|process\.env)\S"""
# Compared with a flag or a subcommand, in a test or in the first branch of a `case`.
_MODE = r"-{0,2}[a-z][a-z-]*+"
_AS_MODE = rf"""\}}?"?(?: [!=]=?=? (?:["']{_MODE}["']|{_MODE})(?![*./])| in\s++"?{_MODE}"?[|)])"""


def is_fallback(source: Source, step: Step) -> bool:
    """Whether it is a second try for a variable that a read before it has left empty."""
    first = source.flow.of_kind(step.kind)[0]
    if step is first or step.branches[-1:] != (CHECK,):
        return False
    start, end = step.spans[-1]
    tests = list(re.finditer(_IF_EMPTY, source.code[max(start - _NEARBY, 0) : start]))
    if not tests:
        return False
    branch = tests[-1].string[tests[-1].end() :] + source.code[start : end + _NEARBY]
    return bool(re.search(rf"\b{tests[-1][1]} ?=(?!=)", branch))


def only_leaves_on_error(source: Source, holder: str) -> bool:
    """Whether all that it wants of this object is an error, upon which it leaves."""
    inner = [step for step in source.flow.of_kind("field") if step.value[0] == holder and step.value[1:]]
    return bool(inner) and all(
        step.value[1] in ("error", "is_error", "isError")
        and re.compile(_THEN_LEAVES).match(source.code, step.spans[-1].end)
        and not re.search("not |!", line_before(source.code, step.spans[-1].start))
        for step in inner
    )


def is_optional_argument(source: Source, step: Step) -> bool:
    """One that is counted first, has a default, or chooses a mode for a run by hand."""
    if step.branches and source.search(r"\$#|argv\)|argv\.length"):
        return True
    start, end = step.spans[-1]
    follows = _AS_MODE if source.language in SHELLS else f"{_HAS_DEFAULT}|{_AS_MODE}"
    if re.compile(follows).match(source.code, end):
        return True
    kept = re.search(r'(\w{1,60}) ?= ?"?\Z', line_before(source.code, start))
    if not kept:
        return False
    is_set_again = rf'(?s)(?:not |!|-z "?\$\{{?){kept[1]}\b.{{0,{_NEARBY}}}?\b{kept[1]} ?=(?!=)'
    return bool(source.search(rf"\b{kept[1]}{_AS_MODE}") or source.search(is_set_again))
