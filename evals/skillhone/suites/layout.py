"""Rows of text as a table."""

from collections.abc import Sequence

from skillhone.lint.escape import for_markdown, for_terminal


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Lines with the cells in columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [for_terminal("  ".join(map(str.ljust, row, widths)).rstrip()) for row in rows]


def markdown_table(rows: Sequence[Sequence[str]]) -> list[str]:
    header, *body = rows
    return [f"| {' | '.join(map(for_markdown, row))} |" for row in (header, ["---"] * len(header), *body)]
