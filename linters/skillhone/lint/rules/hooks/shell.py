"""A hook's command line: its syntax, its quoting and its variables."""

import re
from collections.abc import Iterator

from skillhone.base.memo import remembered
from skillhone.base.paths import resolve
from skillhone.base.wording import code, listed
from skillhone.claude.disk.components import File
from skillhone.claude.known.hooks import PATH_VARIABLES
from skillhone.claude.known.kinds import HOOK_HOLDERS, HOOK_KEYS
from skillhone.claude.setup.handlers import Handler, handlers
from skillhone.claude.setup.hook_commands import command_line, folders, scripts_inline
from skillhone.lint import edits, restructure
from skillhone.lint.config import Config
from skillhone.lint.consequences import failure
from skillhone.lint.findings import Edit, Fix, Problem
from skillhone.lint.registry import rule
from skillhone.lint.rules.hooks.sources import Source, once_a_file, once_a_message, sources
from skillhone.syntax.document import Span
from skillhone.syntax.shell import SHELLS, Word, parse

# These print their arguments, or read them as patterns or as code.
_TAKE_TEXT = ("echo", "printf", "grep", "sed", "awk", "jq", "trap", "eval", "envsubst", *SHELLS)
_IN_PROJECT = r"(?:\$\{?CLAUDE_PROJECT_DIR(?::-[^}]*+)?\}?/)?([\w.][\w./-]*)/[^/]++"
_NO_SPLITTING = ("[[", "case", "echo", "export", "local", "readonly")
_SHELL_ONLY = r"&&|\|\|?|>>?|2>&1|(?:~|\$HOME|\$\{HOME\})/.*"  # An operator, or a path from the home folder.


def _rewrite(handler: Handler, command: str, title: str, *, safe: bool = True) -> Fix | None:
    return edits.set_value(handler.file.document, (*handler.keys, "command"), command, title, safe=safe)


@rule("hook-shell-syntax", "error", on=HOOK_HOLDERS, keys=HOOK_KEYS)
def hook_shell_syntax(file: File, config: Config) -> Iterator[Problem]:
    """A hook's command, or a shell script that it runs, has a syntax error.

    The shell exits 2, which is the status that blocks: on `PreToolUse`, every matching call is refused.
    `local` outside a function fails only that line, which is a warning.

    Bad: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "if make check; then echo ok"}]}]}}
    Good: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "if make check; then echo ok; fi"}]}]}}
    """
    for handler in handlers(file):
        if handler.type == "command" and handler.fields.get("command") == "":
            yield Problem((*handler.keys, "command"), "The command is empty.", severity="warning")
        for source in sources(handler):
            if source.language in ("zsh", "ksh"):
                continue
            for script in source.scripts:
                if script.fault and not (source.run and "\r\n" in source.text):
                    at = script.fault_at if source.run else 0
                    message = f"The shell cannot parse this: {script.fault}. {failure(handler, exits_2=True)}"
                    yield source.problem((at, at), message)
            if source.run and not source.run.is_sourced and (word := _stray_local(source)):
                message = "`local` fails outside a function, and sets nothing. Leave it out."
                yield source.problem((word.start, word.end), message, severity="warning")


def _stray_local(source: Source) -> Word | None:
    commands = (command for script in source.scripts if not script.fault for command in script.commands)
    stray = (
        command for command in commands if command.program == "local" and "function" not in command.inside
    )
    return next((command.words[0] for command in stray if "=" in command.text), None)


@rule("hook-bash-only", "warning", on=HOOK_HOLDERS, keys=HOOK_KEYS)
@once_a_file
def hook_bash_only(file: File, config: Config) -> Iterator[Problem]:
    """A hook uses bash syntax, and runs under `/bin/sh`.

    That holds even with `"shell": "bash"`. On Debian and Ubuntu `/bin/sh` is dash, where `[[`, `<<<` and
    `source` fail and `&>` sends the command to the background.

    Bad: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "[[ -f done ]] || make"}]}]}}
    Good: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "[ -f done ] || make"}]}]}}
    """
    for handler in handlers(file):
        for source in sources(handler):
            script = source.scripts[0] if source.language in ("sh", "dash") else None
            if not script or script.fault or not script.bashisms:
                continue
            used = listed(dict.fromkeys(script.bashisms), most=3)
            message = f"This runs under `/bin/sh`, which on Debian and Ubuntu lacks {used}."
            start = max(0, source.text.find(script.bashisms[0]))
            if source.run:
                yield source.problem((start, start), f"{message} Run the script with bash.")
            else:
                wrapped = "bash -c '" + source.text.replace("'", "'\\''") + "'"
                fix = _rewrite(handler, wrapped, "Run it with `bash -c`", safe=False)
                span = (start, start + len(script.bashisms[0]))
                yield source.problem(span, f"{message} Use POSIX syntax, or `bash -c`.", fix)


