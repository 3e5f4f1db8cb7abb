"""Times `overlap` and `which`, and counts what the judge is sent. No model is asked.

python -m benchmarks.overlap [CATALOG...] [--pairs FILE] [--prompts FILE]

Both files are JSON Lines, with folders relative to the catalog: {"a", "b", "label"} for pairs, of which
those labelled "high" count, and {"query", "skill", "wording"} for prompts, of which the "ordinary" count.
"""

import argparse
import json
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.common import generate_marketplace, print_table, side_by_side, time_once, verdict
from skillhone.claude.disk.workspace import Workspace
from skillhone.lint.config import Config
from skillhone.overlap.catalog import Catalog, load_catalog
from skillhone.overlap.index import Index
from skillhone.overlap.plan import Request
from skillhone.overlap.shortlist import grouped, shortlist
from support import sandbox
from support.overlap import judge_that, pairs_of
from support.standin import StandIn


def row(what, value, unit="", *, under=None, at_least=None):
    shown = f"{value:,}" if isinstance(value, int) else f"{value:,.2f}"
    if under is not None:
        return what, shown + unit, f"under {under:,}{unit}", verdict(value < under)
    if at_least is not None:
        return what, shown + unit, f"at least {at_least}{unit}", verdict(value >= at_least)
    return what, shown + unit, "", ""


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def skills_in(root):
    return load_catalog(Workspace(root).skills, Config(), str(root), for_judge=True).skills


def judged(root, scratch, labelled):
    command = [sandbox.SKILLHONE, "overlap", "--plugins-dir=.", "--output", scratch / "report.json"]
    with StandIn(judge_that(lambda a, b: False)) as standin:
        options = {"cwd": root, "env": sandbox.clean_env(scratch / "home", standin)}
        plan = json.loads(sandbox.run(*command, "--dry-run", **options).stdout)
        time_once(command, **options)
        requests = list(standin.requests)
        repeat = time_once(command, **options)
    sent = {frozenset(pair) for request in requests for pair in pairs_of(request)}
    tokens = sum(len(json.dumps(request.body, ensure_ascii=False)) for request in requests) // 4
    yield row("Pairs that reach the judge", len(sent), under=8000)
    yield row(f"Input tokens in {len(requests)} requests (characters / 4)", tokens, under=1_100_000)
    yield row(
        "Error of the dry run's token count", 100 * abs(plan["input_tokens"] / tokens - 1), "%", under=5
    )
    yield row("Requests in a repeat", len(standin.requests) - len(requests), under=1)
    yield row("Time of a repeat", repeat.wall, " s")
    if high := [frozenset((pair["a"], pair["b"])) for pair in labelled if pair["label"] == "high"]:
        share = 100 * statistics.mean(pair in sent for pair in high)
        yield row(f"Of {len(high)} high pairs, those that reach the judge", float(share), "%", at_least=95)


def new_skill(root):
    skills = skills_in(root)
    index = Index(skills)
    shortlists = (shortlist(Catalog(skills, [skill], Config()), index) for skill in skills)
    tokens = [sum(Request(group).question.input_tokens for group in grouped(pairs)) for pairs in shortlists]
    yield row("Input tokens for one new skill, median", statistics.median_low(tokens))
    yield row("Input tokens for one new skill, most", max(tokens))


def which(root, labelled):
    for wording, target in (("ordinary", 90), ("paraphrased", None)):
        if cases := [case for case in labelled if case["wording"] == wording]:
            command = [sandbox.SKILLHONE, "which", "--format", "json", *(case["query"] for case in cases)]
            results = json.loads(sandbox.run(*command, cwd=root, env=None).stdout)["results"]
            hits = sum(
                case["skill"] in [skill["path"] for skill in result["skills"]]
                for case, result in zip(cases, results, strict=True)
            )
            what = f"Of {len(cases)} {wording} prompts, those with their skill in the first five"
            yield row(what, 100 * hits / len(cases), "%", at_least=target)


def speed(root, scratch, *, runs, seconds, milliseconds):
    skills = skills_in(root)
    size = f"{len(skills):,} skills"
    commands = {
        "scan": [
            sandbox.SKILLHONE,
            "overlap",
            "--offline",
            "--plugins-dir=.",
            "--output",
            scratch / "report.json",
        ],
        "hook": [sandbox.SKILLHONE, "overlap", "--offline", skills[0].path],
        "which": [sandbox.SKILLHONE, "which", "review this pull request"],
    }
    timings = side_by_side(commands, runs, cwd=root)
    yield row(f"Offline scan, {size}", timings["scan"].wall, " s", under=seconds)
    yield row(f"Its memory, {size}", round(timings["scan"].megabytes), " MB", under=1000)
    yield row(f"Pre-commit hook, {size}", timings["hook"].wall, " s")
    yield row(f"`which`, {size}", timings["which"].wall, " s")
    index, edits = Index(skills), []
    for skill in skills[:300]:
        start = time.perf_counter()
        index.similar(skill._replace(description=skill.description + " edited"))
        edits.append(1000 * (time.perf_counter() - start))
    yield row(f"Similar skills after an edit, {size}", statistics.median(edits), " ms", under=milliseconds)


def measure(root, scratch, args):
    yield from judged(root, scratch, read_lines(args.pairs) if args.pairs else [])
    yield from new_skill(root)
    yield from which(root, read_lines(args.prompts) if args.prompts else [])
    yield from speed(root, scratch, runs=5, seconds=1.5, milliseconds=1)
    for copy in range(10):
        shutil.copytree(root, scratch / "tenfold" / f"copy{copy}", ignore=shutil.ignore_patterns(".git"))
    yield from speed(scratch / "tenfold", scratch, runs=1, seconds=30, milliseconds=3)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogs", nargs="*", type=Path)
    parser.add_argument("--pairs", type=Path)
    parser.add_argument("--prompts", type=Path)
    args = parser.parse_args()
    for catalog in args.catalogs or [None]:
        with tempfile.TemporaryDirectory() as folder:
            root = catalog.resolve() if catalog else generate_marketplace(Path(folder, "generated"), 960)
            print_table([root.name, "Measured", "Target", ""], list(measure(root, Path(folder), args)))


if __name__ == "__main__":
    main()
