"""What is lost when Claude Code cannot make sense of a file."""

from skillhone.claude.components import Component, File
from skillhone.claude.scopes import Scope
from skillhone.lint.wording import count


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
        from skillhone.claude.settings import skip_consequence

        return skip_consequence(file)
    if file.kind == "plugin":
        return of_rejected_plugin(file.scope)
    return {
        "hooks": "Claude Code runs none of these hooks.",
        "marketplace": "Nobody can add this marketplace.",
        "unreadable": "Nothing in it loads or is checked.",
    }.get(file.kind, f"Claude Code cannot load this {file.kind} as written.")
