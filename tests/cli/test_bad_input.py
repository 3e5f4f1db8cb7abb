"""Each gets a finding that names the file and the cause, and the run goes on."""

import json
import os

import pytest

from skillhone.cli import main
from skillhone.lint import registry
from skillhone.lint.registry import all_rules
from support.linting import markdown, skill
from support.sandbox import write

BAD = ".claude/skills/bad/SKILL.md"
SETTINGS = ".claude/settings.json"
OTHER = {".claude/skills/other/SKILL.md": skill("context: Fork")}
BOMB = [
    "a0: &a0 [x, x]",
    *(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]" for n in range(1, 30)),
    "allowed-tools: *a29",
]


def check(capsys):
    status = main.run(["check", "--format", "json"])
    findings = [
        each for each in json.loads(capsys.readouterr().out)["findings"] if each["severity"] != "info"
    ]
    assert status == 1
    assert "skill-value" in [each["rule"] for each in findings]
    [finding] = [each for each in findings if each["rule"] != "skill-value"]
    return finding["path"], finding["message"]


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        (BAD, skill().encode("utf-16"), "UTF-16"),
        (BAD, skill().encode("utf-16-le"), "UTF-16"),
        (SETTINGS, "{}".encode("utf-16"), "UTF-16"),
        (BAD, skill(body="x" * 1_000_000), "over the limit"),
        (BAD, markdown("a: " + "[" * 100_000 + "]" * 100_000), "nested"),
        (BAD, markdown("a:", " " + "- " * 100_000), "nested"),
        (BAD, markdown(*BOMB), "aliases"),
        (SETTINGS, "[" * 100_000 + "]" * 100_000, "nested"),
        (SETTINGS, '{"a":' * 500 + "1" + "}" * 500, "nested"),
        (SETTINGS, '{"a": ' + "9" * 10_000 + "}", "Invalid JSON"),
    ],
    ids=lambda value: value if len(value) < 30 and isinstance(value, str) else "",
)
def test_content(path, content, cause, project, capsys):
    write(project, OTHER | {path: content})
    where, message = check(capsys)
    assert where == path
    assert cause in message


@pytest.mark.parametrize("path", [BAD, SETTINGS, ".claude/agents/a.md"])
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: os.mkfifo(path), "not a regular file"),
        (lambda path: path.symlink_to("gone"), "does not exist"),
        (lambda path: path.symlink_to(path.name), "loops"),
    ],
)
def test_special_files(path, make, cause, project, capsys):
    (write(project, OTHER) / path).parent.mkdir(exist_ok=True)
    make(project / path)
    where, message = check(capsys)
    assert where == path
    assert cause in message


def test_a_dangling_link_to_a_skill_folder(project, capsys):
    (write(project, OTHER) / ".claude/skills/bad").symlink_to("../../gone")
    assert check(capsys)[0] == ".claude/skills/bad"


def test_an_unreadable_folder(project, capsys, monkeypatch):
    write(project, OTHER | {BAD: skill()})
    scandir = os.scandir

    # Root may read any folder, so a mode would not do.
    def refuse(path):
        if str(path).endswith("bad"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    where, message = check(capsys)
    assert where == ".claude/skills/bad"
    assert "permission denied" in message


def test_a_crash_in_a_rule_exits_2_and_names_the_rule_and_the_file(project, capsys, monkeypatch):
    write(project, OTHER)
    crashing = all_rules()["skill-value"]._replace(check=lambda file, config: 1 / 0)
    monkeypatch.setitem(registry._RULES, "skill-value", crashing)
    assert main.run(["check"]) == 2
    error = capsys.readouterr().err
    assert "skill-value" in error
    assert "other/SKILL.md" in error
