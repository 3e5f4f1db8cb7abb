"""Writes transcripts in Claude Code's format, and reports on them."""

import itertools
import json
import tarfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from skillhone.claude.disk.workspace import Workspace
from skillhone.lint.config_search import load_config
from skillhone.transcripts import locate
from skillhone.transcripts.evaluate import evaluate
from skillhone.transcripts.session import read_session
from support.sandbox import REPOSITORY, write

_ids = itertools.count()
EPOCH = datetime(2026, 5, 1, tzinfo=UTC)


def unpack_samples(folder):
    """Sessions that Claude Code wrote against a scripted API, each with its `expected.json`."""
    with tarfile.open(REPOSITORY / "tests/transcripts/samples.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return Path(folder)


class Thread:
    """Each method adds records, one second after the last ones unless it is told otherwise."""

    def __init__(self, type="main", prompt="Do it.", at=0, parent=None, **meta):
        self.id = f"a{next(_ids):016x}"
        self.now = at - 1
        self.records = []
        self.meta = {"agentType": type, "toolUseId": f"toolu_{next(_ids)}", **meta}
        if parent:
            call = {"type": "tool_use", "id": self.meta["toolUseId"], "name": "Agent", "input": {}}
            parent.reply(call, wait=0)
        self.user(prompt)

    def add(self, type, wait=1, **fields):
        self.now += wait
        at = (EPOCH + timedelta(seconds=self.now)).isoformat(timespec="milliseconds")
        self.records.append({"type": type, "uuid": f"u{next(_ids)}", "timestamp": at, **fields})
        return self

    def user(self, content, **fields):
        return self.add("user", message={"role": "user", "content": content}, **fields)

    def reply(self, block, wait=1, model="claude-sonnet-5-6", **usage):
        usage = {"input_tokens": 100, "output_tokens": 10, **usage}
        message = {"id": f"msg_{next(_ids)}", "model": model, "content": [block], "usage": usage}
        return self.add("assistant", wait, message=message | {"stop_reason": "end_turn"})

    def say(self, text="Done.", **options):
        return self.reply({"type": "text", "text": text}, **options)

    def call(self, tool, wait=1, fails=False, **given):
        id = f"toolu_{next(_ids)}"
        self.reply({"type": "tool_use", "id": id, "name": tool, "input": given}, wait)
        return self.user([{"type": "tool_result", "tool_use_id": id, "is_error": fails}], wait=0)

    def bash(self, *commands):
        for command in commands:
            self.call("Bash", command=command)
        return self

    def read(self, path, **more):
        return self.call("Read", file_path=path, **more)

    def write(self, path, content="## [x] Title", **options):
        return self.call("Write", file_path=path, content=content, **options)


def save_session(root, *agents, main=None, name="s1", cwd=None):
    """Under the HOME of the test, where Claude Code would put a session started in `root`."""

    def lines(thread):
        return "".join(json.dumps({"cwd": str(cwd or root), **record}) + "\n" for record in thread.records)

    files = {f"{name}.jsonl": lines(main or Thread().say())}
    for agent in agents:
        files[f"{name}/subagents/agent-{agent.id}.jsonl"] = lines(agent)
        files[f"{name}/subagents/agent-{agent.id}.meta.json"] = json.dumps(agent.meta)
    return write(locate.transcripts_folder(str(root)), files) / f"{name}.jsonl"


def report_on(path, root):
    config = load_config(str(root))
    session = read_session(locate.find_session(str(path), str(root)), config.prices)
    return evaluate(session, Workspace(root), config)


def agent_file(name, body="", description="Builds things. Use when something must be built.", **fields):
    lines = "".join(f"{key}: {value}\n" for key, value in fields.items())
    return {
        f".claude/agents/{name}.md": f"---\nname: {name}\ndescription: {description}\n{lines}---\n{body}\n"
    }


def skill_file(name, body="Do it.", description="Tidies notes. Use when notes are untidy.", more=""):
    return {f".claude/skills/{name}/SKILL.md": f"---\ndescription: {description}\n{more}\n---\n{body}\n"}
