import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillhone.claude.disk.workspace import Workspace
from skillhone.lint import edits
from skillhone.lint.config import Config
from skillhone.lint.linter import Linter
from skillhone.lint.registry import all_rules
from skillhone.lint.suppressions import suppress
from support.adoption import DEAD_LINK, DESCRIPTION, NEEDS_FORK, SKILL, rules_in, skill
from support.fixes import check_fixes, linter_at
from support.sandbox import write

FORK = "# skillhone: ignore[agent-needs-fork]"
LINK = "<!-- skillhone: ignore[file-not-found] -->"
LENIENT = "description: Maps the code. Use when: the user is new to it.\n"


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (skill(f"{FORK} on purpose\n\n# Why.\n{NEEDS_FORK}"), []),
        (skill(f"agent: Explore {FORK}\n"), []),
        (skill(f"{FORK}\nagent:\n  Explore\n"), []),
        (skill(f"{FORK}\nmodel: opus\n{NEEDS_FORK}"), ["suppression-unused", "agent-needs-fork"]),
        (skill("# skillhone: ignore-file[agent-*, file-not-found]\n" + NEEDS_FORK, DEAD_LINK), []),
        (skill(NEEDS_FORK, "Go.\n<!-- skillhone: ignore-file[agent-needs-fork] -->\n"), []),
        (skill(body=f"{LINK}\n\n{DEAD_LINK}"), []),
        (skill(body=f"{DEAD_LINK[:-1]} {LINK}\n"), []),
        (
            skill(body=f"<!-- skillhone: ignore[shell-*] -->\n```md\n\nSay\n!`ls`\n```\n{DEAD_LINK}"),
            ["file-not-found"],
        ),
        (skill(body=f"1. Start.\n\n    {LINK}\n    {DEAD_LINK}"), []),
        (skill(body=f"{LINK}\nGo.\n{DEAD_LINK}"), ["suppression-unused", "file-not-found"]),
        (
            skill(f"# skillhone: disable=agent-needs-fork\n{NEEDS_FORK}"),
            ["suppression-invalid", "agent-needs-fork"],
        ),
        (skill(f"{FORK}\n{FORK}\n{NEEDS_FORK}"), ["suppression-unused"]),
    ],
)
def test_a_comment_covers_what_it_stands_by(project, text, expected, save):
    assert rules_in(write(project, {SKILL: save(text)})) == expected


@pytest.mark.parametrize(
    ("fields", "body"),
    [
        ("", "Write:\n```\n<!-- {} -->\n```\n"),
        ("", "Write:\n~~~yaml\n# {}\n~~~\n"),
        ("", "Write `<!-- {} -->` there.\n"),
        ("", "Write:\n\n    <!-- {} -->\n"),
        ("", "# {}\n"),
        ("when_to_use: |\n  Write\n  # {}\n", "Go.\n"),
        ('when_to_use: "Write # {}"\n', "Go.\n"),
    ],
)
def test_an_example_of_a_comment_is_not_one(project, fields, body):
    text = skill(NEEDS_FORK + fields, body).format("skillhone: ignore-file[agent-needs-fork, nope]")
    assert rules_in(write(project, {SKILL: text})) == ["agent-needs-fork"]


def test_under_the_lenient_retry_only_a_comment_on_its_own_line_counts(project):
    assert rules_in(write(project, {SKILL: skill(f"{FORK}\n{NEEDS_FORK}", description=LENIENT)})) == []
    text = skill(f"agent: Explore {FORK}\n", description=LENIENT)
    assert {"comment-in-value", "agent-needs-fork"} <= set(rules_in(write(project, {SKILL: text})))


def test_a_mistyped_rule_gets_a_suggestion(project):
    write(project, {SKILL: skill("# skillhone: ignore[agent-need-fork]\n")})
    [finding] = linter_at(project, select=("suppression-*",)).check()
    assert (finding.severity, finding.location.column) == ("error", 21)
    assert "Did you mean `agent-needs-fork`?" in finding.message


def test_only_a_rule_that_ran_can_leave_a_comment_unused(project):
    write(project, {SKILL: skill(f"{FORK}\n{NEEDS_FORK}", f"Go. {LINK}\n")})
    assert rules_in(project, ignore=("file-not-found",)) == []
    assert check_fixes(project, "suppression-unused") == 1
    assert (project / SKILL).read_text() == skill(f"{FORK}\n{NEEDS_FORK}", "Go.\n")


def test_json_cannot_hold_a_comment(project):
    linter = linter_at(write(project, {".claude/settings.json": "{,}"}))
    [finding] = linter.check()
    assert suppress(linter.workspace.files.document(finding.path), finding) is None


FIELDS = [
    NEEDS_FORK,
    "name: Survey_It\n",
    "allowed-tools:\n- Raed\n- Bash\n",
    "disallowed-tools: >-\n  Read,\n  Wirte\n",
    "paths: [a,\n  ./b]\n",
    "model: 'gpt\n  four'\n",
    "argument-hint: [a] [b]\n",
    "when_to_use: |\n  Always\n",
]
BODY = [
    DEAD_LINK,
    "\n",
    "# Title\n",
    "```md\nRun !`make`\n```\n",
    "| a | [b](references/b.md) |\n",
    "Use $1 and $2",
]


@given(
    st.sampled_from(["", DESCRIPTION, LENIENT, None]),
    st.lists(st.sampled_from(FIELDS), unique=True, max_size=4),
    st.lists(st.sampled_from(BODY), unique=True, min_size=1),
    st.sampled_from(["\n", "\r\n"]),
)
def test_the_offered_comment_silences_its_finding_and_changes_nothing_else(
    tmp_path_factory, description, fields, body, newline
):
    root = tmp_path_factory.getbasetemp() / "unsaved"
    path = str(root / SKILL)
    text = "".join(body) if description is None else skill("".join(fields), "".join(body), description)

    def check(text):
        workspace = Workspace(root, {path: text})
        return workspace.file(path), Linter(workspace, Config()).check_file(workspace.file(path))

    file, findings = check(text.replace("\n", newline))
    for finding in findings:
        fix = suppress(file.document, finding)
        if fix is None:
            assert not file.document.frontmatter or all_rules()[finding.rule].broken
            continue
        changed, left = check(edits.apply(file.document.text, fix.edits))
        assert (changed.fields, changed.description) == (file.fields, file.description)
        assert [each.rule for each in left].count(finding.rule) < [f.rule for f in findings].count(
            finding.rule
        )
        assert [each.rule for each in left if each.rule != finding.rule] == [
            each.rule for each in findings if each.rule != finding.rule
        ]
