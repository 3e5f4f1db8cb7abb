"""The comments that silence other rules. The Linter runs these two last."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from skillhone.base.wording import code, did_you_mean
from skillhone.lint import edits
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.registry import nearest_rule, rule, rules_matching

if TYPE_CHECKING:
    from skillhone.lint.suppressions import Suppressions


@rule("suppression-invalid", "error", on="suppressions")
def suppression_invalid(found: "Suppressions", config: Config) -> Iterator[Problem]:
    """A `skillhone:` comment is malformed, or names no known rule.

    It silences nothing.

    Bad: .claude/skills/survey/SKILL.md
        ---
        # skillhone: ignore-file[evals-mising]
        description: Maps the code. Use when the user is new to it.
        ---
        List the modules.
    Good: .claude/skills/survey/SKILL.md
        ---
        # skillhone: ignore-file[evals-missing]
        description: Maps the code. Use when the user is new to it.
        ---
        List the modules.
    """
    unknown = 0
    for comment in found.comments:
        if not comment.names:
            yield Problem(
                comment.span,
                "This comment silences nothing. Write `skillhone: ignore[RULE]` or "
                "`skillhone: ignore-file[RULE]`.",
            )
        for name, span in comment.names:
            if not rules_matching(name, config.policies):
                unknown += 1  # A suggestion takes milliseconds, so only the first few get one.
                hint = (
                    did_you_mean(nearest_rule(name, config.policies) if unknown <= 20 else None)
                    or " `skillhone rules` lists them."
                )
                yield Problem(span, f"There is no rule {code(name)}, so this silences nothing.{hint}")


@rule("suppression-unused", "warning", on="suppressions")
def suppression_unused(found: "Suppressions", config: Config) -> Iterator[Problem]:
    """A `skillhone:` comment has no finding to silence.

    It would hide the next fault there. A comment is judged only when its rule ran on the file.

    Bad: .claude/skills/survey/SKILL.md
        ---
        # skillhone: ignore[evals-empty]
        description: Maps the code. Use when the user is new to it.
        ---
        List the modules.
    Good: .claude/skills/survey/SKILL.md
        ---
        description: Maps the code. Use when the user is new to it.
        ---
        List the modules.
    """
    if found.document.fault:
        return  # Most rules did not run.
    for comment in found.comments:
        unused = [
            (name, span)
            for name, span in comment.names
            if span not in found.used and _all_ran(name, found.document.path, config)
        ]
        if unused and unused == comment.names:
            # Unsafe, since the finding may depend on a file that only this checkout has built.
            fix = edits.replace_text(comment.removal, "", "Remove the comment")
            names = ", ".join(name for name, _ in unused)
            yield Problem(comment.span, f"There is no {code(names)} finding to silence. Remove this.", fix)
        else:
            for name, span in unused:
                yield Problem(span, f"There is no {code(name)} finding to silence. Remove this name.")


def _all_ran(name: str, path: str, config: Config) -> bool:
    rules = rules_matching(name, config.policies)
    return bool(rules) and all(
        config.must_run(known) and config.severity_of(known, path, known.severity) for known in rules
    )
