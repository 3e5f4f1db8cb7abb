"""Runs `claude plugin eval` for each plan, and saves the results."""

import asyncio
import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from skillhone.base.credentials import is_words
from skillhone.base.output import write_report
from skillhone.base.redaction import HIDDEN, secrets_in
from skillhone.jobs import lifeline
from skillhone.jobs.extra import bundled_claude
from skillhone.jobs.output import check_output
from skillhone.jobs.progress import Progress, no_progress
from skillhone.suites import sandbox, saved
from skillhone.suites.meter import Meter
from skillhone.suites.plan import Plan
from skillhone.suites.report import SuiteReport
from skillhone.suites.results import Notes, PlannedCase, with_notes

_SECONDS_TO_FINISH_UP = 1.5
_LONGEST_LINE = 2**26
_FINISHED_RUN = re.compile(r"  (.+? run \d+/\d+(?: \[\w+\])?): score ")
_CASE_SCORE = re.compile(r"  (?:with|score) \d\.\d\d  ")


async def run_suites(
    plans: list[Plan],
    progress: Progress = no_progress,
    on_report: Callable[[SuiteReport], None] = lambda _: None,
) -> list[SuiteReport]:
    """Run the plugins one after another. This spends money and runs the plans' scripts.

    `on_report` gets each plugin's report once it is saved, even that of a run which is being cancelled.
    """
    total, done = sum(plan.runs for plan in plans), 0
    reports: list[SuiteReport] = []
    log: list[str] = []

    def on_line(line: str) -> None:
        nonlocal done
        log.append(line)
        if finished := _FINISHED_RUN.match(line):
            done += 1
            progress(done, total, f"{plan.plugin}/{finished[1]}")

    for plan in plans:
        progress(done, total, plan.plugin)
        log.clear()
        output = _make_folders(plan)
        meter = Meter(_folder_for_runs(plan), plan.options.max_cost_usd, plan.options.prices)
        try:
            await _run_claude(plan, output, meter, on_line)
        finally:
            meter.read()
            with contextlib.suppress(OSError):
                meter.folder.rmdir()
            _hide_secrets(output)
            reports.append(saved.save(plan.results_folder, plan.plugin, _results(plan, output, log, meter)))
            on_report(reports[-1])
        if plan is not plans[-1] and any(cause.hits_every_plugin for cause in reports[-1].causes):
            reports[-1].remarks.append("the remaining plugins would fail in the same way, and were not run")
            break
    return reports


def _hide_secrets(output: Path) -> None:
    """Claude Code's own reports quote a gateway's errors, which may echo the key."""
    seen: set[str] = set()
    for path in [*output.glob("*.json"), *output.glob("*.html")]:
        with contextlib.suppress(OSError):  # The results were paid for, and must still be saved.
            text = path.read_text(encoding="utf-8", errors="replace")
            if path.suffix == ".json":
                values = (text[secret.start : secret.end] for secret in secrets_in(text))
                seen.update(value for value in values if len(value) >= 6 and not is_words(value))
            else:  # The page's markup can part a secret from what gave it away.
                for value in sorted(seen, key=len, reverse=True):
                    text = text.replace(value, HIDDEN)
            write_report(path, text)


def _make_folders(plan: Plan) -> Path:
    """Find out that results cannot be written before they are paid for. Returns Claude Code's folder."""
    check_output(str(plan.results_folder / f"{plan.plugin}.json"))
    plan.results_folder.mkdir(exist_ok=True)
    # Where it would put its report anyway. Naming the folder lets us find it.
    output = Path(plan.eval_folder, "results", datetime.now(UTC).strftime("%Y-%m-%dT%H-%M-%S-%fZ"))
    output.mkdir(parents=True)
    return output


def _folder_for_runs(plan: Plan) -> Path:
    """Removed only if it ends up empty: Claude Code keeps the folder of a failed run for the user."""
    place = sandbox.place_for_runs()[0] if plan.options.allow_bash else Path(tempfile.gettempdir())
    place.mkdir(mode=0o700, parents=True, exist_ok=True)
    return Path(tempfile.mkdtemp(prefix="", dir=place))


