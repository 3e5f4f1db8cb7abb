import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillhone.claude.disk.frontmatter import parse_markdown

PIECES = [
    *"ab1:-#'\"\\[]{}&*!|>@,?",
    " ",
    "  ",
    "\t",
    "\n",
    "\r\n",
    "\nkey: ",
    "\n  - ",
    "😀",
    "\x85",
    "\u2028",
]
blocks = st.lists(st.sampled_from([*PIECES, r"\ud83d\ude00"]), max_size=25).map("".join)
words = st.text("abé漢😀", min_size=1, max_size=6)


def parse(block, newline="\n"):
    return parse_markdown("a.md", f"---\n{block}\n---\nBody".replace("\n", newline))


@pytest.mark.parametrize(
    ("block", "value", "rescued"),
    [
        ("a: b # c", "b", False),
        ("a: b: c", "b: c", True),
        ("a: [b] [c]", "[b] [c]", True),
        ("a: [b, c]\nd: @e", ["b", "c"], True),
        ('a: "b" # c\nd: @e', "b", True),
        ("a: true # c\nd: @e", "true # c", True),
        ('a: "b"#c', '"b"#c', True),
        ("a:\n\t- b", ["b"], True),
    ],
)
def test_what_is_read(block, value, rescued):
    document = parse(block)
    assert (document.data["a"], document.rescued) == (value, rescued)


@pytest.mark.parametrize(
    "block", ["a: |\n  b\nc: d: e", "a: b\n  c: d", "a: b:", "a2: b: c", 'a: "b\nc"', "- a"]
)
def test_what_is_lost(block):
    document = parse(block)
    assert (document.data, document.fault.cause) == (None, "syntax")


def test_crlf_is_forgiven_less_and_the_fault_says_so():
    assert parse("a: b: c", "\r\n").data == {"a": "b: c"}
    assert parse("a: [b] <c>").data == {"a": "[b] <c>"}
    document = parse("a: [b] <c>", "\r\n")
    assert (document.data, document.places) == (None, {})
    assert "CRLF" in document.fault.message


def test_crlf_between_quotes_is_not_folded():
    assert [parse('a: "b\n  c"', newline).data["a"] for newline in ("\n", "\r\n")] == ["b c", "b\nc"]


def test_the_block_ends_at_any_three_hyphens():
    assert parse("a: b --- c\nd: e").data == {"a": "b"}


@pytest.mark.parametrize("text", ["\n---\nname: a\n---\n", "----\nname: a\n---\n", "---\nname: a\n"])
def test_a_broken_fence(text):
    assert parse_markdown("a.md", text).fault.cause == "fence"


@given(blocks | st.text())
def test_any_text_gives_data_or_a_fault_with_places_inside_it(block):
    document = parse("key: " + block)
    assert document.data is None or document.fault is None
    spans = [span for place in document.places.values() for span in place if span]
    for start, end in [*spans, *([document.fault.span] if document.fault else [])]:
        assert 0 <= start <= end <= len(document.text)


@given(
    st.lists(
        st.tuples(st.sampled_from(["{}", '"{}"', "{}: x", "@{}", '`{}` "\\']), words), min_size=1, max_size=6
    ),
    st.sampled_from(["\n", "\r\n"]),
)
def test_places_survive_the_retries(values, newline):
    written = {key: form.format(word) for key, (form, word) in zip("uvwxyz", values, strict=False)}
    document = parse("\n".join(f"{key}: {text}" for key, text in written.items()), newline)
    for key, text in written.items():
        assert document.source((key,)) == text
        assert document.text[slice(*document.key_span((key,)))] == key
