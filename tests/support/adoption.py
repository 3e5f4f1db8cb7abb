"""Small projects for the tests of the config, the comments, the baseline and the CI formats."""

from skillhone.base.paths import relative
from support.fixes import linter_at

SKILL = ".claude/skills/survey/SKILL.md"
DESCRIPTION = "description: Maps the code. Use when the user is new to it.\n"
NEEDS_FORK = "agent: Explore\n"  # An error: agent-needs-fork.
DEAD_LINK = "Read [the guide](references/guide.md) first.\n"  # A warning: file-not-found.


def skill(fields="", body="List the modules.\n", description=DESCRIPTION):
    return f"---\n{description}{fields}---\n{body}"


def faults(root, **settings):
    """The errors and warnings, as (path, rule)."""
    findings = linter_at(root, **settings).check()
    return [(relative(each.path, str(root)), each.rule) for each in findings if each.severity != "info"]


def rules_in(root, **settings):
    return [rule for _, rule in faults(root, **settings)]
