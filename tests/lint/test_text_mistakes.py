"""Paths, variables and names in a text that lead nowhere, each beside a twin that works."""

import pytest

from support.linting import agent, faults, markdown, rules_in, skill

ROOT = "CLAUDE_PLUGIN_ROOT"
KIT = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}', "kit/scripts/sort.sh": "#!/bin/sh\nsort\n"}
SERVER = {".mcp.json": '{"mcpServers": {"log-store": {"command": "store"}}}'}
HOME = {".zshrc": "", ".claude/rules/tests.md": "Test it.\n"}


def command(body, *fields, name="go"):
    return KIT | {f"kit/commands/{name}.md": markdown("description: Goes.", *fields, body=body + "\n")}


def step(code, language="bash"):
    return command(f"```{language}\n{code}\n```")


def script(code, name="run.sh", call="sh"):
    return step(f'{call} "${{{ROOT}}}/scripts/{name}"') | {f"kit/scripts/{name}": code + "\n"}


def worker(tools, body):
    return KIT | {"kit/agents/a.md": agent("a", f"tools: {tools}", body=body + "\n")}


def with_commands(body, *names):
    return {path: text for name in names for path, text in command("Go.", name=name).items()} | command(body)


def siblings(body):
    tidy = markdown("description: Tidies. Use when asked.")
    return {"skills/sort/SKILL.md": skill(body=body), "skills/tidy/SKILL.md": tidy}


CASES = {
    "a default": (
        "variable-unset",
        step(f'sh "${{{ROOT}:-.}}/scripts/sort.sh"'),
        step(f'sh "${{{ROOT}:-$HOME/kit}}/scripts/sort.sh"'),
    ),
    "an empty default": (
        "variable-unset",
        step(f'sh "${{{ROOT}:-}}/scripts/sort.sh"'),
        step(f'root="${{{ROOT}:-}}"'),
    ),
    "a demand": ("variable-unset", step(f'cd "${{{ROOT}:?}}"'), step(f'#!/bin/sh\ncd "${{{ROOT}:?}}"')),
    "no path": ("variable-unset", step(f'cd "${ROOT}"'), step(f'cd "${{{ROOT}}}"')),
    "a quote before the path": (
        "variable-unset",
        step(f'sh "${ROOT}"/scripts/sort.sh'),
        step(f'sh "${{{ROOT}}}"/scripts/sort.sh'),
    ),
    "a span to run": (
        "variable-unset",
        command(f"Run `echo ${ROOT}`."),
        command(f"Hooks can `echo ${ROOT}`."),
    ),
    "PowerShell": (
        "variable-unset",
        step(f"$root = $env:{ROOT}", "powershell"),
        step(f'$root = "${{{ROOT}}}"', "powershell"),
    ),
    "the session": (
        "variable-unset",
        step("ls $CLAUDE_SESSION_ID.log"),
        step("ls $CLAUDE_CODE_SESSION_ID.log"),
    ),
    "a shell script": (
        "variable-unset",
        script(f'sh "${ROOT}/scripts/sort.sh"'),
        script(f': "${{{ROOT}:=..}}"\nsh "${ROOT}/scripts/sort.sh"'),
    ),
    "a script that is handed it": (
        "variable-unset",
        script(f'import os\nos.environ["{ROOT}"]', "run.py", "python3"),
        script(f'import os\nos.environ["{ROOT}"]', "run.py", f'{ROOT}="${{{ROOT}}}" python3'),
    ),
    "a script that only writes it": (
        "variable-unset",
        script(f'cat "${{{ROOT}}}/scripts/sort.sh"'),
        script(f"echo '${{{ROOT}}}/scripts/sort.sh'"),
    ),
    "a bare name": (
        "script-not-on-path",
        step("sort.sh --all"),
        step("sort.sh --all") | {"kit/bin/sort.sh": "#!/bin/sh\n"},
    ),
    "a name after cd": ("script-not-on-path", step("sh ./sort.sh"), step("cd tools\nsh ./sort.sh")),
    "another skill's file": (
        "file-not-found",
        siblings("Read `../clean/SKILL.md` first."),
        siblings("Read `../tidy/SKILL.md` first."),
    ),
    "a personal file": (
        "config-path-not-found",
        HOME | {".claude/commands/go.md": "Read `~/.claude/rules/style.md`.\n"},
        HOME | {".claude/commands/go.md": "Read `.claude/rules/style.md` and `~/.claude/rules/tests.md`.\n"},
    ),
    "a short form of the prefix": (
        "call-wrong-prefix",
        with_commands("Run /k:up, then /k:down.", "up", "down"),
        with_commands("Run /k:up, then /k:down, then /k:out.", "up", "down"),
    ),
    "a subfolder for a prefix": (
        "call-wrong-prefix",
        with_commands("Run /git:push.", "git/push"),
        with_commands("Run /kit:git:push.", "git/push"),
    ),
    "a file to save": (
        "agent-lacks-tool",
        worker("Read", "Save the plan to `docs/plan.md`."),
        worker("Read, Bash", "Save the plan to `docs/plan.md`."),
    ),
    "a script to run": (
        "agent-lacks-tool",
        worker("Read", f"```sh\nsh ${{{ROOT}}}/scripts/sort.sh\n```"),
        worker("Read", "```sh\nsh deploy.sh\n```"),
    ),
    "every tool": (
        "agent-lacks-tool",
        worker("Read", "Use the Write tool."),
        worker('"*"', "Use the Write tool."),
    ),
    "a server's spelling": (
        "tool-without-server",
        SERVER | {".claude/commands/go.md": "Call `mcp__log_store_v2__find`.\n"},
        SERVER | {".claude/commands/go.md": "Call `mcp__log-store__find` or `mcp__logs__find`.\n"},
    ),
    "a question in the middle of a command": (
        "shell-may-fail",
        command("!`ask $ARGUMENTS --brief`", "argument-hint: <question>", "allowed-tools: Bash"),
        command('!`ask "$ARGUMENTS" --brief`', "argument-hint: <question>", "allowed-tools: Bash"),
    ),
    "a second description": (
        "unknown-key",
        KIT | {"kit/agents/a.md": agent("a", "when-to-use: After a commit.")},
        KIT | {"kit/agents/a.md": markdown("when-to-use: After a commit.")},
    ),
}


