"""Servers that are valid, and cannot start or get the wrong values."""

import os
import re
from collections.abc import Iterator

from skillhone.base.paths import is_inside, relative, resolve
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.components import File
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.servers import Server, written_servers
from skillhone.claude.known.builtins import VARIABLES
from skillhone.claude.setup.packages import is_generated, is_served
from skillhone.claude.setup.servers import PLACEHOLDER, server_variables
from skillhone.lint import edits, restructure
from skillhone.lint.causes import by_wording
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.guesses import MISTAKEN_PLUGIN_ROOTS, SCRIPT_ENDINGS
from skillhone.lint.registry import rule
from skillhone.lint.rules.servers import own_code
from skillhone.lint.rules.servers.own_code import ELSEWHERE, FAILS, ROOT
from skillhone.lint.suggest import near_miss
from skillhone.syntax.document import KeyPath
from skillhone.syntax.schema import as_dict

# After one of these comes code, in which a shell or an interpreter has the say.
_CODE_FLAG = r"-\w?[ce]|-[eilu]{2,3}c|/[cC]|-Command|--eval"
_CONTAINERS = ("docker", "podman")
# A variable may hold the flag.
_KEEPS_STDIN = r"(?i)-[a-z]*i|--interactive|(?:-a=?|--attach=)?stdin\Z|\$\{"
# The next word may be its value, unless it is one of the usual switches.
_OPTION = r"-(?!(?:[ity]++|-rm)\Z)"
_WRITTEN_VARIABLE = r"\$\{[^{}]*+\}|\$\([a-z][^()]*+\)|(?<![\w$])\$[A-Z][A-Z_]{2,}+\w*+"


def _values(server: Server, *, with_code: bool = False) -> Iterator[tuple[KeyPath, str]]:
    """The strings that go to the program or the URL as they are, once variables are filled in."""
    fields = server.fields_in_effect
    for key in ("command", "url"):
        if key in fields:
            yield (*server.keys, key), fields[key]
    arguments = fields.get("args", [])
    for index, argument in enumerate(arguments):
        if not with_code and _starts_code(fields["command"], arguments[index - 1], argument):
            break
        yield (*server.keys, "args", index), argument
    for key in ("env", "headers"):
        yield from (((*server.keys, key, name), value) for name, value in fields.get(key, {}).items())


def _starts_code(command: str, previous: str, argument: str) -> bool:
    if command in _CONTAINERS and os.path.basename(previous) not in ("sh", "bash"):
        return False  # Their own `-e` sets a variable.
    return command == "ssh" or bool(re.fullmatch(_CODE_FLAG, argument))


@rule("server-command", "error", on="mcp lsp plugin marketplace")
@by_wording
def server_command(file: File, config: Config) -> Iterator[Problem]:
    """A server's program or script cannot be found, or is started in the wrong way.

    No shell reads `command`, so it is one program and `~` is not the home folder. A server starts in the
    user's project, whatever `cwd` says, so a plugin's own files need `${CLAUDE_PLUGIN_ROOT}`. A file that
    is missing may come from a build, so that is a warning. So is an npm package that users do not get: a
    plugin's are installed only from a `package.json` and a lockfile at its root, and a flag that shares
    an item of `args` with its value. Claude Code talks to a server over stdin, so `docker run` needs `-i`.

    With: kit/.claude-plugin/plugin.json
        {"name": "kit"}
    With: kit/server/main.py
        print("ready")
    Bad: kit/.mcp.json
        {"mcpServers": {"notes": {"command": "python3", "args": ["server/main.py"]}}}
    Good: kit/.mcp.json
        {"mcpServers": {"notes": {"command": "python3", "args": ["${CLAUDE_PLUGIN_ROOT}/server/main.py"]}}}
    """
    for server in written_servers(file):
        if not server.is_valid or "command" not in server.fields_in_effect:
            continue
        if problem := _program_problem(server):
            yield problem
            continue
        words = ((keys, word) for keys, word in _values(server) if keys[len(server.keys)] != "env")
        problems = (_shell_problem(server, *pair) or _path_problem(server, *pair) for pair in words)
        if problem := next(filter(None, problems), None) or own_code.problem_of(server):
            yield problem


def _program_problem(server: Server) -> Problem | None:
    document, keys, command = server.file.document, (*server.keys, "command"), server.fields["command"]
    if command.startswith("~/"):
        fix = edits.set_value(document, keys, "${HOME}" + command[1:], "Write `${HOME}`", safe=True)
        return Problem(keys, f"No shell expands `~` here, {FAILS}. Write `${{HOME}}`.", fix)
    arguments = server.fields.get("args", [])
    is_container = command in _CONTAINERS and arguments[:1] == ["run"]
    if is_container and not any(re.match(_KEEPS_STDIN, argument) for argument in arguments):
        message = (
            "Without `-i` the container gets no stdin, so the server never connects. Add it after `run`."
        )
        return Problem((*server.keys, "args", 0), message)
    program, *rest = command.split() or [""]
    if not rest or re.search(r"[/\\$]", program):
        return None  # A path may hold spaces.
    fix = None
    if "args" not in server.fields and not re.search(r"[\"'&|;<>=]", command):
        title = "Move the other words to `args`"
        first = edits.set_value(document, keys, program, title)
        fix = first and restructure.fix(
            title, first.edits, restructure.add_after(document, keys, "args", rest)
        )
    return Problem(keys, f"All of `command` is one program's name, {FAILS}. Move the rest to `args`.", fix)


