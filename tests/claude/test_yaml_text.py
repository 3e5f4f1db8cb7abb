import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillhone.syntax.yaml_text import load, parse_yaml

texts = st.text(st.characters(exclude_categories=["Cs", "Co"]), max_size=8)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | texts,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(texts.filter(lambda key: key != "<<"), inner, max_size=3)
    ),
    max_leaves=10,
)


@pytest.mark.parametrize(
    ("source", "data"),
    [
        (
            "[yes, no, true, ~, 010, 0o10, 1_000, 1e3, 2024-01-01]",
            ["yes", "no", True, None, 10, 8, "1_000", 1000, "2024-01-01"],
        ),
        ("a: &x {b: 1}\nc:\n  <<: *x\n  d: 2", {"a": {"b": 1}, "c": {"b": 1, "d": 2}}),
        ("a:\n  -\tb\n\t# note\nc: d", {"a": ["b"], "c": "d"}),
        ("a: |\n  \tb\n", {"a": "\tb\n"}),
        ("a: [b:]", {"a": ["b:"]}),
        ("a: b\x85c\u2028d", {"a": "b\x85c\u2028d"}),
        ('a:\n- "b\n c"\nd: [\n  e\n]', {"a": ["b c"], "d": ["e"]}),
    ],
)
def test_yaml_1_2(source, data):
    assert load(source) == (data, None)


@pytest.mark.parametrize(
    "source", ["a: [b,\nc]", "a:\n  b: 'c\n  d'", 'a: "b"#c', "a: *b", "a:\n\tb: c", r'"\ud83d"']
)
def test_what_is_refused(source):
    assert load(source)[1].cause == "syntax"


def test_limits():
    bomb = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))
    assert [load(source)[1].cause for source in (bomb, "[" * 100 + "]" * 100, "[" * 5000)] == ["limit"] * 3


@given(values, st.booleans(), st.sampled_from([None, 2]))
def test_json_is_yaml_and_each_place_holds_its_value(value, escaped, indent):
    document = parse_yaml("a.yaml", json.dumps([value], ensure_ascii=escaped, indent=indent))
    assert document.data == [value]
    for keys in document.places:
        assert json.loads(document.source(keys)) == document.get(keys)
