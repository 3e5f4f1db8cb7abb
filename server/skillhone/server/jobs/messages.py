"""What the server and its workers send each other."""

import pickle
import struct
from typing import Literal, NamedTuple

from skillhone.syntax.document import Document, KeyPath, Span

RUN_ROUTING = "skillhone.runRouting"
CHECK_OVERLAP = "skillhone.checkOverlap"
RUN_SUITE = "skillhone.runSuite"
TRANSCRIPT_REPORT = "skillhone.transcriptReport"
WHICH_SKILLS = "skillhone.whichSkills"
SUGGEST_QUERIES = "skillhone.suggestQueries"
IMPROVE_DESCRIPTION = "skillhone.improveDescription"
TRY_CALL = "skillhone.tryCall"
RUN_CASES = "skillhone.runCases"
CANCEL_JOBS = "skillhone.cancelJobs"
# The module of `worker` whose `run` carries out each command.
JOBS = {
    RUN_ROUTING: "routing",
    CHECK_OVERLAP: "overlap",
    RUN_SUITE: "suites",
    TRANSCRIPT_REPORT: "transcripts",
    WHICH_SKILLS: "which",
    SUGGEST_QUERIES: "suggest",
    IMPROVE_DESCRIPTION: "tune",
    TRY_CALL: "trials",
    RUN_CASES: "cases",
}
# For each command that runs tests: their heading, and the scope that widens a test's path to its group.
TEST_KINDS = {
    RUN_ROUTING: ("Routing", ""),
    RUN_SUITE: ("Eval suites", "plugin"),
    RUN_CASES: ("Rules and hooks", ""),
}
# These cover every folder of the workspace that has a file of this kind. Any other job is about one folder.
COVERS = {RUN_ROUTING: "evals", CHECK_OVERLAP: "skill", RUN_SUITE: "suite", RUN_CASES: "cases"}
LENGTH = struct.Struct("!I")


def framed(message: object) -> bytes:
    body = pickle.dumps(message)
    return LENGTH.pack(len(body)) + body


class Snapshot(NamedTuple):
    """A folder as the editor has it at one moment."""

    root: str
    walks: bool
    revision: int  # Changes when the disk does.
    overlay: dict[str, str | None]


class Target(NamedTuple):
    """What a command is about."""

    path: str
    scope: str = ""  # "plugin" or "workspace" widens it from the path.
    query: str = ""
    case: str = ""
    session: str = ""


class Place(NamedTuple):
    """Some text in a file, which can be found again after the file is edited."""

    path: str
    start: int
    text: str

    @classmethod
    def of(cls, document: Document, at: KeyPath | Span) -> "Place":
        start, end = at if isinstance(at, Span) else document.pinpoint(at)
        return cls(document.path, start, document.text[start:end])

    def span_in(self, text: str) -> Span:
        """Its nearest copy. If it has been typed in, the rest of the line where it began."""
        copies = (text.find(self.text, self.start), text.rfind(self.text, 0, self.start + len(self.text)))
        found = [at for at in copies if at >= 0]
        if self.text and found:
            start = min(found, key=lambda at: abs(at - self.start))
            return Span(start, start + len(self.text))
        start = min(self.start, len(text))
        return Span(start, start + len(text[start:].partition("\n")[0]))


class Mark(NamedTuple):
    """A result that is shown as a diagnostic."""

    place: Place
    job: str
    code: str
    severity: Literal["Warning", "Information", "Hint"]
    message: str
    stale: bool = False
    related: tuple[Place, str] | None = None


class Lens(NamedTuple):
    place: Place
    title: str
    command: str
    target: Target


class Last(NamedTuple):
    """A test's saved result, whoever started the run."""

    outcome: Literal["pass", "fail", "error"]
    message: str
    stale: bool


class Test(NamedTuple):
    """A row of the Testing view, such as a routing query. Its command has a row in `TEST_KINDS`."""

    place: Place
    group: str  # The name of its skill or plugin.
    command: str
    target: Target
    last: Last | None


class Verdict(NamedTuple):
    """How one test did in a run."""

    group: str
    name: str
    outcome: Literal["pass", "fail", "error"]
    message: str


class Outcome(NamedTuple):
    status: Literal["passed", "failed", "error", "cancelled"]
    message: str = ""
    verdicts: tuple[Verdict, ...] = ()


class Results(NamedTuple):
    """All that is shown of one folder's saved results."""

    marks: list[Mark]
    lenses: list[Lens]
    tests: list[Test]
