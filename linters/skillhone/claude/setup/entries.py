"""The text that stands for one skill or agent in the lists that the model chooses from."""

import re
import unicodedata

from skillhone.base.memo import remembered
from skillhone.claude.disk.components import Component
from skillhone.claude.setup.tool_lists import agent_lists
from skillhone.syntax.document import as_text
from skillhone.syntax.js_text import replace_invisible

_BRACKET_LOOKALIKES = "[˂ᐸᚲ‹≪≮≺⊀⋖⋘\u2329❬❮❰⟨⟪⦑⦓⧼⩹⪡⪦⫷\u3008︽︿﹤＜]"
_FRAMING_TAG = r"<(/?)(example|commentary)>"
# A flag, or a character with a style, a skin tone or others joined to it.
_EMOJI = r"[🇦-🇿]{1,2}|.(?:[\ufe0f\u20e3🏻-🏿]|\u200d[☀-⭕\U0001f000-\U0001faff])+"


@remembered
def full_text(skill: Component) -> str:
    """The description as it is listed, before it is cut."""
    text = skill.description
    more = skill.fields.get("when_to_use")
    if more is not None and as_text(more):
        text += " - " + as_text(more)
    if skill.in_plugin:
        return _without_lookalikes(_escaped(text))
    return text if skill.kind == "workflow" else _escaped(text)


def _escaped(text: str) -> str:
    return replace_invisible(text, " ").replace("<", "&lt;").replace(">", "&gt;")


def agent_entry(agent: Component) -> str:
    allowed, denied = agent_lists(agent.document)
    refused = [entry.text for entry in denied]
    # An empty list reads as "All tools" too, although the agent then gets none.
    if allowed:
        tools = ", ".join(entry.text for entry in allowed if entry.text not in refused) or "None"
    else:
        tools = f"All tools except {', '.join(refused)}" if refused else "All tools"
    if agent.in_plugin:
        return f"- {agent.qualified_name}: {_defused(agent.description)} (Tools: {_escaped(tools)})"
    return f"- {agent.qualified_name}: {agent.description} (Tools: {tools})"


def _defused(text: str) -> str:
    """A plugin agent's description, which keeps its lines and, if they all pair up, its example tags."""
    parts = re.split("([\t\n])", re.sub("\r\n?|[\x85\u2028\u2029]", "\n", text))
    text = "".join(part if part in "\t\n" else replace_invisible(part, "") for part in parts)
    open_tags: list[str] = []
    for slash, tag in re.findall(_FRAMING_TAG, text):
        if slash and open_tags[-1:] == [tag]:
            open_tags.pop()
        else:
            open_tags.append(slash + tag)
    text = re.sub("<" if open_tags else f"(?!{_FRAMING_TAG})<", "&lt;", text)
    return _without_lookalikes(text)


def _without_lookalikes(text: str) -> str:
    if text.isascii():
        return text
    return re.sub(_BRACKET_LOOKALIKES, "&lt;", text).replace("《", "“").replace("》", "”")


def width(text: str) -> int:
    """Display columns, which is what the budget counts."""
    if text.isascii():
        return len(text)
    text = re.sub(_EMOJI, "..", text)
    others = re.findall(r"[^\0-\x7f]", text)
    return (
        len(text)
        - len(others)
        + sum(
            2
            if unicodedata.east_asian_width(character) in "WF"
            else unicodedata.category(character) not in ("Mn", "Me", "Cf")
            for character in others
        )
    )
