"""Reading and writing a path: Read and Edit rules, the working folders and the protected names."""

import os
import re
from collections.abc import Sequence

from skillhone.base.paths import is_inside, is_same, relative, resolve
from skillhone.base.wording import code
from skillhone.claude.known.permissions import OWN_FOLDERS, PROTECTED_NAMES
from skillhone.claude.setup.decisions.policy import Decision, Policy, Rule, Verdict

_RESTRICTING: tuple[Verdict, ...] = ("deny", "ask")


def locate(policy: Policy, typed: str, folder: str | None = None) -> str:
    if typed == "~" or typed.startswith("~/"):
        return resolve(policy.home, typed[2:])
    return resolve(folder or policy.project, typed)


def reading(policy: Policy, path: str, verdicts: Sequence[Verdict] = _RESTRICTING) -> Decision:
    shown, both = _shown(policy, path), _with_target(path)
    for verdict in verdicts:
        if rule := path_rule(policy, verdict, "Read", both):
            return rule.on(shown)
    if all(map(policy.in_working_folder, both)):
        return Decision("allow", f"{shown} is in a working folder, where reading needs no approval.")
    # Who may edit a file may read it.
    if rule := _allow_rule(policy, "Read", both) or _allow_rule(policy, "Edit", both):
        return rule.on(shown)
    reason = f"{shown} is outside the working folders, and no Read rule allows it."
    return _in_own_folder(policy, path) or Decision("ask", reason)


def writing(policy: Policy, path: str, verdicts: Sequence[Verdict] = _RESTRICTING) -> Decision:
    shown, both = _shown(policy, path), _with_target(path)
    for verdict in verdicts:
        if rule := path_rule(policy, verdict, "Edit", both):
            return rule.on(shown)
    if own := _in_own_folder(policy, path):
        return own
    if policy.mode != "bypassPermissions" and (name := _protected_name(policy.project, both)):
        reason = f"{code(name)} is protected, so no rule allows a write to {shown}."
        return Decision("ask", reason, firm=True)
    if policy.mode == "plan":
        return Decision("ask", "In plan mode every edit needs approval.")
    if policy.mode in ("acceptEdits", "auto") and all(map(policy.in_working_folder, both)):
        return Decision("allow", f"{policy.mode} mode allows edits in the working folders.")
    if rule := _allow_rule(policy, "Edit", both):
        return rule.on(shown)
    return Decision("ask", f"No Edit rule allows a write to {shown}.")


def path_rule(policy: Policy, verdict: Verdict, tool: str, paths: Sequence[str]) -> Rule | None:
    """The rule that matches one of the paths."""
    for path in paths:
        found = None
        for rule in policy.rules.near(verdict, tool, _from_root(path).replace(os.sep, "/").lower()):
            if rule.pattern.startswith("!"):
                if verdict != "allow" and found and matches(policy, rule, path):
                    found = None
            elif not found and matches(policy, rule, path):
                found = rule
        if found:
            return found
    return None


def _allow_rule(policy: Policy, tool: str, paths: Sequence[str]) -> Rule | None:
    """A link is allowed only with its target."""
    rules = [path_rule(policy, "allow", tool, [path]) for path in paths]
    return rules[0] if all(rules) else None


def matches(policy: Policy, rule: Rule, path: str) -> bool:
    pattern = rule.path
    roots = [{"//": os.sep, "~/": policy.home, "/": rule.root}.get(pattern.start) or policy.project]
    if pattern.start == "//":
        path = _from_root(path)
    elif not pattern.start and rule.verdict != "allow":
        roots += policy.more_folders
    return any(
        pattern.matches(relative(path, root).lower().split("/"))
        for root in roots
        if is_inside(path, root) and not is_same(path, root)
    )


def _from_root(path: str) -> str:
    drive, rest = os.path.splitdrive(path)  # To Claude Code, C:\a is /c/a.
    return os.path.join(os.sep, drive.strip(":\\"), rest.lstrip(os.sep))


def _with_target(path: str) -> list[str]:
    try:
        return list(dict.fromkeys([path, os.path.realpath(path)]))
    except ValueError:  # No file can have such a name.
        return [path]


def _protected_name(project: str, paths: list[str]) -> str | None:
    for path in paths:
        names = f"/{relative(path, project).lower()}/".replace("/.claude/worktrees/", "/")
        for name in PROTECTED_NAMES:
            if f"/{name}/" in names:
                return name
    return None


def _in_own_folder(policy: Policy, path: str) -> Decision | None:
    """Claude Code keeps plans, memories and scratch files, and uses the present session's unasked."""
    spelled = path.replace(policy.home, "~", 1).replace(os.sep, "/")
    is_memory = policy.agent and policy.agent.fields.get("memory") and "/.claude/agent-memory" in spelled
    if is_memory or (re.match(OWN_FOLDERS, spelled) and not policy.in_working_folder(path)):
        return Decision("unknown", f"{_shown(policy, path)} needs no approval if it belongs to the session.")
    return None


def _shown(policy: Policy, path: str) -> str:
    if is_inside(path, policy.project):
        return code(relative(path, policy.project))
    if any(is_inside(path, folder) for _, folder in policy.variables):
        return policy.quote(path)
    return code("~/" + relative(path, policy.home) if is_inside(path, policy.home) else path)
