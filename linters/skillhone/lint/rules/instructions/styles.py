"""Output styles, and the setting that names one."""

import os
from collections.abc import Iterator

from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.components import File
from skillhone.claude.known.instructions import BUILTIN_STYLES, OUTPUT_STYLE
from skillhone.claude.setup.instructions import styles
from skillhone.claude.setup.references import plugin_named
from skillhone.claude.setup.session import Setup
from skillhone.lint import edits
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.mismatch import explain, meant_key
from skillhone.lint.registry import rule
from skillhone.lint.suggest import near_miss
from skillhone.syntax.schema import mismatches


@rule("style-not-found", "error", on="settings", keys="outputStyle")
def style_not_found(file: File, config: Config) -> Iterator[Problem]:
    """`outputStyle` names no style.

    The session reports that name, and uses the default style. A style with a `name` answers only to that,
    in exact case, and a plugin's needs its prefix. In a project's shared file, a name that resembles no
    style here is a warning, since each user would need a style of their own by that name.

    With: .claude/output-styles/terse.md
        ---
        name: Terse
        ---
        Answer in few words.
    Bad: .claude/settings.json
        {"outputStyle": "terse"}
    Good: .claude/settings.json
        {"outputStyle": "Terse"}
    """
    name = file.fields["outputStyle"]
    if not name or not isinstance(name, str) or name.lower() in map(str.lower, BUILTIN_STYLES):
        return
    plugin = plugin_named(file.scope, name.partition(":")[0]) if ":" in name else None
    known = styles(Setup.of(plugin) if plugin else Setup.around(file))
    if name in known:
        return
    by_file = {style.scope.prefix + os.path.basename(style.path)[:-3]: real for real, style in known.items()}
    meant = by_file.get(name.removesuffix(".md")) or near_miss(name, [*known, *BUILTIN_STYLES])
    message = f"No output style is called {code(name)}, so Claude uses the default one."
    if meant:
        fix = edits.set_value(file.document, ("outputStyle",), meant, safe=True)
        yield Problem(("outputStyle",), message + did_you_mean(meant), fix)
    elif plugin or (":" not in name and file.scope.kind == "project" and file.path.endswith("settings.json")):
        yield Problem(("outputStyle",), f"{message} Add it to `output-styles/`.", severity="warning")


@rule("style-ignored-key", "error", on="style")
def style_ignored_key(file: File, config: Config) -> Iterator[Problem]:
    """A key of an output style is misspelt.

    Claude Code ignores it. Without `keep-coding-instructions`, the style replaces the part of the system
    prompt on writing software.

    Bad: .claude/output-styles/terse.md
        ---
        keep_coding_instructions: true
        ---
        Answer in few words.
    Good: .claude/output-styles/terse.md
        ---
        keep-coding-instructions: true
        ---
        Answer in few words.
    """
    for mismatch in mismatches(OUTPUT_STYLE, file.fields):
        if mismatch.kind == "unknown" and (meant := meant_key(mismatch)) and meant not in file.fields:
            yield explain(file.document, mismatch, "Claude Code ignores it.")
