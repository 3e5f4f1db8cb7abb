"""`skillhone try`, as a user runs it."""

import json

import pytest

from support import guarded
from support.git import commit
from support.hooks import PLUGIN, SETTINGS, command, on
from support.sandbox import write


@pytest.fixture
def tried(skillhone):
    def run(*arguments, **options):
        done = skillhone("try", *arguments, "--format", "json", **options)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)

    return run


def with_hooks(project, event, *handlers, **group):
    write(project, {SETTINGS: json.dumps({"hooks": on(event, *handlers, **group)})})


def test_a_denied_call_names_its_rule_and_the_spellings_that_get_through(project, tried):
    write(project, guarded.FILES)
    report = tried("Bash(git push --force)", "--run-hooks")
    assert report["decision"] == "deny"
    assert report["rule"] == {"text": "Bash(git push --force*)", "list": "deny", "path": SETTINGS, "line": 7}
    through = {other["call"] for other in report["respellings"] if other["decision"] != "deny"}
    assert through == {
        "Bash(git push -f)",
        "Bash(git push origin main --force)",
        "Bash(git -C . push --force)",
        "Bash(bash -c 'git push --force')",
    }


def test_nothing_runs_without_the_flag_and_the_call_never_does(project, tried):
    write(project, guarded.FILES)
    report = tried("Bash(git init made)")
    assert (report["decision"], report["without_hooks"]) == ("unknown", "allow")
    assert [hook["ran"] for hook in report["hooks"]] == [False]
    assert not (project / "ran").exists()
    assert tried("Bash(git init made)", "--run-hooks")["decision"] == "allow"
    assert (project / "ran").exists() and not (project / "made").exists()


def test_the_text_explains_each_part_and_output_without_effect(project, skillhone):
    write(project, guarded.FILES)
    text = skillhone("try", "Bash(make && git reset --hard)", "--run-hooks").stdout
    assert text.startswith("ask  Bash(make && git reset --hard)\n  No rule allows `make`.\n")
    assert f"  allow  git reset --hard  (Bash(git *), {SETTINGS}:4)\n" in text
    assert "    stdout| checking\n" in text and "Stdout holds other text beside the JSON" in text


@pytest.mark.parametrize(("commands", "most"), [(200, 40), (2_000, 0)])
def test_a_long_command_gets_few_other_spellings(project, tried, commands, most):
    write(project, {SETTINGS: '{"permissions": {"deny": ["Bash(rm *)"]}}'})
    report = tried(f"Bash({'rm a; ' * commands})")
    assert report["decision"] == "deny" and len(report["respellings"]) <= most


def test_a_relative_path_starts_at_the_project(project, tried):
    write(project, {SETTINGS: '{"permissions": {"deny": ["Edit(/dist/**)"]}}', "src/a.py": ""})
    report = tried("Write", "--input", '{"file_path": "dist/a.js", "content": ""}', cwd=project / "src")
    assert (report["decision"], report["input"]["tool_input"]["file_path"]) == (
        "deny",
        f"{project}/dist/a.js",
    )


def test_a_skipped_file_denies_nothing(project, tried):
    write(project, {SETTINGS: '{"permissions": {"deny": ["Bash(ls *)"]},}'})
    report = tried("Bash(ls)")
    assert report["decision"] == "allow" and "skips .claude/settings.json" in report["notes"][0]


def test_a_sandbox_leaves_only_the_rules_certain(project, tried):
    write(project, {SETTINGS: '{"sandbox": {"enabled": true}, "permissions": {"deny": ["Bash(rm *)"]}}'})
    assert [tried(call)["decision"] for call in ("Bash(make)", "Bash(rm a)")] == ["unknown", "deny"]


def test_personal_rules_count_only_with_installed(project, home, tried):
    write(home, {SETTINGS: '{"permissions": {"deny": ["Bash(ls *)"]}}'})
    assert [tried("Bash(ls)", *more)["decision"] for more in ([], ["--installed"])] == ["allow", "deny"]


def test_a_hook_that_needs_a_model_or_the_network_is_named_and_not_run(project, tried, standin):
    with_hooks(
        project, "PreToolUse", {"type": "http", "url": standin.url}, {"type": "prompt", "prompt": "Safe?"}
    )
    report = tried("Bash(ls)", "--run-hooks")
    assert (report["decision"], standin.requests) == ("unknown", [])
    assert [hook["notes"] for hook in report["hooks"]] == [
        ["It needs the network, so it was not run."],
        ["It needs a model, so it was not run."],
    ]


def test_input_amends_an_events_payload(project, tried):
    with_hooks(project, "SessionStart", command("cat"), matcher="compact")
    assert (
        "does not match `startup`"
        in tried("--event", "SessionStart", "--run-hooks")["other_hooks"][0]["why_not"]
    )
    report = tried("--event", "SessionStart", "--input", '{"source": "compact"}', "--run-hooks")
    assert json.loads(report["hooks"][0]["stdout"])["source"] == "compact"


def test_who_is_told_what(project, tried):
    with_hooks(project, "UserPromptSubmit", command("echo Frozen."), command("echo No secrets. >&2; exit 2"))
    report = tried("--event", "UserPromptSubmit", "--run-hooks")
    assert (report["decision"], report["tells_claude"], report["tells_user"]) == ("deny", [], ["No secrets."])


def test_a_failed_call_fires_another_event(project, tried):
    with_hooks(project, "PostToolUse", command("true"), matcher="Bash")
    report = tried("Bash(cat gone)", "--event", "PostToolUseFailure", "--run-hooks")
    assert report["hooks"] == [] and "PostToolUse has 1 hook" in report["notes"][0]


def test_a_plugins_hook_finds_only_what_an_install_has(project, tried):
    listing = command(
        'ls "$CLAUDE_PLUGIN_ROOT"; basename "$CLAUDE_PLUGIN_ROOT"; ls; touch "$CLAUDE_PLUGIN_ROOT/x"'
    )
    files = PLUGIN | {
        "hooks/hooks.json": json.dumps({"hooks": on("SessionStart", listing)}),
        ".gitignore": "dist",
    }
    write(commit(project, files), {"dist/built.js": "", "new.sh": ""})
    (project / "shared").symlink_to(project.parent)
    assert tried("--event", "SessionStart", "--run-hooks")["tells_claude"] == ["hooks\nnew.sh\nunknown"]
    assert not (project / "x").exists()


def test_a_hooks_output_cannot_drive_the_terminal(project, skillhone):
    with_hooks(project, "PreToolUse", command(r"printf '\033[2Jhi\377' >&2; exit 2"))
    done = skillhone("try", "Bash(ls)", "--run-hooks")
    assert "[2Jhi" in done.stdout and "\x1b" not in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name a call"),
        (["git push"], "is not a call"),
        (["Bash"], "needs its `command`"),
        (["bash(ls)"], "Did you mean `Bash`?"),
        (["Bash", "--input", "[1]"], "give a JSON object"),
        (["--event", "Sessionstart"], "Did you mean `SessionStart`?"),
        (["Bash(ls)", "--event", "Stop"], "Stop is not about a tool call"),
        (["Bash(ls)", "--skill", "gone"], "no skill here is named `gone`"),
        (["Bash(ls)", "--plugin", "."], "is not a plugin"),
    ],
)
def test_a_mistake_is_refused(skillhone, arguments, message):
    done = skillhone("try", *arguments)
    assert done.returncode == 2 and message in done.stderr
