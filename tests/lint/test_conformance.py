"""Tiny projects whose outcome was observed in Claude Code, each with a correct twin.

A broken case names the `rule` that finds it, and its `repair`: by "safe" fixes, by "unsafe" ones, or by none.
"""

import json
from pathlib import Path

import pytest

from skillhone.lint import fixes
from support.fixes import check_fixes, linter_at

CASES = [json.loads(line) for line in Path(__file__).with_name("conformance.jsonl").read_bytes().splitlines()]
BROKEN = [case for case in CASES if case["verdict"] == "broken"]
FINE = [case for case in CASES if case["verdict"] == "fine"]


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case["id"])


def lay_out(root, files, executable):
    for name, text in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        path.chmod(0o755 if name in executable else 0o644)
    return root


def faults(root):
    return [finding for finding in linter_at(root).check() if finding.severity != "info"]


def fix_all(root, unsafe):
    linter = linter_at(root)
    planned = [fixes.fix_file(linter, path, unsafe=unsafe) for path in {each.path for each in linter.check()}]
    for fixed in planned:
        fixes.write(fixed)
    return any(fixed.findings for fixed in planned)


@each(BROKEN)
def test_a_fault_is_found_where_it_is_and_its_twin_is_quiet(case, tmp_path):
    root = lay_out(tmp_path / "broken", case["files"], case["executable"])
    found = faults(root)
    assert {finding.rule for finding in found} == {case["rule"]}, case["observed"]
    if case["line"] is not None:
        # A fault in a hook's script is reported on the hook, and points to the script.
        places = [place for each in found for place in (each.location, *dict(each.related))]
        assert any(at.path == str(root / case["path"]) and abs(at.line - case["line"]) <= 2 for at in places)
    assert faults(lay_out(tmp_path / "twin", case["twin"], case["twin_executable"])) == []
    check_fixes(root, case["rule"])


@each(FINE)
def test_what_works_is_left_alone(case, tmp_path):
    root = lay_out(tmp_path, case["files"], case["executable"])
    assert faults(root) == [], case["observed"]
    assert not fix_all(root, unsafe=True)


@each(BROKEN)
def test_a_fault_is_repaired_as_its_case_says(case, tmp_path):
    root = lay_out(tmp_path, case["files"], case["executable"])
    repair = None
    if fix_all(root, unsafe=False) and not faults(root):
        repair = "safe"
    elif fix_all(root, unsafe=True) and not faults(root):
        repair = "unsafe"
    assert repair == case["repair"]


def test_most_faults_can_be_repaired():
    assert sum(bool(case["repair"]) for case in BROKEN) >= 0.7 * len(BROKEN)
