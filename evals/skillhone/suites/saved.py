"""The `evals-results` folder.

<plugin>.json                    the last good results
previous/<plugin>.json           the ones that those replaced
incomplete/<plugin>.json         a later run that measured less
selected/<plugin>/<digest>.json  the last run of each `--case` pattern
"""

import contextlib
import os
from pathlib import Path

from skillhone.base.errors import SkillhoneError
from skillhone.base.output import write_report
from skillhone.suites import report
from skillhone.suites.report import SuiteReport
from skillhone.suites.results import Results, parse

FOLDER = "evals-results"


def plugins(folder: Path) -> list[str]:
    """The plugins that have results."""
    whole = {path.stem for path in folder.glob("[!.]*.json")}  # macOS leaves `._` files.
    return sorted(whole | {path.parent.name for path in folder.glob("selected/*/[!.]*.json")})


def last_report(folder: Path, plugin: str) -> SuiteReport:
    """Of the whole suite or, if that has never run, of the cases that ran last."""
    path = folder / f"{plugin}.json"
    if not path.exists() and (runs := history(folder, plugin)):
        some = report.build(plugin, runs[0])
        some.remarks.append(f"the whole suite has not run; this is `--case {runs[0].suite.case_filter}`")
        return some
    last = report.build(plugin, parse(path.read_bytes(), path), _read(folder / "previous" / path.name))
    if (folder / "incomplete" / path.name).exists():
        last.remarks.append(f"a later run was incomplete; it is in {folder.name}/incomplete/{path.name}")
    return last


def history(folder: Path, plugin: str) -> list[Results]:
    """Every run of the plugin that is kept, newest first."""
    paths = [folder / place / f"{plugin}.json" for place in ("", "incomplete", "previous")]
    paths += (folder / "selected" / plugin).glob("*.json")
    return sorted(filter(None, map(_read, paths)), key=lambda results: results.started_at, reverse=True)


def save(folder: Path, plugin: str, content: bytes) -> SuiteReport:
    """Keep a run's results where they destroy no better ones, and compare them with the last good ones."""
    main = folder / f"{plugin}.json"
    results, last = parse(content, main), _read(main)
    new = report.build(plugin, results, last)
    if not results.cases:
        return new
    if pattern := results.suite.case_filter:
        from skillhone.jobs.store import digest

        path = folder / "selected" / plugin / f"{digest(pattern)}.json"
        earlier = _read(path)
    else:
        path, earlier = main, last
    incomplete = folder / "incomplete" / main.name
    if earlier and _is_better(report.build(plugin, earlier), new):
        write_report(incomplete if path == main else path.with_suffix(".incomplete.json"), content.decode())
        new.remarks.append(f"this run is incomplete, so {_shown(path, folder)} keeps the earlier results")
        return new
    if path == main:
        if main.exists():
            kept = folder / ("previous" if last else "unreadable") / main.name
            write_report(kept, main.read_bytes().decode(errors="replace"))
        with contextlib.suppress(FileNotFoundError):
            os.remove(incomplete)
    write_report(path, content.decode())
    return new


def _is_better(old: SuiteReport, new: SuiteReport) -> bool:
    def scored(report: SuiteReport) -> set[str]:
        return {row.folder for row in report.rows if row.score is not None}

    return not new.is_complete and (old.is_complete or not scored(old) <= scored(new))


def _shown(path: Path, folder: Path) -> str:
    return path.relative_to(folder.parent).as_posix()


def _read(path: Path) -> Results | None:
    try:
        return parse(path.read_bytes(), path)
    except (OSError, SkillhoneError):
        return None
