"""What the operators and the standard libraries of Python and JavaScript do, as far as a flow needs it."""

import builtins
import re
from typing import Any, NamedTuple

from skillhone.syntax.document import Span
from skillhone.syntax.flow.steps import CHECK, DEVICES, OTHER, CannotFollow, Flow
from skillhone.syntax.flow.values import (
    OBJECTS,
    SETTING,
    UNKNOWN,
    Either,
    Input,
    as_json,
    as_text,
    either,
    is_literal,
    joined,
    made_from,
    options_of,
)

_STREAMS = {
    "sys.stdout": "stdout",
    "sys.stderr": "stderr",
    "process.stdout": "stdout",
    "process.stderr": "stderr",
}
_CONSOLE = {
    "console.log": "stdout",
    "console.info": "stdout",
    "console.error": "stderr",
    "console.warn": "stderr",
}
_EXITS = ("sys.exit", "exit", "quit", "os._exit", "SystemExit", "process.exit", "Deno.exit")
_READS_ALL = ("sys.stdin.read", "json.load", "Bun.stdin.text", "Bun.stdin.json")
# These give the input back in another form.
_CONVERTS = re.compile(
    r"(?:.*\.)?(?:loads?|parse|read|text|json|strip|trim|toString|decode|concat|join|String)"
)
_STANDARD = re.compile(r"(?:sys|os|re|json|JSON|process|console|fs|path|subprocess|logging|Object|Math)\..*")
# These change nothing outside the program.
_HARMLESS = re.compile(
    r".*\.(?:append|extend|add|push|update|sort|flush|insert|setEncoding|resume|on|setdefault)"
)
# These leave their arguments as they are, like the rest of the standard libraries.
_ONLY_READS = frozenset((*dir(builtins), "String", "Boolean", "Array.isArray", "structuredClone"))
_SETS_FIELDS = ("Object.assign", "Object.defineProperty")
_ACTS = re.compile(
    r"(?i).*(?:write|spawn|exec|subprocess\.|popen|system$|fetch|urlopen|post|mkdir|unlink|dump$).*"
)


class Stream(NamedTuple):
    name: str


class Imported(NamedTuple):
    module: str
    name: str = ""  # Empty for the whole module.


class Call(NamedTuple):
    name: str  # With its dots, as written.
    holder: Any  # The value that it is a method of.
    positional: list[Any]
    named: dict[str, Any]
    span: Span
    is_statement: bool  # Whether it is made for its effect alone.


def is_standard(name: str) -> bool:
    return bool(_STANDARD.fullmatch(name))


def operated(operator: str, operands: list[Any]) -> Any:
    are_known = all(map(is_literal, operands))
    if operator in ("not", "!") and are_known:
        return not operands[0]
    if operator in ("==", "===", "is", "!=", "!==", "is not") and are_known:
        return (operands[0] == operands[1]) == (operator in ("==", "===", "is"))
    if operator == "+" and len(operands) == 2 and not all(isinstance(operand, int) for operand in operands):
        return joined(*operands)
    return SETTING if Input(("hook_event_name",)) in operands else made_from(*operands)


