"""Compiler-style text."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from skillhone.base.escape import for_terminal
from skillhone.base.limits import MAX_SHOWN
from skillhone.base.redaction import HIDDEN, LONGEST_SECRET, remember, secrets_in
from skillhone.base.wording import count
from skillhone.claude.disk.files import is_binary
from skillhone.claude.known.kinds import KINDS
from skillhone.claude.setup.entries import width
from skillhone.cli.check.formats import CheckReport
from skillhone.cli.check.formats.order import costliest_first, fold
from skillhone.cli.style import paint
from skillhone.lint.findings import Finding, Location
from skillhone.lint.positions import Lines

_EXCERPT = 100


def render(report: CheckReport) -> str:
    if report.show_statistics:
        lines = [
            f"{number:6}  {paint(f'{level:7}', level)}  {rule}" for (rule, level), number in report.statistics
        ]
    else:
        lines = list(_findings(report))
    failure = [paint(for_terminal(report.failure), "error")] if report.failure else []
    return "\n".join([*lines, *summary(report), *failure])


def summary(report: CheckReport) -> Iterator[str]:
    kinds = Counter(report.kinds)
    checked = ", ".join(count(kinds[name], kind.noun) for name, kind in KINDS.items() if kinds[name])
    skipped = ", ".join(f"{number} {reason}" for reason, number in sorted(report.skipped.items()))
    found = (
        f"Checked {checked}." if checked else "Found no skill, agent, command, settings or plugin to check."
    )
    yield found + (f" Skipped: {skipped}." if skipped else "")
    yield from map(for_terminal, [*_left_alone(report), *report.notes])
    if report.fixed:
        yield f"Fixed {count(report.fixed, 'finding')}."
    if report.kinds or report.findings:
        yield _totals(report)
    fixable = [finding for finding in report.shown if finding.fix]
    # Judging never makes a fix safe.
    safe = sum(report.fix_of(finding).safe for finding in fixable if finding.fix and finding.fix.safe)
    if safe:
        more = f" --unsafe-fixes adds {len(fixable) - safe}." if len(fixable) > safe else ""
        yield f"--fix repairs {safe}.{more}"
    elif fixable:
        yield f"--fix --unsafe-fixes repairs {len(fixable)}; review them first with --diff --unsafe-fixes."


def _left_alone(report: CheckReport) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for (folder, reason), files in sorted(report.unused.items()):
        by_reason.setdefault(reason, []).append(f"{report.path(folder)} ({count(files, 'file')})")
    if by_reason:
        yield "Left alone, as nothing loads them. To check one, name it or add it to `include` in the config:"
    for reason, folders in sorted(by_reason.items()):
        if len(folders) > MAX_SHOWN and not report.show_repeats:
            folders[MAX_SHOWN:] = [f"and {len(folders) - MAX_SHOWN} more (--all lists them)"]
        yield f"  {reason}: {', '.join(folders)}"


def _totals(report: CheckReport) -> str:
    numbers = report.severities
    parts = [paint(count(numbers[level], level), level) for level in ("error", "warning") if numbers[level]]
    text = ", ".join(parts) or paint("No errors or warnings", "good")
    if numbers["info"]:
        text += f", {count(numbers['info'], 'info')}" + ("" if report.show_infos else " (--info lists them)")
    return text + "."


def _findings(report: CheckReport) -> Iterator[str]:
    ordered = costliest_first(report.workspace, report.shown)
    shown, repeats = (ordered, []) if report.show_repeats else fold(ordered)
    for path, findings in groupby(shown, key=lambda finding: finding.path):
        lines = _lines(report, path)
        for finding in findings:
            yield from _finding(report, finding, lines)
    paths: dict[tuple[str, str], list[str]] = {}
    for finding in repeats:
        paths.setdefault((finding.severity, finding.rule), []).append(finding.path)
    for (severity, rule), more in paths.items():
        label = paint(f"{severity}[{rule}]", severity)
        yield f"{label} {len(more):,} more, in {count(len(set(more)), 'other file')} (--all lists them)."
    if paths:
        yield ""


def _finding(report: CheckReport, finding: Finding, lines: Lines) -> Iterator[str]:
    location = finding.location
    label = paint(f"{finding.severity}[{finding.rule}]", finding.severity)
    yield f"{paint(_place(report, location), 'bold')}: {label} {for_terminal(finding.message)}"
    line = lines.text_from(location.span.start - location.column + 1)
    if line.strip():
        excerpt, indent, length = _excerpt(line, location)
        yield paint(f"{location.line:5} | ", "dim") + excerpt
        yield paint(f"{'':5} | ", "dim") + " " * indent + paint("^" * length, finding.severity)
    for place, message in finding.related[:3]:
        yield paint(f"{'':5} = {_place(report, place)}: {for_terminal(message)}", "dim")
    if finding.fix:
        fix = report.fix_of(finding)
        kind = "fix" if fix.safe else "unsafe fix"
        yield paint(f"{'':5} = {kind}: {for_terminal(fix.title)}", "dim")
    yield ""


def _lines(report: CheckReport, path: str) -> Lines:
    """Without a parse, which another process may have done."""
    try:
        text = report.workspace.files.read(path).removeprefix("\ufeff")
    except OSError:
        text = ""
    remember(text.partition("\n---")[0])  # Of Markdown, only the frontmatter.
    return Lines("" if is_binary(text) else text)


def _place(report: CheckReport, location: Location) -> str:
    return f"{for_terminal(report.path(location.path))}:{location.line}:{location.column}"


def _excerpt(line: str, location: Location) -> tuple[str, int, int]:
    """The part of the line around the finding, and the columns before and under its underline."""
    start = location.column - 1
    end = location.end_column - 1 if location.end_line == location.line else len(line)
    line, start, end = _without_secrets(line, start, end)
    left = 0 if end <= _EXCERPT or start < 40 else start - 30
    right = left + _EXCERPT
    opening, closing = "…" if left else "", "…" if right < len(line) else ""
    parts = (opening + line[left:start], line[start : min(end, right)], line[end:right] + closing)
    before, marked, after = (for_terminal(part.replace("\t", "  ")) for part in parts)
    return before + marked + after, width(before), max(width(marked), 1)


def _without_secrets(line: str, start: int, end: int) -> tuple[str, int, int]:
    """The line as it is shown, and where the underline then starts and ends."""
    skipped = max(start - LONGEST_SECRET, 0)  # A file may be one very long line.
    line, start, end = line[skipped : start + LONGEST_SECRET], start - skipped, end - skipped
    for secret in reversed(secrets_in(line)):
        line = line[: secret.start] + HIDDEN + line[secret.end :]
        shift = len(HIDDEN) - (secret.end - secret.start)
        start = start + shift if start >= secret.end else min(start, secret.start)
        if end > secret.start:
            end = max(end, secret.end) + shift
    return line, start, end
