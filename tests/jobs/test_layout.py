import pytest

from skillhone.jobs.layout import budget


@pytest.mark.parametrize(
    ("amount", "shown"),
    [(0, "$0.00"), (0.005, "$0.005"), (0.07, "$0.07"), (0.121, "$0.13"), (1200, "$1,200.00")],
)
def test_an_estimate_or_a_limit(amount, shown):
    assert budget(amount) == shown
