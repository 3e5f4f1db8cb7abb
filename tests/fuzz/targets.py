"""What to fuzz: for each target, its seeds and the project that a text is checked in."""

import json
import re
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from fuzz import properties
from skillhone.base.paths import relative
from skillhone.claude.disk.workspace import Workspace
from skillhone.lint import rule_docs
from skillhone.lint.baseline import write_baseline
from skillhone.lint.config import BASELINE_NAME, Config
from skillhone.lint.linter import Linter
from skillhone.lint.registry import all_rules
from support.linting import agent, skill
from support.sandbox import REPOSITORY
from support.transcripts import unpack_samples

PLUGIN = {"p/.claude-plugin/plugin.json": '{"name": "p"}'}
HOMES = [
    f"{scope}/{place}"
    for scope in (".claude", "p")
    for place in ("skills/s/SKILL.md", "commands/c.md", "agents/a.md")
]
_RULES = {
    "allow": ["Bash(git *)", "Edit(src/**)"],
    "deny": ["Bash(rm *)", "Read(.env)", "WebFetch(domain:a.b)"],
}
_STRING = r'"(?:[^"\\]|\\.)*"'


class Seed(NamedTuple):
    text: str
    project: Callable[[str], dict[str, str]]  # The files, given this text or a mutation of it.
    holds: Callable = properties.lints


def frontmatter():
    """Each component where it stands, and once more as another kind or in another scope."""
    seeds = _files(r"(SKILL|(agents|commands)/.*)\.md$")
    homes = [partial(_with, PLUGIN, home) for home in HOMES]
    return seeds + [Seed(seed.text, homes[index % len(homes)]) for index, seed in enumerate(seeds)]


def tools():
    def project(text):
        written = (text, json.dumps(text), f"[{text}]", json.dumps(text.split(",")))[len(text) % 4]
        return PLUGIN | {
            ".claude/skills/s/SKILL.md": skill(f"allowed-tools: {written}", body="!`make all`\n"),
            ".claude/agents/a.md": agent("a", f"tools: {written}"),
            "p/agents/b.md": agent("b", "tools: Read, Bash", f"disallowedTools: {written}"),
        }

    return [Seed(text, project) for text in _found(r"(?m)^[\w-]*[tT]ools: (.+)")]


def permissions():
    def project(text):
        rules = text.split("\n")
        lists = {"allow": rules, "ask": rules[1:2], "deny": ["Bash(git push *)", rules[-1]]}
        return _hooks({"if": rules[0]}, permissions=lists)

    lists = _found(r'(?s)"(?:allow|ask|deny)": \[(.*?)\]')
    return [Seed("\n".join(map(json.loads, re.findall(_STRING, each))), project) for each in lists]


def matchers():
    found = _found(f'"matcher": ({_STRING})')
    return [Seed(json.loads(text), lambda text: _hooks({}, matcher=text)) for text in found]


def shell():
    def project(text):
        return _hooks({"command": text}, statusLine={"type": "command", "command": text}) | {
            "p/skills/s/SKILL.md": skill("allowed-tools: Bash(git *)", body=f"!`{text}`\n```!\n{text}\n```\n")
        }

    found = _found(f'"command": ({_STRING})')
    return [Seed(json.loads(text), project) for text in found] + _files(r"\.(sh|py|m?js|ts)$")


def transcripts():
    seeds = []
    with tempfile.TemporaryDirectory() as folder:
        for expected in sorted(unpack_samples(folder).glob("**/expected.json")):
            # Request dumps are most of the bytes, and are skipped unread.
            files = {
                name: re.sub(r'(?m)^\{"type":"api-request.*\n', "", text)
                for name, text in _read(expected.parent).items()
            }
            if sum(bool(re.fullmatch(r"projects/[^/]*/[^/]*\.jsonl", name)) for name in files) == 1:
                chosen = [name for name in files if re.search(r"\.jsonl$|\.meta\.json$|/agents/", name)]
                seeds += [Seed(files[n], partial(_with, files, n), properties.reports) for n in chosen]
    return seeds


def manifests():
    return _files(r"(plugin|marketplace|hooks|settings[.\w]*)\.json$")


def servers():
    return _files(r"\.(mcp|lsp)\.json$")


def instructions():
    return _files(r"(CLAUDE|README|(rules|output-styles|references)/.*)\.md$|workflows/.*\.js$")


def calls():
    project = partial(_with, {".claude/settings.json": json.dumps({"permissions": _RULES})}, "calls")
    texts = [*map(json.loads, _found(f'"command": ({_STRING})')), "src/../.env", "https://a.b:80/c"]
    return [Seed(text, project, properties.decides) for text in texts]


