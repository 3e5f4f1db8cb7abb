"""One spawn of an agent, beside what its file declares."""

import re
from collections import Counter
from datetime import datetime

from skillhone.transcripts import contracts
from skillhone.transcripts.measures import measure
from skillhone.transcripts.project import Declared
from skillhone.transcripts.threads import EDIT_TOOLS, Call, Thread
from skillhone.transcripts.waste import only_looks


class Run:
    """The measures that the checks and the report share."""

    def __init__(self, thread: Thread, label: str, declared: Declared | None) -> None:
        self.thread = thread
        self.label = label
        self.declared = declared
        self.path = declared.path if declared else None
        self.role = declared.role if declared else "unknown"
        self.handoffs = declared.handoffs if declared else []
        self.artifacts = declared.artifacts if declared else []

        replies, measures = list(thread.replies.values()), measure(thread)
        self.spend = thread.spend
        self.turns = len(replies)
        self.empty_turns = measures.empty_turns
        self.peak_context = measures.peak_context
        self.models = thread.models
        self.last_text = "\n".join(thread.last_texts)
        self.status = contracts.status_in(self.last_text, self.handoffs)
        self.finished = bool(replies) and not replies[-1].calls_a_tool

        self.calls = list(thread.calls.values())
        self.tools = measures.tools
        self.churn = len(self.calls) / (len(self.tools) or 1)
        self.skills = measures.skills
        self.distinct_calls = measures.distinct_calls
        self.waste = measures.waste
        self.artifact_writes = list(filter(self._writes_artifact, self.calls)) if self.artifacts else []

        self.start, self.end = thread.start, thread.end
        self.duration = _seconds(self.start, self.end)
        self.time_to_first_tool = _seconds(thread.prompted_at, self.calls[0].at if self.calls else None)

    def _writes_artifact(self, call: Call) -> bool:
        if not call.succeeded:
            return False
        if call.tool == "Bash" and "." in call.target:
            names = re.split(r"""[\s"'<>|;&()]+""", call.target)
            is_named = any(contracts.is_artifact(name, self.artifacts) for name in names if "." in name)
            return is_named and not only_looks(call.target)
        return call.tool in EDIT_TOOLS and contracts.is_artifact(call.target, self.artifacts)


def labels(threads: list[Thread]) -> list[str]:
    """Each agent's type, numbered when the type ran more than once."""
    types = [thread.type or "unknown" for thread in threads]
    totals = Counter(types)
    so_far: Counter[str] = Counter()
    numbered = []
    for name in types:
        so_far[name] += 1
        numbered.append(f"{name} ({so_far[name]})" if totals[name] > 1 else name)
    return numbered


def _seconds(start: datetime | None, end: datetime | None) -> float | None:
    return max((end - start).total_seconds(), 0) if start and end else None
