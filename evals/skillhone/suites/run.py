"""Runs `claude plugin eval` for each plan, and saves the results."""

import asyncio
import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from datetime import UTC, datetime
from pathlib import Path

from skillhone.jobs.extra import bundled_claude
from skillhone.jobs.progress import Progress, no_progress
from skillhone.suites import saved
from skillhone.suites.plan import Plan
from skillhone.suites.report import Report
from skillhone.suites.results import Notes, PlannedCase, with_notes

_SECONDS_TO_FINISH_UP = 1.5
_LONGEST_LINE = 2**26
_FINISHED_RUN = re.compile(r"  (.+? run \d+/\d+(?: \[\w+\])?): score ")
_CASE_SCORE = re.compile(r"  (?:with|score) \d\.\d\d  ")


async def run_suites(
    plans: list[Plan], progress: Progress = no_progress, on_report: Callable[[Report], None] = lambda _: None
) -> list[Report]:
    """Run the plugins one after another. This spends money and runs the plans' scripts.

    `on_report` gets each plugin's report once it is saved, even that of a run which is being cancelled.
    """
    total, done = sum(plan.runs for plan in plans), 0
    reports: list[Report] = []
    for plan in plans:
        progress(done, total, plan.plugin)
        output = _output_folder(plan)
        log: list[str] = []
        try:
            async with contextlib.AsyncExitStack() as stack:
                scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="skillhone-")))
                root = _with_unsaved_text(plan, scratch)
                stderr = await stack.enter_async_context(_claude(plan, root, output, scratch))
                async for raw in stderr:
                    # Paths become relative to the plugin, wherever it was copied.
                    log.append(raw.decode(errors="replace").rstrip().replace(f"{root}{os.sep}", ""))
                    if finished := _FINISHED_RUN.match(log[-1]):
                        done += 1
                        progress(done, total, f"{plan.plugin}/{finished[1]}")
        finally:
            reports.append(saved.save(plan.results_folder, plan.plugin, _results(plan, output, log)))
            on_report(reports[-1])
        if plan is not plans[-1] and any(cause.hits_every_plugin for cause in reports[-1].causes):
            reports[-1].remarks.append("the remaining plugins would fail in the same way, and were not run")
            break
    return reports


def _output_folder(plan: Plan) -> Path:
    """Where Claude Code would put its report. Naming the folder lets us find it."""
    return Path(plan.eval_folder, "results", datetime.now(UTC).strftime("%Y-%m-%dT%H-%M-%S-%fZ"))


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


@contextlib.asynccontextmanager
async def _claude(plan: Plan, root: Path, output: Path, scratch: Path) -> AsyncIterator[asyncio.StreamReader]:
    """Start Claude Code and give its stderr. It has ended by the time the block is left."""
    environment = os.environ | {"FORCE_COLOR": "0"}
    if not environment.get("DOCKER_CONFIG"):
        # Keeps the user's Docker credentials out of the runs.
        (scratch / "docker").mkdir()
        environment["DOCKER_CONFIG"] = str(scratch / "docker")
    process = await asyncio.create_subprocess_exec(
        bundled_claude(),
        *_arguments(plan, root, output),
        cwd=root,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        limit=_LONGEST_LINE,
        # Ctrl-C must reach it once, through us, so that it stops its own children and writes its results.
        start_new_session=True,
    )
    assert process.stderr
    try:
        yield process.stderr
        await process.wait()
    finally:
        await _stop(process)


async def _stop(process: asyncio.subprocess.Process) -> None:
    if process.returncode is not None:
        return
    with contextlib.suppress(ProcessLookupError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
        else:
            process.terminate()
        try:
            await asyncio.wait_for(process.communicate(), _SECONDS_TO_FINISH_UP)
        except TimeoutError:
            process.kill()
            await process.wait()


def _results(plan: Plan, output: Path, log: list[str]) -> bytes:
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
    if path.exists():
        return with_notes(path.read_bytes(), Notes(cases=cases))
    explained = all(case.load_error for case in cases)
    last_words = " ".join(filter(None, log[-3:]))
    failure = None if explained else f"Claude Code wrote no results. {last_words}".strip()
    return with_notes(b'{"cases": []}', Notes(cases=cases, failure=failure))


def _load_errors(log: list[str]) -> dict[str, str]:
    """Claude Code's complaints, by the case's folder or name."""
    errors = {}
    for line in log:
        place, _, message = line[2:].partition(": ")
        if line.startswith(("✗ ", "× ")) and message and not _CASE_SCORE.search(line):
            folder = place.replace(os.sep, "/").removesuffix("/case.yaml")
            errors[folder] = " ".join(message.removeprefix("invalid case.yaml:").split())
    return errors
