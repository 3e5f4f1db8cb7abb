"""A Bash call. Each of its commands must be allowed, and one that is denied denies them all."""

from collections.abc import Iterable

from skillhone.claude.known.commands import READERS, WRITERS
from skillhone.claude.setup.decisions import paths, read_only
from skillhone.claude.setup.decisions.command_line import CommandLine, Part
from skillhone.claude.setup.decisions.operands import critical_removals, objections
from skillhone.claude.setup.decisions.policy import Decision, Policy, Rule, Verdict, strictest
from skillhone.claude.setup.decisions.unchecked import is_message, unchecked, unreadable
from skillhone.claude.setup.permissions import command_match


def decide_command(policy: Policy, text: str) -> Decision:
    line = CommandLine(text)
    parts = [part for part in line.parts if not is_message(part)]
    hidden, folder = unreadable(line), _new_folder(policy, parts)
    is_plain = policy.in_terminal or read_only.is_plain(line.text)
    decided = []
    for part in parts:
        against = [*_restrictions(policy, part), *critical_removals(policy, part)]
        if not hidden:
            against += objections(policy, part, folder)
        decided.append((part.text, strictest(against) if against else _allowance(policy, part, is_plain)))
    found = [decision for _, decision in decided]
    if any(decision.verdict != "allow" for decision in found):
        found += _across_commands(policy, line)
    what = hidden or _as_a_whole(parts, folder)
    exact = next(
        (rule for rule in _matching(policy, "allow", [line.text]) if rule.pattern == line.text), None
    )
    if exact and (what or len(parts) > 1) and not any(decision.firm for decision in found):
        found = [exact.on("the whole command")]
    elif what:
        found.insert(0, Decision("ask", f"Claude Code cannot check a command with {what}."))
    decision = strictest(found or [Decision("allow", "There is no command.")])
    if decision.verdict == "allow" and not exact and any(map(_sets_variable, parts)):
        reason = (
            "It sets a variable, which Claude Code cannot check until the session has run its first "
            "command. From then on the rules allow it."
        )
        decision = Decision("ask", reason, may_run=True)
    shown = tuple((text, found) for text, found in decided if text)
    return decision._replace(parts=shown if len(shown) > 1 else ())


def _matching(policy: Policy, verdict: Verdict, spellings: Iterable[str]) -> list[Rule]:
    texts = dict.fromkeys(spellings)
    programs = dict.fromkeys([*(text.partition(" ")[0] for text in texts), "*"])
    rules = (rule for program in programs for rule in policy.rules.by_program.get((verdict, program), ()))
    return [rule for rule in rules if any(command_match(rule.pattern, text) for text in texts)]


def _restrictions(policy: Policy, part: Part) -> list[Decision]:
    """Deny goes before ask, except that a rule for the exact command goes before one with a wildcard."""
    if not (policy.patterns("deny", "Bash") or policy.patterns("ask", "Bash")):
        return []
    spellings = dict.fromkeys(part.deny_spellings())
    rules = _matching(policy, "deny", spellings) + _matching(policy, "ask", spellings)
    rules.sort(key=lambda rule: rule.pattern.removesuffix(":*") not in spellings)
    return [rule.on(policy.quote(part.text)) for rule in rules[:1]]


def _across_commands(policy: Policy, line: CommandLine) -> list[Decision]:
    """A deny or ask rule may spell out a pipeline. It is not consulted if each command is allowed."""
    spellings = list(line.pipelines())
    rules = _matching(policy, "deny", spellings) + _matching(policy, "ask", spellings)
    return [
        rule.on(policy.quote(line.text)) for rule in rules if "|" in rule.pattern or rule.pattern == line.text
    ]


def _allowance(policy: Policy, part: Part, is_plain: bool) -> Decision:
    if not part.words or _sets_variable(part):
        return Decision("allow", "It runs no program.")
    shown = policy.quote(part.text)
    if rule := _allow_rule(policy, part):
        return rule.on(shown)
    if part.changes_environment:
        return Decision(
            "ask", f"No rule allows {shown}. Rules do not look past this assignment.", lacks_rule=True
        )
    if read_only.only_reads(part):
        why = f"{shown} only reads"
    elif policy.mode in ("acceptEdits", "auto") and read_only.only_edits(part):
        why = f"{shown} only edits files in {policy.mode} mode"
    else:
        return Decision("ask", f"No rule allows {shown}.", lacks_rule=True)
    if is_plain:
        return Decision("allow", f"{why}, so it needs no rule.")
    reason = (
        f"{why}, but in an app built on the Agent SDK it needs a rule unless the call is one line of plain "
        "words. In a terminal it needs none."
    )
    return Decision("ask", reason)


def _allow_rule(policy: Policy, part: Part) -> Rule | None:
    spellings = part.allow_spellings()
    rules = _matching(policy, "allow", spellings)
    # A rule that ends in a wildcard also allows its command behind a bare `xargs`, unless that takes files.
    wrapper, _, behind = spellings[-1].partition(" ")
    program = behind.partition(" ")[0]
    if wrapper == "xargs" and (program == "grep" or program not in (*READERS, *WRITERS)):
        rules += [rule for rule in _matching(policy, "allow", [behind]) if rule.pattern.endswith("*")]
    return rules[0] if rules else None


def _sets_variable(part: Part) -> bool:
    return part.command.program == "for" or bool(part.command.assignments and not part.words)


def _changes_folder(part: Part) -> bool:
    return bool(part.core) and part.core[0].value in ("cd", "pushd")


def _new_folder(policy: Policy, parts: list[Part]) -> str | None:
    """Where a `cd` in the call leads, if that is not the project."""
    for part in filter(_changes_folder, parts):
        folder = paths.locate(policy, part.core[-1].value if len(part.core) > 1 else "~")
        if folder != policy.project:
            return folder
    return None


def _as_a_whole(parts: list[Part], folder: str | None) -> str | None:
    """With what the call needs approval even if each of its commands is allowed."""
    if what := next(filter(None, map(unchecked, parts)), None):
        return what
    if sum(map(_changes_folder, parts)) > 1:
        return "more than one `cd`"
    if folder and any(part.core and part.core[0].value == "git" for part in parts):
        return "both `cd` and `git`, since the other folder's git hooks could run"
    return None
