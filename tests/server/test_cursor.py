import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillhone.server import cursor


def in_yaml(marked):
    text = marked.replace("‸", "")
    return text, cursor.in_yaml(text, marked.index("‸"), 0, len(text))


def in_json(marked):
    text = marked.replace("‸", "")
    return text, cursor.in_json(text, marked.index("‸"))


@pytest.mark.parametrize(
    ("marked", "path", "on_key", "word"),
    [
        ("‸", (), True, ""),
        ("name: a\nmod‸\nx: y\n", (), True, "mod"),
        ("mo‸del: a", (), True, "model"),
        ("model: ‸\n", ("model",), False, ""),
        ("model: 'so‸n'\r\n", ("model",), False, "son"),
        ("tools: [Read, Gr‸", ("tools", 1), False, "Gr"),
        ("tools:\n- Read\n- ‸", ("tools", 1), False, ""),
        ("tools:\n- Read\nm‸", (), True, "m"),
        ("description: >\n  Use: it‸\n", ("description",), False, "Use: it"),
        ("hooks:\n  ‸", ("hooks",), True, ""),
        (
            "hooks:\n  Stop:\n    - hooks:\n\n        - type: x\n          co‸",
            ("hooks", "Stop", 0, "hooks", 0),
            True,
            "co",
        ),
        ("hooks:\n  Stop:\n  - a: b\n  - matcher: B‸", ("hooks", "Stop", 1, "matcher"), False, "B"),
        ("hooks:\n  Stop:\n  - a: b\n  Pre‸", ("hooks",), True, "Pre"),
    ],
)
def test_yaml(marked, path, on_key, word):
    text, found = in_yaml(marked)
    assert (found.path, found.on_key, text[found.start : found.end]) == (path, on_key, word)


@pytest.mark.parametrize(
    ("marked", "path", "on_key", "word"),
    [
        ("‸", (), False, ""),
        ("{‸}", (), True, ""),
        ('{"ho‸', (), True, "ho"),
        ('{"a": 1\n "b‸"}', (), True, "b"),
        ('{"a":‸}', ("a",), False, ""),
        ('{"a":tr‸}', ("a",), False, "tr"),
        ('{"a": {"b": ["x\\"]", {"c": "d‸"}]}}', ("a", "b", 1, "c"), False, "d"),
        ('{"a": [1, 2], "b": ["‸]}', ("b", 0), False, ""),
    ],
)
def test_json(marked, path, on_key, word):
    text, found = in_json(marked)
    assert (found.path, found.on_key, text[found.start : found.end]) == (path, on_key, word)


def test_keys_after_the_cursor_are_known():
    assert in_json('{"‸", "type": "http"}')[1].data == {"type": "http"}
    assert in_yaml("a:\n  - url: x\n    ‸\n    type: 'http'")[1].data == {"a": [{"url": "x", "type": "http"}]}


@given(st.recursive(st.text("ab"), lambda inner: st.lists(inner) | st.dictionaries(st.text("ab"), inner)))
def test_whole_json_is_read_as_it_is(data):
    assert cursor.in_json(json.dumps(data, indent=1), 0).data == data


@given(st.lists(st.sampled_from([*"a:-[]{},\"'# \t\n\\", "- ", "a: ", "\r\n", "  "])).map("".join))
def test_any_text_gives_a_word_around_the_cursor(text):
    for offset in range(len(text) + 1):
        for found in cursor.in_json(text, offset), cursor.in_yaml(text, offset, 0, len(text)):
            assert 0 <= found.start <= found.end <= len(text)
