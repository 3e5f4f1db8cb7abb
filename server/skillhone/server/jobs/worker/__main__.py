"""Runs the one job that the server names."""

import asyncio
import importlib
import os
import sys

from skillhone.base.errors import SkillhoneError
from skillhone.base.output import guard_streams
from skillhone.server.jobs.messages import Outcome
from skillhone.server.jobs.worker.editor import Declined, Editor


async def main() -> None:
    editor = Editor()
    module, arguments = await editor.receive()
    job = importlib.import_module(f"skillhone.server.jobs.worker.{module}")
    try:
        outcome = await job.run(editor, *arguments)
    except Declined:
        outcome = Outcome("cancelled")
    except asyncio.CancelledError:
        outcome = Outcome("cancelled", "cancelled. What had finished is kept." if editor.has_begun else "")
    except (SkillhoneError, OSError) as error:
        outcome = Outcome("error", str(error))
    editor.finish(outcome)


guard_streams()
asyncio.run(main())
sys.stderr.flush()
os._exit(0)  # Taking the SDKs down in order would add a second.