async def _run_claude(plan: Plan, output: Path, meter: Meter, on_line: Callable[[str], None]) -> None:
    """Run Claude Code and pass on the lines of its stderr. However this ends, Claude Code has ended too."""
    with tempfile.TemporaryDirectory(prefix="skillhone-", ignore_cleanup_errors=True) as scratch:
        root = await asyncio.to_thread(_with_unsaved_text, plan, Path(scratch))
        process = await asyncio.create_subprocess_exec(
            bundled_claude(),
            *_arguments(plan, root, output),
            cwd=plan.results_folder.parent,
            env=_environment(Path(scratch), meter.folder),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            limit=_LONGEST_LINE,
            # Ctrl-C must reach it once, through us, so that it stops its children and writes its results.
            start_new_session=True,
        )

        async def read_log() -> None:
            assert process.stderr
            async for line in process.stderr:
                # Paths become relative to the plugin, wherever it was copied.
                on_line(line.decode(errors="replace").rstrip().replace(f"{root}{os.sep}", ""))
            await process.wait()

        reading, watching = asyncio.create_task(read_log()), asyncio.create_task(meter.watch())
        with lifeline.tied(process.pid):
            try:
                await next(asyncio.as_completed([reading, watching]))
            finally:
                watching.cancel()
                await _stop(process)
                reading.cancel()


def _with_unsaved_text(plan: Plan, scratch: Path) -> Path:
    """The plugin's folder, or a copy of it if some of its files are not saved."""
    root = Path(plan.root).resolve()
    if not plan.unsaved:
        return root
    copy = scratch.resolve() / "plugin" / root.name
    shutil.copytree(root, copy, ignore=shutil.ignore_patterns(".git"), ignore_dangling_symlinks=True)
    for name, text in plan.unsaved.items():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / name).write_bytes(text.encode(errors="replace"))
    return copy


def _arguments(plan: Plan, root: Path, output: Path) -> list[str]:
    options = plan.options
    values = {
        "ablation": "with-without",
        "threshold": options.threshold,
        "max-cost-usd": f"{options.max_cost_usd:f}",
        "concurrency": options.concurrency,
        "judge-model": options.judge_model,
        "model": options.model,
        "runs": options.runs,
        "case": options.case,
        # Not --json, which also silences the progress lines.
        "output-dir": output,
    }
    return [
        *("plugin", "eval", str(root / plan.target), "--trust-plugin", "--no-publish"),
        "--scaffold" if plan.scripts else "--no-scaffold",
        *(f"--{name}={value}" for name, value in values.items() if value is not None),
        *("--allow-tools", *options.tools),
    ]


def _environment(scratch: Path, runs_folder: Path) -> dict[str, str]:
    environment = (
        os.environ | {"FORCE_COLOR": "0"} | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(runs_folder))
    )
    if not environment.get("DOCKER_CONFIG"):
        # Keeps the user's Docker credentials out of the runs.
        environment["DOCKER_CONFIG"] = tempfile.mkdtemp(prefix="docker-", dir=scratch)
    return environment


async def _stop(process: asyncio.subprocess.Process) -> None:
    if process.returncode is not None:
        return
    with contextlib.suppress(ProcessLookupError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
        else:
            process.terminate()
        try:
            await asyncio.wait_for(process.wait(), _SECONDS_TO_FINISH_UP)
        except TimeoutError:
            process.kill()
            await process.wait()


def _results(plan: Plan, output: Path, log: list[str], meter: Meter) -> bytes:
    """Claude Code's results, with the cases that it says nothing about there."""
    errors = _load_errors(log)
    cases = [
        PlannedCase(
            name=case.name,
            dir=case.folder,
            fingerprint=case.fingerprint,
            load_error=errors.pop(case.folder, None) or errors.pop(case.name, None),
        )
        for case in plan.cases
    ]
    if not plan.options.case:
        cases += [PlannedCase(name=place, dir=place, load_error=error) for place, error in errors.items()]
    path = output / "aggregate-result.json"
    spend = meter.spending.spend
    notes = Notes(
        cases=cases,
        counted_usd=spend.cost_usd,
        hit_ceiling=meter.would_pass_limit,
        is_estimate=bool(spend.estimated_usd),
        used_own_prices=meter.used_own_prices,
    )
    if path.exists():
        return with_notes(path.read_bytes(), notes)
    explained = all(case.load_error for case in cases)
    last_words = " ".join(filter(None, log[-3:]))
    notes.failure = None if explained else f"Claude Code wrote no results. {last_words}".strip()
    return with_notes(b'{"cases": []}', notes)


def _load_errors(log: list[str]) -> dict[str, str]:
    """Claude Code's complaints, by the case's folder or name."""
    errors = {}
    for line in log:
        place, _, message = line[2:].partition(": ")
        if line.startswith(("✗ ", "× ")) and message and not _CASE_SCORE.search(line):
            folder = place.replace(os.sep, "/").removesuffix("/case.yaml")
            errors[folder] = " ".join(message.removeprefix("invalid case.yaml:").split())
    return errors
