"""A small marketplace with one duplicate, and a stand-in judge."""

import json

from skillhone.claude.disk.workspace import Workspace
from skillhone.lint.config_search import load_config
from skillhone.overlap.catalog import Skill, load_catalog
from support.sandbox import write
from support.standin import say

CREATE_PR = "plugins/git/skills/create-pr"
SUBMIT_PR = "plugins/ship/skills/submit-pr"
DESCRIPTIONS = {
    CREATE_PR: "Pushes the current branch and opens a GitHub pull request",
    SUBMIT_PR: "Open pull requests on GitHub for a pushed branch",
    "plugins/data/skills/tune-query": "Speeds up a slow SQL query with indexes",
    "plugins/home/skills/bake": "Scales sourdough recipes by flour weight",
}


def add_skill(root, folder, description, body="", more=""):
    plugin = folder.split("/skills/")[0]
    files = {f"{folder}/SKILL.md": f"---\ndescription: {json.dumps(description)}\n{more}---\n{body}\n"}
    if plugin != ".claude":
        files[f"{plugin}/.claude-plugin/plugin.json"] = json.dumps({"name": plugin.split("/")[-1]})
    write(root, files)


def marketplace(root):
    for folder, description in DESCRIPTIONS.items():
        add_skill(root, folder, description)


def many_skills(root, number):
    """Skills in threes that share a topic."""
    for each in range(number):
        topic = each // 3
        description = f"Handles topic{topic} and subject{topic} for case{each}"
        add_skill(root, f"plugins/p{each % 7}/skills/s{each}", description)


def catalog_of(root, new=None, overlay=None):
    workspace = Workspace(root, overlay)
    named = new and [workspace.component(str(root / folder / "SKILL.md")) for folder in new]
    return load_catalog(workspace.skills, load_config(str(root)), str(root), new=named, for_judge=True)


def skill(name, description, body=""):
    return Skill(f"/{name}/SKILL.md", name, name, name, description, body)


def question_of(request):
    return next(json.loads(text) for text in request.texts if text.startswith('{"skills"'))


def pairs_of(request):
    question = question_of(request)
    folders = {each["id"]: each["folder"] for each in question["skills"]}
    return [(folders[a], folders[b]) for a, b in question["pairs"]]


def finding(a, b, severity="high", text="Merge them."):
    texts = {"functional_summary": "Both open pull requests.", "explanation": "Same result."}
    return {"skill_a": a, "skill_b": b, "severity": severity, "recommendation": text, **texts}


def judge_that(
    overlaps=lambda a, b: {a, b} == {CREATE_PR, SUBMIT_PR}, severity="high", text="Merge them.", **options
):
    def respond(request):
        answer = {"findings": [], "no_overlap": []}
        for ids, folders in zip(question_of(request)["pairs"], pairs_of(request), strict=True):
            if overlaps(*folders):
                answer["findings"].append(finding(*ids, severity, text))
            else:
                answer["no_overlap"].append(ids)
        return say(json.dumps(answer), **options)

    return respond
