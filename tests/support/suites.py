"""A small plugin with an eval suite, and a stand-in model that uses it."""

from pathlib import Path

from support.standin import call, say

# Written by Claude Code for a suite with the cases `release-entry` and `stays-quiet`.
RESULTS = Path(__file__).parents[1] / "suites/results"
PLUGIN = {
    ".claude-plugin/plugin.json": '{"name": "notes"}',
    "skills/changelog/SKILL.md": (
        "---\nname: changelog\ndescription: Writes a changelog entry. Use when the user records a release."
        "\n---\n## Output\n\nThe entry, written to `CHANGELOG.md`.\n"
    ),
}
PROMPT = "Record that version 1.2 added CSV export."


def front(fields, body=""):
    return f"---\n{fields}\n---\n{body}"


GRADER = front("type: regex\npattern: ok")
CASE = {
    "prompt.md": front("runs: 1", PROMPT),
    "graders/fired.md": front("type: tool_used\ntool: Skill\ninput_match: changelog"),
    "graders/artifact.md": front("type: file_exists\npath: CHANGELOG.md"),
    "graders/quality.md": front(
        "type: llm\nfocus: {source: file, path: CHANGELOG.md}", "It lists the change."
    ),
}


def under(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


def plugin(**cases):
    """The plugin's files with these cases, each given as {path in its folder: text}."""
    return PLUGIN | {
        path: text for name, case in cases.items() for path, text in under(f"evals/{name}", case).items()
    }


def is_judge(request):
    return not request.body.get("tools")


def model(
    judge=lambda request: say("PASS"), path="CHANGELOG.md", content="## Added\n- CSV export\n", done=None
):
    """Calls the skill and writes its file when the plugin is there, and only chats when it is not."""

    def respond(request):
        if is_judge(request):
            return judge(request)
        turn = sum(message["role"] == "assistant" for message in request.body["messages"])
        if "notes:changelog" not in str(request.body) or turn > 1:
            return done or say("ok")
        if turn == 0:
            return call("Skill", {"skill": "notes:changelog"})
        return call("Write", {"file_path": path, "content": content})

    return respond
