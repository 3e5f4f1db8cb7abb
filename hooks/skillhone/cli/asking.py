"""Questions for the user. They go to stderr, so that stdout can go to a file."""

import re
import sys

from skillhone.base.errors import SkillhoneError
from skillhone.base.escape import for_terminal


def can_ask() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def ask(question: str) -> str:
    print(question, end=" ", file=sys.stderr, flush=True)
    return str(sys.stdin.readline()).strip()


def agree() -> None:
    """Asks before money is spent. Raises unless the user says yes."""
    if not sys.stdin or not sys.stdin.isatty():
        raise SkillhoneError("there is no terminal to ask on, so nothing was run. Pass --yes to agree.")
    if ask("Run? [y/N]").lower() not in ("y", "yes"):
        raise SkillhoneError("nothing was run")


def ask_numbers(question: str, total: int, several: bool) -> list[int]:
    """Empty when the user declines."""
    while True:
        try:
            picked = parse_numbers(ask(question), total)
        except SkillhoneError as error:
            print(for_terminal(str(error)), file=sys.stderr)
        else:
            if several or len(picked) <= 1:
                return picked


def parse_numbers(text: str, total: int) -> list[int]:
    """Indexes from an answer such as `1, 3-5` or `all`."""
    picked: set[int] = set()
    for part in text.lower().replace("all", f"1-{total}").replace(",", " ").split():
        found = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", part)
        first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
        if not 1 <= first <= last <= total:
            raise SkillhoneError(f"{part} is not a number from 1 to {total}")
        picked.update(range(first - 1, last))
    return sorted(picked)
