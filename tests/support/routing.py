"""A small marketplace, and a stand-in model that routes as its queries tell it to."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from support import sandbox
from support.standin import Reply, call, say


def use_standin(monkeypatch, home, standin):
    """Point this process's own Claude Code children at the stand-in."""
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in sandbox.clean_env(home, standin).items():
        monkeypatch.setenv(name, value)


def skill(description, **fields):
    lines = "".join(f"{key.replace('_', '-')}: {value}\n" for key, value in fields.items())
    return f"---\ndescription: {description}\n{lines}---\nDo the job.\n"


def evals(yes=(), no=()):
    queries = [(query, True) for query in yes] + [(query, False) for query in no]
    return json.dumps([{"query": query, "should_trigger": wanted} for query, wanted in queries], indent=2)


def marketplace(root, **queries):
    """Plugins `a` and `b`, each with a skill `deploy`. `a=evals(...)` gives that one its evals.json."""
    for plugin in "ab":
        files = {
            ".claude-plugin/plugin.json": json.dumps({"name": plugin}),
            "skills/deploy/SKILL.md": skill(f"Deploys the {plugin} service"),
        }
        if plugin in queries:
            files["skills/deploy/evals/evals.json"] = queries[plugin]
        sandbox.write(root / "plugins" / plugin, files)


def query_of(request):
    """The last query, which starts with `Q `."""
    return [line for text in request.texts for line in text.splitlines() if line.startswith("Q ")][-1]


def obey(request):
    """`Q use NAME` and `Q delegate NAME` make a call, `Q status 429` fails, `Q hang` never answers."""
    if "\nQ " not in "\n" + request.text:
        return say("Hello.")
    _, verb, *rest = query_of(request).split()
    if verb == "use":
        return call("Skill", {"skill": rest[0]})
    if verb == "delegate":
        return delegate(rest[0])
    if verb == "status":
        return Reply(status=int(rest[0]), headers={"retry-after": "0"})
    return say("Here you are.", delay=600 if verb == "hang" else 0)


def words(text):
    return set(re.findall(r"[a-z]{5,}", text.lower()))


def by_words(request):
    """Picks the skill or agent of plugin `ops` whose line shares most long words with the query, if any."""
    skills, agents = {}, {}
    for name, text in re.findall(r"(?m)^- (ops:[\w-]+): (.*)$", request.text):
        (agents if "(Tools: " in text else skills)[name] = len(words(text) & words(query_of(request)))
    shared = skills | agents
    best = max(shared, key=shared.get)
    if not shared[best]:
        return say("I can do that myself.")
    return delegate(best) if best in agents else call("Skill", {"skill": best})


def delegate(agent):
    return call("Agent", {"subagent_type": agent, "description": "Do it", "prompt": "Do it"})


def claude_processes(home):
    """The ids of the Claude Code processes that run with this HOME."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_claude = (folder / "exe").readlink().name == "claude"
            if is_claude and f"HOME={home}".encode() in (folder / "environ").read_bytes().split(b"\0"):
                found.append(int(folder.name))
    return found
