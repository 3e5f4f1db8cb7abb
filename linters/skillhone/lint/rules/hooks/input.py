"""Hooks that read a variable that Claude Code does not give them."""

import re
from collections.abc import Iterator
from itertools import chain

from skillhone.base.limits import MAX_SHOWN
from skillhone.base.wording import code
from skillhone.claude.disk.components import File
from skillhone.claude.known import hooks as known
from skillhone.claude.known.kinds import HOOK_HOLDERS, HOOK_KEYS
from skillhone.claude.setup.handlers import Handler, handlers
from skillhone.claude.setup.hook_commands import command_line
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.variables import variables
from skillhone.lint import edits, guesses
from skillhone.lint.config import Config
from skillhone.lint.consequences import failure
from skillhone.lint.findings import Fix, Problem, Severity
from skillhone.lint.registry import rule
from skillhone.lint.rules.hooks.made_up import is_named_as_input, stands_for_input
from skillhone.lint.rules.hooks.sources import Source, once_a_file, sources
from skillhone.lint.suggest import near_miss
from skillhone.syntax.shell import Variable

# How Python, JavaScript and Ruby read a variable.
_FROM_ENVIRONMENT = r"(?:environ(?:\.get\(|\[)|getenv\(|process\.env(?:\.|\[)|ENV\[)\s*+\\?[\"']?([A-Z_]++)"
_DEFAULT = r"""["'\])]*+\s*+(?:\|\||\?\?|or\b|,)\s*+(["']|null|None|undefined)?"""
_USER_OPTION = r"\$\{(user_config)(\.\w++)\}"
_IN_ARGUMENTS = r"\$\{(CLAUDE_\w++|tool_\w++)(\.[\w.]++)?\}"
_TEMPLATE = r"\{\{ ?(tool_input|tool_response)(\.[\w.]++) ?\}\}"
_TEMPLATE_FOLDER = r"\{\{ ?\w++ ?\}\}(?=/)"
_OF_WINDOWS = r"%(CLAUDE_\w++)%|\$env:(CLAUDE_\w++)"
_PLUGIN_VARIABLES = ("CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA")


@rule("hook-unset-variable", "error", on=HOOK_HOLDERS, keys=HOOK_KEYS)
@once_a_file
def hook_unset_variable(file: File, config: Config) -> Iterator[Problem]:
    """A hook uses a variable or a placeholder that Claude Code does not provide there.

    No variable carries a tool's input: it arrives as JSON on stdin. The hook sees an empty string, so a
    formatter formats nothing and a guard lets everything through.

    Bad: .claude/settings.json
        {"hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [
          {"type": "command", "command": "ruff format \\"$CLAUDE_FILE_PATH\\""}
        ]}]}}
    Good: .claude/settings.json
        {"hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [
          {"type": "command", "command": "ruff format \\"$(jq -r .tool_input.file_path)\\""}
        ]}]}}
    """
    for handler in handlers(file):
        if (other := re.search(_OF_WINDOWS, command_line(handler))) and not re.search(
            r"cmd|powershell|pwsh", command_line(handler)
        ):
            meant = f"${{{other[1] or other[2]}}}"
            message = f"`/bin/sh` runs this, and does not fill in {code(other[0])}. Use {code(meant)}."
            yield Problem(
                (*handler.keys, "command"), message, _replace(handler, re.escape(other[0]), meant, safe=False)
            )
        yield from _template_folders(handler)
        found = sources(handler)
        for source in found:
            firsts: dict[tuple[str, str], Variable] = {}
            for use in _uses(source, found):
                firsts.setdefault((use.name, use.modifier), use)
            suspects = [use for use in firsts.values() if _is_suspect(source, use.name)][:MAX_SHOWN]
            # What a script sets does not reach the command that starts it.
            setters = [other for other in found if source.run or not other.run or other.run.is_sourced]
            problems = (_unset(source, use) for use in suspects if not _is_provided(use.name, setters))
            # The first is enough: they have one cause, and one cure.
            if problem := next(filter(None, problems), None):
                yield problem


