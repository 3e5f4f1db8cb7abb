"""Talks to a model through the Claude Agent SDK, in a Claude Code that can run nothing.

The executable is the bundled one. The endpoint and the credentials come from the user's environment
or stored login, never from a repository. The SDK is imported on first use: it takes about a second.
"""

from __future__ import annotations

import asyncio
import json
import logging
import os
import signal
import tempfile
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skillhone.base.errors import SkillhoneError
from skillhone.base.redaction import redact
from skillhone.jobs import extra, lifeline
from skillhone.jobs.meter import Meter
from skillhone.jobs.spending import Spending

if TYPE_CHECKING:
    from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, Message, ResultMessage

# The SDK's traffic, at the DEBUG level, without credentials.
log = logging.getLogger(__name__)

# In the order in which Claude Code prefers them.
_PROVIDERS = (
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_FOUNDRY",
    "CLAUDE_CODE_USE_ANTHROPIC_AWS",
    "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD",
    "CLAUDE_CODE_USE_MANTLE",
    "CLAUDE_CODE_USE_VERTEX",
)
_KEYS = ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN")
_ENV = {
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_TERMINAL_TITLE": "1",
    # Its own ten retries take three minutes.
    "CLAUDE_CODE_MAX_RETRIES": "2",
    # Otherwise another model answers when the one that was asked for is missing or barred.
    "CLAUDE_CODE_NO_MODEL_FALLBACK": "1",
    # Inherited, these would hide the skill listing, add the user's own plugins or retry for ever.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "",
    "CLAUDE_CODE_PLUGIN_DIRS": "",
    "CLAUDE_CODE_RETRY_WATCHDOG": "",
    "CLAUDE_CODE_SAFE_MODE": "",
    "CLAUDE_CODE_SIMPLE": "",
}
_SETTINGS = {"disableAllHooks": True, "disableSkillShellExecution": True}
_SECONDS_TO_STOP = 1


class NoAnswer(SkillhoneError):
    """One request failed, and the next may work. Any other SkillhoneError from here would repeat."""

    def __init__(self, message: str, *, worth_retrying: bool = False, status: int | None = None) -> None:
        super().__init__(redact(message))
        self.worth_retrying = worth_retrying
        self.status = status  # Of the HTTP reply, if the API refused.


def is_switched_on(variable: str) -> bool:
    return os.environ.get(variable, "").strip().lower() in ("1", "true", "yes", "on")


def credential() -> str | None:
    """The name of the variable that signs Claude Code in. With none, it looks for a stored login."""
    names = [name for name in _PROVIDERS if is_switched_on(name)]
    names += [name for name in _KEYS if os.environ.get(name)]
    return names[0] if names else None


def claude_version() -> str:
    """The version of the bundled Claude Code, found without starting it."""
    return extra.bundled_claude().with_name("claude.version").read_text(encoding="utf-8").split()[0]


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder for `locked_options`, removed afterwards. Claude Code works in its `project`."""
    with tempfile.TemporaryDirectory(prefix="skillhone-", ignore_cleanup_errors=True) as folder:
        Path(folder, "project").mkdir()
        yield Path(folder)


def locked_options(folder: Path, model: str) -> ClaudeAgentOptions:
    """Options under which no hook, MCP server or shell command runs, and nothing of the user's loads."""
    executable = extra.bundled_claude()
    from claude_agent_sdk import ClaudeAgentOptions

    # A fresh config folder keeps usage history out of the listing, but would hide a stored login.
    config = {"CLAUDE_CONFIG_DIR": str(folder / "config")} if credential() else {}
    return ClaudeAgentOptions(
        cli_path=executable,
        cwd=folder / "project",
        model=model,
        env=_ENV | config,
        settings=json.dumps(_SETTINGS),
        setting_sources=[],
        strict_mcp_config=True,
        permission_mode="dontAsk",
        # Without this, `@path` in a prompt attaches the file.
        disallowed_tools=["Read(//**)"],
        extra_args={"no-session-persistence": None},
        include_partial_messages=True,  # They carry the token counts.
        max_buffer_size=64 * 2**20,
        stderr=lambda line: trace("stderr", line),
    )


