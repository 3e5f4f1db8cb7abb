"""Permission decisions, on generated rules and calls."""

import pytest

from proof import generated_calls
from proof.decisions import compare


@pytest.mark.parametrize("seed", range(100, 112))
def test_generated_calls_are_decided_as_claude_code_decides(seed):
    results = list(compare(*generated_calls.project(seed)))
    wrong = [
        (call, ours.reason, real)
        for call, ours, real in results
        if ours.verdict not in (real.decision, "unknown")
    ]
    assert wrong == []
    assert sum(ours.verdict == "unknown" for _, ours, _ in results) < len(results)
