"""Times the free parts of `skillhone suite`: python -m benchmarks.suites [MARKETPLACE...]

Each marketplace is copied. Every plugin gets a case for its first skill, and results with long evidence.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.common import generate_marketplace, print_table, side_by_side, verdict
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.known.suites import BLANK_PROMPT
from skillhone.suites.choose import choose_suites
from skillhone.suites.starter import draft_case
from support.sandbox import SKILLHONE, write
from support.suites import RESULTS

TARGET_SECONDS = 0.3
TARGET_PLUGINS = 50
COMMANDS = {
    "suite --dry": [SKILLHONE, "suite", "--dry"],
    "suite --report": [SKILLHONE, "suite", "--report"],
}


def add_suites(root):
    """Returns the number of plugins."""
    results = json.loads((RESULTS / "full.json").read_text())
    for run in results["cases"][0]["arms"]["with"]:
        run["graders"][4] |= {"passed": False, "evidence": "A line of the artifact.\n" * 1000}
    suites = choose_suites(Workspace(root))
    for suite in suites:
        if skill := next((each for each in suite.plugin.of_kind("skill") if each.model_invocable), None):
            draft = draft_case(skill)
            prompt = draft.files["prompt.md"].replace(
                BLANK_PROMPT, "Plan next quarter, on a budget of 40,000."
            )
            write(draft.folder, draft.files | {"prompt.md": prompt})
        for folder in ("evals-results", "evals-results/previous"):
            write(root, {f"{folder}/{suite.name}.json": json.dumps(results, indent=2)})
    return len(suites)


def main(paths):
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        roots = [
            shutil.copytree(path, Path(scratch, str(number), Path(path).resolve().name), symlinks=True)
            for number, path in enumerate(paths)
        ] or [
            generate_marketplace(Path(scratch, f"generated-{plugins}"), skills=10 * plugins)
            for plugins in (TARGET_PLUGINS, 10 * TARGET_PLUGINS)
        ]
        for root in roots:
            plugins = add_suites(root)
            for name, timing in side_by_side(COMMANDS, runs=5, cwd=root).items():
                target = f"{TARGET_SECONDS} s: {verdict(timing.wall < TARGET_SECONDS)}"
                figures = (f"{timing.wall:.3f}", f"{timing.cpu:.3f}", f"{timing.megabytes:.0f}")
                rows.append((root.name, plugins, f"`{name}`", *figures, target * (plugins <= TARGET_PLUGINS)))
    print_table(("Input", "Plugins", "Command", "Seconds", "CPU seconds", "MB", "Target"), rows)


if __name__ == "__main__":
    main(sys.argv[1:])
