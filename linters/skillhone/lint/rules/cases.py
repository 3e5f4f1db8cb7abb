"""The cases that `skillhone test` runs. Claude Code itself never reads them."""

from collections.abc import Iterator

from skillhone.base.wording import code
from skillhone.claude.disk.components import File
from skillhone.claude.disk.scopes import Scope
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.registry import rule


@rule("cases-unreadable", "warning", on="cases", broken=True)
def cases_unreadable(file: File, config: Config) -> Iterator[Problem]:
    """A `skillhone-tests.yaml` does not parse.

    `skillhone test` refuses to run. A call that holds `: ` or ` #` needs quotes.

    Bad: .claude/skillhone-tests.yaml
        cases:
          - call: Bash(git commit -m "fix: typo")
            expect: ask
    Good: .claude/skillhone-tests.yaml
        cases:
          - call: 'Bash(git commit -m "fix: typo")'
            expect: ask
    """
    from skillhone.lint.cases import problems_in

    yield from problems_in(file)


@rule("cases-malformed", "warning", on="cases")
def cases_malformed(file: File, config: Config) -> Iterator[Problem]:
    """A case in a `skillhone-tests.yaml` cannot run, or expects nothing.

    `skillhone test` refuses to run.

    Bad: .claude/skillhone-tests.yaml
        cases:
          - call: Bash(git push)
            expect: block
    Good: .claude/skillhone-tests.yaml
        cases:
          - call: Bash(git push)
            expect: deny
    """
    from skillhone.lint.cases import problems_in

    yield from problems_in(file)


@rule("cases-missing", "info", on="scope")
def cases_missing(scope: Scope, config: Config) -> Iterator[Problem]:
    """No case exercises a deny rule or a guard hook.

    An edit could break it unnoticed. This is reported only where there is a `skillhone-tests.yaml`.

    With: .claude/settings.json
        {"permissions": {"deny": ["Bash(git push *)"]}}
    Bad: .claude/skillhone-tests.yaml
        cases:
          - call: Bash(git status)
            expect: allow
    Good: .claude/skillhone-tests.yaml
        cases:
          - call: Bash(git push origin main)
            expect: deny
    """
    for file in scope.of_kind("cases"):
        from skillhone.lint.cases import problems_in
        from skillhone.lint.coverage import untested_guards, untested_rules

        if any(problems_in(file)):
            return  # That file has the finding.
        for denial in untested_rules(file):
            message = f"No case in `skillhone-tests.yaml` meets {code(str(denial.permission))}."
            yield Problem(denial.keys, f"{message} Add a call that it should deny.", file=denial.file)
        for handler in untested_guards(file):
            message = "No case in `skillhone-tests.yaml` sets off this guard. Add a call that it should stop."
            yield Problem(handler.keys, message, file=handler.file)
