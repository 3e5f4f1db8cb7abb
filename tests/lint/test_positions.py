import json
import re

from hypothesis import given
from hypothesis import strategies as st

from skillhone.lint.positions import Lines
from skillhone.lint.suggest import near_miss
from skillhone.syntax.json_text import parse_json

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=4), inner, max_size=4),
)


@given(JSON, st.sampled_from([None, 2, "\t"]), st.booleans())
def test_every_json_span_holds_its_own_value(data, indent, only_ascii):
    document = parse_json("a.json", json.dumps(data, indent=indent, ensure_ascii=only_ascii))
    assert document.data == data
    assert () in document.places
    for keys, place in document.places.items():
        assert json.loads(document.source(keys)) == document.get(keys)
        if place.key:
            assert json.loads(document.text[slice(*place.key)]) == keys[-1]


@given(st.text('{}[]",:/*\\ \n1ae', max_size=40))
def test_half_typed_json_never_raises(text):
    document = parse_json("a.json", text)
    spans = [place.value for place in document.places.values()] + (
        [document.fault.span] if document.fault else []
    )
    assert all(0 <= start <= end <= len(text) for start, end in spans)


@given(st.text("a😀\n\r\u2028\x0c", max_size=30), st.data())
def test_lines_end_only_where_editors_end_them(text, data):
    offset = data.draw(st.integers(0, len(text)).filter(lambda at: text[at - 1 : at + 1] != "\r\n"))
    before = re.split(r"\r\n|\r|\n", text[:offset])
    assert Lines(text).position(offset) == (len(before), len(before[-1]) + 1)


def test_a_near_miss_is_one_slip_or_two_in_a_long_word():
    known = ["Grep", "Glob", "PreToolUse", "PostToolUse"]
    words = ["Gerp", "grep", "pre_tool_use", "PostTolUze", "Grab", "Setup", ""]
    assert [near_miss(word, known) for word in words] == [
        "Grep",
        "Grep",
        "PreToolUse",
        "PostToolUse",
        None,
        None,
        None,
    ]
