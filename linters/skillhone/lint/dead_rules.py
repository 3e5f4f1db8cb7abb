"""What is wrong with a permission rule, and what was meant. `allowed-tools` and `if` share the syntax.

The model's `flaw_of` says which rules match no call at all, and this puts that into words. It adds our
guesses at typing mistakes, in rules that match only a text that nobody would run.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from skillhone.base.limits import MAX_LINE
from skillhone.base.wording import code, listed
from skillhone.claude.known.hooks import TOOL_INPUTS
from skillhone.claude.known.permissions import PATH_TOOLS
from skillhone.claude.known.tools import RETIRED_TOOLS, TOOL_ALIASES, TOOLS
from skillhone.claude.setup.permissions import Permission, flaw_of, parse_rule
from skillhone.claude.setup.tools import tool_name
from skillhone.lint import edits
from skillhone.lint.findings import Fix, Severity
from skillhone.lint.guesses import meant_tool
from skillhone.lint.suggest import same_word
from skillhone.syntax.document import Document, KeyPath

_NAMES = {*TOOLS, *TOOL_ALIASES, *RETIRED_TOOLS}
_MAX_COMMAS = 8  # In braces that a fix writes out. Each pair of braces can double the rules.
# After a `)` and before the next tool's name: an operator, or mere space.
_BETWEEN_RULES = r"(?<=\))\s*+(?:,|;|&&|\|\|?|(?i:or|and)\b|(?<=\s))\s*+(?=[A-Z]\w*+(?:\(|$)|mcp__)"
_BRACES = r"(?<!\$)\{([^{},\s\"':]*+(?:, ?[^{},\s\"':]*+)++)\}"
# `.*` is a fine glob in a file name, and in programs such as `mkfs.ext4`.
_REGEX = (
    r"^\^|\\s[+*]|\\b$|(?:^| )\.[*+](?: |$)|^(?!mkfs|fsck|mount|python)[\w-]++\.[*+]"
    r"|^(?:git|npm|docker) [a-z]++\.\*|^[\w -]*+\([\w -]++\|[\w |-]++\)"
)
# An anchor, or an escaped dot beside other regular-expression syntax.
_PATH_REGEX = r"^\^|^\.\*\\|\\\.\w++\$|\\\.\(|\.\*\$$"
# `rm|mv`, but not `curl|sh`, which is a real pipeline.
_ALTERNATIVES = r"[\w-]++(?:\|(?!(?:ba)?sh\b)[\w-]++)++(?:[ :]\*)?"
# Unlike a script of `npm run`, these go on with a space.
_TAKES_NO_COLON = r"[\w-]{2,}+|(?:git|gh|docker|kubectl|terraform) [a-z-]++"
_WITH_SUBCOMMANDS = (
    "aws", "brew", "bun", "cargo", "docker", "gcloud", "gh", "git", "go", "helm", "kubectl", "make", "npm",
    "npx", "pip", "pnpm", "terraform", "uv", "yarn",
)  # fmt: skip


class Dead(NamedTuple):
    """Why a rule or a matcher matches nothing."""

    cause: str  # A sentence without its full stop.
    meant: tuple[str, ...] = ()  # The rule, or rules, that its author meant.
    safe: bool = False  # That reading is beyond doubt.
    severity: Severity | None = None

    def message(self, consequence: str) -> str:
        way_out = f" Write {listed(self.meant, most=3)}." if self.meant else ""
        return f"{self.cause}. {consequence}{way_out}"

    def fix(self, document: Document, keys: KeyPath) -> Fix | None:
        """For a value that can hold only one rule."""
        if len(self.meant) != 1:
            return None
        return edits.set_value(document, keys, self.meant[0], safe=self.safe)


@lru_cache(maxsize=16_384)
def why_dead(text: str, place: str, extra_tools: tuple[str, ...] = ()) -> Dead | None:
    """`place` is `allow`, `ask`, `deny` or `if`."""
    if len(text) > MAX_LINE:
        return None
    rule = parse_rule(text)
    return _check_syntax(text) or _check_tool(rule, place, extra_tools) or _check_argument(rule, place)


def _check_syntax(text: str) -> Dead | None:
    if not text.strip():
        return Dead("The rule is empty")
    if text != text.strip():
        return Dead("The rule has space around it", (text.strip(),), True)
    parts = re.split(_BETWEEN_RULES if "(" in text else r" ?(?:,|\|\|?|&&) ?", text)
    if len(parts) > 1 and all(parse_rule(part).tool in _NAMES or part.startswith("mcp__") for part in parts):
        either = not re.search(r"&&|\b(?:and|AND)\b", text)
        return Dead("Several rules in one string are read as one", tuple(parts) if either else (), either)
    if found := re.fullmatch(r"(?s)(\w++) ++(\(.*\))", text):
        return Dead("A space before `(` makes all of this a tool name", (found[1] + found[2],), True)
    if re.match(r"\w++\(", text) and not text.endswith(")"):
        return Dead("A rule must end at its closing `)`", () if ")" in text else (text + ")",), True)
    return None


def _check_tool(rule: Permission, place: str, extra_tools: tuple[str, ...]) -> Dead | None:
    name = rule.tool

    def renamed(tool: str) -> tuple[str, ...]:
        return (str(rule._replace(tool=tool)),)

    if tool_name(name).kind in ("built-in", "alias") or name in extra_tools:
        return None
    if name.startswith("mcp__") or (re.fullmatch(r"[\w*]+", name) and "*" in name):
        return _check_glob(rule, place)
    if name in RETIRED_TOOLS:
        successor = PATH_TOOLS.get(name, RETIRED_TOOLS[name][0])
        return Dead(f"{code(name)} is no longer a tool", renamed(successor), severity="warning")
    if not re.fullmatch(r"[\w-]+", name):
        if found := re.fullmatch(r"(?s)([A-Z]\w++)[ :]++(.+)", name):
            meant = f"{found[1]}({found[2]})" if found[1] in TOOLS else ""
        else:
            is_command = re.fullmatch(r"[a-z][\w-]*+[ :][\w *:./-]++", name)
            meant = f"Bash({name})" if is_command and rule.argument is None else ""
        return Dead(
            "This is not a rule, which has the form `Tool` or `Tool(pattern)`", (meant,) if meant else ()
        )
    if real := meant_tool(name):
        return Dead(f"{code(name)} is not a tool", renamed(real), same_word(name, real))
    return Dead(f"{code(name)} is not a known tool", severity="warning" if name[0].isupper() else None)


def _check_glob(rule: Permission, place: str) -> Dead | None:
    name = rule.tool
    if ".*" in name:
        return Dead("A rule is not a regular expression", (name.replace(".*", "*"),), True)
    if place == "if":
        if "*" in name or name.count("__") < 2:
            return Dead("`if` needs the full name of one tool; `matcher` takes patterns")
    elif flaw_of(rule, place) == "tool glob":
        return Dead("An allow rule may have `*` in its tool name only after `mcp__<server>__`")
    elif flaw_of(rule, place) == "mcp pattern" or (rule.argument and name.count("__") == 1):
        return Dead("An MCP rule takes no pattern in parentheses", (name,), rule.is_whole_tool)
    return None


def _check_argument(rule: Permission, place: str) -> Dead | None:
    """What is wrong between the parentheses."""
    tool, argument = rule
    if argument is None or argument == "*":
        return None
    flaw = None if place == "if" else flaw_of(rule, place)
    if not argument:
        return Dead("The parentheses are empty", (tool,)) if flaw == "empty" else None
    check = _check_path if tool in PATH_TOOLS else _ARGUMENT_CHECKS.get(tool)
    dead = check and (_check_parameter(rule, place) or check(argument, place) or _check_pattern(rule, place))
    if dead:
        return dead._replace(meant=tuple(f"{tool}({meant})" for meant in dead.meant))
    if flaw == "path prefix":
        return Dead("A rule for a file tool may not hold `:*`")
    if flaw == "unconsulted":
        cause = (
            f"Path rules for {code(tool)} are never consulted; {code(PATH_TOOLS[tool])} rules cover that tool"
        )
        return Dead(cause, (f"{PATH_TOOLS[tool]}({argument})",), True)
    return None


def _check_parameter(rule: Permission, place: str) -> Dead | None:
    name, equals, value = (rule.argument or "").partition("=")
    if equals and name in TOOL_INPUTS.get(rule.tool, ())[:1]:
        return Dead(f"{code(name + equals)} is part of the pattern", (value,))
    name, colon, value = (rule.argument or "").partition(":")
    # `command` and `timeout` are programs too.
    if not colon or name not in TOOL_INPUTS.get(rule.tool, ()) or (value == "*" and place in ("allow", "if")):
        return None
    if name == TOOL_INPUTS[rule.tool][0] and rule.tool != "WebFetch":
        return Dead(
            f"A rule cannot name the parameter {code(name)}", () if value == "*" else (value.strip(),), True
        )
    return None if place in ("deny", "ask") else Dead("Only deny and ask rules can test a parameter")


def _check_pattern(rule: Permission, place: str) -> Dead | None:
    argument = rule.argument or ""
    if re.fullmatch(r"([\"'])[^\"']*\*[^\"']*\1", argument):
        return Dead("The quotes are part of the pattern", (argument[1:-1],), True)
    if place == "if" and argument.startswith("!"):
        return Dead("`if` has no negation")
    # An exact command, or one with quotes, may hold braces of its own.
    is_literal = rule.tool == "Bash" and ("*" not in argument or re.search("[\"']", argument))
    if is_literal or not (found := re.search(_BRACES, argument)):
        return None
    if argument.count(",") > _MAX_COMMAS:
        return Dead("Braces are not expanded in a rule")
    meant = [
        argument[: found.start()] + part.strip() + argument[found.end() :] for part in found[1].split(",")
    ]
    return Dead("Braces are not expanded in a rule", tuple(meant), True)


def _check_command(argument: str, place: str) -> Dead | None:
    parts = [part.strip() for part in re.split(r",|(?<! )\|", argument)]
    if len(parts) > 1 and all(re.search(r"[ :]\*$", part) for part in parts):
        return Dead("A rule holds one pattern, in which `,` and `|` are plain text", tuple(parts), True)
    if argument.count(", ") > 1 and argument.endswith(":*") and not re.search(r"['\"({]", argument):
        return Dead("A rule holds one pattern, in which `,` is plain text")
    if re.fullmatch(_ALTERNATIVES, argument):
        return Dead("A rule holds one pattern, in which `|` is plain text")
    if re.search(_REGEX, argument) and not re.search(r"['\"]", argument):
        meant = re.sub(r"\.[*+]", "*", re.sub(r"\\s[+*]?", " ", argument)).strip("^$")
        plain = not re.search(r"[\\(\[]", meant)
        return Dead("A rule is not a regular expression; only `*` is special", (meant,) if plain else ())
    if place == "if" and re.search(r"&&|\||; ", argument) and not re.search(r"['\"]", argument):
        return Dead(
            "`if` is tested against each command of a list or pipeline alone, never across `&&` or `|`"
        )
    if argument == ":*":
        return Dead("`:*` needs a command before it")
    if place in ("deny", "ask") and re.fullmatch(r"git push\b.*[ *+]:\*", argument):
        # It aims at `:topic`, which deletes a branch. Without the colon it would stop every push.
        return Dead("A final `:*` stands for further words, so it cannot match the colon of a refspec")
    if argument.endswith(":*") and "*" in argument[:-2]:
        meant = argument[:-2].rstrip("*") + "*"
        return Dead("A `*` before a final `:*` is plain text", () if ":" in meant else (meant,))
    if argument.endswith(" :*"):
        # `git push origin :topic` deletes a branch, so there the colon may be meant.
        return Dead(
            "With a space before `:*`, the command would need two",
            (argument[:-3] + ":*",),
            not argument.startswith("git push "),
        )
    if argument.endswith(": *"):
        return Dead("With a space after it, the colon is plain text", (argument[:-3] + ":*",), True)
    program, colon, rest = argument.partition(":")
    is_parameter = program in TOOL_INPUTS["Bash"]
    if (
        colon
        and rest != "*"
        and re.fullmatch(_TAKES_NO_COLON, program)
        and not is_parameter
        and rest[:2] != "//"
    ):
        # In `api:security-*` the first word is no program, and a space would not make it one.
        is_command = program.partition(" ")[0] in _WITH_SUBCOMMANDS or rest.strip()[:1] in (
            "",
            "-",
            "/",
            ".",
            "~",
        )
        spaced = f"{program} {rest.strip()}".strip()
        return Dead("A colon is plain text, except in a final `:*`", (spaced,) if is_command else ())
    return None


def _check_path(argument: str, place: str) -> Dead | None:
    if argument.endswith(":*"):
        folder = argument[:-2].rstrip("/")
        return Dead("`:*` is for commands, not paths", ("*" if folder == "*" else folder + "/**",))
    if found := re.match(r"\$\{?(HOME|CLAUDE_PROJECT_DIR|PWD)\b\}?", argument):
        meant = ("~" if found[1] == "HOME" else "") + argument[found.end() :]
        return Dead("Variables are not expanded in a rule", (meant,) if meant else (), found[1] != "PWD")
    if re.match(r"\$\{?(?!CLAUDE_(?:PLUGIN|SKILL)_)[A-Z_]{2}", argument):
        return Dead("Variables are not expanded in a rule")
    if re.search(_PATH_REGEX, argument):
        return Dead("A path rule is a gitignore pattern, not a regular expression")
    if re.search(r"\w\\[\w.*]", argument):
        return Dead("A backslash does not separate folders in a rule", (argument.replace("\\", "/"),))
    parts = [part.strip() for part in re.split(r",|\|", argument)]
    if (
        len(parts) > 1
        and all(re.search(r"[*./]", part) for part in parts)
        and not re.search("[{(]", argument)
    ):
        return Dead("A rule holds one pattern, in which `,` and `|` are plain text", tuple(parts), True)
    return None


def _check_domain(argument: str, place: str) -> Dead | None:
    if argument.startswith("prompt:"):
        return Dead("A WebFetch rule can test only `domain:`")
    address = re.sub(r"^(?:domain:|url:)?\s*+(?:[\w*]++://)?", "", argument)
    host = re.split(r"/|:(?=[\d*]++(?:/|$))", address)[0]
    if argument == "domain:" + host:
        return None
    named = argument.startswith("domain:")
    cause = "Only the host name is compared" if named else "A WebFetch rule needs `domain:` and a host name"
    return Dead(cause, ("domain:" + host,) if host else (), address.rstrip("/*") == host)


def _check_search(argument: str, place: str) -> Dead | None:
    return Dead("A WebSearch rule takes no wildcards") if re.search(r"[*?]", argument) else None


_ARGUMENT_CHECKS: dict[str, Callable[[str, str], Dead | None]] = {
    "Bash": _check_command,
    "WebFetch": _check_domain,
    "WebSearch": _check_search,
}
