"""Arguments that several commands take."""

import argparse
import math
import os
from collections.abc import Callable, Iterable

from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import absolute


def number(kind: type, least: float, most: float = math.inf) -> Callable[[str], float]:
    """An argparse `type` for an int or a float within bounds."""
    noun = "a whole number" if kind is int else "a number"
    bounds = f"from {least} to {most}" if most < math.inf else f"of {least} or more"

    def convert(text: str) -> float:
        try:
            value: float = kind(text)
        except ValueError:
            value = math.nan
        if not least <= value <= most or value == math.inf:
            raise argparse.ArgumentTypeError(f"give {noun} {bounds}")
        return value

    return convert


def output_file(text: str) -> str:
    """An argparse `type`, so that the mistake shows before a run is paid for."""
    from skillhone.jobs.output import check_output

    if not os.path.basename(text) or os.path.isdir(text):
        raise argparse.ArgumentTypeError("give a file name, not a folder")
    try:
        check_output(text)
    except SkillhoneError as error:
        raise argparse.ArgumentTypeError(str(error)) from error
    return text


def add_format(add: Callable[..., object], formats: Iterable[str]) -> None:
    add("--format", choices=list(formats), default="text", help="what to print (default: text)")


def add_hook_timeout(add: Callable[..., object], default: float) -> None:
    help = f"for each hook (default: {default:g})"
    add("--timeout", type=number(float, 0.1), default=default, metavar="SECONDS", help=help)


def add_output(add: Callable[..., object]) -> None:
    add(
        "-o",
        "--output",
        type=output_file,
        metavar="FILE",
        help="write that format to FILE, and text to stdout",
    )


def existing(paths: Iterable[str]) -> list[str]:
    """The paths, made absolute."""
    found = []
    for path in paths:
        if not os.path.lexists(path):
            raise SkillhoneError(f"{path}: no such file or folder")
        found.append(absolute(path))
    return found
