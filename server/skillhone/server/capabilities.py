"""Cuts each answer down to what the client has said that it can take.

The features answer as if for a client that can do everything.
"""

import re
from typing import Any

from lsprotocol import types

from skillhone.server.protocol import APPLY_EDIT
from skillhone.server.session import Session

_ITEM = "text_document.completion.completion_item"
_MARKUP = re.compile(r"(?ms)^(`{3,})text\n(.*?)\n\1$|`([^`\n]+)`|\\([!-/:-@\[-`{-~])|\*\*")
_PLACEHOLDER = re.compile(r"\\([\\$}])|\$\{\d:([^}]*)\}|\$\{\d\|([^,|]*)[^}]*\}|\$\d")


def fit_answer(session: Session, method: str, answer: Any) -> Any:
    if answer and method == types.TEXT_DOCUMENT_HOVER:
        answer.contents = _fit_markup(answer.contents, session.supports("text_document.hover.content_format"))
    elif answer and method == types.TEXT_DOCUMENT_COMPLETION:
        for item in answer.items:
            _fit_item(session, item)
    elif answer and method == types.TEXT_DOCUMENT_CODE_ACTION:
        return list(filter(None, (_fit_action(session, action) for action in answer)))
    return answer


def fit_diagnostic(session: Session, diagnostic: types.Diagnostic) -> types.Diagnostic:
    if not session.supports("text_document.publish_diagnostics.related_information"):
        diagnostic.related_information = None
    if not session.supports("text_document.publish_diagnostics.code_description_support"):
        diagnostic.code_description = None
    return diagnostic


def without_placeholders(snippet: str) -> str:
    """Each placeholder becomes its default."""
    return _PLACEHOLDER.sub(_last_group, snippet)


def _fit_markup(content: types.MarkupContent, formats: list[str] | None) -> types.MarkupContent:
    if types.MarkupKind.Markdown in (formats or ()):
        return content
    return types.MarkupContent(types.MarkupKind.PlainText, _MARKUP.sub(_last_group, content.value))


def _fit_item(session: Session, item: types.CompletionItem) -> None:
    if item.insert_text_format and item.text_edit and not session.supports(f"{_ITEM}.snippet_support"):
        item.text_edit.new_text = without_placeholders(item.text_edit.new_text)
        item.insert_text_format = None
    if isinstance(item.documentation, types.MarkupContent):
        formats = session.supports(f"{_ITEM}.documentation_format")
        fitted = _fit_markup(item.documentation, formats)
        item.documentation = fitted if formats else fitted.value
    # A client that lists its kinds copes with any other. One that lists none knows only the first ones.
    is_late_kind = item.kind and item.kind > types.CompletionItemKind.Reference
    if is_late_kind and not session.supports("text_document.completion.completion_item_kind.value_set"):
        item.kind = types.CompletionItemKind.Value


def _fit_action(
    session: Session, action: types.CodeAction | types.Command
) -> types.CodeAction | types.Command | None:
    if isinstance(action, types.Command):
        return action
    if session.supports("text_document.code_action.code_action_literal_support"):
        if not session.supports("text_document.code_action.is_preferred_support"):
            action.is_preferred = None
        return action
    if not action.edit:
        return action.command
    if not session.supports("workspace.apply_edit"):
        return None
    return types.Command(action.title, command=APPLY_EDIT, arguments=[action.edit])


def _last_group(found: re.Match[str]) -> str:
    return found[found.lastindex] if found.lastindex else ""
