"""What Claude Code knows of the programs in a shell command: which start another, and which touch files."""

from typing import NamedTuple

# It analyses no longer command.
LONGEST_COMMAND = 10_000


class Wrapper(NamedTuple):
    """A program that runs the rest of its words. Deny and ask rules look behind every one."""

    valued: tuple[str, ...] = ()  # The flags that take the next word.
    operands: int = 0  # Its own, before the command.
    # The words of its own, as a regular expression, behind which allow rules look too.
    harmless: str | None = None


WRAPPERS = {
    "timeout": Wrapper(
        ("-s", "-k", "--signal", "--kill-after"), 1, r"(?:(?:-[sk] \S+|--?[a-z]\S*) )*[\d.]+[smhd]?"
    ),
    "nice": Wrapper(("-n",), harmless=r"(?:-n -?\d+|-\d+)?"),
    "stdbuf": Wrapper(harmless=r"(?:-[ioe]\w+ ?)+"),
    "command": Wrapper(harmless="(?:-p)?"),
    **dict.fromkeys(("time", "nohup", "builtin", "noglob"), Wrapper(harmless="")),
    "env": Wrapper(("-u", "-C", "--unset", "--chdir")),
    "sudo": Wrapper(("-u", "-g", "-C", "-D", "-h", "-p", "-U", "--user", "--group")),
    "doas": Wrapper(("-u", "-C")),
    "xargs": Wrapper(("-n", "-I", "-P", "-L", "-d", "-E", "-s", "-a")),
    "watch": Wrapper(("-n", "--interval")),
    "ionice": Wrapper(("-c", "-n")),
    **dict.fromkeys(("strace", "ltrace"), Wrapper(("-o", "-e", "-p", "-s"))),
    **dict.fromkeys(("flock", "taskset", "chrt"), Wrapper(operands=1)),
    **dict.fromkeys(("exec", "setsid", "unshare", "nsenter", "pkexec", "nocorrect"), Wrapper()),
}

# What these run cannot be checked, so only a rule for the exact command allows them.
_RUN_UNCHECKED = """
    . alias chrt coproc eval exec flock ionice ltrace nocorrect nsenter script setsid source strace taskset
    trap unshare watch
"""
RUN_UNCHECKED = frozenset(_RUN_UNCHECKED.split())

# The start of an allow rule's pattern that auto mode does not trust.
RUNS_ANY_CODE = (
    r"$|\*|(?:bash|bun|command|deno|env|eval|exec|nice|node|nohup|npx|perl|php|python3?|ruby|sh|ssh|sudo|time"
    r"|timeout|xargs|bunx|tsx|(?:npm|pnpm|yarn) run(?=[ :]?\*))\b.*\*"
)

# Allow rules look past an assignment to one of these.
_HARMLESS_VARIABLES = """
    ANTHROPIC_API_KEY BLOCKSIZE BLOCK_SIZE CGO_ENABLED CHARSET CI CLICOLOR CLICOLOR_FORCE COLORTERM COLUMNS
    DEBIAN_FRONTEND FORCE_COLOR GCC_COLORS GIT_TERMINAL_PROMPT GO111MODULE GOARCH GOEXPERIMENT GOOS GREP_COLOR
    GREP_COLORS LANG LANGUAGE LC_ALL LC_CTYPE LC_TIME LINES LSCOLORS LS_COLORS NODE_ENV NO_COLOR PYTEST_DEBUG
    PYTEST_DISABLE_PLUGIN_AUTOLOAD PYTHONDONTWRITEBYTECODE PYTHONUNBUFFERED RUST_BACKTRACE RUST_LOG TERM
    TIME_STYLE TZ
"""
HARMLESS_VARIABLES = frozenset(_HARMLESS_VARIABLES.split())
# The shell sets these, so they may stand in a longer quoted text.
SHELL_VARIABLES = (
    "HOME", "PWD", "OLDPWD", "USER", "LOGNAME", "SHELL", "PATH", "HOSTNAME", "UID", "RANDOM", "TMPDIR",
    "?", "$",
)  # fmt: skip

# Read rules and the working folders apply to the operands of these, and Edit rules to those of the writers.
_READERS = """
    awk base64 cat cd cmp column comm cut diff egrep expand fgrep file find fmt fold grep head hexdump jq ls
    man md5sum nl numfmt od paste pr rev rg sed sha1sum sha256sum sort stat strings tac tail tsort unexpand
    uniq wc
"""
READERS = frozenset(_READERS.split())
GIT_READERS = ("diff", "grep")
WRITERS = ("cp", "mkdir", "mv", "rm", "rmdir", "tee", "touch")
# Their first operand is a pattern or a program, and no file.
PATTERN_FIRST = ("awk", "egrep", "fgrep", "grep", "jq", "rg", "sed", "git grep")
# Flags whose next word is no file, for commands that have no row in `read_only.FLAGS`.
VALUED_FLAGS = {
    "awk": ("-F", "-v"),
    "cut": ("-d", "-f", "-c", "-b"),
    "head": ("-n", "-c"),
    "tail": ("-n", "-c"),
    "mkdir": ("-m",),
    "sed": ("-e",),
}
