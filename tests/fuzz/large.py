"""Time huge and repetitive files: `python -m tests.fuzz.large [PATTERN] [BYTES]`.

Each must take under 3 s of CPU and 1 GB. Those that do not are printed, with the place where they were.
"""

import contextlib
import gc
import io
import json
import multiprocessing
import os
import re
import resource
import signal
import sys
import tempfile
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from unittest import mock

sys.path.insert(0, os.path.dirname(os.path.dirname(__file__)))

from skillhone.cli import main
from skillhone.lint.registry import all_rules
from support.linting import agent, markdown, marketplace, skill
from support.sandbox import write
from support.transcripts import Thread

MAX_SECONDS, MAX_MEGABYTES = 3, 1000
SKILL, AGENT, SETTINGS = "p/skills/s/SKILL.md", ".claude/agents/a.md", ".claude/settings.json"
MANIFEST, CATALOG = "p/.claude-plugin/plugin.json", ".claude-plugin/marketplace.json"
TRANSCRIPT = "s.jsonl"
FIXABLE = skill("allowed-tools: Read", "context: Fork")
BASE = {
    ".git/HEAD": "",
    MANIFEST: '{"name": "p"}',
    SKILL: skill(),
    "p/skills/s/scripts/run.sh": "#!/bin/sh\n",
}
# In a piece, `№` stands for a number that counts up.
RUNS = [*"([{<#` :/\"'&*\\|!$@-,.\t\n", "a", "a ", "*a ", "$1", "${", "$(", "a:", "a/", "a,", "a|", "\n  a"]
PROSE = [
    *("](", '](a "', "[a](№.md) ", "!`", " !`make №`", "`!git ", "```!", "```\n", "<!--", "$ARGS ", "p:a№ "),
    *("/p:s№ ", "scripts/№.py ", "${CLAUDE_SKILL_DIR}/№.md ", "$CLAUDE_SKILL_DIR/a ", " @a", "awk $1 "),
    *("`!git a`\n", ":!`a`", "<!-- skillhone: ignore[a№] -->\n", "skillhone: ignore[", "skillhone: "),
]
CONTRACTS = ["RESULT: a№\n", "RESULT:", "Output: a№.py ", "Output: d/№.md\n", "spawn a ", "a№-log ", "a№.py "]
TOOLS = ["Read, ", "read, ", "T№, ", "Bash(a№:b), ", "Bash(), ", "Bash (", "Task(№) "]
KEYS = ["k№: a\n", "a: b\n", "k№: a: b\n", "k№: [a] b\n", "descriptio№: a\n", "<<: {k№: 1}\n", "\t\n", "#\n"]


def hook(matcher="Bash", **handler):
    return {"matcher": matcher, "hooks": [{"type": "command", "command": "true"} | handler]}


def hooks(*groups):
    return {SETTINGS: json.dumps({"hooks": {"PreToolUse": groups}})}


def rules(**lists):
    return {SETTINGS: json.dumps({"permissions": lists})}


def case(prompt="Do it.", grader="Is it good?", fields="type: llm"):
    return {"p/evals/c/prompt.md": prompt, "p/evals/c/graders/g.md": markdown(fields, body=grader)}


def script(text):
    return hooks(*[hook(command='"$CLAUDE_PROJECT_DIR"/h.sh')] * 10) | {
        "h.sh": "#!/bin/sh\n" + text[:199_000]
    }


def session(command="true", text="Do it."):
    """One agent, whose file and last reply hold the text."""
    thread = Thread("a", prompt=text).bash(command).write("d/a.md", text).say(text)
    return {
        AGENT: agent("a", body="Output: " + text),
        TRANSCRIPT: json.dumps(Thread().records[0]),
        "s/subagents/agent-a.jsonl": "".join(json.dumps(record) + "\n" for record in thread.records),
        "s/subagents/agent-a.meta.json": json.dumps(thread.meta),
    }


def catalog(sources):
    return {CATALOG: marketplace(*({"name": f"p{n}", "source": each} for n, each in enumerate(sources)))}


