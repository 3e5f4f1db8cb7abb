"""The keys and values of settings.json, hooks and permission rules aside."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from skillhone.base.limits import MAX_MATCHES
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.components import File
from skillhone.claude.disk.dotfiles import is_own_project
from skillhone.claude.disk.hosting import hosted_as
from skillhone.claude.known.builtins import MODEL_ALIASES
from skillhone.claude.known.permissions import PERSONAL_MODES
from skillhone.claude.known.settings import PERMISSIONS, SETTINGS
from skillhone.claude.setup import settings
from skillhone.lint import edits, restructure
from skillhone.lint.causes import by_cause, by_wording
from skillhone.lint.config import Config
from skillhone.lint.consequences import of_skipped_settings
from skillhone.lint.findings import Fix, Problem, Severity
from skillhone.lint.guesses import DEAD_KEYS, MISTAKEN_MODES, PERMISSION_KEYS
from skillhone.lint.mismatch import explain, meant_key
from skillhone.lint.registry import rule
from skillhone.lint.rules.skills.meant import is_model
from skillhone.lint.suggest import near_miss
from skillhone.syntax.document import Document
from skillhone.syntax.schema import Mismatch, as_dict, invalid, mismatches


@rule("settings-invalid-value", "error", on="settings")
@by_cause
def settings_invalid_value(file: File, config: Config) -> Iterator[tuple[object, Problem]]:
    """A setting has a value of the wrong kind.

    For nearly every key, Claude Code then skips the whole file: its deny rules and hooks stop applying.
    Where it only ignores the setting, that is a warning, and an info for `"auto"` or `"default"`.

    Bad: .claude/settings.json
        {"cleanupPeriodDays": "30", "permissions": {"deny": ["Read(./.env)"]}}
    Good: .claude/settings.json
        {"cleanupPeriodDays": 30, "permissions": {"deny": ["Read(./.env)"]}}
    """
    found = [mismatch for mismatch in settings.settings_mismatches(file) if mismatch.kind != "unknown"]
    skipped = of_skipped_settings(file) if found else ""
    for mismatch in found:
        cause = mismatch.kind, mismatch.keys[:1]  # The members of one setting are written alike.
        if not settings.is_fatal(mismatch):
            severity: Severity = "info" if mismatch.value in ("auto", "default") else "warning"  # As meant.
            yield cause, explain(file.document, mismatch, "Claude Code ignores this setting.", severity)
            continue
        problem = explain(file.document, mismatch, skipped)
        if not problem.fix and (fix := _reshape(file.document, mismatch)):
            problem = problem._replace(message=f"{problem.message} {fix.title}.", fix=fix)
        yield cause, problem


def _reshape(document: Document, mismatch: Mismatch) -> Fix | None:
    kind, keys, shape, value = mismatch
    key = keys[-1] if keys else ""
    if kind == "missing":
        steps = restructure.add(document, keys[:-1], "type", "command") if key == "type" else ()
        return restructure.fix('Add `"type": "command"`', steps, safe=True)
    texts = value if isinstance(value, list) and all(isinstance(item, str) for item in value) else None
    meant: object
    if "command" in shape.required and isinstance(value, str):
        meant = {"type": "command", "command": value}
    elif key == "sandbox" and isinstance(value, bool):
        meant = {"enabled": value}
    elif key == "enabledPlugins" and texts is not None:
        meant = dict.fromkeys(texts, True)
    elif key == "env" and texts is not None and all("=" in text for text in texts):
        meant = dict(text.split("=", 1) for text in texts)
    elif keys[:-1] == ("attribution",) and value is False:
        meant = ""
    elif shape.values == ("disable",) and value is True:
        meant = "disable"
    elif key == "defaultMode" and str(value) in MISTAKEN_MODES:
        meant = MISTAKEN_MODES[value]
    else:
        return None
    # Turning a plugin on runs its code.
    safe = key not in ("enabledPlugins", "defaultMode")
    return edits.set_value(document, keys, meant, f"Write {code(edits.literal(document, meant))}", safe=safe)


@rule("settings-ignored-key", "error", on="settings")
def settings_ignored_key(file: File, config: Config) -> Iterator[Problem]:
    """A key in a settings file is misspelt, on the wrong level, or no longer read.

    Claude Code ignores it without a word. Keys that resemble no known one are left alone.

    Bad: .claude/settings.json
        {"deny": ["Read(./.env)"]}
    Good: .claude/settings.json
        {"permissions": {"deny": ["Read(./.env)"]}}
    """
    document = file.document
    for mismatch in settings.settings_mismatches(file):
        if mismatch.kind != "unknown":
            continue
        key, is_top = str(mismatch.keys[-1]), len(mismatch.keys) == 1
        # An empty value asks for nothing.
        severity: Severity | None = "info" if mismatch.value in ([], {}, None) else None
        at = document.key_span(mismatch.keys)
        if is_top and key in PERMISSION_KEYS:
            message = f"{code(key)} is ignored here. The setting is `permissions.{PERMISSION_KEYS[key]}`."
            # One `permissions` around them mends all such keys.
            yield Problem(at, message, _into_permissions(file, key), severity, cause=file.path)
        elif is_top and key in DEAD_KEYS:
            yield Problem(at, f"{code(key)} is ignored here. {DEAD_KEYS[key]}", None, severity)
        elif place := _right_level(mismatch):
            yield Problem(at, f"{code(key)} is ignored here. Move it {place}.", None, severity)
        elif (meant := meant_key(mismatch)) and meant != "hooks":
            problem = explain(document, mismatch, "Claude Code ignores it.")
            # A value that was ignored must not come to cost the whole file.
            is_invalid = invalid(mismatch.shape.fields[meant], mismatch.value)
            yield problem._replace(fix=None) if is_invalid else problem


def _right_level(mismatch: Mismatch) -> str | None:
    """For a key that stands one level too high or too low."""
    *parents, key = map(str, mismatch.keys)
    if not parents:
        return "into `env`" if re.fullmatch(r"(?:CLAUDE|ANTHROPIC)_[A-Z_]++", key) else None
    is_too_low = parents == ["permissions"] and key in SETTINGS.fields and key != "hooks"
    return "to the top level" if is_too_low else None


def _into_permissions(file: File, key: str) -> Fix | None:
    document, name = file.document, PERMISSION_KEYS[key]
    if any(mismatches(PERMISSIONS.fields[name], file.fields[key])):
        return None
    if "permissions" in file.fields:
        steps = restructure.move(document, (key,), ("permissions",), name)
    elif key == next(name for name in file.fields if name in PERMISSION_KEYS):
        # Only the first key makes the object. The others move into it afterwards.
        steps = restructure.nest(document, (), [key], "permissions")
        steps = tuple(edit._replace(text=edit.text.replace(f'"{key}"', f'"{name}"', 1)) for edit in steps)
    else:
        return None
    return restructure.fix("Move it into `permissions`", steps, safe=True)


@rule("settings-ignored-value", "error", on="settings", keys="permissions env model")
@by_wording
def settings_ignored_value(file: File, config: Config) -> Iterator[Problem]:
    """A setting is valid, and does not have the effect that it seems to.

    A project cannot start sessions in the `auto` or `bypassPermissions` mode, though personal settings in a
    repository of dotfiles can. Variables in `env` values are not expanded, which is an info for one of the
    project's own that nothing reads.
    A misspelt `model` goes to the API as it is.

    Bad: .claude/settings.json
        {"permissions": {"defaultMode": "auto"}, "env": {"PATH": "./bin:$PATH"}}
    Good: .claude/settings.json
        {"permissions": {"defaultMode": "acceptEdits"}, "env": {"STAGE": "dev"}}
    """
    keys = ("permissions", "defaultMode")
    mode = file.document.get(keys)
    if mode in PERSONAL_MODES and is_own_project(file.scope):
        message = f"A project cannot select {code(mode)}, so sessions start in the default mode."
        yield Problem(keys, f"{message} Set it in `~/.claude/settings.json`.")
    model = file.fields.get("model")
    if isinstance(model, str) and not is_model(model) and (meant := near_miss(model, MODEL_ALIASES)):
        fix = edits.set_value(file.document, ("model",), meant, safe=True)
        yield Problem(("model",), f"The API refuses the model {code(model)}.{did_you_mean(meant)}", fix)
    for name, value in as_dict(file.fields.get("env")).items():
        found = isinstance(value, str) and re.search(r"\$\{[A-Za-z_]\w*+[}:]|(?<!\w)\$[A-Z_]{3,}+\b", value)
        if found and not name.startswith(("PS", "PROMPT")):
            message = f"Values in `env` are not expanded, so {code(name)} holds {code(value)} as it stands."
            severity: Severity = "info" if _is_unread(file, name) else "warning"
            yield Problem(("env", name), f"{message} Write the value out.", severity=severity)


def _is_unread(file: File, name: str) -> bool:
    """A variable that is named after the project, and so no other program's, and that no file here uses."""
    workspace = file.scope.workspace
    titles = " ".join((os.path.basename(workspace.top), *hosted_as(workspace)))
    own = {*re.findall(r"[A-Z]++", titles.upper()), "PROJECT", "REPO", "WORKSPACE"} - {"CODE"}
    if name == "CLAUDE_PROJECT_DIR" or name.removeprefix("CLAUDE_").partition("_")[0] not in own:
        return False
    paths = list(islice(workspace.files.below(workspace.top), MAX_MATCHES))
    if len(paths) == MAX_MATCHES or file.document.text.count(name) > 1:
        return False
    return not any(path != file.path and name in workspace.files.document(path).text for path in paths)