def _shell_problem(server: Server, keys: KeyPath, word: str) -> Problem | None:
    """A flag, or the path of an interpreter's script, written as if a shell read it."""
    if isinstance(index := keys[-1], int) and (flag := re.match(r"(--?[a-z][\w-]*+) \S", word)):
        previous = server.fields["args"][index - 1] if index else ""
        if not re.match(_OPTION, previous):
            message = f"No shell splits this, so the program gets {code(flag[1])} and its value as one word."
            return Problem(keys, f"{message} Give each its own item.", severity="warning")
    if not re.fullmatch(r"node|python[\d.]*|bash|sh", server.fields["command"]) or keys[-1] != 0:
        return None
    if word.startswith("~/"):
        cause, meant = "No shell expands `~` here", "${HOME}" + word[1:]
    elif word.startswith(('"', "'")):
        cause, meant = "No shell removes the quotes here", word.replace(word[0], "")
    else:
        return None
    fix = edits.set_value(server.file.document, keys, meant, f"Write {code(meant)}")
    return Problem(keys, f"{cause}, {FAILS}. Write {code(meant)}.", fix)


def _path_problem(server: Server, keys: KeyPath, word: str) -> Problem | None:
    scope = server.scope
    files = scope.workspace.files
    in_plugin = isinstance(scope, Plugin)
    is_rooted = in_plugin and word.startswith(ROOT + "/")
    written = word.removeprefix(ROOT + "/") if is_rooted else word
    is_program = keys[-1] == "command"
    if not re.fullmatch(r"[\w.][\w./@ -]*+", written) or (is_program and "/" not in word):
        return None
    base = scope.root if in_plugin else server.file.folder
    path = resolve(base, written)
    arguments = server.fields.get("args", [])
    is_own_folder = in_plugin and not is_rooted and path != base and files.is_folder(path)
    if (
        is_own_folder
        and isinstance(keys[-1], int)
        and arguments[keys[-1] - 1] in ("--directory", "--project")
    ):
        return _not_from_root(server, keys, word, path)
    if not is_rooted and any(re.match(ELSEWHERE, argument) for argument in arguments):
        return None
    is_script = is_program or written.endswith(SCRIPT_ENDINGS)
    if is_rooted and not is_inside(path, base):
        return Problem(keys, f"{code(word)} leaves the plugin, and only the plugin is installed, {FAILS}.")
    if in_plugin and not is_rooted and is_script and (files.is_file(path) or _is_built(server, written)):
        return _not_from_root(server, keys, word, path)
    if in_plugin and not is_rooted:
        return None
    if is_program and files.is_file(path) and not files.is_executable(path):
        return Problem(keys, f"{code(written)} is not executable, {FAILS}. Run `chmod +x` on it.")
    if is_script and not in_plugin and not files.exists(path) and (meant := _under_cwd(server, written)):
        message = f"`cwd` is ignored, so {code(written)} is not found and the server does not start."
        return Problem(keys, f"{message} Write {code(meant)}.")
    folder, name = os.path.split(path)
    # A project's missing folder is as a rule one that a build or an install makes.
    is_expected = is_rooted or ("/" in written and "cwd" not in server.fields and files.is_folder(folder))
    if is_script and is_expected and not files.exists(path):
        if is_rooted and is_generated(written) and is_served(scope):
            return None
        hint = did_you_mean(near_miss(name, files.folder(folder).files)) or " Add it, or correct the path."
        return Problem(keys, f"{code(written)} does not exist, {FAILS}.{hint}", severity="warning")
    return None


def _under_cwd(server: Server, written: str) -> str | None:
    """The script's path from the project, if it lies where `cwd` leads."""
    cwd, project = server.fields.get("cwd"), server.file.folder
    if not isinstance(cwd, str) or not cwd.isprintable() or server.fields["command"] in _CONTAINERS:
        return None
    cwd = re.sub(r"^\$\{(?:workspace\w++|CLAUDE_PROJECT_DIR|PWD)\}", ".", cwd)
    path = resolve(resolve(project, cwd), written)
    return relative(path, project) if server.scope.workspace.files.is_file(path) else None


def _is_built(server: Server, written: str) -> bool:
    """Whether the plugin has the source of a script such as `dist/server.js`."""
    top, _, rest = written.removeprefix("./").partition("/")
    sources = (
        resolve(server.scope.root, folder + os.path.splitext(rest)[0] + ".ts") for folder in ("", "src/")
    )
    return top in ("dist", "build") and any(map(server.scope.workspace.files.is_file, sources))


def _not_from_root(server: Server, keys: KeyPath, word: str, path: str) -> Problem:
    rooted = f"{ROOT}/{relative(path, server.scope.root)}"
    fix = edits.set_value(server.file.document, keys, rooted, f"Start the path at `{ROOT}`")
    cause = f"{code(word)} is looked for in the user's project, not the plugin"
    return Problem(keys, f"{cause}, {FAILS}. Write {code(rooted)}.", fix)


