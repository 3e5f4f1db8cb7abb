"""The files of a plugin's eval suite: prompt.md, case.yaml and graders/<name>.md."""

from skillhone.syntax.schema import Shape

# Claude Code refuses a case that still holds one of these lines of its blank template.
BLANK_PROMPT = "TODO: describe what the agent should do"
BLANK_CRITERIA = "TODO: describe what a successful response looks like"

DEFAULT_RUNS = 3
# The search for cases never enters these.
SKIPPED_FOLDERS = frozenset({".git", ".claude", "node_modules", "results", "mocks"})
MAX_FOLDER_DEPTH = 16

# A run has these only when the command line grants them. `skillhone suite` grants the writing tools.
WRITING_TOOLS = ("Write", "Edit", "Bash")
GATED_TOOLS = frozenset(
    """Artifact CronCreate EnterPlanMode ExitPlanMode ListMcpResourcesTool PowerShell SendMessage WebFetch
    WebSearch Workflow""".split()  # noqa: SIM905
)
UNAVAILABLE_TOOLS = ("Monitor", "EnterWorktree", "ExitWorktree")
# Known tools that `disallowed_tools` does not accept.
UNREMOVABLE_TOOLS = ("EndConversation", "TaskOutput")


def _text(doc: str, names: str = "") -> Shape:
    return Shape("string", doc, names=names)


def _list(doc: str, names: str = "") -> Shape:
    return Shape("list", doc, items=Shape("string", names=names))


def _evidence(doc: str) -> Shape:
    return Shape(
        "string object",
        f"{doc} The last message by default; `files` is the list of new files, not their text.",
        values=("last_message", "trace", "files", "mock_calls"),
        expects="`last_message`, `trace`, `files`, `mock_calls`",
        fields={
            "source": Shape("string", "Read a file that the run leaves in its workspace.", values=("file",)),
            "path": _text("The file's exact path in the workspace, without wildcards."),
        },
        required=("source", "path"),
    )


_TOOL = _text("The tool's exact name.", "tool")
_INPUT_MATCH = _text("A JavaScript regular expression. Only calls whose input, as JSON, matches it count.")
_CRITERIA = _text("What the judge must find. In a grader file, the body is the default.")


def _call(doc: str) -> Shape:
    fields = {"tool": _TOOL, "input_match": _INPUT_MATCH}
    return Shape("string object", doc, fields=fields, required=("tool",), names="tool")


_GRADER_KINDS = {
    "regex": Shape(
        doc="Searches text with a JavaScript regular expression. Free.",
        fields={
            "pattern": _text("A JavaScript regular expression. In a grader file, the body is the default."),
            "flags": Shape(
                "string",
                "JavaScript flags: `i` ignores case, `m` lets `^` and `$` match on every line.",
                pattern="[dgimsuvy]*",
                expects="letters from `dgimsuvy`",
            ),
            "match": Shape(
                "string",
                "`contains` (the default), `not_contains`, or `count:N` for exactly N matches.",
                pattern="contains|not_contains|count:[0-9]+",
                expects="`contains`, `not_contains` or `count:N`",
            ),
            "target": _evidence("The text to search."),
        },
        required=("pattern",),
    ),
    "tool_used": Shape(
        doc="Counts the calls of one tool. Free.",
        fields={
            "tool": _TOOL,
            "input_match": _INPUT_MATCH,
            "min": Shape(
                "integer", "The fewest calls that pass: 1 by default, even with `max: 0`.", above=-1
            ),
            "max": Shape("integer", "The most calls that pass. No limit by default.", above=-1),
        },
        required=("tool",),
    ),
    "tool_order": Shape(
        doc="Checks that one tool is called before another. Free.",
        fields={"before": _call("The call that must come first."), "after": _call("The call that follows.")},
        required=("before", "after"),
    ),
    "file_exists": Shape(
        doc="Checks that the run created a file. Free.",
        fields={
            "path": _text(
                "A path in the workspace, with `*`, `**` or `?`. Only files the run creates count."
            ),
            "exists": Shape("boolean", "`false` passes when the run creates no such file."),
        },
        required=("path",),
    ),
    "llm": Shape(
        doc="Asks a judge three times, and passes on two votes. Paid.",
        fields={"criteria": _CRITERIA, "focus": _evidence("What the judge reads.")},
        required=("criteria",),
    ),
    "baseline": Shape(
        doc="Asks a judge whether the run is as good as a recorded one. Paid.",
        fields={
            "baseline_file": _text("A transcript in JSON Lines, inside the case's folder."),
            "criteria": _CRITERIA,
        },
        required=("baseline_file", "criteria"),
    ),
}
# The key that a grader file's body stands for.
BODY_KEYS = {"regex": "pattern", "llm": "criteria", "baseline": "criteria"}