def _is_suspect(source: Source, name: str) -> bool:
    """Whether it looks like a name of Claude Code's."""
    starts = ("CL", "TOOL_", "tool_", "user_config", "PLUGIN_ROOT", "PROJECT_DIR", "workspaceFolder")
    if name.startswith(starts) or name in known.UNSET_VARIABLES or name in known.UNSET_IN_COMMAND:
        return True
    return is_named_as_input(source, name)


def _template_folders(handler: Handler) -> Iterator[Problem]:
    """Outside a plugin, the file may be a template that an installer fills in."""
    if handler.file.scope.kind != "plugin":
        return
    for key in ("command", "args"):
        if found := re.search(_TEMPLATE_FOLDER, str(handler.fields.get(key))):
            message = f"{code(found[0])} is not filled in. {failure(handler)}"
            yield Problem((*handler.keys, key), f"{message} Start the path at `${{CLAUDE_PLUGIN_ROOT}}`.")


def _is_provided(name: str, hook: list[Source]) -> bool:
    """Whether the hook's own code, or the project's settings, give it a value."""
    handler = hook[0].handler
    if name in variables(handler.file, handler.keys) or name in Setup.of(handler.file).settings.members(
        "env"
    ):
        return True
    is_set = rf"""{name}(?<![\w$]{name})["']?\]? ?[+:]?=(?![=~])|[{{,]\s*+["']?{name}["']?: """
    is_assigned = rf"""{is_set}|(?:read|for|printf -v)(?: ++(?:[\w-]++|''|"")){{0,8}}? ++{name}\b"""
    return any(source.search(is_assigned) for source in hook)


def _uses(source: Source, hook: list[Source]) -> list[Variable]:
    """The variables that are read, of those that could be meant as Claude Code's."""
    scripts = source.scripts
    uses = [use for script in scripts for use in script.variables if use.quote != "'"]
    if any(word in source.code for word in ("env", "ENV[")):
        uses += [
            Variable(read[1], *read.span(1), "", "?") for read in re.finditer(_FROM_ENVIRONMENT, source.code)
        ]
    programs = [command.program for script in scripts for command in script.commands]
    read = [other for other in hook if other.run and other.run.is_sourced]
    if "eval" in programs or programs.count("source") + programs.count(".") > len(read):
        # Code that we cannot see may set any name, though hardly one of Claude Code's.
        uses = [use for use in uses if use.name.startswith("CLAUDE_")]
    if source.run and source.run.is_sourced:  # A library has functions for other callers.
        uses = [use for use in uses if any(use.name in other.flow.settings for other in hook)]
    if not source.run:
        # These count wherever they stand in the text, with no shell to expand them.
        pattern = _IN_ARGUMENTS if "args" in source.handler.fields else _USER_OPTION
        found = (*re.finditer(pattern, source.text), *re.finditer(_TEMPLATE, source.text))
        uses += [Variable(use[1], *use.span(), "", use[2] or "") for use in found]
    return uses


def _is_tested(source: Source, variable: Variable) -> bool:
    return bool(source.search(rf'-[nz] "?\$\{{?{variable.name}\b'))


def _has_fallback(source: Source, variable: Variable, field: str) -> bool:
    """Whether the hook is ready for an empty value, and takes the same from stdin."""
    # What a helper further down reads is as a rule not the hook's input.
    hook = [other for other in sources(source.handler) if other == source or len(list(other.chain)) < 2]
    is_passed_on = any(
        other.run and variable in chain(*(word.variables for word in other.run.start.words)) for other in hook
    )
    if not variable.modifier and not is_passed_on and not _is_tested(source, variable):
        return False
    if not any(other.reads_stdin for other in hook if not (other.run and other.run.is_sourced)):
        return False
    # Whole objects are often searched for in the raw input.
    name = field.rpartition(".")[2]
    return name in ("", "tool_input", "tool_response") or any(other.search(rf"{name}\b") for other in hook)


