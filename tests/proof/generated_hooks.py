"""Seeded guard hooks. Each answers only one numbered call, so that one session tries many answers."""

import json
import random
import shlex

_COMMANDS = ("git push", "git push --mirror", "git pull", "git rebase", "ls", "make && git push")
RULES = {"allow": ["Bash(git push *)"], "ask": ["Bash(git rebase *)"], "deny": ["Bash(git push --mirror*)"]}


def project(seed, size=12):
    """The files of a project, and the calls."""
    rng = random.Random(seed)
    handlers = [_handler(rng, size) for _ in range(rng.randint(1, 2))]
    permissions = RULES | {"defaultMode": rng.choice(["default", "default", "dontAsk"])}
    settings = {"permissions": permissions, "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": handlers}]}}
    calls = [("Bash", {"command": f"{rng.choice(_COMMANDS)} n{number}."}) for number in range(size)]
    return {".claude/settings.json": json.dumps(settings)}, calls


def _handler(rng, size):
    rewrites = rng.random() < 0.3
    branches = "".join(f"*' n{number}.'*) {_answer(rng, rewrites)};; " for number in range(size))
    options = [{}] * 6 + [{"async": True}, {"onFailure": "block"}, {"if": "Bash(git push *)"}]
    return {"type": "command", "command": f'case "$(cat)" in {branches}esac', **rng.choice(options)}


def _answer(rng, rewrites):
    specific = {"hookEventName": rng.choice(["PreToolUse"] * 8 + ["PostToolUse"])}
    if rng.random() < 0.8:
        specific["permissionDecision"] = rng.choice(["allow", "allow", "ask", "deny", "deny", "block"])
    if rewrites and rng.random() < 0.5:
        specific["updatedInput"] = {"command": "ls"}
    outputs = [{"hookSpecificOutput": specific}] * 6 + [
        {"hookSpecificOutput": {"permissionDecision": "deny"}},
        {"decision": rng.choice(["block", "approve", "deny"]), "reason": "No."},
        {"permissionDecision": "deny"},
        {"hookSpecificOutput": specific, "suppressOutput": "yes"},
    ]
    printed = f"echo {shlex.quote(json.dumps(rng.choice(outputs)))}"
    forms = ["X"] * 8 + ["echo; X", "echo hi; X", "X; echo done", "X; X", "X >&2", "X > /dev/stdout", "true"]
    return f"{rng.choice(forms).replace('X', printed)}; exit {rng.choice([0] * 7 + [1, 2, 127])}"
