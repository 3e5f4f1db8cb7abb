"""Starts a worker, and answers its calls."""

import asyncio
import pickle
import sys
from contextlib import suppress
from typing import Any

from skillhone.server.jobs.messages import LENGTH, framed

# A worker needs under two seconds to stop its requests and its own children.
_SECONDS_TO_STOP = 5


class Child:
    """A worker stops when its input closes, so it does not outlive even a server that is killed."""

    def __init__(self, host: object, seconds_to_stop: float = _SECONDS_TO_STOP) -> None:
        """The worker calls the methods of `host`. It is killed if it does not stop in time."""
        self._host = host
        self._seconds_to_stop = seconds_to_stop
        self.stopping = asyncio.Event()

    async def run(self, module: str, *arguments: object) -> Any:
        """What the module's `run` returns, or None if the worker crashed or was killed."""
        # If the server exits at this very moment, asyncio would wait for ever for the pipes.
        async with asyncio.timeout(_SECONDS_TO_STOP):
            process = await asyncio.create_subprocess_exec(
                # With -P, no file in the working directory is taken for a module.
                *(sys.executable, "-P", "-m", "skillhone.server.jobs.worker"),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                start_new_session=True,
            )
        assert process.stdin and process.stdout
        process.stdin.write(framed((module, arguments)))
        serving = asyncio.create_task(self._serve(process.stdout, process.stdin))
        serving.add_done_callback(lambda _: self.stopping.set())
        try:
            await self.stopping.wait()
        finally:
            process.stdin.close()
            with suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), self._seconds_to_stop)
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    process.kill()
                await process.wait()
        return await serving

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> Any:
        async def answer(method: str, arguments: tuple[object, ...]) -> None:
            try:
                reply = await getattr(self._host, method)(*arguments)
            except Exception:
                self.stopping.set()
                raise
            if not writer.is_closing():
                writer.write(framed(reply))

        answering = None
        try:
            while True:
                (length,) = LENGTH.unpack(await reader.readexactly(LENGTH.size))
                kind, method, arguments = pickle.loads(await reader.readexactly(length))
                if kind == "return":
                    return arguments[0]
                if kind == "tell":
                    getattr(self._host, method)(*arguments)
                else:
                    # The user may take any time to answer, and the worker may end meanwhile.
                    answering = asyncio.create_task(answer(method, arguments))
        except asyncio.IncompleteReadError:
            return None
        finally:
            if answering:
                answering.cancel()
