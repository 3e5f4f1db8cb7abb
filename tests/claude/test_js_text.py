from hypothesis import given
from hypothesis import strategies as st

from skillhone.syntax.js_text import alphabetical, head, length, replace_invisible


def test_the_order_of_names():
    names = ["_u", "10", "9", "a b", "a_b", "a-b", "ab", "Ab", "é", "f", "Z"]
    assert sorted(names[5:] + names[:5], key=alphabetical) == names


def test_a_run_of_invisible_characters_is_one_filler_and_emoji_stay_whole():
    assert replace_invisible("a\r\n\u200bb  \x1b[1mc ⚠️👩‍💻", "_") == "a_b  c ⚠️👩‍💻"


@given(st.text(), st.integers(0, 20))
def test_head_counts_utf16_units(text, units):
    assert length(head(text, units)) == min(units, length(text))
    assert text.startswith(head(text, units)[:-1])
