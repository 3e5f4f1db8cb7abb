import pytest

from skillhone.jobs.layout import as_comment, budget


@pytest.mark.parametrize(
    ("amount", "shown"),
    [(0, "$0.00"), (0.005, "$0.005"), (0.07, "$0.07"), (0.121, "$0.13"), (1200, "$1,200.00")],
)
def test_an_estimate_or_a_limit(amount, shown):
    assert budget(amount) == shown


def test_long_parts_of_a_comment_share_the_room_that_short_ones_leave():
    comment = as_comment(["é" * 99] * 9000, [], ["FAILED"], ["b" * 99] * 9000, ["c" * 99] * 50)
    assert 55_000 < len(comment.encode()) < 65_536
    assert "\n\nFAILED\n\n" in comment and comment.count("c" * 99) == 50
    for letter in "éb":
        shown = comment.count(letter * 99)
        assert shown > 100 and f"{9000 - shown:,} more rows would not fit" in comment


def test_a_comment_that_fits_is_whole():
    assert as_comment(["# Title"], [], ["a", "b"]) == "# Title\n\na\nb"
