"""What the user has excluded is never rewritten, and what git tracks is never passed over."""

import os
import shutil

import pytest

from support import sandbox
from support.git import commit, git
from support.linting import markdown
from support.sandbox import write

SKILL = "vendor/skills/triage/SKILL.md"
CUT = markdown("description: Reads #ops. Use when asked.")


@pytest.mark.parametrize(
    "text",
    [
        '[tool]\nskillhone.exclude = ["vendor/"]',
        '[tool."skillhone"]\nexclude = ["vendor/"]',
        "[ 'tool' . skillhone ]\nexclude = ['vendor/']",
        '[tool]\nskillhone = { exclude = ["vendor/"] }',
        'tool = { skillhone = { exclude = ["vendor/"] } }',
    ],
)
def test_every_spelling_of_the_table(project, skillhone, text):
    write(project, {SKILL: CUT, "pyproject.toml": text})
    assert skillhone("check", "--fix").returncode == 0
    assert (project / SKILL).read_text() == CUT


def test_a_dependency_on_skillhone_is_no_config(project, skillhone):
    dependent = '[project]\ndependencies = ["skillhone"]'
    write(
        project, {SKILL: CUT, "vendor/pyproject.toml": dependent, "skillhone.toml": 'ignore = ["value-cut"]'}
    )
    assert skillhone("check", "vendor").returncode == 0


def test_gits_global_ignore_file(project, skillhone, home):
    write(commit(project), {SKILL: CUT})
    write(home, {".gitconfig": "[core]\nexcludesFile = ~/ignored\n", "ignored": "vendor/\n"})
    assert "1 git-ignored" in skillhone("check", "--fix").stdout
    assert (project / SKILL).read_text() == CUT
    assert skillhone("check", "vendor/skills").returncode == 1


def test_a_tracked_file_is_checked_although_a_pattern_matches_it(project, skillhone):
    write(commit(project, {SKILL: CUT}), {".gitignore": "vendor/\n", "vendor/skills/new/SKILL.md": CUT})
    assert skillhone("check").stdout.count("[value-cut]") == 1


def test_a_nested_repository_has_its_own_say(project, skillhone):
    git(write(commit(project) / "vendor", {".gitignore": "skills/\n"}), "init", "--quiet")
    write(project, {SKILL: CUT})
    assert skillhone("check").returncode == 0


@pytest.mark.parametrize(
    ("name", "text", "in_git"),
    [
        (".gitignore", "vendor/", True),
        (".gitignore", "vendor/", False),
        ("vendor/.gitignore", "skills/", True),
        (".git/info/exclude", "vendor/", True),
        ("pyproject.toml", '[tool.skillhone]\nexclude = ["vendor/"]', False),
    ],
)
def test_an_exclusion_that_cannot_be_read_stops_the_run(project, home, name, text, in_git):
    write(commit(project) if in_git else project, {SKILL: CUT, name: text})
    (project / name).chmod(0)
    # Root may read anything, until it gives up these capabilities.
    as_user = (
        [shutil.which("setpriv"), "--bounding-set=-dac_override,-dac_read_search"] if not os.getuid() else []
    )
    done = sandbox.run(
        *as_user, sandbox.SKILLHONE, "check", "--fix", cwd=project, env=sandbox.clean_env(home)
    )
    assert (done.returncode, name in done.stderr) == (2, True), done.stderr
    assert (project / SKILL).read_text() == CUT


@pytest.mark.parametrize("way", ["from above its config", "through a link"])
def test_no_fix_reaches_an_excluded_file(project, skillhone, way):
    if way == "through a link":
        write(project, {SKILL: CUT, "skillhone.toml": 'exclude = ["vendor/"]', ".claude/settings.json": "{}"})
        (project / ".claude/skills").symlink_to("../vendor/skills")
    else:
        write(project, {SKILL: CUT, "vendor/skillhone.toml": 'exclude = ["skills/"]'})
    assert "the config nearest to it excludes" in skillhone("check", "--fix").stdout
    assert (project / SKILL).read_text() == CUT
