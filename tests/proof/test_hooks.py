"""Which hooks fire and which files are skipped, in our model and in the real Claude Code."""

import json

import pytest

from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.known.hooks import EVENTS
from skillhone.claude.known.settings import SETTINGS as SCHEMA
from skillhone.claude.known.settings import TOLERATED
from skillhone.claude.setup import handlers, matchers, settings
from skillhone.claude.setup.session import loss_of
from support.hooks import PLUGIN, SETTINGS, as_files, command, on
from support.linting import agent, faults, skill
from support.sandbox import clean_env, run_claude, write
from support.standin import call, say


@pytest.fixture
def session(project, home, standin):
    """Writes the files, has the model make these calls, and returns what Claude Code loaded."""

    def start(files, *arguments, calls=()):
        write(project, as_files(files))
        replies = [call(*each) for each in calls]
        standin.respond = lambda request: replies.pop(0) if replies else say("ok")
        options = ("--output-format", "stream-json", "--verbose", "--allowedTools", "Bash,Write,Read")
        result = run_claude("-p", "hi", *options, *arguments, cwd=project, env=clean_env(home, standin))
        return next(
            each for each in map(json.loads, result.stdout.splitlines()) if each.get("subtype") == "init"
        )

    return start


def mark(name, **more):
    return command(f'jq -r .tool_name >> "$CLAUDE_PROJECT_DIR/{name}.mark"', **more)


def marks(project):
    return {path.stem: set(path.read_text().split()) for path in project.glob("*.mark")}


def calls_in(project):
    return [
        ("Bash", {"command": "echo a | cat"}),
        ("Write", {"file_path": str(project / "a.py"), "content": "a"}),
        ("Read", {"file_path": str(project / "a.py")}),
    ]


MATCHERS = [
    *(
        "",
        "*",
        "**",
        " ",
        "Bash",
        "bash",
        "Bas",
        "Bash ",
        "Bash|",
        "Read, Write",
        "Read | Write",
        "Read Write",
    ),
    *(
        "Bash*",
        "Bash:*",
        "^Bas",
        "Bash(echo *)",
        "Bash(*)",
        "*.py",
        'tool == "Bash"',
        "Read, Write, mcp__x__.*",
    ),
    *(
        "(?i:bash)",
        "(?i)bash",
        "(?<t>Bash)",
        "(?P<t>Bash)",
        r"\ABash\Z",
        "Bash++",
        "^(?!Bash$).+",
        "MultiEdit",
    ),
]


def test_matchers_select_the_tools_that_we_say(session, project):
    groups = [{"matcher": matcher, "hooks": [mark(at)]} for at, matcher in enumerate(MATCHERS)]
    session({SETTINGS: {"hooks": {"PreToolUse": groups}}}, calls=calls_in(project))
    fired = {matcher: marks(project).get(str(at), set()) for at, matcher in enumerate(MATCHERS)}
    assert fired == {each: set(matchers.matching(each, ["Bash", "Write", "Read"])) for each in MATCHERS}
    assert unflagged(project) == set(marks(project))


CONDITIONS = [
    *(
        "",
        "Bash",
        "Bash()",
        "Bash(*)",
        "Bash(echo *)",
        "Bash(echo:*)",
        "Write(*.py)",
        "Read(/a.py)",
        "bash",
        "*",
    ),
    *("Ba*", "Bash(echo *) ", "Bash(echo * | cat)", "Bash(echo *|cat *)", "Bash(echo *) || Read", "echo *"),
    *("!Read", "Bash(!git *)", "Write(*.{py,ts})", "Read(a.py:*)", "Bash(command:echo*)", "Bash(echo .*)"),
]


def unflagged(project):
    """The numbers of the groups in which we find no fault."""
    file = Workspace(project).file(str(project / SETTINGS))
    places = [place for finding in faults(project) for place in (finding.location, *dict(finding.related))]
    starts = [place.span.start for place in places if place.path == file.path]
    return {
        str(handler.group.keys[-1])
        for handler in handlers.handlers(file)
        if not any(at in range(*file.document.span(handler.group.keys)) for at in starts)
    }


def test_the_conditions_that_we_accept_are_those_that_fire(session, project):
    groups = [{"hooks": [mark(at, **{"if": each})]} for at, each in enumerate(CONDITIONS)]
    session({SETTINGS: {"hooks": {"PreToolUse": groups}}}, calls=calls_in(project))
    assert unflagged(project) == set(marks(project))


