"""The report on a trial, for a terminal or an editor's log."""

from collections.abc import Callable, Iterator

from skillhone.base.escape import for_terminal
from skillhone.base.wording import count, excerpt
from skillhone.trials.report import Data

_STYLES = {"allow": "good", "ask": "warning", "deny": "error", "unknown": "info"}
_MOST_LINES = 8  # Of one hook's stdout or stderr.


def render(report: Data, paint: Callable[[str, str], str] = lambda text, style: text) -> str:
    head = paint(report["decision"], _STYLES[report["decision"]]) + "  " + _line(report["title"])
    sections = [
        [report["reason"], *_rule(report), f"Mode: {report['mode']}"],
        list(_parts(report)),
        [line for hook in report["hooks"] for line in _hook(hook)],
        list(dict.fromkeys(map(_silent, report["other_hooks"]))),
        list(_told(report)),
        list(_respellings(report)),
        report["notes"],
    ]
    blocks = ("\n".join("  " + for_terminal(line) for line in lines) for lines in sections if lines)
    return head + "\n" + "\n\n".join(blocks)


def _line(text: str) -> str:
    return for_terminal(excerpt(text.replace("\n", " ⏎ "), 200))


def _place(found: Data) -> str:
    return f"{found['path']}:{found['line']}"


def _rule(report: Data) -> list[str]:
    rule = report["rule"]
    return [f"Rule: {rule['text']} in {rule['list']}, {_place(rule)}"] if rule else []


def _parts(report: Data) -> Iterator[str]:
    for part in report["parts"]:
        why = f"{part['rule']['text']}, {_place(part['rule'])}" if part["rule"] else part["reason"]
        yield f"{part['decision']:<5}  {_line(part['command'])}  ({why})"


def _hook(hook: Data) -> Iterator[str]:
    yield f"{hook['event']} hook, {_place(hook)}: {_line(hook['command'])}"
    if hook["ran"]:
        end = "Stopped" if hook["exit_code"] is None else f"Exit {hook['exit_code']}"
        yield f"  {end} after {hook['seconds'] * 1000:,.0f} ms. Its answer: {hook['decision'] or 'none'}."
    for stream in ("stdout", "stderr"):
        lines = hook[stream].strip().splitlines()
        # The end of stderr is where a traceback says what went wrong.
        shown = lines[:_MOST_LINES] if stream == "stdout" else lines[-_MOST_LINES:]
        yield from (f"  {stream}| {_line(line)}" for line in shown)
        if len(lines) > _MOST_LINES:
            yield f"  {stream}: {count(len(lines) - _MOST_LINES, 'line')} left out"
    yield from (f"  {note}" for note in hook["notes"])


def _silent(hook: Data) -> str:
    return f"Does not fire: {_place(hook)}, since {hook['why_not']}."


def _told(report: Data) -> Iterator[str]:
    if any(hook["ran"] for hook in report["hooks"]):
        for who, texts in (("Claude", report["tells_claude"]), ("the user", report["tells_user"])):
            yield from (f"The hooks tell {who}: {_line(text)}" for text in texts)
            if not texts:
                yield f"The hooks tell {who} nothing."


def _respellings(report: Data) -> Iterator[str]:
    tried = report["respellings"]
    is_open = any(other["decision"] == "unknown" for other in tried)
    field, what = ("without_hooks", "past the rules") if is_open else ("decision", "through")
    through = [other for other in tried if other[field] != "deny"]
    if tried:
        yield f"Other spellings that would get {what}: {len(through)} of {len(tried)}."
    yield from (f"  {other[field]:<5}  {_line(other['call'])}" for other in through)