class Library:
    def __init__(self, flow: Flow, stdin: Any, argument_count: int | None) -> None:
        """`argument_count` leaves out the script's name, and is None where it is not known."""
        self.flow, self.stdin, self.argument_count = flow, stdin, argument_count

    def member(self, holder: str, key: Any, span: Span) -> Any:
        """None unless it is one of the process's own."""
        name = f"{holder}.{key}"
        if name in ("sys.stdin", "sys.stdin.buffer", "process.stdin", "Bun.stdin"):
            return self.stdin
        if key == "isTTY":  # A hook has no terminal.
            return False
        if name in _STREAMS:
            return Stream(_STREAMS[name])
        if holder in ("sys.argv", "process.argv") and isinstance(key, int):
            number = key - (holder == "process.argv")
            if self.argument_count is not None and number > self.argument_count:
                self.flow.add("argument", str(number), span)
        is_setting = name in ("sys.argv", "process.argv", "os.environ", "process.env")
        return SETTING if is_setting or holder in ("sys.argv", "process.argv") else None

    def item(self, holder: Any, key: Any, span: Span) -> Any:
        if isinstance(holder, Input) and isinstance(key, str) and is_literal(key) and key != "length":
            return self.flow.field(holder, key, span)
        if isinstance(holder, Imported) and not holder.name and isinstance(key, str):
            return Imported(holder.module, key)
        if holder == SETTING:
            self.flow.settings.add(as_text(key))
        if isinstance(holder, dict) and isinstance(key, str) and key in holder:
            return holder[key] if isinstance(holder[key], dict | Input) else made_from(holder[key])
        return made_from(holder, key)

    def call(self, call: Call) -> Any:
        name, first = call.name, call.positional[0] if call.positional else None
        method, values = name.rpartition(".")[2], [call.holder, *call.positional]
        if first in DEVICES:
            self.flow.add("device", first, call.span)
        if method.lower() == "startswith":
            self.flow.compare_path(values, call.span)
        if self._prints(call):
            return UNKNOWN
        if name in _EXITS:
            self._exit(0 if first is None else first, call.span)
        elif method == "isatty":
            return False
        elif method == "redirect_stdout":
            raise CannotFollow
        elif name in ("json.dumps", "JSON.stringify"):
            return as_json(first)
        elif name == "require" and as_text(first).startswith("."):
            return Imported(as_text(first))
        elif name == "dict" and not call.positional:
            return call.named
        elif name in ("os.getenv", "os.environ.get") or method == "parse_args":
            self.flow.settings.add(as_text(first))
            return SETTING
        elif method == "get" and isinstance(call.holder, Input):
            return self.item(call.holder, first, call.span)
        elif (method == "readFileSync" and first in (0, "/dev/stdin")) or (
            name in _READS_ALL and self.stdin in values
        ):
            return self._read(call)
        elif method in ("parse", "loads") and Stream("stdin") in options_of(first):
            return Input()
        elif "stdin" in method.lower():  # As in `readStdin()`, from another file.
            return Stream("stdin")
        elif name == "Promise.race" and isinstance(first, list):
            return either(first)
        elif _CONVERTS.fullmatch(name) and (Input() in values or [Input()] in values):
            return Input()
        elif method == "push" and call.holder == [] and first == Input():
            call.holder.append(first)
        else:
            self._may_change_input(call, method)
            if call.is_statement:
                self._has_effect(call)
        self.flow.acts = self.flow.acts or bool(_ACTS.fullmatch(name))
        if method in ("strip", "trim") and isinstance(call.holder, str):
            return call.holder.strip()
        found = made_from(*values[0 if "." in name else 1 :], *call.named.values())
        is_same = call.holder == SETTING or name in ("Boolean", "bool", "String", "str")
        return found if found != SETTING or is_same else UNKNOWN

    def _read(self, call: Call) -> Any:
        if self.stdin == Input():
            self.flow.add("stdin", None, call.span)
        return self.stdin

    def _may_change_input(self, call: Call, method: str) -> None:
        """Code that we cannot follow may add any field to an object that it is given."""
        if isinstance(call.holder, Input) and method in ("setdefault", "update"):
            is_named = method == "setdefault" and call.positional
            self.flow.add_field(call.holder, call.positional[0] if is_named else UNKNOWN)
        elif call.name in _SETS_FIELDS or not (call.name in _ONLY_READS or is_standard(call.name)):
            for value in (*call.positional, *call.named.values()):
                if value in OBJECTS:
                    self.flow.add_field(value)

    def _has_effect(self, call: Call) -> None:
        for value in (call.holder, *call.positional):
            for option in options_of(value):
                if isinstance(option, dict):  # Any key may have been set.
                    option.update(dict.fromkeys([*option, UNKNOWN], UNKNOWN))
        if not _HARMLESS.fullmatch(call.name):
            self.flow.acts = True
            self.flow.unknown_call()

    def _prints(self, call: Call) -> bool:
        values, end = call.positional, "\n"
        if call.name == "print":
            stream, end = call.named.get("file", Stream("stdout")), call.named.get("end", end)
        elif call.name in _CONSOLE:
            stream = Stream(_CONSOLE[call.name])
        elif call.name == "json.dump" and len(values) > 1:
            stream, values, end = values[1], [as_json(values[0])], ""
        elif call.name.endswith(".write") and values:
            stream, values, end = call.holder, values[:1], ""
        else:
            return False
        if stream not in (Stream("stdout"), Stream("stderr")):
            self.flow.acts = True
        elif len(values) == 1:
            texts = [joined(self._shown(option), end) for option in options_of(values[0])]
            self.flow.print(stream.name, either(texts), call.span)
        else:
            self.flow.print(stream.name, " ".join(map(as_text, values)) + as_text(end), call.span)
        return True

    def _shown(self, value: Any) -> str:
        """An object that is printed without an encoder comes out in its language's own notation."""
        # A branch may have tested for its type.
        if isinstance(value, dict) and value and self.flow.branches[-1:] not in ((OTHER,), (CHECK,)):
            return "{" + ", ".join(f"'{key}': …" for key in value) + "}"
        return as_text(value)

    def _exit(self, status: Any, span: Span) -> None:
        if isinstance(status, Either):
            for option in set(filter(is_literal, status.options)) - {0, None}:
                with self.flow.branch(OTHER):
                    self.flow.add("exit", None if isinstance(option, str) else option, span)
        elif isinstance(status, str) and status.strip(made_from(status)):
            self.flow.print("stderr", status, span)
            status = 1
        self.flow.exit(status, span)
