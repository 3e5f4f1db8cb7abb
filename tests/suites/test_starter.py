"""`skillhone suite --init`. That the real loader takes its case is tested with the runs."""

import pytest
import regress
from hypothesis import given
from hypothesis import strategies as st

from skillhone.claude.disk.frontmatter import parse_markdown
from skillhone.claude.disk.workspace import Workspace
from skillhone.suites.output_section import read_output
from skillhone.suites.starter import draft_case
from support.fixes import linter_at
from support.sandbox import write
from support.suites import PLUGIN, front

SKILL = "skills/changelog/SKILL.md"
SIX = "".join(
    f"### {number}. {name}\nText.\n"
    for number, name in enumerate(["Aim", "Scope", "C++", "Do", "Risks", "End"])
)


def skill_with(project, body):
    write(project, PLUGIN | {SKILL: front("description: Writes an entry.", body)})
    return Workspace(project).skills[0]


def fields(draft, name):
    return parse_markdown("", draft.files[f"graders/{name}.md"]).data


@pytest.mark.parametrize(
    ("body", "path", "sections"),
    [
        ("Be brief.", None, []),
        ("## Output\nSaved to out/report.md.\n## Next\nWrite `other.md`.", "out/report.md", []),
        ("## Output\r\nFrom `in.csv`, using `t.md`: `./out/<a name>.md`\r\n", "out/<a name>.md", []),
        ("Write it as references/format.md says.", None, []),
        (
            "## Output\n`r.md`, with the sections: Aim, Cost and Risks. Be brief.",
            "r.md",
            ["Aim", "Cost", "Risks"],
        ),
        ("## Output Format\n```\n# [Title]\n## Aim\n## Risks: [n]\n```\n## Next", None, ["Aim", "Risks"]),
        ("## Output\n- **Aim** - why\n- **Risks**: what", None, ["Aim", "Risks"]),
        (
            "1. **Write** to `a/$ARGUMENTS/r.md` with sections:\n   - **Aim** — a\n     - more\n   - Risks\n"
            "2. Stop\n\n## Output\nPresent a summary:\n- Totals",
            "a/$ARGUMENTS/r.md",
            ["Aim", "Risks"],
        ),
    ],
)
def test_what_a_skill_promises(body, path, sections, project):
    output = read_output(skill_with(project, body))
    assert (output.path, output.sections) == (path, sections)


def test_a_draft_is_flagged_until_its_prompt_is_filled_in(project, skillhone):
    write(project, PLUGIN)
    assert skillhone("suite", "--init", "changelog").returncode == 0
    assert sorted(path.name for path in project.glob("evals/changelog/graders/*")) == [
        "artifact.md",
        "fired.md",
        "quality.md",
    ]
    assert [each.rule for each in linter_at(project, select=("suite-*",)).check()] == ["suite-placeholder"]
    write(project, {"evals/changelog/prompt.md": "Record that we added CSV export."})
    assert linter_at(project, select=("suite-*",)).check() == []

    again = skillhone("suite", "--init", SKILL)
    assert (again.returncode, "exists already" in again.stderr) == (2, True)
    assert (project / "evals/changelog/prompt.md").read_text() == "Record that we added CSV export."


def test_a_long_artifact_is_checked_by_patterns(project):
    draft = draft_case(
        skill_with(project, f"## Output\n`a/{{name}}/r.md`, ending with the disclaimer.\n{SIX}")
    )
    assert fields(draft, "artifact")["path"] == "a/*/r.md"
    assert fields(draft, "facts")["target"] == {"source": "file", "path": "a/demo/r.md"}
    assert "Risks" not in draft.files["graders/quality.md"]
    structure = regress.Regex(fields(draft, "structure")["pattern"], "i")
    assert structure.find(SIX + "Disclaimer: not advice.")
    assert not structure.find(SIX)
    assert not structure.find(SIX.replace("### 4. Risks", "Risks") + "Disclaimer: not advice.")


def test_fired_matches_this_skill_only(project):
    fired = regress.Regex(fields(draft_case(skill_with(project, "")), "fired")["input_match"])
    inputs = [
        "notes:changelog",
        "changelog",
        "notes:changelog-old",
        "notes:old-changelog",
        'x","args":"changelog',
    ]
    assert [bool(fired.find(f'{{"skill":"{name}"}}')) for name in inputs] == [True, True, False, False, False]


@given(st.lists(st.text("aé -*`'\"\\:#[(<{$|.", min_size=1, max_size=12), max_size=7))
def test_any_output_section_gives_a_sound_draft(project, titles):
    body = "## Output\n`out/<x>.md`\n" + "".join(f"### {title}\n" for title in titles)
    draft = draft_case(skill_with(project, body), long=True)
    write(draft.folder, draft.files)
    assert {each.rule for each in linter_at(project, select=("suite-*",)).check()} == {"suite-placeholder"}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({".claude/skills/changelog/SKILL.md": "Text."}, "not in a plugin"),
        (PLUGIN | {SKILL: front("disable-model-invocation: true")}, "cannot pick"),
        ({f"{folder}/{path}": text for folder in "ab" for path, text in PLUGIN.items()}, "several skills"),
        ({}, "no skill here"),
    ],
)
def test_skills_that_get_no_draft(files, message, project, skillhone):
    write(project, files)
    result = skillhone("suite", "--init", "changelog")
    assert (result.returncode, message in result.stderr) == (2, True)
