"""Fuzz one target: `python -m tests.fuzz TARGET SECONDS`.

With atheris installed, coverage guides the search. Failures are saved in the folder that it prints.
"""

import argparse
import importlib.util
import os
import sys
import tempfile
import time
from random import Random

sys.path.insert(0, os.path.dirname(os.path.dirname(__file__)))


def main(guided):
    from fuzz.runner import Runner
    from fuzz.targets import TARGETS

    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("seconds", type=float)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    runner = Runner(args.target, tempfile.mkdtemp(prefix=f"fuzz-{args.target}-"))
    os.environ["HOME"] = str(runner.folder)
    print(runner.folder, flush=True)
    deadline = time.monotonic() + args.seconds

    def stop_when_due():
        if time.monotonic() > deadline:
            print(
                f"{runner.runs} inputs, {len(runner.failures)} failures",
                *runner.failures,
                sep="\n",
                flush=True,
            )
            os._exit(bool(runner.failures))  # libFuzzer would report a normal exit as a crash.

    (_guided if guided else _blind)(runner, args.seed, stop_when_due)


def _blind(runner, seed, stop_when_due):
    random = Random(seed)
    while True:
        runner.try_random(random)
        stop_when_due()


def _guided(runner, seed, stop_when_due):
    """libFuzzer's input is the number of a seed in two bytes, then the text."""

    def unpack(data):
        return int.from_bytes(data[:2]) % len(runner.seeds), data[2:].decode(errors="surrogatepass")

    def mutate(data, _max_size, number):
        random = Random(number)
        index, text = unpack(data)
        if len(data) < 3 or len(data) > 100_000 or random.random() < 0.3:
            index = random.randrange(len(runner.seeds))
            text = runner.seeds[index].text
        return index.to_bytes(2) + runner.mutate(text, random)[:200_000].encode(errors="surrogatepass")

    def run(data):
        index, text = unpack(data)
        runner.try_text(runner.seeds[index], text)
        stop_when_due()

    options = [f"-seed={seed}", "-max_len=1000000", "-cross_over=0", "-mutate_depth=2", "-verbosity=0"]
    atheris.Setup(["fuzz", *options, f"-artifact_prefix={runner.folder}/"], run, custom_mutator=mutate)
    atheris.Fuzz()


if importlib.util.find_spec("atheris"):
    import atheris

    with atheris.instrument_imports(include=["skillhone"]):
        main(guided=True)
else:
    main(guided=False)
