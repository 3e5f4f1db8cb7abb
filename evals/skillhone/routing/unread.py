"""Finds the files that look like evals and give nobody a query, so that their authors are told."""

import os
import re
from collections.abc import Iterable

from skillhone.base.paths import relative
from skillhone.base.wording import code
from skillhone.claude.disk.workspace import Workspace
from skillhone.lint import eval_format, eval_queries
from skillhone.routing.cases import subjects_at
from skillhone.syntax.document import Document

_SHOWN = 8


def unread_notes(workspace: Workspace, paths: Iterable[str]) -> list[str]:
    named = (
        workspace.files.document(path)
        for path in workspace.candidates(paths)
        if eval_queries.is_named_like_evals(path, workspace.root)
    )
    suspects = [document for document in named if re.search(eval_queries.HOLDS_EVALS, document.text)]
    if not suspects:
        return []
    subjects = subjects_at(workspace, workspace.root)
    found = {document for subject in subjects for document in eval_queries.eval_files(subject)}
    # A file with problems has been reported already.
    unread = [
        document for document in suspects if document not in found or not any(eval_format.read(document))
    ]
    notes = [
        f"Not read: {relative(document.path, os.getcwd())}. {_why(document)}" for document in unread[:_SHOWN]
    ]
    if len(unread) > _SHOWN:
        notes.append(f"Not read: {len(unread) - _SHOWN} more files that look like evals.")
    return notes


def _why(document: Document) -> str:
    if not document.path.endswith(eval_queries.DATA_FILES):
        return "Only JSON and YAML are."
    content = eval_format.read(document)
    if not content.queries:
        return content.problems[0].message if content.problems else "It has none of the known shapes."
    whose = "whose it is"
    if declared := eval_queries.declared_subject(document):
        whose = f"which {declared[0]} it means by {code(declared[1])}"
    return f"From where it lies, skillhone cannot tell {whose}. Give it as the path, with --skill."
