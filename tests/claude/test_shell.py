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
    'a[$(( b + 1 ))]=(); a[b[1] + 2]=(c); m["a b"]=1 d',
    "[[ $c =~ (^|[;& ])git ]] && [[ $c =~ ^(a)#([0-9]+)$|b ]] && [[ $c == @(a|b) ]]",
    "(a) 200>lock; exec {fd}>log; coproc a; coproc b { c; }; time -p a; !(a); time (a)",
    "for ((i = 0; i < 2; i++)) { a; }; for x\nin a; do b; done; a/b+c() { d; }",
    "echo \"${a//'\"'/b}\" $(( $(echo ')' | wc -c) + 1 )) a\u00a0b\fc",
    "cat <<A\n  A\n)\nA\ncat <<-B\n\t(\n\tB\nx=$(cat <<C\n'\nC)",
    "grep -E 'rm +(-r|-f)'; if a; then b",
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


@pytest.mark.parametrize(
    ("last", "is_reached"), [('exec tclsh "$0"', False), ("exit", False), ("a || exit", True)]
)
def test_anything_may_follow_the_last_command(last, is_reached):
    assert bool(parse(f"{last}\nputs (").fault) == is_reached


def test_the_tree_leads_to_blocks_substitutions_and_here_documents():
    [head] = parse("if a; then x=$(b); else cat <<END >&2\nsay $c\nEND\nfi").top
    [_], [assigning], [printing] = head.blocks
    assert assigning.assignments[0].parts[1].commands[0].program == "b"
    assert (printing.operators, printing.here_document.parts[1].name) == (["<<", ">&"], "c")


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
