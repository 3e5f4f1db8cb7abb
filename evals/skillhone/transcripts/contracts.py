"""What an agent's file promises: a status line, files to write, and a role."""

import fnmatch
import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from skillhone.base.limits import MAX_MATCHES, MAX_PLACES
from skillhone.syntax.document import Document
from skillhone.syntax.markdown import fence_start, line_after, line_before

_LABEL = r"(?:\*\*(Status)(?::\*\*|\*\*:)|\b(RESULT):)"
_DECLARED_STATUS = re.compile(_LABEL + r"((?:(?!RESULT:|\*\*Status)[^\n])*+)")
_ANY_STATUS = re.compile(_LABEL + r"[^\w\n]{0,12}(\w[\w-]*)")
_ARTIFACT_LINE = re.compile(
    r"^[ \t>*+-]*+(?:\d++[.)] [ *]*+)?(Output|Writes to|Delivers|Artifact)\**:\**([^\n]*)", re.M | re.I
)
# The words before a fenced block that make it the format of every reply, and those that do not.
_ABOUT_THE_REPLY = re.compile(r"\b(?:return|respon|repl[yi]|end\b|final|hand[ -]?off|output format)", re.I)
# What to say after the label, and not a value: `**Status:** Confirm that the file exists`.
_PROSE = re.compile(r" *[A-Z][a-z]+(?: (?!or )[a-z]+){2}[^|\n]*$")
_FIELD = re.compile(r"[\s*-]*\*\*[^*]+(?::\*\*|\*\*:)")
_OUTCOME = re.compile(r"complet|done|success|pass|fail|block|approv|sign|\bok\b", re.I)
_HEADING = re.compile(r"^(#+) (.*)", re.M)
_ONE_CASE = re.compile(r"\b(?:example|if|when(?! (?:you are |you're )?(?:done|finished|complete)))\b", re.I)
_PLACEHOLDER = re.compile(
    r"<[^<>/]*>|\$?\{[^{}/]*\}|\[[^\[\]/]*\]|\$\w+|YYYY|(?<![A-Z])(?:MM|DD|NN+)(?![A-Z])"
)
_DOCUMENT = re.compile(r"[\w>}\]*]\.(?:md|txt|log|jsonl?|ya?ml|csv|html)$")
_FILE = re.compile(r"[\w>}\]*]\.[A-Za-z][A-Za-z0-9]{0,7}$|[\w>}\]]/$")
_ROLE_OF_SUFFIX = {"-dev": "producer", "-qa": "reviewer", "-pm": "terminal", "-log": "writer"}
_ROLE_OF_STATUS = {"signed-off": "reviewer", "complete": "producer"}


class Handoff(NamedTuple):
    """One label, `Status` or `RESULT`, and its values. With none, as in `RESULT: <value>`, any will do."""

    label: str
    values: tuple[str, ...]

    @property
    def pattern(self) -> str:
        values = sorted(self.values, key=len, reverse=True)
        value = "|".join(map(re.escape, values)) or r"\w[\w-]*"
        return rf"(?i)\b{self.label}\**:[^\w\n]{{0,12}}({value})(?![\w-])"

    def __str__(self) -> str:
        label = "**Status:**" if self.label == "Status" else "RESULT:"
        return f"{label} {' | '.join(self.values) or '<value>'}"


def handoffs(body: str) -> list[Handoff]:
    document = Document("", body, "markdown")
    values: dict[str, list[str]] = {}
    for line in _DECLARED_STATUS.finditer(body):
        status, result, rest = line.groups()
        if status and _PROSE.match(rest):
            continue
        if re.search(r"\w", rest) and (result or _is_for_the_reply(document, line.start(), _values(rest))):
            values.setdefault(status or result, []).extend(_values(rest))
    return [Handoff(label, tuple(dict.fromkeys(found))[:MAX_PLACES]) for label, found in values.items()]


def _is_for_the_reply(document: Document, at: int, values: list[str]) -> bool:
    """Most status lines are the file's own footer, or part of a document that the agent is to write."""
    line_above = line_before(document.text, document.text.rfind("\n", 0, at))
    has_other_fields = _FIELD.match(line_above) or len(_FIELD.findall(line_after(document.text, at))) > 1
    if has_other_fields and values and not any(map(_OUTCOME.search, values)):
        return False  # One field of a record, such as a decision that is `Proposed` or `Accepted`.
    fence = fence_start(document, at)
    if fence is not None:
        lead = document.text[max(fence - 300, 0) : fence].strip().rpartition("\n")[2]
        return bool(_ABOUT_THE_REPLY.search(lead)) and not _ONE_CASE.search(lead)
    # A footer has one value, written like a title: `Production Ready`, `Active`.
    is_footer = len(values) == 1 and not (values[0].islower() or values[0].isupper())
    return not is_footer or bool(_ABOUT_THE_REPLY.search(line_before(document.text, at)))


