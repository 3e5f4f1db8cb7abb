"""Allow rules that are valid, and change no decision."""

from collections.abc import Iterator

from skillhone.base.paths import resolve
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
        elif tool == "Edit" and pattern and (name := _protected_name(file, pattern)):
            message = f"{code(name)} is protected, so each write still needs approval."
            yield "protected", Problem(keys, f"{message} Keep such files elsewhere, or remove the rule.")


def _protected_name(file: File, pattern: str) -> str | None:
    """Going by a file that the pattern matches. Claude Code keeps folders of its own at home writable."""
    if pattern.startswith(("~", "//", "$")) or "\0" in pattern:
        return None
    from skillhone.claude.setup.decisions.paths import protected_name

    setup = Setup.of(file)
    return protected_name(setup.directory, [resolve(setup.directory, pattern.lstrip("/").replace("*", "x"))])