def _unset(source: Source, variable: Variable) -> Problem | None:
    if variable.modifier.startswith(".") and not source.run:
        found: tuple[str, Fix | None] | None = _unset_placeholder(source, variable)
    else:
        found = _unset_variable(source, variable)
    severity = _severity(source, variable) if found else "warning"
    if not found and stands_for_input(source, variable):
        message = f"Nothing sets `${variable.name}`, and this hook does not read its input."
        found = f"{message} That is JSON on stdin, which `jq` can read.", None
    if not found:
        return None
    # Inside `sh -c`, offsets count from that argument.
    is_placed = source.text.startswith(("$", "{{", variable.name), variable.start)
    at = variable.start if is_placed else max(source.text.find("$" + variable.name), 0)
    return source.problem((at, at + variable.end - variable.start), *found, severity)


def _severity(source: Source, variable: Variable) -> Severity | None:
    if variable.name == "CLAUDE_ENV_FILE" and source.run and _is_tested(source, variable):
        return "warning"
    if variable.name != "CLAUDE_SESSION_ID":
        return "info" if _is_one_of_several(source, variable) else None
    # An id that the hook works out for itself may do. A constant makes all sessions one.
    default = (
        re.match(_DEFAULT, source.code[variable.end : variable.end + 80])
        if variable.modifier == "?"
        else None
    )
    if (default and not default[1]) or not all(isinstance(part, str) for part in variable.default):
        return "info"
    return "warning" if variable.modifier else None


def _is_one_of_several(source: Source, variable: Variable) -> bool:
    """Whether it starts a path that the command tries, and has another for."""
    commands = [command for script in source.scripts for command in script.commands]
    stored = [
        word for command in commands for word in (command.words if command.opener else command.assignments)
    ]
    is_kept = any(variable in word.variables and "/" in word.value for word in stored)
    return is_kept and any(re.match(r"(?:\[\[?|test) -[efx] ", command.text) for command in commands)


def _unset_placeholder(source: Source, variable: Variable) -> tuple[str, Fix | None]:
    handler, field = source.handler, variable.name + variable.modifier
    is_template = source.text.startswith("{{", variable.start)
    written = source.text[variable.start : variable.end] if is_template else f"${{{field}}}"
    if variable.name == "user_config":
        option = "$CLAUDE_PLUGIN_OPTION_" + variable.modifier[1:].upper()
        message = f"A shell command with {code(written)} is refused. Use {code(option)}, or `args`."
        return message, _replace(handler, re.escape(written), option, safe=False)
    passed_on = is_template or "args" in handler.fields
    loss = "It is passed as it stands." if passed_on else failure(handler, exits_2=True)
    message = f"{code(written)} is not filled in. {loss} {_from_stdin(field)}"
    return message, _read_field(source, variable, field)


def _unset_variable(source: Source, variable: Variable) -> tuple[str, Fix | None] | None:
    handler, name = source.handler, variable.name
    shown = f"`${name}`"
    fields = known.UNSET_VARIABLES if source.run else known.UNSET_VARIABLES | known.UNSET_IN_COMMAND
    if name in fields or name.startswith(known.UNSET_PREFIXES):
        field = fields.get(name, "tool_input")
        if _has_fallback(source, variable, field):
            return None
        if name != "CLAUDE_SESSION_ID":
            message = f"{shown} is never set, so the hook sees an empty value. {_from_stdin(field)}"
            return message, _read_field(source, variable, field)
        if "CLAUDE_CODE_SESSION_ID" in source.code:
            return None
        message = f"{shown} is never set, so it is empty. Use `$CLAUDE_CODE_SESSION_ID`."
        return message, _rename(source, name, "CLAUDE_CODE_SESSION_ID", safe=True)
    if variable.modifier:
        return None  # It has a default.
    if _stops_script(source, name):
        message = f"{shown} is not always set, and under `set -u` the script then stops here."
        return f"{message} Write {code(f'${{{name}:-}}')}.", None
    if meant := _meant_folder(handler, name, inline=not source.run):
        # A script that tests for it may serve a plugin and a project alike.
        is_optional = source.search(rf'\$\{{{name}:?[-+]|(?:\[|test) (?:! )?-[defx] "?\$\{{?{name}\b')
        if source.run and (is_optional or _is_tested(source, variable)):
            return None
        cause = "is not set here, so the path is wrong."
        if name in _PLUGIN_VARIABLES:
            cause = f"is only for plugins. {failure(handler)}"
        fix = _rename(source, name, meant, safe=name == "CLAUDE_SKILL_DIR")
        return f"{shown} {cause} Use {code('$' + meant)}.", fix
    if name == "CLAUDE_ENV_FILE" and all(user.event not in known.ENV_FILE_EVENTS for user in source.users):
        return f"{shown} is not set on {handler.event}. Move the hook to `SessionStart`.", None
    return None


