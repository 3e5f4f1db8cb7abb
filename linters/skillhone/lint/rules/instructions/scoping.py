"""Files in `.claude/rules` that load always, or never, against their author's wish."""

import re
from collections.abc import Iterator

from skillhone.base.wording import code
from skillhone.claude.disk.components import File
from skillhone.claude.setup.instructions import rule_globs
from skillhone.lint import edits
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.registry import rule
from skillhone.lint.rules.skills.quoting import quote_invalid

_ALWAYS = "so the rule loads in every session"
# The keys that other programs scope a rule with, and slips of `paths`.
_SCOPE_KEY = r"(?i)globs?|paths?|apply_?to|applies[-_]?to|file_?match_?pattern|file[-_]?patterns?"


@rule("rule-frontmatter", "error", on="rule style", broken=True)
def rule_frontmatter(file: File, config: Config) -> Iterator[Problem]:
    """The frontmatter of a rule or an output style is not read.

    A rule then loads in every session, whatever its `paths`. A style loses its name and its settings. The
    opening `---` must be the first thing in the file, and a glob that starts with `*` needs quotes.

    Bad: .claude/rules/sql.md
        ---
        paths:
          - **/*.sql
        ---
        Never drop a column.
    Good: .claude/rules/sql.md
        ---
        paths:
          - "**/*.sql"
        ---
        Never drop a column.
    """
    fault = file.document.fault
    if not fault or fault.cause not in ("syntax", "fence"):
        return
    if file.kind == "rule" and not re.search(r"[\r\n]\s*(paths|globs):", file.document.text[:2000]):
        return  # It was not meant to wait for anything.
    lost = _ALWAYS if file.kind == "rule" else "so the style loses its fields"
    yield Problem(
        fault.span, f"The frontmatter is not read, {lost}: {fault.message}.", quote_invalid(file.document)
    )


@rule("rule-scope", "error", on="rule")
def rule_scope(file: File, config: Config) -> Iterator[Problem]:
    """A rule is limited to some files in a way that Claude Code does not follow.

    Only `paths` counts: with `globs` or `applyTo`, the rule loads in every session. A glob that starts
    with `./`, holds a backslash or stands for several with spaces between them matches nothing.

    Bad: .claude/rules/sql.md
        ---
        globs: "db/**/*.sql"
        ---
        Never drop a column.
    Good: .claude/rules/sql.md
        ---
        paths: "db/**/*.sql"
        ---
        Never drop a column.
    """
    document, fields = file.document, file.fields
    if isinstance(fields.get("paths"), dict):
        yield Problem(("paths",), f"`paths` must be a list of globs, not a map, {_ALWAYS}.")
    if "paths" not in fields and fields.get("alwaysApply") is not True:
        for key in fields:
            globs = [glob for _, glob in rule_globs(file, key)] if re.fullmatch(_SCOPE_KEY, key) else []
            if globs and {"*", "**/*"}.isdisjoint(globs):
                message = f"Claude Code ignores {code(key)}, {_ALWAYS}. Write `paths`."
                yield Problem(document.key_span((key,)), message, edits.rename_key(document, (key,), "paths"))
                break
    if isinstance(fields.get("paths"), str) and document.source(("paths",)).startswith("["):
        globs = [glob.strip(" \"'") for glob in fields["paths"][1:-1].split(",")]
        fix = edits.set_value(document, ("paths",), globs, "Quote each glob", safe=True)
        yield Problem(
            ("paths",), "Without quotes this is no list, so it never loads the rule. Quote each glob.", fix
        )
        return
    for keys, glob in rule_globs(file):
        if glob.startswith("./"):
            cause, meant = "A glob that starts with `./`", glob[2:]
        elif re.search(r"\w\\[\w*]", glob):
            cause, meant = "A glob with backslashes", glob.replace("\\", "/")
        elif " " in glob and "{" not in glob and all("*" in part for part in glob.split()):
            cause, meant = "Globs with only a space between them are one glob, which", ", ".join(glob.split())
        else:
            continue
        fix = edits.replace_in_value(document, keys, glob, meant, safe=True)
        message = f"{cause} matches no file, so it never loads the rule. Write {code(meant)}."
        yield Problem(document.find(keys, glob), message, fix)