class Session:
    """One Claude Code process."""

    def __init__(self, client: ClaudeSDKClient, info: dict[str, Any], spending: Spending) -> None:
        self._client = client
        self._spending = spending
        self.info = info  # What it said about itself on starting.
        self.busy = False
        self._interrupting: asyncio.Task[None] | None = None

    async def send(
        self,
        prompt: str,
        timeout: float,
        expected_usd: float = 0,
        enough: Callable[[Message], bool] = lambda message: False,
    ) -> tuple[list[Message], ResultMessage]:
        """Everything that Claude Code says in reply. After an error, send nothing more to this session.

        Each request is counted, as `expected_usd` if the API gives no figure. The reply is cut short at
        the first message that is `enough`.
        """
        from claude_agent_sdk import ResultMessage, StreamEvent, SystemMessage

        self._spending.check()
        messages: list[Message] = []
        self.busy, cut_short = True, False
        trace(f"{self.info['pid']} <-", prompt)
        with _failures(timeout), closing(Meter(self._spending, expected_usd)) as meter:
            async with asyncio.timeout(timeout) as deadline:
                await self._client.query(prompt)
                async for message in self._client.receive_response():
                    meter.read(message)
                    if not isinstance(message, StreamEvent):
                        trace(f"{self.info['pid']} ->", message)
                        messages.append(message)
                    if isinstance(message, SystemMessage) and message.subtype == "api_retry":
                        _allow_retry(message.data, deadline)
                    if not cut_short and enough(message):
                        cut_short = True
                        # Its answer queues behind the rest of the reply, so we must go on reading.
                        self._interrupting = asyncio.create_task(self._interrupt())
                if self._interrupting:
                    await self._interrupting  # Or it could cut the next prompt short.
        if not messages or not isinstance(result := messages[-1], ResultMessage):
            raise NoAnswer("Claude Code stopped without an answer", worth_retrying=True)
        self.busy = False
        if (
            result.is_error
            and result.terminal_reason not in ("max_turns", "budget_exhausted")
            and not cut_short
        ):
            raise _api_error(messages, result)
        return messages, result

    async def _interrupt(self) -> None:
        with suppress(Exception):  # If it has died, `send` says so.
            await self._client.interrupt()

    async def stop_request(self) -> None:
        """Closing alone would wait for the reply."""
        try:
            await asyncio.wait_for(self._client.interrupt(), _SECONDS_TO_STOP)
        except TimeoutError:
            os.kill(self.info["pid"], getattr(signal, "SIGKILL", signal.SIGTERM))


@asynccontextmanager
async def start(options: ClaudeAgentOptions, spending: Spending) -> AsyncIterator[Session]:
    """Start Claude Code. Leaving the block, or cancelling it, ends the request and the process."""
    from claude_agent_sdk import ClaudeSDKClient

    client = ClaudeSDKClient(options)
    with _failures(60):
        await client.connect()
    session = Session(client, await client.get_server_info() or {}, spending)
    with lifeline.tied(session.info["pid"]):
        try:
            yield session
        finally:
            try:
                if session.busy:
                    with suppress(Exception):  # It may be dead already.
                        await session.stop_request()
            finally:
                await client.disconnect()


@contextmanager
def _failures(timeout: float) -> Iterator[None]:
    try:
        yield
    except SkillhoneError:
        raise
    except TimeoutError:
        raise NoAnswer(f"no answer within {timeout:g} s") from None
    except Exception as error:  # The SDK raises plain Exception for some of these.
        cause = str(error).partition("\n")[0]
        raise NoAnswer(f"Claude Code stopped: {cause}", worth_retrying=True) from error


def _allow_retry(retry: dict[str, Any], deadline: asyncio.Timeout) -> None:
    # A stored login may be renewed after a 401; a variable cannot.
    if retry.get("error_status") == 401 and credential():
        raise _refused("HTTP 401")
    # Waiting as long as a rate limit asks is not slowness.
    deadline.reschedule((deadline.when() or 0) + retry.get("retry_delay_ms", 0) / 1000)


def _api_error(messages: list[Message], result: ResultMessage) -> SkillhoneError:
    kinds = {getattr(message, "error", None) for message in messages}
    text = result.result or "; ".join(result.errors or []) or result.subtype
    if "authentication_failed" in kinds or result.api_error_status in (401, 403):
        return _refused(text)
    if kinds & {"billing_error", "model_not_found"}:
        return SkillhoneError(redact(text))
    is_passing = bool(kinds & {"rate_limit", "server_error"})
    return NoAnswer(text, worth_retrying=is_passing, status=result.api_error_status)


def _refused(cause: str) -> SkillhoneError:
    if name := credential():
        return SkillhoneError(f"authentication failed ({redact(cause)}). Check {name}.")
    return SkillhoneError(
        "not signed in. Set ANTHROPIC_API_KEY, CLAUDE_CODE_OAUTH_TOKEN (from `claude setup-token`), "
        "or a gateway's ANTHROPIC_AUTH_TOKEN and ANTHROPIC_BASE_URL."
    )


def trace(direction: str, what: object) -> None:
    if log.isEnabledFor(logging.DEBUG):
        log.debug("%s %s", direction, redact(repr(what)))