@rule("server-variable", "error", on="mcp lsp plugin marketplace agent")
def server_variable(file: File, config: Config) -> Iterator[Problem]:
    """A variable in a server's entry is not filled in.

    The server gets it as written, as its token or its path. Only `${NAME}` and `${NAME:-default}` are
    replaced, and `$(command)` is not run. Claude Code's own folders are replaced only in a plugin, and only
    without a default. In a server that is written into an agent, only `headers` are filled in.

    Bad: .mcp.json
        {"mcpServers": {"db": {"command": "db-server", "env": {"DB_TOKEN": "$DB_TOKEN"}}}}
    Good: .mcp.json
        {"mcpServers": {"db": {"command": "db-server", "env": {"DB_TOKEN": "${DB_TOKEN}"}}}}
    """
    for server in written_servers(file):
        if not server.is_valid:
            continue
        plain = dict(_values(server))
        for keys, value in _values(server, with_code=True):
            # A shell fills in the others, but this one is gone before it looks.
            pattern = _WRITTEN_VARIABLE if keys in plain else r"\$\{CLAUDE_PLUGIN_(?:ROOT|DATA):-[^{}]++\}"
            for written in dict.fromkeys(re.findall(pattern, value)):
                if found := _why_unfilled(server, keys, written):
                    cause, meant = found
                    filled = value.replace(written, meant or "")
                    fix = edits.set_value(file.document, keys, filled, f"Write `{meant}`") if meant else None
                    way_out = f" Write `{meant}`." if meant else ""
                    # A program may look such a name up itself.
                    is_sure = "{" in written or "CLAUDE_" in written
                    message = f"{code(written)} {cause}.{way_out}"
                    at, habit = file.document.find(keys, written), f"{file.path}:{cause}"
                    yield Problem(at, message, fix, None if is_sure else "warning", cause=habit)


def _why_unfilled(server: Server, keys: KeyPath, written: str) -> tuple[str, str | None] | None:
    """What is wrong, and what to write."""
    literal = "so the server gets it as written"
    scope = server.scope
    provided = server_variables(server.file)
    project = "${CLAUDE_PROJECT_DIR}" if provided else "."
    name = written.strip("${}")
    if written.startswith("$("):
        return f"is not run, {literal}. Start the server through `sh -c`, or use `headersHelper`", None
    if server.file.kind == "agent" and keys[len(server.keys)] != "headers":
        return f"is not filled in within an agent, {literal}. Declare the server in `.mcp.json`", None
    if plain := re.fullmatch(PLACEHOLDER, written):
        name, default = plain.groups()
        if name in provided and default and name != "CLAUDE_PROJECT_DIR":
            return "always gives its default", f"${{{name}}}"
        if provided and not default and name in ("PLUGIN_ROOT", *MISTAKEN_PLUGIN_ROOTS):
            return f"is not set by Claude Code, {literal}", ROOT
        if name in ("workspaceFolder", "workspaceRoot"):
            return f"is another program's variable, {literal}", project
        if name in VARIABLES and name not in provided and not default:
            is_project = name == "CLAUDE_PROJECT_DIR"
            return f"is filled in only for a plugin's server, {literal}", project if is_project else None
        return None
    if name.startswith("user_config."):
        options = as_dict(scope.fields.get("userConfig")) if isinstance(scope, Plugin) else {}
        declared = name.removeprefix("user_config.") in options
        # A channel and a marketplace entry can declare options too.
        elsewhere = isinstance(scope, Plugin) and ("channels" in scope.fields or "userConfig" in scope.entry)
        return None if declared or elsewhere else ("is not declared under `userConfig` in plugin.json", None)
    if name.startswith(("env:", "input:", "command:", "config:")):
        meant = f"${{{name.removeprefix('env:')}}}" if name.startswith("env:") else None
        return f"is another program's syntax, {literal}", meant
    if "{" not in written:
        return (
            f"has no braces, {literal}",
            f"${{{name}}}" if name in provided or name not in VARIABLES else None,
        )
    return None


@rule("server-url", "error", on="mcp plugin marketplace agent")
@by_wording
def server_url(file: File, config: Config) -> Iterator[Problem]:
    """A server's `url` is not a full address.

    The server never connects.

    Bad: .mcp.json
        {"mcpServers": {"docs": {"type": "http", "url": "docs.example.com/mcp"}}}
    Good: .mcp.json
        {"mcpServers": {"docs": {"type": "http", "url": "https://docs.example.com/mcp"}}}
    """
    for server in written_servers(file):
        url = server.fields.get("url")
        # An empty one is a slot that the user fills.
        if not url or not server.is_valid or server.fields.get("type", "stdio") == "stdio":
            continue
        if "$" not in url and not re.match(r"(?i)\s*(http|ws)s?:", url):
            message = (
                f"{code(url)} is no full address, so the server never connects. Start it with `https://`."
            )
            yield Problem((*server.keys, "url"), message)
