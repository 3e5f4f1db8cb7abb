import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillhone.syntax.js_literal import exported_object

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(st.characters(max_codepoint=0xD7FF)),
    lambda inner: st.lists(inner) | st.dictionaries(st.text("ab'\"{"), inner),
    max_leaves=8,
)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("{ a: 'it\\'s', /* b: 1 */ c: [1, {d: `x\ny`},], } // end", {"a": "it's", "c": [1, {"d": "x\ny"}]}),
        ("{ a: '\\u0041\\x42\\u{43}', b: 'http://x' }", {"a": "ABC", "b": "http://x"}),
        ("{ a: 'x' + 'y' }", None),
        ("{ a: `${x}` }", None),
        ("{ a: other }", None),
        ("{ a: 1", None),
        ("{ a: " + "[" * 5000, None),
    ],
)
def test_only_literals_are_read(source, expected):
    assert exported_object(f"// note\nexport const meta = {source}\nreturn 1", "meta") == expected


@given(VALUES, st.text("{}[]:,'`\\a /*\n"))
def test_json_reads_as_itself_and_nothing_raises(value, junk):
    assert exported_object(f"export const meta = {json.dumps({'a': value})}{junk}", "meta") == {"a": value}
    assert isinstance(exported_object("export const meta = {" + junk, "meta"), dict | None)
