import json
import shutil
from pathlib import Path

import pytest

from skillhone.base.errors import SkillhoneError
from skillhone.lint import registry
from skillhone.lint.baseline import write_baseline
from skillhone.lint.config import BASELINE_NAME
from skillhone.lint.config_search import load_config
from skillhone.lint.registry import all_rules
from support.adoption import DEAD_LINK, NEEDS_FORK, faults, rules_in, skill
from support.fixes import linter_at
from support.git import commit, git
from support.sandbox import write

SKILL = "ops/skills/survey/SKILL.md"
TEXT = skill(NEEDS_FORK + "allowed-tools: Read, Wirte\n", "List the modules.\n" + DEAD_LINK)


def accept(project, files):
    write(project, {"ops/.claude-plugin/plugin.json": '{"name": "ops"}'} | files)
    linter = linter_at(project)
    return write_baseline(str(project / BASELINE_NAME), linter.workspace, linter.check())


@pytest.fixture
def accepted(project):
    assert accept(project, {SKILL: TEXT}) == 3
    return project


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace("---\n", "---\nmodel: opus\n\n", 1).replace("List", "# Survey\n\nList"),
        TEXT.replace("first.", "before you start.").replace("Maps", "Charts").replace("Read,", "Grep, Read,"),
    ],
)
def test_old_findings_stay_hidden_through_edits(accepted, text):
    assert faults(write(accepted, {SKILL: text})) == []


def test_rewording_a_description_that_is_too_long_keeps_it_accepted(project):
    text = skill(description=f"description: {'Maps the code. ' * 120}\n")
    assert accept(project, {SKILL: text}) == 1
    assert faults(write(project, {SKILL: text.replace("Maps", "Use it when lost. Maps", 1)})) == []


@pytest.mark.parametrize(("old", "new"), [("ops", "plugins/tools"), ("ops/skills/survey", "ops/skills/map")])
def test_they_stay_hidden_when_a_folder_is_renamed(accepted, old, new):
    (accepted / new).parent.mkdir(exist_ok=True)
    (accepted / old).rename(accepted / new)
    [path] = accepted.rglob("SKILL.md")
    path.write_text(TEXT + "Then sum up.\n")
    linter = linter_at(accepted)
    assert [
        each for each in linter.check_file(linter.workspace.file(str(path))) if each.severity != "info"
    ] == []


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (TEXT.replace("guide.md", "other.md"), "file-not-found"),
        (TEXT.replace("Wirte", "Grpe"), "tool-unknown"),
        (TEXT.replace("Wirte", "Wirte, Grpe"), "tool-unknown"),
        (TEXT.replace("allowed-tools", "disallowed-tools"), "tool-unknown"),
    ],
)
def test_a_new_finding_of_an_accepted_rule_is_reported(accepted, text, rule):
    assert rules_in(write(accepted, {SKILL: text})) == [rule]


def test_one_accepted_placeholder_does_not_let_in_another(project):
    text = skill(body="!`python {baseDir}/run.py`\n", fields="allowed-tools: Bash\n")
    assert accept(project, {SKILL: text, "ops/skills/survey/run.py": ""}) == 1
    assert faults(project) == []
    assert len(faults(write(project, {SKILL: text + "!`python {baseDir}/run.py --again`\n"}))) == 1


def test_a_copy_is_new_even_after_the_original_has_moved(accepted):
    skills = accepted / "ops/skills"
    shutil.copytree(skills / "survey", skills / "copy")

    def copied():
        return [path for path, rule in faults(accepted) if rule != "description-duplicate"]

    assert set(copied()) == {"ops/skills/copy/SKILL.md"}
    (skills / "survey").rename(skills / "map")
    assert len(copied()) == 3


def test_a_new_skill_does_not_inherit_from_a_deleted_one(accepted):
    shutil.rmtree(accepted / "ops/skills/survey")
    write(accepted, {"ops/skills/audit/SKILL.md": TEXT.replace("Maps the code", "Audits the code")})
    assert len(faults(accepted)) == 3


def test_it_applies_to_unsaved_text(accepted):
    linter, path = linter_at(accepted), str(accepted / SKILL)
    linter.edit(path, TEXT.replace("List", "See [more](references/more.md).\nList"))
    [finding] = [each for each in linter.check_file(linter.workspace.file(path)) if each.severity != "info"]
    assert "more.md" in finding.message


def test_a_changed_baseline_is_a_changed_config(accepted):
    before = load_config(str(accepted))
    assert before == load_config(str(accepted))
    write_baseline(str(accepted / BASELINE_NAME), linter_at(accepted).workspace, [])
    assert before != load_config(str(accepted))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"version": 3}', "another version"),
        ("<<<<<<< HEAD", "cannot be read"),
        ("[]", "cannot be read"),
        ('{"version": 1, "files": {"a": 1}}', "cannot be read"),
    ],
)
def test_a_damaged_baseline_is_an_error(project, text, message):
    with pytest.raises(SkillhoneError, match=message):
        load_config(str(write(project, {BASELINE_NAME: text})))


@pytest.fixture
def reworded(monkeypatch):
    """Every rule says something else."""
    for name, rule in all_rules().items():

        def check(subject, config, original=rule.check):
            return [problem._replace(message="Ask `someone`.") for problem in original(subject, config)]

        monkeypatch.setitem(registry._RULES, name, rule._replace(check=check))


def test_rewording_a_message_voids_no_entry(accepted, reworded):
    assert faults(accepted) == []


def test_a_baseline_from_0_1_0_hides_the_same_findings(project, skillhone, request):
    stored = json.loads(Path(__file__).with_name("baseline-0.1.0.json").read_text())
    write(project, stored["files"] | {BASELINE_NAME: json.dumps(stored["baseline"])})
    assert len(faults(project, baseline=None)) >= 10
    assert faults(project) == []
    request.getfixturevalue("reworded")
    assert faults(project) == []
    text = stored["files"][SKILL]
    assert rules_in(write(project, {SKILL: text.replace("guide.md", "other.md")})) == ["file-not-found"]
    write(project, {SKILL: text})
    skillhone("check", "--prune-baseline")
    assert json.loads((project / BASELINE_NAME).read_text())["version"] == 2
    assert faults(project) == []


def test_personal_settings_are_recorded_only_if_git_tracks_them(project, skillhone):
    local = ".claude/settings.local.json"
    commit(project, {".gitignore": local, local: '{"env": {"PASSWORD": "hunter2"},}'})
    skillhone("check", "--write-baseline")
    assert json.loads((project / BASELINE_NAME).read_text())["files"] == {}
    git(project, "add", "--force", local)
    skillhone("check", "--write-baseline")
    assert list(json.loads((project / BASELINE_NAME).read_text())["files"]) == [local]


def test_a_baseline_that_is_named_and_missing_is_mentioned(project, skillhone):
    write(project, {"skillhone.toml": 'baseline = "ci/known.json"'})
    assert "ci/known.json does not exist" in skillhone("check").stdout