GRADER = Shape(
    "object",
    fields={
        "type": Shape("string", "The kind of check.", values=tuple(_GRADER_KINDS)),
        "name": _text("Its name in the results. For a grader file, the file's name is the default."),
        "weight": Shape("number", "Its share of a run's score: 1 by default.", above=0),
        "arm": Shape(
            "string",
            "`with-only` is reported but not scored, as a `Skill` grader is by default. `both` is scored.",
            values=("with-only", "both"),
        ),
    },
    required=("type",),
    tag="type",
    variants=_GRADER_KINDS,
)

TOP_FIELDS = {
    "schema_version": Shape(
        "string",
        'The version of the case format, in quotes: `"1.1"`.',
        pattern=r"(?s)0*[01](?![0-9]).*",
        expects='a 1.x version in quotes, such as `"1.1"`',
    ),
    "name": Shape(
        "string",
        "The case's name in the results. Without a case.yaml, the folder's name is the default.",
        pattern="(?s).+",
        expects="a name",
    ),
    "description": _text("A note for people. It is not graded."),
    "expected_outcome": _text("What should happen, as a note for people. It is not graded."),
    "tags": _list("Labels that `claude plugin eval --tag` selects by."),
    "plugins": _list("The plugins to load, as paths from the case's folder. The enclosing one by default."),
    "runs": Shape("integer", f"How often each arm runs: {DEFAULT_RUNS} by default.", above=0, at_most=50),
}
EXECUTION_FIELDS = {
    "model": _text("The model that works on the prompt.", "model"),
    "max_turns": Shape("integer", "The most turns that a run may take: 10 by default.", above=0, at_most=200),
    "timeout_seconds": Shape("integer", "How long a run may take: 300 by default.", above=0, at_most=3600),
    "allowed_tools": _list("Tools that the case needs. Only the command line can grant gated ones.", "tool"),
    "disallowed_tools": _list("Built-in tools to take away, by bare name.", "tool"),
    "append_system_prompt": _text("Text to add to the system prompt."),
    "env": Shape("object", "Variables for the run. Names start with `EVAL_`.", items=Shape("string")),
    "artifact_publish": Shape("boolean", "Lets the run publish artifacts."),
    "growthbook_overrides": Shape("object", "Feature flags to set for the run."),
}
CONTEXT_FIELDS = {
    "scaffold_script": _text("A bash script in the case's folder. It runs first, in the empty workspace."),
    "history_file": _text("A transcript in the case's folder. The prompt becomes its next turn."),
    "add_dirs": _list("Folders inside the case's folder that the run may read."),
}

PROMPT_FILE = Shape("object", fields=TOP_FIELDS | EXECUTION_FIELDS)
CASE_FILE = Shape(
    "object",
    fields={
        **TOP_FIELDS,
        "execution": Shape(
            "object",
            "The prompt, and how it is run. Values in prompt.md win.",
            fields={"prompt": _text("What the user types, unless prompt.md has a body."), **EXECUTION_FIELDS},
        ),
        "context": Shape(
            "object", "What the workspace and the conversation hold before the prompt.", fields=CONTEXT_FIELDS
        ),
        "graders": Shape(
            "list",
            "Checks on each run, besides those in graders/.",
            items=GRADER._replace(required=("name", "type")),
        ),
    },
    required=("schema_version", "name"),
)


def shape_of(file_name: str) -> Shape:
    """The shape of a suite's file. Whatever is not a prompt or a case is a grader."""
    return {"prompt.md": PROMPT_FILE, "case.yaml": CASE_FILE}.get(file_name, GRADER)
