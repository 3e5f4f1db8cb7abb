"""A commit answers for its own files and for what it breaks, and for nothing else."""

import json

import pytest

from support.git import commit, git
from support.linting import agent, markdown, skill
from support.sandbox import write

SCRIPT = ".claude/hooks/guard.sh"
HOOK = {"type": "command", "command": '"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh'}
SETTINGS = ".claude/settings.json"
AGENT = ".claude/agents/auditor.md"
TRIAGE = ".claude/skills/triage/SKILL.md"
FILES = {
    SETTINGS: json.dumps({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [HOOK]}]}}),
    SCRIPT: "#!/bin/sh\nexit 0\n",
    TRIAGE: skill(),
    AGENT: agent("auditor", "skills: [triage]", "memory: true"),
    ".claude/commands/old.md": "Explain $1.\n",
    "src/app.py": "",
}


@pytest.fixture
def staged(skillhone, project):
    commit(project, FILES)

    def check(files=None, cwd=project):
        write(project, files or {})
        git(project, "add", "--all")
        done = skillhone("check", "--staged", "--format", "json", cwd=cwd)
        findings = json.loads(done.stdout)["findings"]
        return [(each["path"], each["rule"]) for each in findings if each["severity"] != "info"]

    return check


def test_old_findings_in_untouched_files_do_not_block(staged):
    assert staged({TRIAGE: skill(body="New words.\n"), "src/app.py": "print()"}) == []


def test_a_staged_file_answers_for_all_its_findings(staged):
    assert staged({AGENT: FILES[AGENT] + "More.\n"}) == [(AGENT, "agent-value")]


def test_deleting_a_script_that_a_hook_runs(staged, project):
    (project / SCRIPT).unlink()
    assert [path for path, _ in staged(cwd=project / "src")] == ["../" + SETTINGS]


def test_taking_the_run_bit_from_it(staged, project):
    (project / SCRIPT).chmod(0o644)
    assert [path for path, _ in staged()] == [SETTINGS]


def test_renaming_a_skill_that_an_agent_preloads(staged, project):
    (project / TRIAGE).parent.rename(project / ".claude/skills/sort-logs")
    assert staged() == [(AGENT, "preload-not-found")]


def test_hiding_it(staged):
    assert staged({TRIAGE: skill("disable-model-invocation: true")}) == [(AGENT, "preload-not-found")]


def test_adding_a_skill_that_hides_a_command(staged):
    new = {".claude/skills/old/SKILL.md": markdown("description: Lists old logs.")}
    assert staged(new) == [(".claude/commands/old.md", "skill-duplicate")]


def test_an_overflow_blocks_only_the_commit_that_starts_it(staged, project):
    def long(number):
        return {f".claude/skills/a{number:02}/SKILL.md": markdown(f"description: {number} " + "x" * 1400)}

    commit(project, {path: text for number in range(2, 18) for path, text in long(number).items()})
    assert [rule for _, rule in staged(long(1))] == ["listing-overflow"]
    commit(project)
    assert staged(long(0)) == []


def test_the_first_commit(skillhone, project):
    git(write(project, FILES), "init", "--quiet")
    git(project, "add", "--all")
    assert skillhone("check", "--staged").returncode == 1


def test_outside_a_repository(skillhone):
    done = skillhone("check", "--staged")
    assert done.returncode == 2
    assert "not a git repository" in done.stderr


def test_a_scaffold_script_answers_to_its_case(staged, project):
    case = (
        "schema_version: '1.1'\nname: a\ncontext: {scaffold_script: setup.sh}\nexecution: {prompt: Hello}\n"
    )
    case += "graders: [{name: said, type: regex, pattern: hi}]\n"
    script = "kit/evals/a/setup.sh"
    files = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}', "kit/evals/a/case.yaml": case}
    commit(project, files | {script: "#!/bin/sh\ntouch a\n"})
    assert staged({script: "#!/bin/sh\r\ntouch a\r\n"}) == [("kit/evals/a/case.yaml", "suite-scaffold")]


def test_renaming_a_workflow_breaks_a_reference_to_it(staged, project):
    script = "export const meta = {name: 'count', description: 'Counts.'}\n"
    plugin = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}', "kit/workflows/a.js": script}
    commit(project, plugin | {"kit/commands/go.md": skill(body="Run /kit:count.\n")})
    renamed = {"kit/workflows/a.js": script.replace("'count'", "'tally'")}
    assert staged(renamed) == [("kit/commands/go.md", "reference-not-found")]


def test_it_says_when_nothing_is_staged(skillhone, project):
    commit(project, FILES)
    done = skillhone("check", "--staged")
    assert done.returncode == 0
    assert "Nothing is staged." in done.stdout
