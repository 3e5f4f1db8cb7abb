from skillhone.claude.known import builtins, tools
from skillhone.claude.known.hooks import EVENTS

from .drift import changes


def test_the_tables_differ_from_the_real_program_only_where_they_are_spoiled(monkeypatch):
    monkeypatch.delitem(EVENTS, "Stop")
    monkeypatch.delitem(tools.TOOLS, "WebFetch")
    monkeypatch.setitem(tools.TOOL_ALIASES, "Shell", "Bash")
    monkeypatch.delitem(builtins.MODEL_ALIASES, "haiku")
    monkeypatch.setitem(builtins.MODEL_ALIASES, "limerick", "")
    monkeypatch.setitem(builtins.BUILTIN_ENTRY_SIZES, "init", 1)
    monkeypatch.setattr(builtins, "BUILTIN_AGENTS", (*builtins.BUILTIN_AGENTS, "Retired"))
    assert list(changes()) == [
        "BUILTIN_AGENTS: gone: Retired",
        "BUILTIN_ENTRY_SIZES: new: ('init', 68)",
        "BUILTIN_ENTRY_SIZES: gone: ('init', 1)",
        "TOOLS: new: WebFetch",
        "TOOL_ALIASES: gone: ('Shell', 'Bash')",
        "EVENTS: new: Stop",
        "MODEL_ALIASES: new: haiku",
        "MODEL_ALIASES: gone: limerick",
    ]
