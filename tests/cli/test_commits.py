"""The hook judges what is being committed: alone, under pre-commit and under prek."""

import json
import shutil

import pytest
import yaml

from support import sandbox
from support.git import IDENTITY, commit, git
from support.linting import markdown, skill
from support.sandbox import REPOSITORY, write

SETTINGS, SCRIPT, SKILL = ".claude/settings.json", "tools/guard.sh", ".claude/skills/triage/SKILL.md"
HOOK = {"type": "command", "command": f'"$CLAUDE_PROJECT_DIR"/{SCRIPT}'}
GUARDED = {
    SETTINGS: json.dumps({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [HOOK]}]}}),
    SCRIPT: "#!/bin/sh\nexit 0\n",
}
CUT = markdown("description: Reads #ops. Use when asked.")  # An error with a safe fix.
HOOKS = {hook["id"]: hook for hook in yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())}


def config(hook="skillhone", **options):
    """The published hook, run from this environment so that nothing has to be installed."""
    hooks = [HOOKS[hook] | {"language": "system"} | options]
    return {".pre-commit-config.yaml": json.dumps({"repos": [{"repo": "local", "hooks": hooks}]})}


class Repository:
    def __init__(self, folder, home, runner):
        self.folder, self.runner = folder, runner
        self.env = sandbox.clean_env(home, **IDENTITY)

    def start(self, files, hook="skillhone", **options):
        commit(self.folder, files | config(hook, **options))
        if self.runner == "git":
            write(self.folder, {".git/hooks/pre-commit": f"#!/bin/sh\nexec {HOOKS[hook]['entry']}\n"})
        else:
            assert self.run(self.runner, "install")[0] == 0

    def run(self, *command):
        done = sandbox.run(*command, cwd=self.folder, env=self.env)
        return done.returncode, done.stdout + done.stderr

    def stage(self, files):
        git(write(self.folder, files), "add", "--force", "--", *files)

    def commit(self, files=None, *options):
        if files:
            self.stage(files)
        return self.run("git", "commit", "--message", "Change", *options)


@pytest.fixture(params=["git", "pre-commit", "prek"])
def repository(request, project, home):
    return Repository(project, home, request.param)


@pytest.fixture(params=["pre-commit", "prek"])
def framework(request, project, home):
    return Repository(project, home, request.param)


def blocked(outcome, rule):
    return outcome[0] == 1 and f"[{rule}" in outcome[1]


def test_the_staged_text_counts(repository, project):
    repository.start({SKILL: skill()})
    repository.stage({SKILL: CUT})
    write(project, {SKILL: skill()})
    assert blocked(repository.commit(), "value-cut")
    repository.stage({SKILL: skill(body="More.\n")})
    write(project, {SKILL: CUT})
    assert repository.commit()[0] == 0
    assert blocked(repository.commit(None, "--all"), "value-cut")


def test_a_fix_stops_the_commit_until_it_is_staged(repository, project):
    repository.start({}, "skillhone-fix")
    status, output = repository.commit({SKILL: CUT})
    assert (status, "`git add`" in output) == (1, True)
    assert repository.commit(None, "--all")[0] == 0
    assert '"Reads #ops' in git(project, "show", f"HEAD:{SKILL}")


def test_a_script_has_to_be_added_with_its_run_bit(repository, project):
    repository.start({})
    write(project, GUARDED)
    assert blocked(repository.commit({SETTINGS: GUARDED[SETTINGS]}), "hook-script")
    git(project, "config", "core.fileMode", "false")
    git(project, "add", "--chmod=-x", SCRIPT)
    assert blocked(repository.commit(), "hook-")
    git(project, "add", "--chmod=+x", SCRIPT)
    assert repository.commit()[0] == 0


def test_the_target_of_a_link_is_checked_as_what_it_stands_for(repository, project):
    (project / ".claude").mkdir()
    (project / SETTINGS).symlink_to("../config/team.json")
    (project / ".claude/skills").symlink_to("../.agents/skills")
    repository.start({"config/team.json": "{}", ".agents/skills/triage/SKILL.md": skill()})
    status, output = repository.commit(
        {"config/team.json": '{"env": {},}', ".agents/skills/triage/SKILL.md": CUT}
    )
    assert (status, SETTINGS in output, output.count("[value-cut]")) == (1, True, 1)


def test_a_dangling_link(repository, project):
    repository.start({SKILL: skill()})
    (project / ".claude/skills/gone").symlink_to("../../nowhere")
    git(project, "add", "--all")
    status, output = repository.commit()
    assert (status, "nowhere" in output) == (1, True)


def test_a_submodule_that_drops_a_script(repository, project):
    commit(write(project / "tools", {"guard.sh": GUARDED[SCRIPT]}))
    repository.start({SETTINGS: GUARDED[SETTINGS]})
    assert repository.commit({SETTINGS: GUARDED[SETTINGS] + "\n"})[0] == 0
    (project / SCRIPT).unlink()
    commit(project / "tools")
    git(project, "add", "tools")
    write(project, GUARDED | {SETTINGS: GUARDED[SETTINGS] + "\n"})
    status, output = repository.commit()
    assert blocked((status, output), "hook-script")
    assert "Checked 1 settings file" in output


def test_a_submodule_that_is_not_checked_out_does_not_block(project, skillhone):
    catalog = {"name": "kit", "owner": {"name": "Kit"}, "plugins": [{"name": "a", "source": "./tools/a"}]}
    write(
        commit(project), {SETTINGS: GUARDED[SETTINGS], ".claude-plugin/marketplace.json": json.dumps(catalog)}
    )
    (project / ".claude/skills").symlink_to("../tools/skills")
    git(project, "add", "--all")
    assert "3 errors" in skillhone("check", "--staged").stdout
    git(project, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},tools")
    assert skillhone("check", "--staged").returncode == 0


