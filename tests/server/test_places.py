from hypothesis import given
from hypothesis import strategies as st

from skillhone.server.jobs.messages import Place

TEXT = st.text("ab é😀\r\n")


@given(TEXT, TEXT, TEXT, TEXT)
def test_a_place_follows_its_text(before, after, new_before, new_after):
    place = Place("", len(before), '"query"')
    start, end = place.span_in(f'{new_before}"query"{new_after}{after}')
    assert (start, end) == (len(new_before), len(new_before) + len('"query"'))


@given(st.integers(0, 50), TEXT, TEXT)
def test_a_place_stays_inside_any_text(start, quoted, text):
    span = Place("", start, quoted).span_in(text)
    assert 0 <= span.start <= span.end <= len(text)


def test_of_several_copies_the_nearest_is_meant():
    assert Place("", 9, "x").span_in("x.........x......x") == (10, 11)
