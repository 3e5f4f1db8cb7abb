"""What permission rules accept, and the commands that need none."""

# Tools whose rules take a path, and the tool whose path rules Claude Code consults for them.
PATH_TOOLS = {
    **dict.fromkeys(("Read", "Glob", "LS", "NotebookRead"), "Read"),
    **dict.fromkeys(("Edit", "Write", "MultiEdit", "NotebookEdit"), "Edit"),
}

# Programs that do nothing without an operand, so that a rule without one matches no real call.
_NEED_OPERANDS = """
    cat chmod chown cp curl dd docker eval gh git grep kill killall kubectl ln mkdir mv nc npm npx pip pkill
    rm rmdir rsync scp sed shred ssh sudo terraform touch wget
"""
NEEDS_OPERAND = frozenset(_NEED_OPERANDS.split())

# These run without a rule. The list errs on the long side, and flags are not looked at.
# No `gh` command is among them.
_READ_ONLY = {
    "": """
        : [ [[ arch awk base64 basename cal case cat cd cmp column comm command cut date df diff dirname du
        echo egrep exit expand expr false fd fgrep file find fmt fold for free getconf grep groups head
        hexdump history hostname id jq locale ls lsof man md5sum netstat nl nproc numfmt od paste pgrep pr
        printf ps pwd read readlink realpath rev rg sed seq sha1sum sha256sum sleep sort ss stat strings tac
        tail test timeout tput tr tree true tsort type uname unexpand uniq uptime wc which whoami xargs
    """,
    "git ": """
        blame branch cat-file config describe diff for-each-ref grep log ls-files ls-remote ls-tree
        merge-base reflog remote rev-list rev-parse shortlog show show-ref status symbolic-ref tag
    """,
    "git stash ": "list show",
    "git worktree ": "list",
    "docker ": "images inspect logs ps",
}
READ_ONLY_COMMANDS = frozenset(start + name for start, names in _READ_ONLY.items() for name in names.split())