def _stops_script(source: Source, name: str) -> bool:
    if name not in known.SOMETIMES_SET:
        return False
    # A test with a default may keep the script from getting there.
    return bool(source.search(r"set -[a-z]*u")) and not source.search(
        rf"\$\{{{name}[-:+]|-v {name}|set \+[a-z]*u"
    )


def _from_stdin(field: str) -> str:
    return f"Read it from stdin, as in {code(f'jq -r .{field}' if field else '$(cat)')}."


def _meant_folder(handler: Handler, name: str, *, inline: bool) -> str | None:
    """The path variable to use in place of one that is not set for this hook."""
    file = handler.file
    provided = variables(file, handler.keys)
    has_root = "CLAUDE_PLUGIN_ROOT" in provided
    if name in _PLUGIN_VARIABLES:
        # A loose file may be meant for a plugin.
        in_project = file.kind == "settings" or file.scope.kind == "project"
        return "CLAUDE_PROJECT_DIR" if in_project and (inline or file.kind == "settings") else None
    if name == "CLAUDE_SKILL_DIR" or name in guesses.MISTAKEN_PLUGIN_ROOTS:
        return "CLAUDE_PLUGIN_ROOT" if has_root else "CLAUDE_PROJECT_DIR"
    if inline and name == "PLUGIN_ROOT" and has_root:
        return "CLAUDE_PLUGIN_ROOT"
    if name in guesses.MISTAKEN_PROJECT_DIRS or (inline and name in ("PROJECT_DIR", "workspaceFolder")):
        return "CLAUDE_PROJECT_DIR"
    return None if name in known.PATH_VARIABLES else near_miss(name, known.PATH_VARIABLES)


def _replace(handler: Handler, pattern: str, new: str, *, safe: bool) -> Fix | None:
    command = re.sub(pattern, lambda _: new, handler.text("command"))
    keys = (*handler.keys, "command")
    changed = command != handler.text("command")
    return (
        edits.set_value(handler.file.document, keys, command, f"Use {code(new)}", safe=safe)
        if changed
        else None
    )


def _rename(source: Source, name: str, meant: str, *, safe: bool) -> Fix | None:
    file = source.handler.file
    if name == "CLAUDE_SKILL_DIR" and (file.scope.kind == "plugin" or file.kind != "skill"):
        return None  # The new variable is another folder, so the rest of the path changes too.
    return None if source.run else _replace(source.handler, rf"\b{name}\b", meant, safe=safe)


def _read_field(source: Source, variable: Variable, field: str) -> Fix | None:
    """Stdin can be read only once, so only where this is the command's one use of its input."""
    written = source.text[variable.start : variable.end]
    is_plain = written in ("$" + variable.name, f"${{{variable.name}}}", f"${{{field}}}")
    others = source.text.replace(written, "", 1)
    reads_more = (
        source.reads_stdin
        or re.search(r"tool_|CLAUDE_(?!P)|TOOL_", others)
        or len(sources(source.handler)) > 1
    )
    has_shell = not source.run and "args" not in source.handler.fields
    if not has_shell or not is_plain or reads_more or not re.fullmatch(r"[\w.]+", field):
        return None
    return _replace(source.handler, re.escape(written), f"$(jq -r .{field})", safe=False)
