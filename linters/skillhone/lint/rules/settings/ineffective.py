"""Allow rules that are valid, and change no decision."""

import os
from collections.abc import Iterator

from skillhone.base.wording import code
from skillhone.claude.disk.components import File
from skillhone.claude.setup.permissions import parse_rule
from skillhone.claude.setup.session import Setup
from skillhone.lint.causes import one_for_each_cause
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.registry import rule
from skillhone.syntax.document import KeyPath
from skillhone.syntax.schema import as_list


@rule("permission-no-effect", "warning", on="settings", keys="permissions")
def permission_no_effect(file: File, config: Config) -> Iterator[Problem]:
    """An allow rule makes an exception with `!`, or names a place that no rule opens.

    `!` takes nothing away from what other rules allow: that is what `ask` and `deny` are for. A write to
    `.claude`, `.git`, `.vscode` and other protected names always needs approval.

    Bad: .claude/settings.json
        {"permissions": {"allow": ["Edit(**)", "Edit(!vendor/**)"]}}
    Good: .claude/settings.json
        {"permissions": {"allow": ["Edit(**)"], "ask": ["Edit(vendor/**)"]}}
    """
    return one_for_each_cause(file, _without_effect(file))


def _without_effect(file: File) -> Iterator[tuple[str, Problem]]:
    for index, text in enumerate(as_list(file.document.get(("permissions", "allow")))):
        if not isinstance(text, str):
            continue
        keys: KeyPath = ("permissions", "allow", index)
        tool, pattern = parse_rule(text)
        if tool in ("Edit", "Read", "Bash") and pattern and pattern[0] == "!" and pattern[1:2].strip():
            excepted = code(f"{tool}({pattern[1:]})")
            message = "In `allow`, `!` makes no exception, so other rules still allow this."
            yield "!", Problem(keys, f"{message} Put {excepted} under `ask` or `deny`.")
        elif tool == "Edit" and pattern and (reason := _why_still_asked(file, pattern)):
            yield "protected", Problem(keys, f"{reason} Keep such files elsewhere, or remove the rule.")


def _why_still_asked(file: File, pattern: str) -> str | None:
    """Going by a file that the pattern matches. Claude Code keeps folders of its own at home writable."""
    if pattern.startswith(("~", "//", "$")) or "\0" in pattern:
        return None
    from skillhone.claude.setup.decisions.decide import decide
    from skillhone.claude.setup.decisions.examples import path_for
    from skillhone.claude.setup.decisions.policy import Call, Policy, Rules

    # Without rules, a firm question can come only from a protected name.
    policy = Policy(Rules([]), Setup.of(file).directory, os.path.expanduser("~"))
    decision = decide(policy, Call("Edit", {"file_path": path_for(pattern)}))
    return decision.reason if decision.firm else None
