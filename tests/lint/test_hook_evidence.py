"""Hooks and inline commands: one finding for a cause, and none where something makes up for the mistake."""

import pytest

from skillhone.lint.folding import folded
from support.hooks import PLUGIN, SETTINGS, as_files, command, on
from support.linting import faults, rules_in, skill

ROOT = "${CLAUDE_PLUGIN_ROOT}"
HOOKS, SKILL, OWN_SKILL = "hooks/hooks.json", "skills/tidy/SKILL.md", ".claude/skills/tidy/SKILL.md"


@pytest.mark.parametrize(("folder", "count"), [("gone", 1), ("hooks", 2)])
def test_a_missing_folder_is_one_finding(project, folder, count):
    hooks = on("Stop", *(command(f'sh "{ROOT}/{folder}/{name}.sh"') for name in "ab"))
    assert len(folded(faults(project / "kit", as_files(PLUGIN | {HOOKS: {"hooks": hooks}})))) == count


@pytest.mark.parametrize(("other", "count"), [("cat /dev/stdin | wc", 1), ("date >/dev/stderr", 2)])
def test_one_mistake_in_several_commands_of_a_file_is_one_finding(project, other, count):
    hooks = on("Stop", command("cat /dev/stdin >log"), command(other))
    assert rules_in(project, as_files(in_settings(hooks))) == ["hook-stream-path"] * count


def in_settings(hooks, **files):
    return {SETTINGS: {"hooks": hooks}, **files}


def guard(line):
    script = "if jq -r .tool_input.command | grep -q drop; then exit 1; fi\n"
    return in_settings(on("PreToolUse", command(line.format('sh "$CLAUDE_PROJECT_DIR/ask"'))), ask=script)


def two_groups(dead, line):
    groups = [{"matcher": dead, "hooks": [command()]}, {"matcher": "Bash", "hooks": [command(line)]}]
    return in_settings({"PreToolUse": groups})


def cloned_to(folder):
    hooks = on("Stop", command("sh ~/tools/kit/hooks/end.sh"))
    readme = f"git clone https://example.com/kit {folder}\n"
    return PLUGIN | {HOOKS: {"hooks": hooks}, "hooks/end.sh": "make\n", "README.md": readme}


def in_plugin(body, **files):
    return PLUGIN | {SKILL: skill(body=body), "codes.txt": "E1\n", **files}


def block(text):
    return in_plugin(f"```sh\n{text}\n```\n")


def by_script(text):
    return in_plugin(f"```sh\nsh {ROOT}/run.sh\n```\n", **{"run.sh": text})


def in_mode(mode):
    return {OWN_SKILL: skill(body="!`mkdir out`\n"), SETTINGS: {"permissions": {"defaultMode": mode}}}


def launcher(name):
    line = f'if [ -d /c ]; then "$CLAUDE_PROJECT_DIR/{name}"; else make; fi'
    return in_settings(on("Stop", command(line)))


def reads(name):
    return {
        OWN_SKILL: skill(body=f"!`cat {name}`\n\nIf that is empty, ask.\n"),
        "a.md": "A",
    }


TRIED = 'if [ -f "${CLAUDE_PLUGIN_ROOT:-}/codes.txt" ]; then make\n'
CODES = "cat $CLAUDE_PLUGIN_ROOT/codes.txt"
# Each has what makes the files, a value for which the rule speaks, and one for which it is quiet.
TWINS = [
    ("hook-matcher-ignored", lambda text: in_settings(on("Stop", matcher=text)), "Edit", "stop"),
    ("hook-matcher-dead", lambda line: two_groups("bash", line), "make other", "make check"),
    ("hook-matcher-dead", lambda line: two_groups("Bash(git *)", line), "make other", "make check"),
    ("hook-cannot-block", guard, "{}", "if {}; then make; fi"),
    ("hook-cannot-block", guard, "{} || true", "{} || make"),
    ("hook-cannot-block", guard, "{} || echo failed", "{} || {{ echo failed >&2; exit 2; }}"),
    ("hook-cannot-block", guard, "{} || true; exit 0", "{} || exit 2"),
    ("hook-relative-script", cloned_to, "~/tools/kit-old", "~/tools/kit"),
    ("hook-script-missing", launcher, "check.sh", "check.exe"),
    (
        "hook-script-missing",
        lambda folder: in_settings(on("Stop", command(f"cd '{folder}' && python3 check.py"))),
        "app",
        "D:/app",
    ),
    ("shell-may-fail", reads, "notes", "a.md"),
    ("shell-not-allowed", in_mode, "default", "bypassPermissions"),
    ("variable-unset", block, TRIED + "fi", TRIED + "elif [ -f codes.txt ]; then make; fi"),
    ("variable-unset", block, CODES, "CLAUDE_PLUGIN_ROOT=~/kit\n" + CODES),
    ("variable-unset", by_script, f"echo 'Try:'\n{CODES}\n", f"echo 'Try:\n{CODES}\n'\n"),
]


@pytest.mark.parametrize(("rule", "files", "wrong", "harmless"), TWINS)
def test_a_rule_is_quiet_where_nothing_is_lost(project, rule, files, wrong, harmless):
    assert rule in rules_in(project, as_files(files(wrong)))
    assert rule not in rules_in(project, as_files(files(harmless)))


def test_missing_braces_are_not_also_a_missing_permission(project):
    text = skill(f"allowed-tools: Bash(sh {ROOT}/run.sh)", body="!`sh $CLAUDE_PLUGIN_ROOT/run.sh`\n")
    assert rules_in(project / "kit", PLUGIN | {SKILL: text, "run.sh": "make\n"}) == ["variable-unset"]
