"""Which of awk's fields the real Claude Code takes for arguments."""

from skillhone.claude.setup.body import positionals
from support.linting import linter_at
from support.sandbox import clean_env, run_claude, write

LINES = [
    "awk -F'a b:' '{print $1}'",
    "awk -F \"a b\" '{ print $1, $2 }'",
    "gawk '{print $1}'",
    "awk -v a=1 '{print $1}'",
    "awk '{print $1+1}'",
    "awk 'NR>1 {print $1}'",
]


def test_only_a_plain_print_is_kept(project, home, standin):
    path = ".claude/commands/go.md"
    write(project, {path: "\n".join(LINES) + "\n"})
    run_claude("-p", "/go one two three", cwd=project, env=clean_env(home, standin))
    document = linter_at(project).workspace.file(str(project / path)).document
    replaced = {document.text.count("\n", 0, span.start) for span, _ in positionals(document)}
    assert replaced == {at for at, line in enumerate(LINES) if line not in standin.requests[-1].text}
