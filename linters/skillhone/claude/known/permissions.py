"""What permission rules accept, and the commands that need none."""

# Tools whose rules take a path, and the tool whose path rules Claude Code consults for them.
PATH_TOOLS = {
    **dict.fromkeys(("Read", "Glob", "Grep", "LS", "NotebookRead"), "Read"),
    **dict.fromkeys(("Edit", "Write", "MultiEdit", "NotebookEdit"), "Edit"),
}

# Names from other tools, and Claude Code's own.
MISTAKEN_TOOLS = {
    **dict.fromkeys(("Shell", "Terminal", "Exec", "Execute", "Run", "Command", "RunCommand"), "Bash"),
    **dict.fromkeys(("ReadFile", "FileRead", "View"), "Read"),
    **dict.fromkeys(("WriteFile", "FileWrite", "Create", "CreateFile"), "Write"),
    **dict.fromkeys(("EditFile", "FileEdit", "Update", "Replace", "StrReplace"), "Edit"),
    "Fetch": "WebFetch",
    "Subagent": "Agent",
}

# Programs that do nothing without an operand, so that a rule without one matches no real call.
NEEDS_OPERAND = frozenset(
    "cat chmod chown cp curl dd docker eval gh git grep kill killall kubectl ln mkdir mv nc npm npx "  # noqa: SIM905
    "pip pkill rm rmdir rsync scp sed shred ssh sudo terraform touch wget".split()
)

# These run without a rule. The list errs on the long side, and flags are not looked at.
READ_ONLY_COMMANDS = frozenset(
    [
        *": [ [[ arch awk base64 basename cal case cat cd cmp column comm command cut date df diff dirname du "  # noqa: SIM905
        "echo egrep exit expand expr false fd fgrep file find fmt fold for free getconf grep groups head "
        "hexdump history hostname id jq locale ls lsof man md5sum netstat nl nproc numfmt od paste pgrep "
        "pr printf ps pwd read readlink realpath rev rg sed seq sha1sum sha256sum sleep sort ss stat "
        "strings tac tail test timeout tput tr tree true tsort type uname unexpand uniq uptime wc which "
        "whoami xargs".split(),
        *(
            f"git {verb}"
            for verb in "blame branch cat-file config describe diff for-each-ref grep log ls-files ls-remote "  # noqa: SIM905
            "ls-tree merge-base reflog remote rev-list rev-parse shortlog show show-ref stash status "
            "symbolic-ref tag worktree".split()
        ),
        *(f"docker {verb}" for verb in ("images", "inspect", "logs", "ps")),
        *(
            f"gh {noun} {verb}"
            for noun in ("pr", "issue", "run", "repo")
            for verb in ("view", "list", "status")
        ),
        *("gh pr diff", "gh pr checks", "gh auth status"),
    ]
)
