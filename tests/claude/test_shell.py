import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillhone.syntax.shell import parse

SOURCES = [
    "",
    "a; b && c || d | e &",
    "if a; then b; elif c; then d; else e; fi > log",
    'case "$x" in (a|b) c;; *) ;; esac',
    "for f in *.py; do a; done; for f do b; done; while a; do b; done < list",
    "f() { a; }; (b) | { c; }",
    'echo "$(echo ")" "$(a)")" `b` $((1 + (2))) ${x:-"}"} \\" # it\'s',
    "cat <<'EOF' | a\nit's (\nEOF\nb",
    "x=$(case a in a) b;; esac)",
    "a \\\n  b 2>&1 >>log",
    "echo if then { }",
    *("a &&", "| a", "a;; b", "if a; then b", "if a; then fi", "a )", "(a", "{ a }", "for x in a; b; done"),
    *(
        "echo 'a",
        'echo "a',
        "echo `a",
        "echo $(a",
        "echo ${a",
        "a >",
        "case a in b) c",
        "echo a(b)",
        "a; ; b",
    ),
]


@pytest.mark.parametrize("source", SOURCES)
def test_it_finds_a_fault_exactly_where_bash_does(source):
    checked = subprocess.run([shutil.which("bash"), "-n", "-c", source], capture_output=True)
    assert (parse(source).fault is None) == (checked.returncode == 0)


def test_words_lose_their_quotes_and_variables_keep_theirs():
    script = parse("A=$w run \"$x\"/a\\ b '$y' ${z:-1} > out")
    [command] = script.commands
    assert [word.value for word in command.words] == ["run", "$x/a b", "$y", "${z:-1}"]
    assert [word.value for word in command.assignments + command.redirects] == ["A=$w", "out"]
    assert [(each.name, each.quote, each.modifier) for each in script.variables] == [
        ("w", "", ""),
        ("x", '"', ""),
        ("y", "'", ""),
        ("z", "", ":-1"),
    ]


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("[[ $a =~ (b|c) ]] && d <<< e", ["[[", "<<<"]),
        ("a &> b; source c; [ d == e ]", ["&>", "source", "=="]),
        ("a=(b c); d <(e) ${f//g/h}", ["a=(", "<(", "${f//g/h}"]),
        ("grep '[[:space:]]' \"<<<\" source; ((a; b) | c); echo ${d:-1} ${e%/*}", []),
    ],
)
def test_bash_syntax_counts_only_where_it_is_syntax(source, found):
    assert parse(source).bashisms == found


@pytest.mark.parametrize("unit", ["$(", "( ", '"${a:-', "if ", "f() ", "`", "a ", "a|", "<<a ", "! "])
def test_deep_and_long_input_ends(unit):
    assert len(parse(unit * 20_000).commands) <= 20_000


@given(
    st.lists(st.sampled_from([*"\"'`\\(){}$;&|<>#\n a=", "if ", "fi", "case ", " in ", "[[ ", "for ", "<<"]))
)
def test_any_text_gives_spans_inside_it(pieces):
    text = "".join(pieces)
    assert all(text[each.start] == "$" and each.end <= len(text) for each in parse(text).variables)
