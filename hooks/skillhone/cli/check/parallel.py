"""Checks a large tree in several processes."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from functools import partial
from itertools import groupby
from typing import NamedTuple

from skillhone.base import processes
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.unused import Unused, why_unused
from skillhone.claude.disk.workspace import Workspace
from skillhone.lint.findings import Finding, Fix
from skillhone.lint.linter import Linter, once_in_each_script
from skillhone.lint.registry import import_common_rules

_PATHS_WORTH_A_PROCESS = 150 if processes.CAN_FORK else 2000
_BATCHES_A_PROCESS = 8
_PATHS_IN_A_HOOKS_FILE = 30  # Following its scripts takes about as long as checking so many files.


class Outcome(NamedTuple):
    kinds: dict[str, str]  # Of each path that was checked.
    findings: list[Finding]
    baselined: int
    unused: Counter[Unused]
    judged: dict[Finding, Fix]


class Checked(NamedTuple):
    """One project's part of a run."""

    linter: Linter
    outcome: Outcome
    skipped: Counter[str]
    bystanders: frozenset[str] = frozenset()  # Files that a commit breaks, and does not touch.


def check_paths(linter: Linter, paths: list[str], named: Set[str] = frozenset()) -> Outcome:
    """`paths` are a workspace's candidates, and `named` is what the user asked for."""
    workers = min(processes.cores(), _work(paths) // _PATHS_WORTH_A_PROCESS)
    if workers < 2 or linter.workspace.together:  # A session is one whole, which each would have to load.
        return _check(linter, paths, named)
    workspace = linter.workspace
    workspace.files.tree.close()  # Each process needs its own connection to git.
    if processes.CAN_FORK:
        import_common_rules()  # Once, and not in each process.
    else:  # What has been read so far would have to be sent.
        unread = Workspace(workspace.root, excluded=workspace.excluded, tree=workspace.files.tree)
        linter = Linter(unread, linter.config)
    check_batch = partial(_check, linter, named=named, judge=True)
    batches = _batches(paths, workers)
    done = dict(processes.share_out(check_batch, batches, workers))
    # By path, so that a script's finding names the same hook first with any number of cores.
    outcomes = [done[number] for number in sorted(done, key=lambda number: batches[number][:1])]
    findings = once_in_each_script(found for outcome in outcomes for found in outcome.findings)
    return Outcome(
        dict(sorted(item for outcome in outcomes for item in outcome.kinds.items())),
        sorted(findings, key=lambda found: found.order),
        sum(outcome.baselined for outcome in outcomes),
        sum((outcome.unused for outcome in outcomes), Counter()),
        {finding: fix for outcome in outcomes for finding, fix in outcome.judged.items()},
    )


def with_scripts(linter: Linter, outcome: Outcome, paths: Iterable[str]) -> Outcome:
    """Also the findings in those of these files that a hook runs or a skill bundles."""
    others = [path for path in paths if path not in outcome.kinds and not linter.config.excluded(path, False)]
    if not others:
        return outcome
    from skillhone.claude.setup.indirect import kind_of, leading_to

    scripts = [path for path in sorted(others) if leading_to(linter.workspace, path)]
    findings = [*outcome.findings, *(found for path in scripts for found in linter.check_script(path))]
    return outcome._replace(
        kinds=outcome.kinds | {path: kind_of(path) for path in scripts},
        findings=once_in_each_script(findings),
    )


def _check(linter: Linter, paths: list[str], named: Set[str], judge: bool = False) -> Outcome:
    files, unused = [], Counter[Unused]()
    for file in filter(None, map(linter.workspace.file, paths)):
        if reason := why_unused(file, named):
            unused[reason] += 1
        else:
            files.append(file)
    findings = sorted(linter.check(files), key=lambda found: found.order)
    judged = _judge(linter.workspace, findings) if judge else {}
    for file in files:
        if isinstance(file, Component):
            file.release()  # Memory that is used again costs less time than new memory.
    baselined = sum(linter.baselined.get(file.path, 0) for file in files)
    return Outcome({file.path: file.kind for file in files}, findings, baselined, unused, judged)


def _judge(workspace: Workspace, findings: list[Finding]) -> dict[Finding, Fix]:
    """The fixes that every report asks about. Later, one process would have to parse their scopes again."""
    fixable = [finding for finding in findings if finding.fix]
    paths = {found.path for found in fixable if found.fix and found.fix.safe and found.severity != "info"}
    if not paths:
        return {}
    from skillhone.lint.fixes import judged

    verdicts: dict[Finding, Fix] = {}
    for path, in_file in groupby(fixable, lambda finding: finding.path):
        if path in paths:
            verdicts |= judged(workspace, list(in_file))
    return verdicts


def _batches(paths: list[str], workers: int) -> list[list[str]]:
    """Largest first. A folder stays whole if it can, since each process would parse all of its scope."""
    share = _work(paths) // workers
    batches: list[list[str]] = [[]]
    filled = 0
    start = len(os.path.commonpath([paths[0], paths[-1]])) + 1
    for folder in _folders(paths, start, max(share // 4, _PATHS_WORTH_A_PROCESS)):
        if filled > share / _BATCHES_A_PROCESS:
            batches.append([])
            filled = 0
        batches[-1] += folder
        filled += _work(folder)
    return sorted(batches, key=_work, reverse=True)


def _folders(paths: list[str], start: int, most: int) -> Iterator[list[str]]:
    """The largest subtrees of at most so much work. The paths are alike up to `start`."""
    if len(paths) == 1 or _work(paths) <= most:
        yield paths
        return
    for name, group in groupby(paths, lambda path: path[start:].partition(os.sep)[0]):
        yield from _folders(list(group), start + len(name) + 1, most)


def _work(paths: list[str]) -> int:
    """As a number of ordinary paths."""
    return len(paths) + _PATHS_IN_A_HOOKS_FILE * sum(path.endswith("hooks.json") for path in paths)