@rule("hook-path-quoting", "warning", on=HOOK_HOLDERS, keys=HOOK_KEYS)
@once_a_file
def hook_path_quoting(file: File, config: Config) -> Iterator[Problem]:
    """A path variable in a hook's command is not in double quotes.

    Without quotes, the hook fails for everyone whose path holds a space. In single quotes, the variable is
    never expanded, which is an error.

    With: .claude/hooks/check.sh (executable)
        #!/bin/sh
    Bad: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [
          {"type": "command", "command": "$CLAUDE_PROJECT_DIR/.claude/hooks/check.sh"}
        ]}]}}
    Good: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [
          {"type": "command", "command": "\\"$CLAUDE_PROJECT_DIR/.claude/hooks/check.sh\\""}
        ]}]}}
    """
    for handler in handlers(file):
        text = command_line(handler)
        if "CLAUDE_P" not in text or parse(text).fault:
            continue
        keys = (*handler.keys, "command")
        bare, single = _misquoted(text)
        if single:
            name = single[0].variables[0].name
            plain = [word for word in single if not re.search(r'["`\\]', word.value)]
            swaps = {Edit(Span(word.start, word.end), f'"{word.value}"') for word in plain}
            fix = _rewrite(handler, edits.apply(text, swaps), "Use double quotes") if swaps else None
            message = (
                f"In single quotes, {code('$' + name)} is not expanded. {failure(handler)} Use double quotes."
            )
            yield Problem(keys, message, fix, "error")
        elif bare:
            quoted = edits.apply(
                text, (Edit(Span(start, end), f'"{text[start:end]}"') for start, end in bare)
            )
            first = text[bare[0][0] : bare[0][1]].partition("/")[0]
            message = f"{code(first)} is not quoted, so the hook fails wherever that path holds a space."
            fix = _rewrite(handler, quoted, "Quote the path")
            yield Problem(keys, f"{message} Put it in double quotes.", fix)


def _misquoted(text: str) -> tuple[list[tuple[int, int]], list[Word]]:
    """The spans of paths that start with a bare variable, and the paths in single quotes."""
    bare, single = [], []
    rest_of_path = re.compile(r"[\w./-]*+")
    for command in parse(text).commands:
        for at, word in enumerate(command.words + command.redirects):
            is_argument = at < len(command.words)
            for variable in word.variables:
                if variable.name not in PATH_VARIABLES:
                    continue
                if not variable.quote and is_argument and command.program not in _NO_SPLITTING:
                    rest = rest_of_path.match(text, variable.end)
                    bare.append((variable.start, rest.end() if rest else variable.end))
                elif variable.quote == "'" and variable.start == word.start + 1:
                    runs_it = command.program in SHELLS and at == 1
                    if runs_it or not is_argument or command.program not in _TAKE_TEXT:
                        single.append(word)
    return sorted(bare), single


@rule("hook-folder-missing", "warning", on=HOOK_HOLDERS, keys=HOOK_KEYS)
@once_a_file
def hook_folder_missing(file: File, config: Config) -> Iterator[Problem]:
    """A hook's command sends its output into a folder of the project that nothing has made.

    The shell opens the file first, so the program never starts, even if it would make the folder. Under
    dash the status is 2, which blocks.

    Bad: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [
          {"type": "command", "command": "date >> \\"$CLAUDE_PROJECT_DIR/logs/stops\\""}
        ]}]}}
    Good: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [
          {"type": "command", "command": "cd \\"$CLAUDE_PROJECT_DIR\\"; mkdir -p logs; date >> logs/stops"}
        ]}]}}
    """
    for handler in handlers(file):
        for folder, is_last in _written_into(command_line(handler)):
            if _lacks_folder(handler, folder):
                message = f"Nothing makes the folder {code(folder)} before this writes there."
                loss = failure(handler, exits_2=is_last)
                yield Problem((*handler.keys, "command"), f"{message} {loss} Start with `mkdir -p`.")


