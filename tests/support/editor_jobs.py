"""A marketplace with something for each job to find, and one stand-in model for them all."""

import json
from contextlib import suppress
from pathlib import Path

from lsprotocol import types

from support import overlap, sandbox, suites, transcripts
from support.routing import evals
from support.standin import call, say

OPEN_PR = "plugins/git/skills/open-pr/SKILL.md"
QUERIES = "plugins/git/skills/open-pr/evals/evals.json"
SUBMIT = "plugins/ship/skills/submit/SKILL.md"
BAKE = "plugins/notes/skills/bake/SKILL.md"
PROMPT = "plugins/notes/evals/entry/prompt.md"
GRADER = "plugins/notes/evals/entry/graders/headed.md"
BUILDER = ".claude/agents/builder.md"

WON, LOST, IGNORED = "Open a pull request for this branch", "Get my work reviewed", "What is a rebase?"
DESCRIPTION = "Pushes the current branch and opens a GitHub pull request."
# With this in the description, the model chooses the skill for LOST too.
CURE = "Use when work needs a review."
DRAFTS = {"positives": ["Put this up for the team"], "negatives": ["Close that old ticket"]}
# Bash would need a sandbox program.
ENV = {"EVALS_ALLOW_BASH": "0"}


def skill(name, description):
    return f"---\nname: {name}\ndescription: {description}\n---\n\nDo it.\n"


def write_marketplace(root):
    names = ("git", "ship", "notes")
    catalog = {
        "name": "tools",
        "owner": {"name": "Tools"},
        "plugins": [{"name": name, "source": f"./plugins/{name}"} for name in names],
    }
    case = {
        "prompt.md": suites.CASE["prompt.md"],
        "graders/fired.md": suites.CASE["graders/fired.md"],
        "graders/headed.md": suites.front("type: regex\npattern: Unreleased"),
    }
    return sandbox.write(
        root,
        {f"plugins/{name}/.claude-plugin/plugin.json": json.dumps({"name": name}) for name in names}
        | suites.under("plugins/notes", suites.plugin(entry=case))
        | transcripts.agent_file("builder", tools="Read, Bash")
        | {
            ".claude-plugin/marketplace.json": json.dumps(catalog),
            OPEN_PR: skill("open-pr", DESCRIPTION),
            QUERIES: evals(yes=[WON, LOST], no=[IGNORED]),
            SUBMIT: skill("submit", "Open pull requests on GitHub for a pushed branch."),
            BAKE: skill("bake", "Scales sourdough recipes by flour weight."),
        },
    )


def write_session(root):
    """One in which the builder runs the same command again and again."""
    main = transcripts.Thread(prompt="Build the exporter")
    builder = transcripts.Thread("builder", parent=main).bash(*["make all"] * 12).say()
    return transcripts.save_session(root, builder, main=main.say(), name="5e551011")


def model(request):
    if any(text.startswith('{"skills"') for text in request.texts):
        pair = {OPEN_PR.removesuffix("/SKILL.md"), SUBMIT.removesuffix("/SKILL.md")}
        return overlap.judge_that(lambda a, b: {a, b} == pair)(request)
    if "competing_skills" in request.text:
        return say(json.dumps(DRAFTS))
    if suites.PROMPT in request.text:
        return suites.model()(request)
    if WON in request.text or (LOST in request.text and CURE in str(request.body)):
        return call("Skill", {"skill": "git:open-pr"})
    return call("Skill", {"skill": "ship:submit"}) if LOST in request.text else say("It moves commits.")


def command(name, *arguments):
    return types.Command("", command=f"skillhone.{name}", arguments=list(arguments))


def never_answers(request):
    return say("Too late.", delay=600)


def job_processes(home):
    """The command lines of the workers and of Claude Code that run with this HOME. The reader is one."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            command = (folder / "cmdline").read_bytes()
            is_ours = b"jobs.worker" in command or (folder / "exe").readlink().name == "claude"
            if is_ours and f"HOME={home}".encode() in (folder / "environ").read_bytes().split(b"\0"):
                found.append(command[:200])
    return found
