"""`check --fix` and `check --diff`."""

import difflib
import os
import re
import sys
from functools import cache, partial

from skillhone.base.errors import SkillhoneError
from skillhone.base.escape import for_terminal
from skillhone.base.git import repository_around
from skillhone.base.paths import relative
from skillhone.base.redaction import redact
from skillhone.base.wording import count
from skillhone.lint import fixes
from skillhone.lint.config_search import find_root, is_project_root, load_config
from skillhone.lint.findings import Finding
from skillhone.lint.linter import Linter

_NO_NEWLINE = "\n\\ No newline at end of file\n"


def plan(linter: Linter, findings: list[Finding], unsafe: bool) -> list[fixes.Fixed]:
    paths = dict.fromkeys(finding.path for finding in findings if fixes.may_apply(finding, unsafe))
    return [fixed for fixed in fixes.fix_files(linter, paths, unsafe=unsafe) if fixed.findings]


def set_aside_excluded(planned: list[fixes.Fixed]) -> tuple[list[fixes.Fixed], list[str]]:
    """The files that may be rewritten, and a note on each of the others.

    The run may have reached an excluded file through a link, or from above the config that excludes it.
    """
    is_root, config_at = cache(is_project_root), cache(partial(load_config, with_baseline=False))
    kept, notes = [], []
    for fixed in planned:
        real = os.path.realpath(fixed.path)
        root = find_root(os.path.dirname(real), is_root)
        if root and config_at(root).excluded(real, False):
            name, target = relative(fixed.path, os.getcwd()), relative(real, root)
            notes.append(f"Left {name} as it is: the config nearest to it excludes {target}.")
        else:
            kept.append(fixed)
    return kept, notes


def write(planned: list[fixes.Fixed]) -> tuple[int, bool]:
    """How many findings were fixed, and whether every file could be written."""
    done, complete, lines = 0, True, []
    for fixed in planned:
        name = relative(fixed.path, os.getcwd())
        try:
            fixes.write(fixed)
        except (SkillhoneError, OSError) as error:
            lines.append(f"skillhone: left {name} as it is: {getattr(error, 'strerror', None) or error}")
            complete = False
            continue
        done += len(fixed.findings)
        for finding in fixed.findings:
            assert finding.fix
            lines.append(f"{name}:{finding.location.line}: {finding.fix.title}")
    # Only now, so that a reader who closes the pipe cannot stop the work halfway.
    for line in lines:
        print(for_terminal(line), file=sys.stderr)
    return done, complete


def show_diff(planned: list[fixes.Fixed]) -> None:
    """A patch that `git apply` accepts."""
    for fixed in planned:
        _show_patch(fixed)
    for path in sorted({path for fixed in planned for path in fixed.executables}):
        # Unlike the headers above, git reads this one from the top of the repository.
        name = relative(os.path.realpath(path), repository_around(os.getcwd()) or os.getcwd())
        _emit(f"diff --git a/{name} b/{name}\nold mode 100644\nnew mode 100755\n")
    total = sum(len(fixed.findings) for fixed in planned)
    print(f"Would fix {count(total, 'finding')} in {count(len(planned), 'file')}.", file=sys.stderr)


def _show_patch(fixed: fixes.Fixed) -> None:
    """With a secret, a patch would leak it. With the secret hidden, it would not apply or would erase it."""
    name = relative(os.path.realpath(fixed.path), os.getcwd())  # `git apply` follows no link.
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (fixed.before, fixed.after))
    for context in (3, 1):
        lines = difflib.unified_diff(old, new, f"a/{name}", f"b/{name}", n=context)
        patch = "".join(line if line.endswith("\n") else line + _NO_NEWLINE for line in lines)
        if redact(patch) == patch:
            _emit(patch)
            return
    print(
        for_terminal(f"The patch leaves out {name}, as it would show a secret. --fix changes:"),
        file=sys.stderr,
    )
    for line in redact(patch).splitlines()[2:]:
        print(f"  | {for_terminal(line)}", file=sys.stderr)


def _emit(text: str) -> None:
    sys.stdout.write("\n".join(map(for_terminal, text.split("\n"))) if sys.stdout.isatty() else text)
