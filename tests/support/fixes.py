"""The one checker for fixes."""

from collections import Counter
from pathlib import Path

from skillhone.claude.disk.workspace import Workspace
from skillhone.lint import fixes
from skillhone.lint.config_search import load_config
from skillhone.lint.linter import Linter

BOM = b"\xef\xbb\xbf"


def linter_at(root, **settings):
    """A linter for what is on disk now, with the folder's config and these changes to it."""
    config = load_config(str(root))._replace(**settings)
    return Linter(Workspace(root, excluded=config.exclusion), config)


def check_fixes(root, rule):
    """Apply the rule's fixes, safe or not, to the files under `root`. Returns how many it applied.

    The result must parse, lose the findings, gain none, keep its line endings and its BOM, and settle.
    """
    before = linter_at(root).check()
    fixable = [finding for finding in before if finding.rule == rule and finding.fix]
    for path in dict.fromkeys(finding.path for finding in fixable):
        old = Path(path).read_bytes()
        fixes.write(fixes.fix_file(linter_at(root, select=(rule,)), path, unsafe=True))
        new = Path(path).read_bytes()
        linter = linter_at(root, select=(rule,))
        assert linter.workspace.files.document(path).fault is None, f"the result does not parse: {new!r}"
        assert not fixes.fix_file(linter, path, unsafe=True).findings, "a second run changes the file again"
        if b"\n" in old and b"\n" in new:
            assert _line_endings(new) <= _line_endings(old), f"the line endings changed: {new!r}"
        if not any(finding.fix.drop_bom for finding in fixable):
            assert new.startswith(BOM) == old.startswith(BOM), "the BOM changed"
    after = linter_at(root).check()
    left = _tally(after) - (_tally(before) - _tally(fixable))
    assert not left, f"left or new after the fix: {[each for each in after if _key(each) in left]}"
    return len(fixable)


def _line_endings(content):
    crlf = content.count(b"\r\n")
    return {name for name, number in (("CRLF", crlf), ("LF", content.count(b"\n") - crlf)) if number}


def _key(finding):
    return finding.path, finding.rule


def _tally(findings):
    """Advice on a file that has only now begun to load is not the fix's doing."""
    return Counter(_key(each) for each in findings if each.severity != "info" or each.fix)
