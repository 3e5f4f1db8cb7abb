"""Runs command hooks as Claude Code does: side by side, with its shell, input, variables and timeouts."""

import json
import os
import re
import shutil
import sys
import uuid
from contextlib import ExitStack
from pathlib import Path

from skillhone.base.wording import code
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.known import hook_input as known
from skillhone.claude.known.hooks import ENV_FILE_EVENTS, PATH_VARIABLES
from skillhone.claude.setup.decisions.policy import Policy
from skillhone.claude.setup.handlers import Handler
from skillhone.claude.setup.hook_output import Outcome, interpret
from skillhone.claude.setup.occasions import Occasion
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.variables import variables
from skillhone.lint.output_keys import ignored_parts
from skillhone.syntax.document import as_text
from skillhone.trials.combine import can_refuse
from skillhone.trials.install import install
from skillhone.trials.process import MOST_OUTPUT, Finished, Process
from skillhone.trials.results import HookRun

_NEEDS = {"http": "the network", "mcp_tool": "an MCP server", "prompt": "a model", "agent": "a model"}
_OPTION = r"\$\{user_config\.(\w+)\}"


class _Refused(Exception):
    """Claude Code cannot start the hook."""


class Runner:
    """`folder` is empty and ours. After `patience` seconds a hook is stopped, whatever its timeout."""

    def __init__(self, setup: Setup, folder: str, patience: float) -> None:
        self._setup, self._folder, self._patience = setup, folder, patience
        self._session = str(uuid.uuid4())
        self._transcript = Path(folder, f"{self._session}.jsonl")
        self._transcript.touch()
        self._installs: dict[Plugin, str] = {}

    def run(self, policy: Policy, occasion: Occasion, handlers: list[Handler]) -> list[HookRun]:
        payload = self._payload(policy, occasion)
        with ExitStack() as stack:
            started = [self._start(stack, policy, handler, payload) for handler in handlers]
            return [
                self._judge(occasion.event, handler, run.finish()) if isinstance(run, Process) else run
                for handler, run in zip(handlers, started, strict=True)
            ]

    def _payload(self, policy: Policy, occasion: Occasion) -> bytes:
        fields: dict[str, object] = {
            "session_id": self._session,
            "transcript_path": str(self._transcript),
            "cwd": policy.project,
        }
        if occasion.event not in known.BEFORE_A_PROMPT:
            fields["prompt_id"] = str(uuid.uuid4())
        if occasion.event not in known.WITHOUT_MODE:
            fields["permission_mode"] = policy.mode
        if occasion.event in known.WITH_MODEL:
            fields |= known.MODEL_FIELDS
        if policy.agent:
            fields |= {"agent_id": self._session[:8], "agent_type": policy.agent.qualified_name}
        fields |= {"hook_event_name": occasion.event, **occasion.fields}
        if fields.get("agent_transcript_path") == "":
            fields["agent_transcript_path"] = str(self._transcript)
        # Without spaces, as a hook that greps its input expects.
        return (json.dumps(fields, separators=(",", ":"), ensure_ascii=False) + "\n").encode(errors="replace")

    def _start(self, stack: ExitStack, policy: Policy, handler: Handler, payload: bytes) -> Process | HookRun:
        if handler.type != "command":
            return HookRun(handler, notes=(f"It needs {_NEEDS[handler.type]}, so it was not run.",))
        env = self._environment(policy, handler)
        limit = min(_timeout(handler), self._patience)
        try:
            return Process(stack, _command(handler, env), policy.project, env, payload, limit)
        except (_Refused, OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else str(error)
            outcome, notes = _on_failure(handler, Outcome(failed=True))
            return HookRun(handler, outcome, notes=(f"It cannot be started: {cause}.", *notes))

    def _environment(self, policy: Policy, handler: Handler) -> dict[str, str]:
        # skillhone itself may be run by a hook, whose variables are not this one's.
        env = {name: value for name, value in os.environ.items() if name not in PATH_VARIABLES}
        env.pop("CLAUDE_ENV_FILE", None)
        env |= {name: as_text(found.value) for name, found in self._setup.settings.members("env").items()}
        env |= {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": self._session, "CLAUDE_EFFORT": "medium"}
        env |= {"CLAUDE_PROJECT_DIR": policy.project, "PWD": policy.project}
        if handler.event in ENV_FILE_EVENTS:
            env["CLAUDE_ENV_FILE"] = os.path.join(self._folder, "session-env.sh")
        if isinstance(plugin := handler.file.scope, Plugin):
            if plugin not in self._installs:
                self._installs[plugin] = install(plugin, self._folder)
            data = self._installs[plugin] + "-data"
            os.makedirs(data, exist_ok=True)
            env |= {"CLAUDE_PLUGIN_ROOT": self._installs[plugin], "CLAUDE_PLUGIN_DATA": data}
            for name, option in plugin.fields.get("userConfig", {}).items():
                if "default" in option:
                    env[f"CLAUDE_PLUGIN_OPTION_{name.upper()}"] = as_text(option["default"])
        elif root := variables(handler.file, handler.keys).get("CLAUDE_PLUGIN_ROOT"):
            env["CLAUDE_PLUGIN_ROOT"] = root
        return env

    def _judge(self, event: str, handler: Handler, finished: Finished) -> HookRun:
        status, seconds, stdout, stderr, flooded, left_children = finished
        outcome: Outcome | None = None
        if flooded:
            notes = [f"It printed more than {MOST_OUTPUT:,} bytes, and was stopped."]
        elif status is None and self._patience < _timeout(handler):
            waits = f"Claude Code would wait {_timeout(handler):g} s"
            notes = [f"It was stopped after {self._patience:g} s. {waits}: give it a `timeout`."]
        elif status is None:
            outcome = Outcome(failed=True)
            notes = [
                f"It was stopped at its timeout of {_timeout(handler):g} s, so its output has no effect."
            ]
        else:
            outcome = interpret(event, status, stdout, stderr)
            notes = [ignored.why for ignored in ignored_parts(event, outcome)]
            if outcome.message and not outcome.context:
                notes.append("`systemMessage` is shown to the user only. Claude does not see it.")
        if handler.in_background or re.match(r'\s*\{\s*"async"\s*:\s*true', stdout):
            if not outcome or outcome.decision:
                notes.append("It runs in the background, so it decides nothing.")
            outcome = Outcome(context=outcome.context if outcome else "")
        elif outcome:
            outcome, more = _on_failure(handler, outcome, status)
            notes += more
        if left_children and not flooded:
            notes.append("It left a process running, which was stopped.")
        return HookRun(handler, outcome, status, seconds, stdout, stderr, tuple(notes))


def _timeout(handler: Handler) -> float:
    return float(
        handler.fields.get("timeout") or known.SHORTER_TIMEOUTS.get(handler.event, known.DEFAULT_TIMEOUT)
    )


def _on_failure(handler: Handler, outcome: Outcome, status: int | None = None) -> tuple[Outcome, list[str]]:
    has_failed = outcome.failed or (status and outcome.decision != "deny")
    if has_failed and can_refuse(handler.event) and handler.text("onFailure") == "block":
        note = 'With `"onFailure": "block"`, that failure is a refusal.'
        return outcome._replace(decision="deny", reason="The hook failed."), [note]
    return outcome, []


def _command(handler: Handler, env: dict[str, str]) -> list[str]:
    text = handler.text("command")
    words = [text, *handler.fields.get("args", ())]
    for name in PATH_VARIABLES:
        if name not in env and any(f"${{{name}}}" in word for word in words):
            raise _Refused(f"only a plugin's hook may use {code('${' + name + '}')}")
    if "args" in handler.fields:
        return [_filled(word, env) for word in words]
    if re.search(_OPTION, text):
        raise _Refused("`${user_config.…}` works only with `args`")
    if handler.text("shell") == "powershell":
        return [shutil.which("pwsh") or "powershell", "-NoProfile", "-NonInteractive", "-Command", text]
    return [shutil.which("bash") or "bash" if sys.platform == "win32" else "/bin/sh", "-c", text]


def _filled(word: str, env: dict[str, str]) -> str:
    for name in PATH_VARIABLES:
        word = word.replace(f"${{{name}}}", env.get(name, ""))
    return re.sub(_OPTION, lambda found: env.get(f"CLAUDE_PLUGIN_OPTION_{found[1].upper()}", ""), word)