@pytest.mark.parametrize(("rule", "broken", "twin"), CASES.values(), ids=CASES)
def test_a_mistake_is_found_and_its_twin_is_quiet(rule, broken, twin, tmp_path):
    assert rules_in(tmp_path / "broken", broken) == [rule]
    assert rules_in(tmp_path / "twin", twin) == []


@pytest.mark.parametrize(
    "files",
    [
        step("# Do not count on $CLAUDE_SESSION_ID.\nls"),
        step(f'root=${ROOT}\n[ -n "$root" ] || root=$(find ~/.claude -name kit)'),
        script(f'. "$(dirname "$0")/env.sh"\nsh "${ROOT}/scripts/sort.sh"'),
        script(f'# Not os.environ["{ROOT}"].', "run.py", "python3"),
        command("Copy `sort.sh` into the project, then run `./sort.sh`."),
        command('!`ask "on \\"$ARGUMENTS\\""`', "argument-hint: <question>", "allowed-tools: Bash"),
        worker("Read", "Write your answer according to `style.md`."),
        worker("Read", "Save time by sticking to `main.py`."),
        worker("Read", f"Tell the user to run:\n\n```sh\nsh ${{{ROOT}}}/scripts/sort.sh\n```"),
    ],
)
def test_a_text_that_may_well_work_is_quiet(project, files):
    assert rules_in(project, files) == []


@pytest.mark.parametrize(
    ("files", "severity"),
    [
        (step(f'sh "${{{ROOT}:-}}/scripts/sort.sh"'), "error"),
        (step(f'root="${{{ROOT}:-/opt/kit}}"'), "warning"),
        (command(f"Run `echo ${ROOT}`."), "warning"),
    ],
)
def test_a_read_of_the_environment_is_an_error_only_where_it_must_fail(project, files, severity):
    assert [finding.severity for finding in faults(project, files)] == [severity]


def test_a_scripts_finding_stands_on_its_own_line(project):
    [finding] = faults(project, script(f'date\nsh "${ROOT}/scripts/sort.sh"'))
    assert (finding.path, finding.location.line) == (str(project / "kit/scripts/run.sh"), 2)