def evals():
    return _files(r"skills/.*/evals/[^/]*\.(json|ya?ml)$")


def suites():
    return _files(r"evals/.*(prompt\.md|case\.ya?ml|graders/.*|\.sh)$")


def config():
    faulty = _read(REPOSITORY / "examples/faulty")
    texts = _blocks("configuration", "toml") + _blocks("house-rules", "toml")
    ignored = "# build\n*.log\n/plugins/**/old/\n!keep\n[a-c]?\n"
    return [
        *(
            Seed(text, partial(_with, faulty, "skillhone.toml"), properties.completes_config)
            for text in texts
        ),
        Seed(ignored, partial(_with, faulty, ".gitignore")),
    ]


def baseline():
    """As it is written today, and as 0.1.0 wrote it."""
    faulty = REPOSITORY / "examples/faulty"
    workspace = Workspace(faulty)
    with tempfile.TemporaryDirectory() as folder:
        written = Path(folder, BASELINE_NAME)
        write_baseline(str(written), workspace, Linter(workspace, Config()).check())
        today = written.read_text(encoding="utf-8").replace(relative(str(faulty), folder) + "/", "")
    texts = [today, (REPOSITORY / "tests/lint/baseline-0.1.0.json").read_text(encoding="utf-8")]
    return [Seed(text, partial(_with, _read(faulty), BASELINE_NAME)) for text in texts]


def cases():
    project = partial(_with, _hooks({}, permissions=_RULES), ".claude/skillhone-tests.yaml")
    seeds = [*_files(r"skillhone-tests\.yaml$"), *(Seed(text, project) for text in _blocks("try", "yaml"))]
    return [seed._replace(holds=properties.judges) for seed in seeds]


def hook_output():
    texts = _found(r'\{ ?"(?:hookSpecificOutput|decision|systemMessage|continue)":[^\n\']*\}')
    return [Seed(text, partial(_with, {}, "output"), properties.interprets) for text in texts]


def conflicts():
    """Each kind of file, with the markers of a failed merge around its middle line."""

    def merged(text):
        lines = text.splitlines(keepends=True)
        at = len(lines) // 2
        lines[at] = f"<<<<<<< HEAD\n{lines[at].rstrip()}\n||||||| base\n=======\n>>>>>>> other\n"
        return "".join(lines)

    return [seed._replace(text=merged(seed.text)) for seed in _files(r"\.(md|json|ya?ml|sh)$") if seed.text]


def changes():
    return [
        Seed(text, partial(_with, files, path), partial(properties.compares, path, text))
        for files in _projects()
        for path, text in files.items()
    ]


def secrets():
    texts = _found(r"(?im)^.*(?:token|secret|passw|api.?key|authoriz|://).*$")
    return [Seed(text, partial(_with, {}, "text"), properties.redacts) for text in texts]


TARGETS = {
    seeds.__name__: seeds
    for seeds in (
        *(frontmatter, tools, permissions, matchers, shell, transcripts),
        *(manifests, servers, instructions, calls, evals, suites, config),
        *(baseline, cases, hook_output, conflicts, changes, secrets),
    )
}


def _hooks(handler, matcher="Bash", **settings):
    groups = [{"matcher": matcher, "hooks": [{"type": "command", "command": "true"} | handler]}]
    hooks = {"hooks": dict.fromkeys(("PreToolUse", "SessionStart", "SubagentStop", "Stop"), groups)}
    return PLUGIN | {
        ".claude/settings.json": json.dumps(hooks | settings),
        "p/hooks/hooks.json": json.dumps({"hooks": {"PostToolUse": groups}}, indent=2, ensure_ascii=False),
    }


def _with(files, path, text):
    return files | {path: text}


def _files(pattern):
    return [
        Seed(text, partial(_with, files, path))
        for files in _projects()
        for path, text in files.items()
        if re.search(pattern, path)
    ]


def _blocks(page, language):
    manual = (REPOSITORY / f"docs/{page}.md").read_text(encoding="utf-8")
    return re.findall(rf"(?s)```{language}\n(.*?)```", manual)


def _found(pattern):
    texts = (text for files in _projects() for text in files.values())
    return sorted({found for text in texts for found in re.findall(pattern, text)})


@cache
def _projects():
    """The conformance cases, the examples, and every rule's bad example."""
    cases = (REPOSITORY / "tests/lint/conformance.jsonl").read_bytes().splitlines()
    examples = (rule_docs.parse(rule).files for rule in all_rules().values())
    return [
        *(json.loads(case)["files"] for case in cases),
        *map(_read, sorted((REPOSITORY / "examples").glob("*/"))),
        *({file.path: file.text for file in files if file.role != "Good"} for files in examples),
    ]


def _read(folder):
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in paths}
