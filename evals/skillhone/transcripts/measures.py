"""What can be said of a thread without the project's files, and so by the process that read it."""

from collections import Counter
from typing import NamedTuple

from skillhone.base.memo import remembered
from skillhone.transcripts.threads import Thread
from skillhone.transcripts.waste import Waste, waste_in


class Measures(NamedTuple):
    empty_turns: int
    peak_context: int
    tools: Counter[str]
    skills: list[str]
    distinct_calls: int
    waste: Waste


@remembered
def measure(thread: Thread) -> Measures:
    replies, calls = thread.replies.values(), list(thread.calls.values())
    return Measures(
        empty_turns=[reply.calls_a_tool for reply in replies].count(False),
        peak_context=max([reply.context for reply in replies], default=0),
        tools=Counter([call.tool for call in calls]),
        skills=[call.target.lstrip("/") for call in calls if call.tool == "Skill" and call.succeeded],
        distinct_calls=len({call.fingerprint for call in calls}),
        waste=waste_in(calls),
    )