def test_a_sparse_checkout_and_windows_line_endings_do_not_block(repository, project, skillhone):
    repository.start(GUARDED)
    git(project, "config", "core.autocrlf", "true")
    (project / SCRIPT).unlink()
    git(project, "checkout", "--", SCRIPT)
    assert b"\r\n" in (project / SCRIPT).read_bytes()
    assert skillhone("check").returncode == 0
    assert repository.commit({SETTINGS: GUARDED[SETTINGS] + " "})[0] == 0
    git(project, "sparse-checkout", "set", ".claude")
    assert not (project / SCRIPT).exists()
    assert repository.commit({SETTINGS: GUARDED[SETTINGS]})[0] == 0


@pytest.mark.parametrize("setting", ["false", "true"])
def test_a_committed_crlf_is_an_error_in_any_checkout(project, skillhone, setting):
    commit(project, GUARDED | {SCRIPT: "#!/bin/sh\r\nexit 0\r\n"})
    git(project, "config", "core.autocrlf", setting)
    assert "CRLF" in skillhone("check").stdout


def test_a_warning_is_shown_although_the_commit_passes(repository, project):
    notes = ".claude/skills/triage/references/notes.md"
    repository.start({SKILL: skill(body="Read [the notes](references/notes.md).\n"), notes: "Notes"})
    git(project, "rm", "--quiet", notes)
    status, output = repository.commit()
    assert (status, "[file-not-found]" in output) == (0, True)


def test_odd_names_and_unused_files_pass(repository):
    repository.start({})
    status, output = repository.commit({"-notes.md": "Notes", "--fix": "", f"tests/fixtures/a/{SKILL}": CUT})
    assert status == 0, output


def test_what_the_framework_excludes_is_neither_judged_nor_fixed(framework, project):
    framework.start(
        {f"vendor/{name}": text for name, text in GUARDED.items()}, "skillhone-fix", exclude="^vendor/"
    )
    git(project, "rm", "--quiet", f"vendor/{SCRIPT}")
    assert framework.commit({f"vendor/{SKILL}": CUT})[0] == 0
    assert (project / "vendor" / SKILL).read_text() == CUT


def test_a_hook_that_is_given_no_names_checks_what_is_staged(framework):
    framework.start({}, pass_filenames=False)
    assert blocked(framework.commit({SKILL: CUT}), "value-cut")


def test_a_copy_for_another_tool_is_no_overlap(framework):
    framework.start({SKILL: skill()}, "skillhone-overlap")
    assert framework.commit({".gemini/skills/sort/SKILL.md": skill()})[0] == 0
    assert framework.commit({".claude/skills/sort/SKILL.md": skill()})[0] == 1


def test_a_range_of_commits(framework, project):
    framework.start(GUARDED | {SKILL: CUT})
    (project / SCRIPT).unlink()
    commit(project)
    outcome = framework.run(framework.runner, "run", "--from-ref", "HEAD~", "--to-ref", "HEAD")
    assert blocked(outcome, "hook-script")
    assert not blocked(outcome, "value-cut")


def test_all_files_means_the_files_as_they_are(framework, project):
    framework.start({SKILL: skill()})
    write(project, {SKILL: CUT})
    assert blocked(framework.run(framework.runner, "run", "--all-files"), "value-cut")


def test_a_prek_project_answers_only_for_its_folder(project, home):
    workspace = Repository(project, home, "prek")
    write(project / "api", config())
    workspace.start({}, entry="true")
    assert workspace.commit({f"web/{SKILL}": CUT})[0] == 0
    assert blocked(workspace.commit({f"api/{SKILL}": CUT}), "value-cut")


def test_a_hook_that_changes_folder_in_a_linked_worktree(project, home, tmp_path):
    commit(project, {"sub/app.py": ""})
    write(project, {".git/hooks/pre-commit": "#!/bin/sh\ncd sub && skillhone check --staged\n"})
    git(project, "worktree", "add", "--quiet", tmp_path / "linked")
    assert blocked(Repository(tmp_path / "linked", home, "git").commit({SKILL: CUT}), "value-cut")


def test_the_staged_config_counts(project, skillhone):
    commit(project, {"skillhone.toml": ""})
    git(write(project, {SKILL: CUT}), "add", SKILL)
    write(project, {"skillhone.toml": 'ignore = ["value-cut"]'})
    assert skillhone("check", "--staged").returncode == 1


def test_the_repositorys_config_starts_no_program(project, skillhone, tmp_path):
    commit(project, GUARDED | {".gitattributes": "* filter=spy diff=spy\n", ".gitignore": "build/\n"})
    git(write(project, {SKILL: skill(), SCRIPT: "#!/bin/sh\r\n"}), "add", SKILL)
    spy = write(tmp_path, {"spy": f"#!/bin/sh\ntouch {tmp_path}/ran\n"}) / "spy"
    for name in ("core.fsmonitor", "filter.spy.clean", "diff.spy.textconv", "diff.external", "core.pager"):
        git(project, "config", name, spy)
    shutil.copy(spy, project / ".git/hooks/post-index-change")
    assert [skillhone("check").returncode, skillhone("check", "--staged").returncode] == [1, 0]
    assert not (tmp_path / "ran").exists()
    git(project, "status")
    assert (tmp_path / "ran").exists()
