"""skillhone's own file of cases, which lies among Claude Code's files and is found like them."""

from skillhone.claude.known.hooks import EVENTS
from skillhone.claude.known.permissions import MODES
from skillhone.syntax.schema import Shape

CASES_FILE = "skillhone-tests.yaml"
HOSTS = ("sdk", "terminal")

_DECISION = Shape("string", values=("allow", "ask", "deny", "unknown"))
_CASE = Shape(
    "object",
    fields={
        "name": Shape("string", "Shown in place of the call."),
        "call": Shape("string", "A tool call, such as `Bash(git push -f)` or `Read(.env)`."),
        "event": Shape("string", "The event, if not PreToolUse.", values=tuple(EVENTS)),
        "input": Shape("object", "Fields of the tool's input, or of the event's."),
        "mode": Shape("string", "The permission mode. By default, that of the settings.", values=MODES),
        "skill": Shape("string", "Tries it while this skill is in use.", names="skill"),
        "agent": Shape("string", "Tries it inside this agent.", names="agent"),
        "host": Shape("string", "Where Claude Code runs.", values=HOSTS),
        "expect": _DECISION._replace(
            types="string list", doc="The decision, or a list of those that pass.", items=_DECISION
        ),
        "tells_claude": Shape("string", "Text that a hook must give Claude."),
        "tells_user": Shape("string", "Text that a hook must show the user."),
    },
)
CASES = Shape(
    "object",
    fields={"cases": Shape("list", "Calls and events, with what should come of each.", items=_CASE)},
    required=("cases",),
)
