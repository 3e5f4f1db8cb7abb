"""The table of sizes with which `skillhone show` opens."""

from collections import Counter
from collections.abc import Iterator

from skillhone.cli.show.data import Row
from skillhone.jobs.layout import aligned

_HEADER = ("Tokens (estimated)", "Always on", "On use", "Not loaded", "Dropped", "Also always on")


def size_table(shown: dict[str, list[Row]]) -> Iterator[str]:
    """The largest first."""
    lost = Counter(
        row["scope"] for key in ("components", "hooks", "servers") for row in shown[key] if not row["loads"]
    )
    scopes = sorted(enumerate(shown["scopes"]), key=lambda pair: -pair[1]["tokens"]["always_on"])
    rows = [_cells(_label(scope), [scope], lost[index]) for index, scope in scopes]
    session = {index: scope for index, scope in scopes if scope["in_session"]}
    if len(session) > 1:
        rows.append(_cells("the session", list(session.values()), sum(lost[index] for index in session)))
    yield from aligned([_HEADER, *rows], right=range(1, 5))
    if one := next(iter(session.values()), None):
        yield ""
        yield (
            f"The session's skills need {one['size']:,} characters of the listing. "
            f"The built-in ones leave {one['room']:,} of {one['budget']:,}."
        )


def _label(scope: Row) -> str:
    return f"{scope['kind']} {scope['name'] if scope['kind'] == 'plugin' else scope['path']}"


def _cells(label: str, scopes: list[Row], lost: int) -> tuple[str, ...]:
    sizes = [scope["tokens"] for scope in scopes]
    unknown = sorted({source for size in sizes for source in size["unknown"]})
    return (
        label,
        f"~{sum(size['always_on'] for size in sizes):,}",
        f"~{sum(size['on_use'] for size in sizes):,}",
        f"{lost:,}",
        f"{sum(len(scope['dropped']) for scope in scopes):,}",
        f"unknown: {', '.join(unknown)}" if unknown else "",
    )
