"""Queries that are added to an eval file, as an edit."""

import os

from lsprotocol import types

from skillhone.lint import eval_queries
from skillhone.server.session import Session


def adding(session: Session, addition: eval_queries.Addition) -> types.WorkspaceEdit:
    path = addition.document.path
    changes = session.changes(addition.document, [addition.edit])
    if os.path.lexists(path) or path in session.buffers:
        return session.edit([changes])
    # Not `ignoreIfExists`, with which Neovim makes no folder.
    return types.WorkspaceEdit(document_changes=[types.CreateFile(session.uri(path)), changes])
