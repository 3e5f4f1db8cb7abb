"""What is lost when Claude Code cannot use a file or a hook, in words for a message."""

from skillhone.base.wording import count
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.known.hook_output import PROTOCOLS
from skillhone.claude.known.kinds import KINDS
from skillhone.claude.setup.handlers import Handler
from skillhone.syntax.schema import as_dict, as_list

CANNOT_ADD = KINDS["marketplace"].lost


def of_lost_frontmatter(component: Component) -> str:
    if component.kind == "agent" and component.in_plugin:
        return "Claude Code loads the agent with a placeholder description and every tool."
    if component.kind == "agent":
        return "Claude Code does not load this agent."
    if component.in_plugin:
        return f"Claude Code drops every field, and the model is never told of this {component.kind}."
    return "Claude Code drops every field, and takes the first line of text as the description."


def of_rejected_plugin(plugin: Scope) -> str:
    kinds = [component.kind for component in plugin.components]
    lost = " and ".join(
        count(kinds.count(kind), kind) for kind in ("skill", "command", "agent") if kind in kinds
    )
    return "Claude Code rejects the whole plugin" + (f", with its {lost}." if lost else ".")


def of_unusable(file: File) -> str:
    if file.kind == "settings":
        return of_skipped_settings(file)
    if file.kind == "plugin":
        return of_rejected_plugin(file.scope)
    return KINDS[file.kind].lost


def of_skipped_settings(file: File) -> str:
    data = as_dict(file.document.data or file.document.salvaged)
    permissions, events = as_dict(data.get("permissions")), as_dict(data.get("hooks"))
    groups = [as_dict(group) for value in events.values() for group in as_list(value)]
    counts = {
        "deny rule": len(as_list(permissions.get("deny"))),
        "ask rule": len(as_list(permissions.get("ask"))),
        "hook": sum(len(as_list(group.get("hooks"))) for group in groups),
        "allow rule": len(as_list(permissions.get("allow"))),
    }
    # The two that matter most.
    lost = [(number, noun) for noun, number in counts.items() if number][:2]
    if not lost:
        return "Claude Code skips this whole file, so none of its settings apply."
    what = " and ".join(count(number, noun) for number, noun in lost)
    verb = "stops" if sum(number for number, _ in lost) == 1 else "stop"
    return f"Claude Code skips this whole file, so its {what} {verb} applying."


def guard_loss(file: File) -> str:
    """What Claude Code gives up, rather than run without a guard that it cannot read."""
    if file.kind == "settings":
        return of_skipped_settings(file)
    if file.kind == "agent":
        return "Claude Code does not load this agent."
    if file.kind in ("skill", "command"):
        grants = " or its `allowed-tools`" if "allowed-tools" in file.fields else ""
        return f"The {file.kind} loads without any of its hooks{grants}."
    skills = len(file.scope.of_kind("skill")) if file.kind != "marketplace" else 0
    included = f", its {count(skills, 'skill')} included" if skills else ""
    return f"Claude Code unloads the whole plugin{included}."


def failure(handler: Handler, *, exits_2: bool = False) -> str:
    """What follows when the handler's command cannot start."""
    blocks = exits_2 or handler.fields.get("onFailure") == "block"
    protocol = PROTOCOLS[handler.event]
    if blocks and protocol.block and not handler.fields.get("async"):
        return f"The hook fails{' with exit 2' if exits_2 else ''}, so {protocol.block}."
    if handler.event == "PreToolUse":
        return "The hook fails, and the tool call goes ahead."
    return "The hook fails."
