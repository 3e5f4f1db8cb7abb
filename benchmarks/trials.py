"""`skillhone try` on one call, and `skillhone test` on 1,000 cases without hooks.

Usage: python -m benchmarks.trials
"""

import json
import random
import tempfile
from pathlib import Path

from benchmarks.common import print_table, side_by_side, verdict
from proof import generated_calls
from support.hooks import SETTINGS, command, on
from support.sandbox import SKILLHONE, clean_env, write

DENIED = "Bash(git push --force origin main)"


def write_project(root, **more):
    """With some 50 rules."""
    rules = {"allow": [], "ask": [], "deny": ["Bash(git push --force*)"]}
    for seed in range(3):
        permissions = json.loads(generated_calls.project(seed)[0][SETTINGS])["permissions"]
        for name, listed in rules.items():
            listed += [rule for rule in permissions[name] if rule != "Bash"]
    rng = random.Random(1)
    cases = [
        f"  - call: {json.dumps(f'Bash({generated_calls.command(rng, str(number))})')}\n    expect: ask\n"
        for number in range(1000)
    ]
    files = {".claude/skillhone-tests.yaml": "cases:\n" + "".join(cases)}
    return write(root, files | {SETTINGS: json.dumps({"permissions": rules, **more})})


def main():
    with tempfile.TemporaryDirectory() as folder:
        plain = write_project(Path(folder, "plain"))
        hooked = write_project(Path(folder, "hooked"), hooks=on("PreToolUse", command("exit 0")))
        work = [
            ("`try`, a compound command", plain, ["try", "Bash(npm test && git status | tail -5)"], 100),
            ("`try`, a denied call and its other spellings", plain, ["try", DENIED], 100),
            (
                "`try --run-hooks`, one hook that does nothing",
                hooked,
                ["try", "Bash(pwd)", "--run-hooks"],
                100,
            ),
            ("`test`, 1,000 commands", plain, ["test"], 1000),
        ]
        rows = []
        for title, root, arguments, target in work:
            commands = {"ours": [SKILLHONE, *arguments]}
            wall, cpu, _ = side_by_side(commands, cwd=root, env=clean_env(Path(folder, "home")))["ours"]
            met = verdict(wall * 1000 < target)
            rows.append([title, f"{wall * 1000:.0f} ms", f"{cpu * 1000:.0f} ms", f"{target:,} ms: {met}"])
    print_table(["Work", "Time", "CPU", "Target"], rows)


if __name__ == "__main__":
    main()