def test_an_invalid_entry_on_another_event_loses_only_itself(session, project):
    fields = [
        {},
        {"timeout": 30.5},
        {"note": 1},
        {"timeout": "5"},
        {"once": "yes"},
        {"shell": "zsh"},
        {"if": None},
    ]
    groups = [
        {"hooks": [mark(at, **each) for at, each in enumerate(fields)]},
        {"matcher": 1, "hooks": [mark(9)]},
    ]
    session({SETTINGS: {"hooks": {"Stop": groups, "PreToolUse": None, "stop": [{"hooks": [mark(8)]}]}}})
    found = handlers.handlers(Workspace(project).file(str(project / SETTINGS)))
    assert set(marks(project)) == {str(each.keys[-1]) for each in found if not each.loss} == {"0", "1", "2"}


def test_commands_that_we_accept_start_their_script(session, project):
    body = 'touch "$CLAUDE_PROJECT_DIR/$1.mark"\n'
    scripts = {
        "ok.sh": "#!/bin/sh\n" + body,
        "crlf.sh": "#!/bin/sh\r\n" + body,
        "plain.sh": body,
        "bare.sh": body,
    }
    write(project, scripts)
    (project / "bare.sh").chmod(0o755)
    lines = [f'"$CLAUDE_PROJECT_DIR/{name}"' for name in (*scripts, "gone.sh")]
    lines += [
        'sh "$CLAUDE_PROJECT_DIR/plain.sh"',
        "'$CLAUDE_PROJECT_DIR/ok.sh'",
        '"${CLAUDE_PLUGIN_ROOT}/ok.sh"',
    ]
    programs = [f"${{CLAUDE_PROJECT_DIR}}/{name}" for name in scripts] + [
        "$CLAUDE_PROJECT_DIR/ok.sh",
        lines[0],
    ]
    made = [command(f"{line} {at}") for at, line in enumerate(lines)]
    made += [command(each, args=[str(at)]) for at, each in enumerate(programs, len(made))]
    session(
        {SETTINGS: {"hooks": {"PostToolUse": [{"hooks": [each]} for each in made]}}},
        calls=calls_in(project)[:1],
    )
    assert unflagged(project) == set(marks(project))


GROUPS = on("Stop")["Stop"]
HOOKS = [
    on("PreToolUse"),
    on("PreToolUse", command(timeout="5")),
    on("PermissionRequest", {"command": "true"}),
    on("Stop", {"command": "true"}),
    {"PreToolUse": [command()]},
    {"hooks": on("PreToolUse")},
    {"hooks": on("Stop")},
    {"Other": GROUPS[0]},
    [],
    GROUPS,
    "text",
]


@pytest.mark.parametrize(
    "written",
    [
        *({"hooks": each} for each in HOOKS),
        {"disabledHooks": on("PreToolUse")},
        {
            "PreToolUse": [],
            "Stop": GROUPS,
            "effortLevel": 1,
            "attribution": False,
            "env": {"A": 1},
            "other": 1,
        },
        {"cleanupPeriodDays": 1.5},
        {"statusLine": {"command": "true"}},
        {"enabledPlugins": {"a@b": "true"}},
    ],
    ids=json.dumps,
)
def test_which_settings_are_skipped(session, project, written):
    loaded = session({SETTINGS: {"permissions": {"deny": ["WebSearch"]}, **written}})
    assert settings.is_skipped(Workspace(project).file(str(project / SETTINGS))) == (
        "WebSearch" in loaded["tools"]
    )


@pytest.mark.parametrize("hooks", HOOKS, ids=json.dumps)
def test_which_plugins_and_agents_are_unloaded(session, project, hooks):
    plugin = {**PLUGIN, "skills/a/SKILL.md": skill(), "hooks/hooks.json": {"hooks": hooks}}
    files = {f"kit/{name}": each for name, each in plugin.items()}
    files[".claude/agents/b.md"] = agent("b", f"hooks: {json.dumps(hooks)}")
    loaded = session(files, "--plugin-dir", "kit")
    ours = {each.qualified_name for each in Workspace(project).components if not loss_of(each)}
    assert ours == {"kit:a", "b"}.intersection(loaded["slash_commands"] + loaded["agents"])


def test_claude_code_knows_each_of_our_events_and_settings(project, home):
    """A wrong value is reported only under a name that it knows."""
    keys = set(SCHEMA.fields) - {"hooks", "permissions", *TOLERATED}
    write(project, as_files({SETTINGS: {key: [[1]] for key in keys}}))
    write(
        project,
        as_files({".claude/settings.local.json": {"hooks": {each: [] for each in (*EVENTS, "Other")}}}),
    )
    report = run_claude("doctor", cwd=project, env=clean_env(home)).stdout
    assert [key for key in keys if f"› {key}" not in report] == []
    assert [event for event in (*EVENTS, "Other") if f"hooks.{event}" in report] == ["Other"]
