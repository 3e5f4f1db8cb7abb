import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsprotocol.types import Position

from skillhone.server.positions import Positions

ENCODINGS = ["utf-8", "utf-16", "utf-32"]
PIECES = st.lists(st.sampled_from(["a", "é", "😀", "\n", "\r\n", "\u2028", "\x85", "\f", "\ufeff"]))


@pytest.mark.parametrize(("encoding", "character"), [("utf-8", 9), ("utf-16", 4), ("utf-32", 3)])
def test_a_column_counts_code_units(encoding, character):
    text = "one\r\ntwo\ré😀\u2028x"
    assert Positions(text, encoding).position(text.index("x")) == Position(2, character)


@given(PIECES, PIECES, st.sampled_from(ENCODINGS))
def test_an_offset_survives_the_round_trip(before, after, encoding):
    positions = Positions("".join(before + after), encoding)
    offset = len("".join(before))
    assert positions.offset(positions.position(offset)) == offset


def test_a_position_out_of_bounds_is_clamped():
    positions = Positions("a😀\r\ncd", "utf-16")
    assert positions.offset(Position(0, 99)) == 2
    assert positions.offset(Position(0, 2)) == 1
    assert positions.offset(Position(9, 0)) == 6
