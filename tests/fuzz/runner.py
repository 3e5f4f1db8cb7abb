"""Tries inputs one by one, and keeps the shortest for each distinct failure."""

import json
import shutil
import signal
import traceback
from pathlib import Path

from fuzz.mutate import mutate
from fuzz.targets import TARGETS
from support.sandbox import write

MAX_CPU_SECONDS = 3


class Hang(BaseException):
    """Not an Exception, so that the code under test cannot catch it."""


class Runner:
    def __init__(self, target, folder):
        self.seeds = TARGETS[target]()
        self.folder = Path(folder)
        self.runs = 0
        self.failures = {}  # From where it failed to the text.

    def mutate(self, text, random):
        return mutate(text, random.choice(self.seeds).text, random)

    def try_random(self, random):
        seed = random.choice(self.seeds)
        self.try_text(seed, self.mutate(seed.text, random))

    def try_text(self, seed, text):
        """If the process dies, the input is still in `current`."""
        self.runs += 1
        root, files = self.folder / "current", seed.project(text)
        shutil.rmtree(root, ignore_errors=True)
        write(
            root,
            {".git/HEAD": b""} | {name: each.encode(errors="surrogatepass") for name, each in files.items()},
        )
        signal.signal(signal.SIGPROF, _interrupt)
        signal.setitimer(signal.ITIMER_PROF, MAX_CPU_SECONDS)
        try:
            seed.holds(root)
        except (Exception, Hang) as error:
            self._record(error.__cause__ or error, text, files)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    def _record(self, error, text, files):
        frame = [each for each in traceback.extract_tb(error.__traceback__) if "skillhone" in each.filename][
            -1:
        ]
        where = f"{type(error).__name__} in {frame[0].name}" if frame else str(error)
        if where not in self.failures or len(text) < len(self.failures[where]):
            self.failures[where] = text
            saved = {"error": traceback.format_exception(error), "text": text, "files": files}
            number = list(self.failures).index(where)
            write(self.folder, {f"failure-{number}.json": json.dumps(saved, indent=2)})


def _interrupt(*_):
    raise Hang