def _written_into(text: str) -> Iterator[tuple[str, bool]]:
    """Each folder of the project that a command line takes for granted, and whether in its last command."""
    if ">" not in text or re.search(r"mkdir|\[ -[def] |test -[def] |cd ", text):
        return
    script = parse(text)
    for command in script.commands:
        for operator, word in zip(command.operators, command.redirects, strict=True):
            if ">" in operator and (found := re.fullmatch(_IN_PROJECT, word.value)):
                yield found[1], script.top[-1] is command
        if "/" in command.text and command.after != "|":
            return  # It may have made the folder.


def _lacks_folder(handler: Handler, folder: str) -> bool:
    file, project = handler.file, folders(handler).get("CLAUDE_PROJECT_DIR")
    if folder in (".", ".claude", ".git") or (
        project and file.scope.workspace.files.is_folder(resolve(project, folder))
    ):
        return False
    name = folder.rpartition("/")[2]
    return not any(name in text for text in _making_folders(file))


@remembered
def _making_folders(file: File) -> set[str]:
    """The code that may make a folder at the start of a session, and does not need it first."""
    first = (other for other in handlers(file) if other.event == "SessionStart")
    return {
        source.code
        for other in first
        if not any(_written_into(command_line(other)))
        for source in sources(other)
        if source.search("mkdir|makedirs")
    }


@rule("hook-args-no-shell", "error", on=HOOK_HOLDERS, keys=HOOK_KEYS)
@once_a_message
def hook_args_no_shell(file: File, config: Config) -> Iterator[Problem]:
    """A handler with `args` is written as if a shell read it.

    With `args` there is no shell. `command` is the name of one program, quotes are part of it, and only
    placeholders in braces, such as `${CLAUDE_PROJECT_DIR}`, are filled in.

    Bad: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make -s", "args": ["check"]}]}]}}
    Good: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make", "args": ["-s", "check"]}]}]}}
    """
    document = file.document
    for handler in handlers(file):
        arguments = handler.fields.get("args")
        if not isinstance(arguments, list) or handler.type != "command" or handler.loss:
            continue
        program, keys = handler.text("command"), (*handler.keys, "command")
        if _is_several_words(program):
            message = f"With `args`, all of `command` is one program's name. {failure(handler)}"
            yield Problem(keys, f"{message} Move the other words to `args`.", _split(handler, arguments))
            continue
        values = {keys: program}
        # What follows `-c` is code, which has a shell or a syntax of its own.
        if len(scripts_inline(handler)) == 1 and {"-c", "-e"}.isdisjoint(arguments):
            values |= {(*handler.keys, "args", at): argument for at, argument in enumerate(arguments)}
        for at, value in values.items():
            if (meant := _for_exec(value)) != value:
                what = "the quotes stay in the path" if value[0] in "\"'" else "a variable needs its braces"
                fix = edits.set_value(document, at, meant, safe=True)
                message = f"With `args` there is no shell, so {what}. {failure(handler)} Write {code(meant)}."
                yield Problem(at, message, fix)
            elif re.fullmatch(_SHELL_ONLY, value):
                yield Problem(at, f"With `args` there is no shell, so {code(value)} is passed as it stands.")


def _is_several_words(program: str) -> bool:
    """A path may hold spaces too."""
    commands = parse(program).commands
    words = [word.value for command in commands for word in command.words]
    return len(words) > 1 and ("/" not in words[0] or words[1][:1] in ("-", "$", "/") or "." in words[0][-4:])


def _for_exec(value: str) -> str:
    if re.fullmatch(r"([\"'])\$\{?CLAUDE_[^\"']*+\1[^\"']*+", value):
        value = value.replace(value[0], "")
    return re.sub(rf"\$({'|'.join(PATH_VARIABLES)})\b", r"${\1}", value)


def _split(handler: Handler, arguments: list[str]) -> Fix | None:
    script = parse(handler.text("command"))
    command = script.commands[0]
    if len(script.commands) > 1 or script.fault or command.redirects or command.assignments:
        return None
    program, *rest = (_for_exec(word.value) for word in command.words)
    first = _rewrite(handler, program, "Move the other words to `args`")
    second = edits.set_value(handler.file.document, (*handler.keys, "args"), rest + arguments, "")
    return first and second and restructure.fix(first.title, first.edits, second.edits, safe=True)
