"""What a run would do. Planning is free and runs nothing."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import is_inside, relative, resolve
from skillhone.base.wording import code, count
from skillhone.claude.disk import suites
from skillhone.claude.disk.files import Files
from skillhone.claude.disk.suites import Case
from skillhone.jobs.layout import budget
from skillhone.suites import saved
from skillhone.suites.choose import Suite
from skillhone.suites.options import Options


@dataclass(frozen=True)
class CasePlan:
    name: str
    folder: str  # Relative to the plugin.
    runs: int  # In each of the two arms.
    fingerprint: str


@dataclass(frozen=True)
class Plan:
    """One plugin's run."""

    plugin: str
    root: str
    target: str  # Relative to the plugin.
    eval_folder: str
    results_folder: Path
    options: Options
    cases: list[CasePlan]
    scripts: list[str]
    hooks: list[str]  # Files that declare hooks, which run too.
    unsaved: dict[str, str]  # The overlay's text that differs from the disk's, by path in the plugin.

    @property
    def runs(self) -> int:
        return 2 * sum(case.runs for case in self.cases)


def plan_suites(chosen: list[Suite], options: Options, *, named: bool = False) -> list[Plan]:
    """Plans for the suites that have cases. If the user `named` the plugins, each must have some.

    Choose the suites with `options.case` as the pattern.
    """
    empty = [suite.name for suite in chosen if not suite.cases]
    if options.case and len(empty) == len(chosen):
        raise SkillhoneError(f"no case is called {code(options.case)}. `skillhone suite --dry` lists them.")
    if len(empty) == len(chosen) or (named and empty and not options.case):
        subject = f"{code(empty[0])} has no" if named else "no plugin here has an"
        raise SkillhoneError(f"{subject} eval suite. Start one with `skillhone suite --init SKILL`.")
    return [_plan(suite, options) for suite in chosen if suite.cases]


def describe(plans: list[Plan], folder: str) -> list[str]:
    """What the user must agree to, with paths relative to the folder."""
    lines = []
    for plan in plans:
        cases, ceiling = count(len(plan.cases), "case"), budget(plan.options.max_cost_usd)
        lines.append(f"{plan.plugin}: {cases}, {plan.runs} runs, ceiling {ceiling}")
        lines += [f"  runs the script {relative(path, folder)}" for path in plan.scripts]
        lines += [f"  runs the hooks in {relative(path, folder)}" for path in plan.hooks]
        lines += [f"  uses the unsaved text of {name}" for name in plan.unsaved]
    total = sum(plan.options.max_cost_usd for plan in plans)
    lines.append(
        f"This spends up to {budget(total)} on your Claude account, plus any requests in flight. "
        f"Claude may use {', '.join(plans[0].options.tools)}."
    )
    if any(plan.scripts or plan.hooks for plan in plans):
        lines.append("The scripts and hooks run as you.")
    return lines


def fingerprints(cases: list[Case]) -> list[str]:
    """For each case of one plugin, a digest of its files and of those that the plugin loads."""
    if not cases:
        return []
    plugin = cases[0].plugin
    files = plugin.workspace.files
    shared = _digest(files, plugin.root, plugin.files)
    results = os.path.join(suites.eval_folder(plugin), "results")
    own = ((path for path in files.below(case.folder) if not is_inside(path, results)) for case in cases)
    return [shared + _digest(files, plugin.root, paths) for paths in own]


def _plan(suite: Suite, options: Options) -> Plan:
    plugin, workspace = suite.plugin, suite.plugin.workspace
    disk = Files()
    return Plan(
        plugin=suite.name,
        root=plugin.root,
        target=relative(suite.target, plugin.root),
        eval_folder=suites.eval_folder(plugin),
        results_folder=Path(workspace.root, saved.FOLDER),
        options=options,
        cases=[
            CasePlan(case.name, relative(case.folder, plugin.root), options.runs or case.runs, fingerprint)
            for case, fingerprint in zip(suite.cases, fingerprints(suite.cases), strict=True)
        ],
        scripts=[
            resolve(case.folder, path.data) for case in suite.cases for path in case.texts("scaffold_script")
        ],
        hooks=[
            path for path, file in plugin.files.items() if file.kind == "hooks" or file.fields.get("hooks")
        ],
        unsaved={
            relative(path, plugin.root): text
            for path, text in workspace.files.overlay.items()
            if text is not None
            and is_inside(path, plugin.root)
            and _text(workspace.files, path) != _text(disk, path)
        },
    )


def _digest(files: Files, root: str, paths: Iterable[str]) -> str:
    parts = [(relative(path, root), _text(files, path)) for path in paths]
    return hashlib.sha256(ascii(sorted(parts, key=lambda part: part[0])).encode()).hexdigest()[:16]


def _text(files: Files, path: str) -> str | None:
    """The text, leaving aside what editors and checkouts change by themselves."""
    try:
        return files.read(path).removeprefix("\ufeff").replace("\r\n", "\n")
    except OSError:
        return None
