"""Variables that a hook's author made up, in the belief that they carry the input."""

import os
import re
from functools import cache

from skillhone.claude.known.hook_input import INPUTS
from skillhone.claude.known.hooks import EVENTS, TOOL, TOOL_INPUTS
from skillhone.lint.guesses import MISTAKEN_INPUTS
from skillhone.lint.rules.hooks.sources import Source, is_complete, sources
from skillhone.syntax.shell import Variable

_AS_IF_GIVEN = r"(?:CLAUDE|HOOK|TOOL)_(?!CODE_|PLUGIN_|ENV_)(?:\w+_)?([A-Z]+?)S?"
_OWN_SETTING = r"_(?:LOG|DEBUG|TRACE|CONFIG|STATE|CACHE|LOCK)_"  # As in `$HOOK_LOG_FILE`.


@cache
def _fields(event: str) -> frozenset[str]:
    """Those of the event's own input, and what people call them."""
    fields = set(INPUTS[event].fields)
    if EVENTS[event].subject == TOOL:
        fields |= {"file", *(names[0] for tool, names in TOOL_INPUTS.items() if tool in ("Bash", "Edit"))}
    guesses = (name for name, meant in MISTAKEN_INPUTS.items() if meant.partition(".")[0] in fields)
    return frozenset((*fields, *guesses))


def is_named_as_input(source: Source, name: str) -> bool:
    """Such as `$file_path` or `$CLAUDE_EDITED_FILE`."""
    fields = _fields(source.handler.event)
    if re.search(_OWN_SETTING, name):
        return False
    if found := re.fullmatch(_AS_IF_GIVEN, name):
        return any(field.rpartition("_")[2].removesuffix("s") == found[1].lower() for field in fields)
    # In a script, a single word is more likely one of its own that is set in a way that we do not see.
    return name.lower() in fields and ("_" in name or not source.run)


def stands_for_input(source: Source, variable: Variable) -> bool:
    """A setting of the user's has a default or is documented, and a hook that knows better reads stdin."""
    hook, scope = sources(source.handler), source.handler.file.scope
    if not is_named_as_input(source, variable.name) or variable.default or not is_complete(hook):
        return False
    if variable.modifier == "?" and source.search(
        rf"{variable.name}\W{{0,3}}\s*+(?:,|\|\||or)\s*+(?!''|\"\")"
    ):
        return False
    if any(other.reads_stdin for other in hook):
        return False
    readmes = (os.path.join(folder, "README.md") for folder in (scope.root, scope.workspace.top))
    return not any(variable.name in scope.workspace.files.document(path).text for path in readmes)
