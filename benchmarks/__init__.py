"""Benchmarks. Run one as `python -m benchmarks.<topic>`, or all as `python -m benchmarks`."""

import sys
from pathlib import Path

# The stand-in and the sandbox are shared with the tests.
sys.path.append(str(Path(__file__).parents[1] / "tests"))
