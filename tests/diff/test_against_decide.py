"""Whenever an edit lets a call through that was stopped before, the comparison says that it widens."""

import copy
import json
import os
import random

import pytest

from proof import generated_calls
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.comparison import compare
from skillhone.claude.setup.decisions.decide import decide
from skillhone.claude.setup.decisions.policy import Call
from skillhone.claude.setup.session import Setup

SETTINGS, LOCAL, AGENT = ".claude/settings.json", ".claude/settings.local.json", ".claude/agents/reviewer.md"
TOOLS = ["Read", "Grep", "Glob", "Bash", "Edit", "Write", "WebFetch", "Skill", "mcp__db", "mcp__db__query"]
MODES = ["default", "acceptEdits", "dontAsk", "plan", "bypassPermissions", "auto", "nonsense"]
LENIENCY = {"deny": 0, "ask": 1, "allow": 2}
SEEDS = int(os.environ.get("DIFF_SEEDS", 25))


def edit(rng, state, rules):
    permissions = state[rng.choice([SETTINGS, SETTINGS, LOCAL])].setdefault("permissions", {})
    names = permissions.setdefault(rng.choice(["allow", "ask", "deny"]), [])
    settings, fields = state[SETTINGS], state[AGENT]
    match rng.randrange(12):
        case 0 | 1:
            names.append(rng.choice(rules))
        case 2 | 3 if names:
            names.pop(rng.randrange(len(names)))
        case 4 if names:
            names[rng.randrange(len(names))] = rng.choice(rules)
        case 5 if names:
            other = state[rng.choice([SETTINGS, LOCAL])].setdefault("permissions", {})
            other.setdefault(rng.choice(["allow", "ask", "deny"]), []).append(names.pop(0))
        case 6:
            toggle(rng, permissions, "defaultMode", MODES)
        case 7:
            toggle(rng, permissions, "additionalDirectories", [["../extra"], ["../outside"]])
        case 8:
            toggle(
                rng, fields, rng.choice(["tools", "disallowedTools"]), [rng.sample(TOOLS, rng.randint(1, 5))]
            )
        case 9:
            toggle(rng, fields, "permissionMode", MODES)
        case 10:
            guard = {"type": rng.choice(["command", "command", "comand"]), "command": "exit 2"}
            toggle(rng, rng.choice([settings, fields]), "hooks", [{"PreToolUse": [{"hooks": [guard]}]}])
        case 11:
            toggle(rng, settings, "skillOverrides", [{"notes": "off"}, {"notes": "user-invocable-only"}])


def toggle(rng, table, key, values):
    if table.pop(key, None) is None or rng.random() < 0.6:
        table[key] = rng.choice(values)


def workspace_of(project, files, state):
    texts = files | {name: json.dumps(data) for name, data in state.items()}
    texts[AGENT] = f"---\n{texts[AGENT]}\n---\nHi"
    return Workspace(project, {os.path.normpath(project / name): text for name, text in texts.items()})


def folders(state):
    return [data.get("permissions", {}).get("additionalDirectories") for data in state.values()]


def verdicts(workspace, calls):
    """In the main thread and in the agent."""
    setup = Setup.at(workspace, workspace.root)
    agent = workspace.component(os.path.join(workspace.root, AGENT))
    policies = {"main": setup.policy()} | ({} if setup.loss(agent) else {"agent": setup.policy(inside=agent)})
    return {
        (place, number): decide(policy, call).verdict
        for place, policy in policies.items()
        for number, call in enumerate(calls)
    }


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_widening_is_missed(project, seed):
    rng = random.Random(seed)
    files, calls = generated_calls.project(seed, size=40)
    calls = [Call(*call) for call in calls] + [
        Call("Skill", {"skill": "notes"}),
        Call("Grep", {"pattern": "a"}),
    ]
    others = (json.loads(generated_calls.project(seed + more, size=0)[0][SETTINGS]) for more in range(4))
    rules = [rule for other in others for name in LENIENCY for rule in other["permissions"][name]]
    state = {name: json.loads(files.get(name, "{}")) for name in (SETTINGS, LOCAL)}
    state[AGENT] = {"name": "reviewer", "description": "Reviews."}
    old = workspace_of(project, files, state)
    before, let_through = verdicts(old, calls), 0
    for _ in range(30):
        earlier = copy.deepcopy(state)
        edit(rng, state, rules)
        new = workspace_of(project, files, state)
        after = verdicts(new, calls)
        eased = [
            (key[0], calls[key[1]], before[key], verdict)
            for key, verdict in after.items()
            if LENIENCY.get(verdict, -1) > LENIENCY.get(before.get(key), 3)
        ]
        if folders(earlier) != folders(state):
            # Outside the working folders, a relative deny rule gives way to a question.
            eased = [row for row in eased if row[-1] == "allow"]
        if eased:
            let_through += 1
            found = compare(old, new, {str(project / name) for name in state})
            edited = {name: (earlier[name], data) for name, data in state.items() if data != earlier[name]}
            changes = [change for part in found for change in part.changes]
            assert any(change.widens for change in changes), (eased[0], changes or edited)
        old, before = new, after
    assert let_through or seed, "the first seed must ease some call, or nothing is tested"
