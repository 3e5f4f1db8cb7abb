"""The language server's start-up, latency and memory. Run as `python -m benchmarks.server [PATH...]`.

Each PATH is a repository of skills. The client here speaks raw JSON, so that its own cost is small.
"""

import json
import os
import queue
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import pytest_lsp
from lsprotocol.converters import get_converter

from benchmarks.common import generate_marketplace, print_table, time_once, verdict
from skillhone.claude.disk.workspace import Workspace
from support.editor_jobs import never_answers
from support.sandbox import SKILLHONE, clean_env
from support.standin import StandIn

# Without the interpreter's teardown, which is slow and would flatter the server.
IMPORT_PYGLS = "import os, pygls.lsp.server; os._exit(0)"
DESCRIPTION = "Sorts the mail. Use when asked."
PUBLISH = "textDocument/publishDiagnostics"
CAPABILITIES = get_converter().unstructure(pytest_lsp.client_capabilities("visual-studio-code"))


class Client:
    """Starts a server on a folder and opens one file, as an editor does."""

    def __init__(self, root, path, text, env=None):
        self.uri, self.text, self.version = Path(path).as_uri(), text, 0
        self.inbox = queue.SimpleQueue()
        start = time.perf_counter()
        self.process = subprocess.Popen(
            [SKILLHONE, "server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env
        )
        threading.Thread(target=self._read, daemon=True).start()
        self.request("initialize", {"rootUri": root.as_uri(), "capabilities": CAPABILITIES})
        self.send("initialized", {})
        document = {"uri": self.uri, "languageId": "markdown", "version": 0, "text": text}
        self.send("textDocument/didOpen", {"textDocument": document})
        self._await_diagnostics()
        self.first_diagnostic = time.perf_counter() - start

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        self.process.wait()

    def send(self, method, params, **more):
        self._write({"method": method, "params": params, **more})

    def _write(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def request(self, method, params):
        self.send(method, params, id=1)
        return self._await(lambda message: message.get("id") == 1)["result"]

    def ask(self, method, line, character):
        position = {"line": line, "character": character}
        assert self.request(
            f"textDocument/{method}", {"textDocument": {"uri": self.uri}, "position": position}
        )

    def edit(self, word):
        """Types after the first `word`."""
        self.version += 1
        change = {"text": self.text.replace(word, f"{word} {self.version}", 1)}
        document = {"uri": self.uri, "version": self.version}
        self.send("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})
        self._await_diagnostics()

    def hint(self, description):
        """Types a description, and waits for the hint that it is another skill's. Then takes it back."""

        def has_hint(message):
            return any(each.get("code") == "similar-skill" for each in message["params"]["diagnostics"])

        for text, wanted in (
            (self.text.replace(DESCRIPTION, json.dumps(description)), True),
            (self.text, False),
        ):
            self.version += 1
            document = {"uri": self.uri, "version": self.version}
            time.sleep(0.05)  # A very quick typist.
            start = time.perf_counter()
            self.send(
                "textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]}
            )
            self._await(
                lambda it, wanted=wanted: (
                    it.get("method") == PUBLISH and it["params"]["uri"] == self.uri and has_hint(it) == wanted
                )
            )
            yield time.perf_counter() - start

    def start_job(self, command, **argument):
        """Agrees to it, and returns once it shows progress."""
        params = {"command": command, "arguments": [{"uri": self.uri, **argument}]}
        self.send("workspace/executeCommand", params, id="job")
        for method, result in (("showMessageRequest", {"title": "Run"}), ("workDoneProgress/create", None)):
            asked = self._await(lambda message, method=method: message.get("method") == f"window/{method}")
            self._write({"id": asked["id"], "result": result})

    def cancel_job(self):
        """Returns the seconds until its worker has ended, which it does after its own children."""
        start = time.perf_counter()
        self.send("$/cancelRequest", {"id": "job"})
        self._await(lambda it: it.get("method") == "$/progress" and it["params"]["value"]["kind"] == "end")
        return time.perf_counter() - start

    def settle(self):
        """Waits until the closed files have been checked."""
        while True:
            before = self._usage("time")
            time.sleep(1.5)
            if self._usage("time") == before and self.inbox.empty():
                return
            while not self.inbox.empty():
                self.inbox.get()

    def megabytes(self):
        return sum(map(int, self._usage("rss"))) / 1000

    def _usage(self, column):
        """Of the server, and of its child that reads the saved results."""
        rows = subprocess.check_output(
            ["ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", f"{column}="], text=True
        )
        return [value for *ids, value in map(str.split, rows.splitlines()) if str(self.process.pid) in ids]

    def _await_diagnostics(self):
        wanted = {"uri": self.uri, "version": self.version}.items()
        self._await(lambda message: message.get("method") == PUBLISH and wanted <= message["params"].items())

    def _await(self, is_it):
        while not is_it(message := self.inbox.get(timeout=120)):
            pass
        return message

    def _read(self):
        stream = self.process.stdout
        while header := stream.readline():
            while stream.readline().strip():
                pass
            self.inbox.put(json.loads(stream.read(int(header.split(b":")[1]))))


def p95_ms(action, times=300):
    seconds = []
    for _ in range(times):
        start = time.perf_counter()
        action()
        seconds.append(time.perf_counter() - start)
    return 1000 * statistics.quantiles(seconds, n=20)[-1]


def subject(root):
    """The worst case, a skill with the most neighbours, filled to 300 lines with the repository's prose."""
    skills = Workspace(root).skills
    path = max(skills, key=lambda skill: len(skill.scope.components)).path
    body = [line for skill in skills[:50] for line in skill.body.splitlines()][:293]
    head = ["---", f"name: {Path(path).parent.name}", f"description: {DESCRIPTION}"]
    return len(skills), path, "\n".join([*head, "allowed-tools: Read", "---", "", "Begin here", *body])


def edits(client, times=300):
    """In the description, which the rules across files depend on, and in the body."""
    return max(
        p95_ms(lambda word=word: client.edit(word), times) for word in ("Sorts the mail", "Begin here")
    )


def long_file_ms(root, path, text):
    """Edits in a file of 900 kB: of the repository's prose, and of a line that keeps several rules busy."""
    prose = "\n".join(skill.body for skill in Workspace(root).skills) + "\n"
    slowest = 0
    for filler in (prose, "See [it](SKILL.md), `scripts/run.py`, $1, /other and !`ls`.\n"):
        body = (filler * (900_000 // len(filler) + 1)).encode()[:900_000].decode(errors="ignore")
        with Client(root, path, f"{text}\n{body}") as client:
            client.settle()
            slowest = max(slowest, edits(client, 40))
    return slowest


def hint_ms(client, root, path):
    """With the longest description in another plugin. Each hint comes and goes 150 times."""
    workspace = Workspace(root)
    others = [skill for skill in workspace.skills if skill.scope is not workspace.file(path).scope]
    description = max((skill.description for skill in others), key=len)
    return (
        1000 * statistics.quantiles([each for _ in range(150) for each in client.hint(description)], n=20)[-1]
    )


def during_a_job(root, path, text, home):
    """Edits while a routing query waits on a model that never answers, and the time to cancel it."""
    with StandIn(never_answers) as model, Client(root, path, text, clean_env(home, model)) as client:
        client.settle()
        client.start_job("skillhone.runRouting", query="Sort my mail")
        edit = edits(client)
        deadline = time.monotonic() + 60
        while not model.requests:
            assert time.monotonic() < deadline, "the job sent no request"
            time.sleep(0.05)
        return edit, client.cancel_job()


def measure(root, scratch):
    skills, path, text = subject(root)
    starts, imports = [], []
    for _ in range(9):
        imports.append(time_once([sys.executable, "-c", IMPORT_PYGLS]).wall)
        with Client(root, path, text) as client:
            starts.append(client.first_diagnostic)
    start, floor = statistics.median(starts), statistics.median(imports)

    with Client(root, path, text) as client:
        client.settle()
        edit = edits(client)
        completion = max(p95_ms(lambda at=at: client.ask("completion", 3, at)) for at in (0, 15))
        hover = p95_ms(lambda: client.ask("hover", 2, 15))
        hint = hint_ms(client, root, path)
        client.settle()
        before = client.megabytes()
        p95_ms(lambda: client.edit("Sorts the mail"), 10_000)
        after = client.megabytes()

    long = long_file_ms(root, path, text)
    busy, cancel = during_a_job(root, path, text, scratch.with_name("home"))

    for copy in range(10):
        shutil.copytree(root, scratch / f"copy-{copy}", symlinks=True, ignore=shutil.ignore_patterns(".git"))
    with Client(scratch, scratch / "copy-0" / os.path.relpath(path, root), text) as client:
        client.settle()
        large = edits(client)

    print(f"{root.name}, {skills} skills\n")
    first = f"{start * 1000:.0f} ms, {start / floor:.2f}x"
    rows = [
        ("First diagnostic", first, f"1.3x importing pygls ({floor * 1000:.0f} ms)", start <= 1.3 * floor),
        ("Edit to diagnostics, p95", f"{edit:.1f} ms", "5 ms", edit < 5),
        ("Edit in a 900 kB file, p95", f"{long:.1f} ms", "100 ms", long < 100),
        ("Completion, p95", f"{completion:.1f} ms", "10 ms", completion < 10),
        ("Hover, p95", f"{hover:.1f} ms", "10 ms", hover < 10),
        ("Edit to overlap hint, p95", f"{hint:.1f} ms", "10 ms", hint < 10),
        ("Edit during a job, p95", f"{busy:.1f} ms", "5 ms", busy < 5),
        ("Cancelling a job", f"{cancel:.2f} s", "2 s", cancel < 2),
        ("Memory, with the reader", f"{after:.0f} MB", "200 MB", after < 200),
        ("Growth over 10,000 edits", f"{after - before:+.1f} MB", "under 1 MB", after - before < 1),
        ("Edit in ten copies, p95", f"{large:.1f} ms, {large / edit:.2f}x", "2x", large <= 2 * edit),
    ]
    print_table(("Measure", "Result", "Target", ""), [(*row, verdict(met)) for *row, met in rows])


def main():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for argument in sys.argv[1:] or [None]:
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name).resolve()
            os.environ["SKILLHONE_CACHE_DIR"] = str(scratch / "cache")
            root = Path(argument).resolve() if argument else generate_marketplace(scratch / "generated", 883)
            measure(root, scratch / "large")


if __name__ == "__main__":
    main()
