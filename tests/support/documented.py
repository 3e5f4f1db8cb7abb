"""Runs each `skillhone` line of the docs and of `--help`, today's and 0.1.0's, in the example marketplace.

Usage: python -m support.documented BIN_FOLDER SCRATCH. It prints {line: [exit code, stderr]} as JSON.
It is a program so that it, and its stand-in, can be started in a loopback-only network.
"""

import json
import os
import re
import shutil
import sys
from pathlib import Path

from skillhone.cli.main import COMMANDS
from support import overlap, sandbox
from support.git import commit, git
from support.sandbox import REPOSITORY
from support.standin import StandIn, call, say

SESSION = "fb6f03fb-0000-4000-8000-00000000000"


def shell_lines(page):
    blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", page.read_text("utf-8"))
    return [line for block in blocks for line in block.replace("\\\n", " ").splitlines()]


def readme_session():
    """Each command of the README's example, with the output that it shows."""
    [block] = re.findall(r"(?ms)^```console\n(.*?)^```", (REPOSITORY / "README.md").read_text("utf-8"))
    return [step.split("\n", 1) for step in re.split(r"(?m)^\$ ", block)[1:]]


def install_lines(repository):
    """The code in docs/install.md, with a local repository and its commit in place of the address."""
    page = (REPOSITORY / "docs/install.md").read_text("utf-8")
    page = page.replace("https://github.com/OWNER/skillhone", f"file://localhost{repository}")
    page = page.replace("COMMIT", git(repository, "rev-parse", "HEAD").strip())
    return re.findall(r"(?m)(?:^```sh\n|\| `)([^`\n]+)", page)


def documented_lines(env):
    lines = [line for page in sorted(REPOSITORY.glob("docs/*.md")) for line in shell_lines(page)]
    lines += Path(__file__).with_name("commands-0.1.0.txt").read_text().splitlines()
    for command in COMMANDS:
        text = sandbox.run("skillhone", command, "--help", cwd=None, env=env).stdout
        examples = text.partition("examples:\n")[2].splitlines()
        assert examples, f"`{command} --help` has no example"
        lines += [re.split(r"\s{2,}", example.strip())[0] for example in examples]
    commands = (re.sub(r"\s+# .*", "", line) for line in lines)
    return list(dict.fromkeys(line for line in commands if re.search(r"(^|\| )skillhone ", line)))


def model(request):
    tools = json.dumps(request.body.get("tools", []))
    if any(text.startswith('{"skills"') for text in request.texts):
        return overlap.judge_that()(request)
    if "competing_skills" in request.text:
        return say(json.dumps({"positives": ["Why did it crash?"], "negatives": ["Tag it"]}))
    if '"Skill"' in tools and '"tool_result"' not in json.dumps(request.body["messages"]):
        return call("Skill", {"skill": "release:changelog"})
    return say("PASS")


def record_sessions(project, env):
    for number in range(5):
        session = SESSION.replace("b-", f"{'b1234'[number]}-", 1) + str(number)
        prompt = f"Record version {number}"
        options = ["--plugin-dir", "plugins/release", "--allowedTools", "Skill", "--session-id", session]
        sandbox.run_claude("-p", prompt, *options, cwd=project, env=env).check_returncode()
    return next(Path(env["HOME"]).rglob(f"{SESSION}0.jsonl"))


def main(programs, scratch):
    project = shutil.copytree(REPOSITORY / "examples/marketplace", scratch / "project")
    git(commit(project, {".gitignore": "evals-results\n"}), "update-ref", "refs/remotes/origin/main", "HEAD")
    results = {}
    with StandIn(model) as standin:
        more = {"EVALS_ALLOW_BASH": "0", "GITHUB_STEP_SUMMARY": str(scratch / "summary.md")}
        env = sandbox.clean_env(scratch / "home", standin, PATH=programs + os.pathsep + os.defpath, **more)
        transcript = record_sessions(project, env)
        for line in documented_lines(env):
            command = line.replace("path/to/session.jsonl", str(transcript)).replace(
                " examples/", f" {REPOSITORY}/examples/"
            )
            done = sandbox.run("sh", "-c", command, cwd=project, env=env)
            if done.returncode == 2 and "--yes" in done.stderr:  # It wants a terminal to ask on.
                done = sandbox.run("sh", "-c", command + " --yes", cwd=project, env=env)
            results[line] = [done.returncode, done.stderr]
            git(project, "reset", "--hard", "--quiet")
            git(project, "clean", "-d", "--force", "--quiet")
    print(json.dumps(results))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
