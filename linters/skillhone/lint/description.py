"""The edit that gives a skill or an agent another description, and changes nothing else."""

from skillhone.base.errors import SkillhoneError
from skillhone.claude.disk.components import Component
from skillhone.lint import edits, restructure
from skillhone.lint.findings import Edit

_KEY = "description"


def description_edit(subject: Component, description: str) -> Edit:
    document = subject.document
    changes: tuple[Edit, ...] = ()
    if document.fault or not subject.scope.workspace.files.is_utf8(subject.path):
        raise SkillhoneError(f"{subject.path} cannot be edited safely. See `skillhone check`.")
    if _KEY not in subject.fields:
        changes = restructure.add(document, (), _KEY, description) if subject.fields else ()
    elif fix := edits.set_value(document, (_KEY,), description, "Reword"):
        changes = fix.edits
    if len(changes) != 1:
        raise SkillhoneError(f"{subject.path} needs a plain `description:` in its frontmatter first.")
    return changes[0]


def edited_text(subject: Component, edit: Edit) -> str:
    return subject.document.with_bom(edits.apply(subject.document.text, [edit]))