def _values(text: str) -> list[str]:
    text = text.strip()
    if text.count("`") % 2 or re.match(r"[^`]*[^`\s|/,]`", text):
        text = text.partition("`")[0]  # The line was quoted in a sentence.
    text = re.sub(r"\([^()]*\)", "", text)
    choices = re.split(r"[|/,]|\bor\b", re.split(r"\s[-–—]\s|[.;:](?:\s|$)", text)[0])
    if len(choices) == 1 and text.lstrip("`* ").startswith(("<", "[", "{", "$")):
        return []
    phrases = (re.findall(r"\w[\w-]*", re.sub(r"<[^<>]*>", "", choice)) for choice in choices)
    # More than two words are a value and its explanation.
    return [" ".join(words) if len(words) <= 2 else words[0] for words in phrases if words]


def status_in(text: str, declared: list[Handoff]) -> str | None:
    """The last status in a reply. An agent that declares its values must use one of them."""
    if not declared:
        found = [value for _, _, value in _ANY_STATUS.findall(text)]
        return found[-1] if found else None
    matches = [match for handoff in declared for match in re.finditer(handoff.pattern, text)]
    return max(matches, key=lambda match: match.start())[1] if matches else None


def declared_artifacts(body: str) -> list[str]:
    """The paths on lines such as `Output: docs/spec.md`. `Output: a Node.js script` declares none."""
    paths = []
    document = Document("", body, "markdown")
    for line in islice(_ARTIFACT_LINE.finditer(body), MAX_MATCHES):
        label, rest = line.groups()
        if label.islower() and fence_start(document, line.start()) is not None:
            continue  # A key in a sample of YAML.
        if _is_in_an_example(body, line.start()):
            continue
        words = [word for word in _words(rest) if word not in ("and", "or")]
        if quoted := re.match(r'\s*[`"]([^`"]*+)[`"]\s*$', rest):
            words = [quoted[1]]  # It may have spaces.
        in_code = set(rest.split("`")[1:-1])
        for word in words:
            if not _FILE.search(word) or "://" in word:
                break
            if "/" in word or _DOCUMENT.search(word) or word in in_code or word == words[-1]:
                paths.append(word)
    return paths


def _is_in_an_example(body: str, at: int) -> bool:
    """Under a heading such as `## Examples`, or one of its subheadings."""
    level = 7
    for marks, title in reversed(_HEADING.findall(body, max(at - 3000, 0), at)):
        if len(marks) < level and re.search(r"\bexamples?\b", title, re.I):
            return True
        level = min(level, len(marks))
    return False


def log_artifacts(body: str) -> list[str]:
    """The files that a `-log` skill writes: those it declares, or else the documents it names."""
    named = [word for word in _words(body) if _DOCUMENT.search(word) and "://" not in word]
    return declared_artifacts(body) or named


def _words(text: str) -> list[str]:
    words = (word.removeprefix("**").rstrip(".:*") for word in re.split(r"[\s,;()`'\"]", text))
    return [word for word in words if word]


def is_artifact(path: str, declared: Iterable[str]) -> bool:
    """Whether `path` ends with a declared path, in which `<name>`, `{name}` and `*` stand for anything."""
    path = "/" + path.replace("\\", "/")
    return any(fnmatch.fnmatchcase(path, f"*/{as_glob(output)}") for output in declared)


def as_glob(declared: str) -> str:
    pattern = _PLACEHOLDER.sub("*", declared.replace("\\", "/")).replace("**/", "*")
    pattern = re.sub(r"^(?:[.~*]?/|\.\./)+", "", pattern)
    return pattern + "*" if pattern.endswith("/") else pattern


def role(name: str, declared: list[Handoff]) -> str:
    values = {value.lower() for handoff in declared for value in handoff.values}
    by_name = (role for suffix, role in _ROLE_OF_SUFFIX.items() if name.endswith(suffix))
    by_status = (role for status, role in _ROLE_OF_STATUS.items() if status in values)
    return next(by_name, None) or next(by_status, "unknown")
