"""What a new text for one file would start running or allow. A fix that does either is never safe."""

import copy
from collections.abc import Callable

from skillhone.base.memo import reset
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.files import parse
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.known.settings import RULE_LISTS
from skillhone.claude.setup.effects import Effect, Widening, effects, widenings
from skillhone.claude.setup.loading import name_of
from skillhone.claude.setup.session import Setup
from skillhone.lint.rules.settings.permission_faults import rule_fault


def widened_by(file: File, text: str, scratch: Callable[[], Workspace]) -> list[Widening]:
    """`scratch` gives a copy of the file's workspace, to try the text in."""
    if isinstance(file, Component):
        return _in_component(file, text)
    workspace = scratch()
    workspace.files.overlay[file.path] = text
    return _compare(_in_scope(file), _in_scope(workspace.file(file.path)))


def _compare(before: frozenset[Effect], after: frozenset[Effect]) -> list[Widening]:
    return widenings(frozenset(filter(_works, before)), frozenset(filter(_works, after)))


def _works(effect: Effect) -> bool:
    """False for a permission rule that matches nothing. An unknown tool may be a new one."""
    fault = effect.kind in RULE_LISTS and rule_fault(effect.name, effect.kind)
    return not fault or (fault.severity is not None and not fault.meant)


def _in_scope(file: File | None) -> frozenset[Effect]:
    return effects(Setup.of(file), {file, *file.scope.files.values()}) if file else frozenset()


def _in_component(component: Component, text: str) -> list[Widening]:
    """Only those of its old or new name can come to load or stop, which keeps a large plugin quick."""
    changed = copy.copy(component)
    reset(changed)
    changed.document = parse(component.path, text)
    setup = Setup.of(component)
    names = {name_of(component), name_of(changed)}
    before = [other for name in names for other in setup.loading.namesakes.get(name, ())]
    if component not in before:
        before.append(component)  # It is misplaced.
    elif len(names) > 1:
        before.sort(key=setup.components.index)
    after = [changed if other is component else other for other in before]
    return _compare(effects(setup, before), effects(Setup(setup.scopes, after), after))
