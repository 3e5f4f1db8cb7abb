"""Every command in the places where people run it: odd names, pipes, folders that cannot be written."""

import errno
import json
import os
import signal
import subprocess
import time

import pytest

from skillhone.base import atomic
from skillhone.cli import main
from skillhone.suites import saved
from support import overlap, sandbox
from support.routing import claude_processes, evals, marketplace, obey, skill
from support.standin import say
from support.suites import RESULTS
from support.transcripts import Thread, save_session

NOT_UTF8 = os.fsdecode(b"caf\xe9")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["chek"], "Did you mean `check`?"),
        (["."], "Did you mean `skillhone check .`?"),
        *(([name, "gone"], "gone: no such file or folder") for name in ("check", "show", "routing")),
        (["which", "x", "--plugins-dir", "gone"], "gone: no such file or folder"),
        (["which", "x", "--limit", "1.5"], "a whole number of 0 or more"),
        (["routing", "--threshold", "nan"], "a number from 0 to 100"),
        (["routing", "-o", "out/"], "not a folder"),
        (["suite"], "no plugin here has an eval suite"),
    ],
)
def test_mistakes(arguments, said, skillhone):
    done = skillhone(*arguments)
    assert done.returncode == 2
    assert said in done.stderr


@pytest.mark.parametrize("command", ["check --info", "show", "routing", "suite --dry"])
def test_a_path_through_a_link_to_the_working_directory(command, project, skillhone, tmp_path):
    marketplace(project)
    (tmp_path / "link").symlink_to(project)
    direct = skillhone(*command.split(), "plugins/a")
    assert skillhone(*command.split(), tmp_path / "link/plugins/a").stdout == direct.stdout != ""


@pytest.mark.parametrize("folder", ["plugins", "ours"])
def test_plugins_without_manifests_are_plugins(folder, project, skillhone, standin):
    for plugin in ("git-a", "git-b", "chat"):
        sandbox.write(project, {f"{folder}/{plugin}/skills/send/SKILL.md": skill(f"Sends with {plugin}")})
    sandbox.write(project, {f"{folder}/git-a/skills/send/evals/evals.json": evals(["Q use git-a:send"])})
    standin.respond = obey
    done = skillhone("routing", "--plugins-dir", folder, "--plugin=git-a", "--format=json", standin=standin)
    assert [(c["skill"], c["outcome"]) for c in json.loads(done.stdout)["cases"]] == [("git-a:send", "pass")]
    assert "- chat:send: Sends with chat" in standin.requests[-1].text
    plan = json.loads(skillhone("overlap", "--plugins-dir", folder, "--plugin=git-*", "--dry-run").stdout)
    assert plan["pairs"] == [[f"{folder}/git-a/skills/send", f"{folder}/git-b/skills/send"]]


@pytest.mark.parametrize("glob", ["a", "renamed"])
def test_a_plugin_is_chosen_by_its_name_or_its_folder(glob, project, skillhone):
    marketplace(project)
    (project / "plugins/a").rename(project / "plugins/renamed")
    [result] = json.loads(skillhone("which", "deploy", "--plugin", glob, "--format=json").stdout)["results"]
    assert [each["name"] for each in result["skills"]] == ["a:deploy"]


def test_the_report_after_a_run_of_some_cases(project, skillhone):
    saved.save(project / saved.FOLDER, "notes", (RESULTS / "auth-failed.json").read_bytes())
    done = skillhone("suite", "--report")
    assert done.returncode == 0
    assert "the whole suite has not run; this is `--case stays-quiet`" in done.stdout


def test_help_is_a_command(skillhone):
    assert skillhone("help", "which").stdout == skillhone("which", "--help").stdout != ""


def test_a_crash_is_not_taken_for_findings(monkeypatch, capsys):
    monkeypatch.setattr(main, "run", lambda argv: 1 / 0)
    assert main.main() == 2
    assert "ZeroDivisionError" in capsys.readouterr().err


def test_a_refused_write_names_the_file_and_not_its_draft(project, monkeypatch, capsys):
    def refuse(path, mode, opener):
        raise PermissionError(errno.EACCES, "Permission denied", path)

    marketplace(project)
    monkeypatch.setattr(atomic, "open", refuse, raising=False)
    assert main.run(["routing", "--write-cases", "cases.yaml"]) == 2
    assert capsys.readouterr().err == "skillhone: cases.yaml: permission denied\n"


@pytest.mark.parametrize("command", ["show", "routing", "suite --dry", "which deploy"])
def test_an_unreadable_folder_is_named(command, project, monkeypatch, capsys):
    def scandir(path, real=os.scandir):
        if path == str(project / "plugins/b/skills"):
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return real(path)

    marketplace(project)
    monkeypatch.setattr(os, "scandir", scandir)
    monkeypatch.setattr("gc.disable", lambda: None)
    main.run(command.split())
    assert "plugins/b/skills is left out: permission denied" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["overlap --offline", "routing --format json"])
def test_the_report_is_written_after_a_closed_pipe(command, project, home):
    marketplace(project)
    reader, writer = os.pipe()
    os.close(reader)
    arguments = [sandbox.SKILLHONE, *command.split(), "-o", "report.json"]
    done = subprocess.run(arguments, stdout=writer, env=sandbox.clean_env(home, PYTHONUNBUFFERED="1"))
    os.close(writer)
    assert done.returncode == 141
    assert json.loads((project / "report.json").read_text())


def test_routing_in_a_folder_whose_name_is_not_utf8(project, skillhone, standin):
    marketplace(project / NOT_UTF8, a=evals(["Q use a:deploy"]))
    standin.respond = obey
    for cached in (False, True):
        done = skillhone("routing", "--plugin=a", "--format=json", standin=standin, cwd=project / NOT_UTF8)
        assert [(c["outcome"], c["cached"]) for c in json.loads(done.stdout)["cases"]] == [("pass", cached)]


def test_a_transcript_beside_an_agent_whose_file_name_is_not_utf8(project, skillhone):
    sandbox.write(project, {f".claude/agents/{NOT_UTF8}.md": "---\nname: w\ndescription: x\n---\n"})
    save_session(project, Thread("w"))
    [agent] = json.loads(skillhone("transcript", "--last").stdout)["agents"]
    assert agent["path"] == ".claude/agents/caf?.md"


def test_routing_spends_nothing_that_it_cannot_keep(project, skillhone, standin):
    marketplace(project, a=evals(["Q use a:deploy"]))
    (project / "file").touch()
    done = skillhone("routing", "--plugin=a", standin=standin, env={"SKILLHONE_CACHE_DIR": "file"})
    assert (done.returncode, standin.requests) == (2, [])
    assert "Set SKILLHONE_CACHE_DIR" in done.stderr


def test_a_terminated_overlap_run_leaves_no_claude_code(project, home, standin):
    overlap.marketplace(project)
    standin.respond = lambda request: say("late", delay=600)
    env = sandbox.clean_env(home, ANTHROPIC_BASE_URL=standin.url, CLAUDE_CODE_OAUTH_TOKEN="fake-token")
    with subprocess.Popen([sandbox.SKILLHONE, "overlap"], env=env) as process:
        while not standin.requests and process.poll() is None:
            time.sleep(0.02)
        process.terminate()
        assert process.wait(20) == 128 + signal.SIGTERM
    assert not claude_processes(home)