def evals(queries):
    return {"p/skills/s/evals/evals.json": json.dumps(list(queries))}


def bundle(numbers):
    body = "".join(f" scripts/b{n}.py" for n in numbers)
    return {f"p/skills/s/scripts/a{n}.py": "" for n in numbers} | {SKILL: skill(body=body)}


# Where one long text goes, and what it is made of.
TEXTS = {
    "body": (lambda text: {SKILL: skill("argument-hint: a", body=text)}, RUNS + PROSE),
    "description": (lambda text: {SKILL: markdown(f"description: a{text}")}, RUNS),
    "invalid": (lambda text: {SKILL: markdown(f"description: a: {text}", "b: [")}, RUNS),
    "name": (lambda text: {AGENT: agent(json.dumps(text[: len(text) // 2]))}, RUNS),
    "keys": (lambda text: {SKILL: skill(text)}, KEYS),
    "unclosed": (lambda text: {SKILL: f"---\na: {text}"}, RUNS),
    "allowed": (lambda text: {SKILL: skill(f"allowed-tools: a;{text}b")}, RUNS),
    "tools": (
        lambda text: {SKILL: skill(f"allowed-tools: {text}"), AGENT: agent("a", f"tools: {text}")},
        TOOLS,
    ),
    "preload": (lambda text: {AGENT: agent("a", f"skills: {text}")}, ["s№, ", "p:s№, "]),
    "json": (lambda text: {SETTINGS: text * 5}, [*RUNS, "/*", "//\n", ",]", "[],"]),
    "rule": (lambda text: rules(allow=[text, f"Bash({text[:9_900]})", f"Read({text[:9_900]})"]), RUNS),
    "matcher": (lambda text: hooks(hook(text), hook(text[:2_000])), RUNS),
    "command": (
        lambda text: hooks(*(hook(command=f"{n}{text[:19_000]}") for n in range(10))),
        [*RUNS, "exit 1;", "$CLAUDE_FILE_PATH "],
    ),
    "script": (script, [*RUNS, "exit 1 ", "a=$A№;", "cat <<a ", "tool_input", "decision "]),
    "prompt": (lambda text: case(prompt=text), [*RUNS, "s ", "№.md "]),
    "grader": (lambda text: case(grader=text), RUNS),
    "pattern": (lambda text: case(fields=f"type: regex\npattern: {json.dumps(text[:19_000])}"), RUNS),
    "transcript call": (lambda text: session(command=text), [*RUNS, "<<a\n", "git push;", "cat a№\n"]),
    "transcript agent": (lambda text: session(text=text), [*RUNS, *CONTRACTS]),
    "gitignore": (lambda text: {".gitignore": text, "a" * 60 + "/a.md": ""}, [*RUNS, "*a", "**/", "*№*\n"]),
}
# Many items in one file, or many files, each with the bytes that one item stands for.
LISTS = {
    "rules": (lambda ns: rules(allow=[f"Bash(a{n} *)" for n in ns]), 20),
    "wildcards": (
        lambda ns: rules(allow=[f"Bash(a{n})" for n in ns], deny=[f"Bash(*{n}x)" for n in ns]),
        40,
    ),
    "typos": (lambda ns: rules(deny=[f"bash(a{n})" for n in ns]), 20),
    "grants": (lambda ns: rules(allow=[f"bash(a{n})" for n in ns]), 20),
    "hooks": (lambda ns: hooks(*(hook(command=f"echo {n}") for n in ns)), 200),
    "faults": (lambda ns: hooks(*(hook("bash", timeout="5", command=f"./{n}.sh") for n in ns)), 250),
    "matchers": (lambda ns: hooks(*(hook(f".*.*.*x{n}") for n in ns)), 200),
    "shared": (lambda ns: script("echo a\n" * 20_000) | hooks(*(hook(command="./h.sh") for n in ns)), 200),
    "settings": (lambda ns: {SETTINGS: json.dumps({f"model{n}": n for n in ns})}, 40),
    "duplicates": (lambda ns: {SETTINGS: "{" + ",".join(f'"k{n // 2}": 1' for n in ns) + "}"}, 40),
    "entries": (lambda ns: catalog(f"./p{n}" for n in ns), 70),
    "sources": (lambda ns: catalog("./p" for n in ns), 70),
    "paths": (lambda ns: {MANIFEST: json.dumps({"name": "p", "skills": [f"s{n}" for n in ns]})}, 20),
    "evals": (lambda ns: evals({"query": f"a{n // 2}", "should_trigger": n % 3 > 0} for n in ns), 100),
    "skills": (lambda ns: {f"p/skills/s{n}/SKILL.md": skill(body=f"/p:x{n} scripts/a.py") for n in ns}, 198),
    "fixes": (lambda ns: {f"p/skills/s{n}/SKILL.md": FIXABLE for n in ns}, 198),
    "files": (bundle, 198),
    "checkout": (
        lambda ns: (
            catalog(["./p"]) | {SKILL: skill(body="Run `sh p/skills/s/scripts/run.sh` on `a/b`.\n" * len(ns))}
        ),
        45,
    ),
    "agents": (lambda ns: {f".claude/agents/a{n}.md": agent(f"a{n}", f"skills: s{n}") for n in ns}, 198),
    "strays": (lambda ns: {f".claude/skills/s{n}.md": skill() for n in ns}, 198),
    "cases": (lambda ns: {f"p/evals/c{n}/prompt.md": "Do it." for n in ns}, 500),
}


def repeated(piece, size):
    return "".join(piece.replace("№", str(number)) for number in range(size // len(piece)))[:size]


def inputs(size):
    """By name, a function that gives the files."""
    found = {name: lambda m=make, n=size // each: m(range(n)) for name, (make, each) in LISTS.items()}
    for name, (make, pieces) in TEXTS.items():
        found |= {f"{name} {piece!r}": lambda m=make, p=piece: m(repeated(p, size)) for piece in pieces}
    return found


def overrun(folder):
    """How checking and fixing this folder, or reporting on its transcript, fails, or None."""

    def interrupt(_, frame):
        stack = [each for each in traceback.extract_stack(frame) if "/skillhone/" in each.filename]
        raise SystemExit("slow in " + " < ".join(f"{each.name}:{each.lineno}" for each in stack[:-8:-1]))

    signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, MAX_SECONDS)
    try:
        with (
            mock.patch("skillhone.base.processes._MAX_PROCESSES", 1),  # The timer sees only this process.
            contextlib.chdir(folder),
            contextlib.redirect_stdout(io.StringIO()),
            contextlib.redirect_stderr(io.StringIO()) as errors,
        ):
            command = ["transcript", TRANSCRIPT] if os.path.exists(TRANSCRIPT) else ["check", "--fix"]
            return errors.getvalue() if main.run(command) == 2 else None
    except SystemExit as stop:
        return str(stop)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def measure(name, size):
    """The failure if any, the seconds of CPU and the megabytes. Meant for a process of its own."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOME"] = os.path.join(folder, ".git")
        write(folder, BASE | inputs(size)[name]())
        gc.disable()  # As the command does.
        start = time.process_time()
        failure = overrun(folder)
        seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    return failure or ("too much memory" if peak > MAX_MEGABYTES else None), seconds, peak


def sweep(pattern="", size=990_000):
    all_rules()  # Imported once, before the forks.
    results = {}
    for name in filter(re.compile(pattern).search, inputs(1)):
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
            results[name] = pool.submit(measure, name, int(size)).result()
        if failure := results[name][0]:
            print(f"{name}: {failure[:300]}", flush=True)
    for column, unit in ((1, "s"), (2, "MB")):
        worst = sorted(results, key=lambda name: -results[name][column])[:3]
        print(
            f"Of {len(results)}:", ", ".join(f"{name} {results[name][column]:.1f} {unit}" for name in worst)
        )
    return any(failure for failure, _, _ in results.values())


if __name__ == "__main__":
    sys.exit(sweep(*sys.argv[1:]))
