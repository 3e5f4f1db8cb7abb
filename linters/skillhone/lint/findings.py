"""What a rule reports, and what users get."""

from typing import Literal, NamedTuple

from skillhone.claude.disk.components import File
from skillhone.syntax.document import KeyPath, Span

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")


class Edit(NamedTuple):
    span: Span
    text: str


class Fix(NamedTuple):
    title: str
    edits: tuple[Edit, ...] = ()  # In the finding's own file.
    # Only when it has one plain reading. `fixes.judged` also checks that it grants nothing.
    safe: bool = False
    make_executable: str | None = None  # A path.
    drop_bom: bool = False  # Only where the BOM is itself the problem.


class Related(NamedTuple):
    """Another place that a problem involves."""

    file: File
    at: KeyPath | Span
    message: str


class InScript(NamedTuple):
    """A place in a script that a hook runs, or in a page that a skill bundles."""

    path: str
    span: Span
    link: str = "the hook that runs it"  # What the place that leads there is called.


class Problem(NamedTuple):
    at: KeyPath | Span
    message: str  # What is wrong, its consequence and the way out.
    fix: Fix | None = None
    severity: Severity | None = None  # Where this case differs from the rule's usual one.
    related: tuple[Related, ...] = ()
    file: File | None = None  # For rules that look at a whole scope.
    in_script: InScript | None = None  # Where to show it. `at` is then the hook.
    cause: str = ""  # Shared by all files that one change would mend. Never by those that each need an edit.


class Location(NamedTuple):
    """Lines and columns start at 1 and count characters. The end is just past the last one."""

    path: str
    span: Span
    line: int
    column: int
    end_line: int
    end_column: int


class Finding(NamedTuple):
    location: Location
    rule: str
    severity: Severity
    message: str
    fix: Fix | None = None
    related: tuple[tuple[Location, str], ...] = ()
    hook: Location | None = None  # For a finding in a script: the hook that runs it.
    cause: str = ""
    is_loose: bool = False  # Whether it comes from a skill, command or agent that nothing here loads.

    @property
    def on_hook(self) -> "Finding":
        """As the file that holds the hook has it, which is where comments and the baseline look for it."""
        return self._replace(location=self.hook) if self.hook else self

    @property
    def path(self) -> str:
        return self.location.path

    @property
    def order(self) -> tuple[str, Span, str, str]:
        return (self.path, self.location.span, self.rule, self.message)
