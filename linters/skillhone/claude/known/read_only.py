"""The shell commands that need no rule. Flags were found by trying each, so a rare one may be missing."""

# Any words may follow these.
_ANY_WORDS = """
    basename cal cat cd cmp column comm cut df diff dirname du echo expand expr false fmt fold free groups
    head hexdump id locale ls nl nproc numfmt od paste pr readlink realpath rev seq sleep stat strings tac
    tail tr true tsort type uname unexpand uptime wc
"""
ANY_WORDS = frozenset(_ANY_WORDS.split())

# A pattern outside quotes could expand to a flag, so only these may have one.
_TAKE_GLOBS = """
    basename cat cd cmp column cut df diff dirname du echo egrep fgrep grep head hexdump ls md5sum nl od
    readlink realpath rev sha1sum sha256sum stat strings tac tail tr wc
"""
TAKE_GLOBS = frozenset(_TAKE_GLOBS.split())

# Whole commands, as regular expressions over their words.
FORMS = (
    r"pwd|whoami|ip addr|node (?:-v|--version)|python3? --version|claude (?:-h|--help)",
    r"arch(?: -h| --help)?|history(?: \d+)?|ifconfig(?: [a-zA-Z][\w-]*)?|help(?: -d)?(?: [\w.]+)?",
    r"uniq(?: -[a-zA-Z]+| --[a-z-]+(?:=\S+)?| -[fsw] \d+)*",
    r"docker (?:ps|images)(?: (?!-H|-c|--context|--host)\S+)*",
    r"printf [^-].*",
    r"xargs(?: -[0rtx]| -[nPL] \d+| -I \{\})*(?: (?:echo|printf|wc|grep|egrep|fgrep|head|tail)(?: .*)?)?",
    r"jq(?!.*(?:\benv\b|\binclude\b|\bimport\b| -[a-z]*[fL]| --(?:from|raw|slurp)-?file))(?: -\S+)* [^-].*",
)

# `find` only reads without these, and no wildcard rule allows it with them.
FIND_ACTIONS = (
    "-delete", "-exec", "-execdir", "-ok", "-okdir", "-fprint", "-fprint0", "-fprintf", "-fls",
    "-files0-from",
)  # fmt: skip

# What may stand beside the flags of these commands, as a regular expression. Elsewhere anything may.
OPERANDS = {
    "date": r"(?:\+.*)?",
    "git ls-remote": "",
    "git reflog": r"(?:(?:show|list)\b.*)?",
    "git remote": "",
    "hostname": "",
    "ps": r"(?![a-zA-Z]*e[a-zA-Z]*$).*",
    "ss": "",
}
# These make a branch or a tag of their operand, unless they are asked for a list.
LISTING_FLAGS = {"git branch": ("-l", "--list", "--merged", "--no-merged"), "git tag": ("-l", "--list")}

# The flags with which a command only reads. One that takes a value ends in `=`.
FLAGS = {
    "base64": "-D -b= -d -h -i= -w= --decode --help --ignore-garbage --version --wrap=",
    "date": """
        -I -R -d= -r= -u --date= --debug --help --reference= --rfc-3339= --rfc-email --universal --utc
        --version
    """,
    "docker inspect": "-f= -s --format= --size --type=",
    "docker logs": "-f -n= -t --details --follow --since= --tail= --timestamps --until=",
    "fd": """
        -0 -E= -F -H -I -L -S= -V -a -c= -d= -e= -g -h -i -j= -o= -p -q -s -t= --absolute-path
        --changed-within= --color= --exclude= --extension= --follow --full-path --glob --help --hidden
        --ignore-case --max-depth= --no-ignore --size= --type= --version
    """,
    "file": """
        -0 -F= -L -b -c -h -i -k -l -n -p -r -s -v --apple --brief --dereference --exclude-quiet= --exclude=
        --help --keep-going --list --mime --mime-encoding --mime-type --no-buffer --no-dereference
        --preserve-date --print0 --raw --separator= --special-files --version
    """,
    "git blame": """
        -C -L= -M -e -f -l -n -p -s -t -w --abbrev= --ignore-rev= --ignore-revs-file= --incremental
        --line-porcelain --porcelain --root --score-debug --show-email --show-name --show-number --show-stats
    """,
    "git branch": """
        -a -i -l -r -v -vv --all --color --column --contains= --ignore-case --list --merged --no-contains=
        --no-merged --points-at= --remotes --show-current --sort= --verbose
    """,
    "git cat-file": "-e -p -s -t --batch-check",
    "git config --get": """
        -z --bool --default= --global --int --local --null --show-origin --show-scope --system --type=
        --worktree
    """,
    "git describe": """
        --abbrev= --always --broken --candidates= --contains --dirty --exact-match --exclude= --long --match=
        --tags
    """,
    "git diff": """
        -B -C -D -G= -M -O= -R -S= -l -p -s -u --abbrev= --cached --check --color --color-words --diff-filter=
        --dirstat --exit-code --find-copies-harder --find-renames --full-index --histogram --ignore-all-space
        --ignore-blank-lines --ignore-space-change --minimal --name-only --name-status --no-color
        --no-ext-diff --no-index --no-renames --numstat --patch-with-stat --patience --pickaxe-all --quiet
        --relative= --shortstat --staged --stat --summary --word-diff
    """,
    "git for-each-ref": """
        --contains= --count= --format= --merged= --no-contains= --no-merged= --points-at= --sort=
    """,
    "git grep": """
        -A= -B= -C= -E -F -G -H -L -P -c -e= -h -i -l -n -o -q -v -w --after-context= --and --basic-regexp
        --before-context= --break --cached --color --context= --count --extended-regexp --files-with-matches
        --files-without-match --fixed-strings --full-name --heading --ignore-case --invert-match --line-number
        --max-depth= --no-index --not --only-matching --or --perl-regexp --quiet --recurse-submodules
        --threads= --untracked --word-regexp
    """,
    "git log": """
        -G= -S= -n= -p -s --abbrev-commit --after= --all --ancestry-path --author= --before= --boundary
        --branches --cherry-pick --color --committer= --date-order --date= --decorate --diff-filter=
        --first-parent --follow --format= --full-history --graph --grep= --left-right --max-count= --merges
        --name-only --name-status --no-color --no-decorate --no-ext-diff --no-merges --no-patch --no-walk
        --numstat --oneline --patch --pretty= --relative-date --remotes --reverse --shortstat --since= --skip=
        --source --stat --tags --topo-order --until= --walk-reflogs
    """,
    "git ls-files": """
        -X= -c -d -f -i -k -m -o -s -t -u -v -x= -z --abbrev= --cached --debug --deleted --directory --eol
        --error-unmatch --exclude-from= --exclude-per-directory= --exclude-standard --exclude= --full-name
        --ignored --killed --modified --others --recurse-submodules --stage --unmerged
    """,
    "git ls-remote": "-b -h -q -t --exit-code --get-url --heads --quiet --refs --symref --tags",
    "git merge-base": "--all --fork-point --independent --is-ancestor --octopus",
    "git reflog": """
        -n= --after= --all --author= --before= --branches --committer= --date= --decorate --graph --grep=
        --max-count= --no-decorate --oneline --relative-date --remotes --since= --tags --until=
    """,
    "git remote": "-v --verbose",
    "git remote show": "-n",
    "git rev-list": """
        -n= --abbrev-commit --abbrev= --after= --all --ancestry-path --author= --before= --branches
        --committer= --count --first-parent --format= --full-history --graph --grep= --max-age= --max-count=
        --max-parents= --merges --min-age= --min-parents= --no-max-parents --no-merges --no-min-parents
        --oneline --pretty= --remotes --reverse --since= --skip= --source --sparse --tags --until=
        --walk-reflogs
    """,
    "git rev-parse": """
        --abbrev-ref --absolute-git-dir --git-common-dir --git-dir --is-bare-repository --is-inside-git-dir
        --is-inside-work-tree --is-shallow-repository --short= --show-cdup --show-prefix --show-toplevel
        --symbolic --symbolic-full-name --verify
    """,
    "git shortlog": """
        -c -e -n -s --after= --all --author= --before= --branches --committer --email --format= --group=
        --no-merges --numbered --remotes --since= --summary --tags --until=
    """,
    "git show": """
        -m -p -s --abbrev-commit --color --color-words --date= --decorate --diff-filter= --first-parent
        --format= --graph --name-only --name-status --no-color --no-decorate --no-ext-diff --no-patch
        --numstat --oneline --patch --pretty= --quiet --raw --relative-date --shortstat --stat --word-diff
    """,
    "git stash list": """
        -n= --all --branches --date= --decorate --graph --max-count= --no-decorate --oneline --relative-date
        --remotes --tags
    """,
    "git stash show": """
        -p -s --abbrev= --color --diff-filter= --name-only --name-status --no-color --no-ext-diff --no-patch
        --numstat --patch --shortstat --stat --word-diff
    """,
    "git status": """
        -M= -b -s -u= -v --ahead-behind --branch --column --find-renames= --ignore-submodules= --ignored
        --long --no-renames --porcelain --short --untracked-files= --verbose
    """,
    "git tag": """
        -i -l -n= --column --contains= --format= --ignore-case --list --merged= --no-column --no-contains=
        --no-merged= --points-at= --sort=
    """,
    "git worktree list": "-v --expire= --porcelain --verbose",
    "grep": """
        -A= -B= -C= -D= -E -F -G -H -I -L -P -R -T -U -V -Z -a -b -c -d= -e= -f= -h -i -l -m= -n -o -q -r -s
        -u -v -w -x -z --after-context= --basic-regexp --before-context= --binary --binary-files=
        --byte-offset --color= --colour= --context= --count --dereference-recursive --devices= --directories=
        --exclude-dir= --exclude-from= --exclude= --extended-regexp --file= --files-with-matches
        --files-without-match --fixed-strings --group-separator= --help --ignore-case --include= --initial-tab
        --invert-match --label= --line-buffered --line-number --line-regexp --max-count= --no-filename
        --no-group-separator --no-ignore-case --no-messages --null --null-data --only-matching --perl-regexp
        --quiet --recursive --regexp= --silent --text --version --with-filename --word-regexp
    """,
    "hostname": """
        -A -I -V -a -d -f -h -i -s -v --alias --all-fqdns --all-ip-addresses --domain --fqdn --help
        --ip-address --long --short --version
    """,
    "lsof": """
        -A= -C -E -F -H -K -L -N -O -P -Q -R -S -T -U -V -X -a -b -c= -d= -e= -g -h -i -k= -l -n -o -p= -r -s
        -t -u= -v -x
    """,
    "man": "-S= -a -d -f -h -k -s= -w --all --apropos --whatis",
    "md5sum": """
        -b -c -t -w -z --binary --check --help --ignore-missing --quiet --status --strict --tag --text
        --version --warn --zero
    """,
    "netstat": "-I= -L -a -f= -g -i -l -m -n -r -s -v",
    "pgrep": """
        -F= -G= -L -O= -P= -U= -V -a -c -d= -f -g= -i -l -n -o -r= -s= -t= -u= -v -w -x --count --delimiter=
        --euid= --exact --full --group= --help --ignore-case --inverse --lightweight --list-full --list-name
        --logpidfile --newest --ns= --nslist= --older= --oldest --parent= --pgroup= --pidfile= --runstates=
        --session= --terminal= --uid= --version
    """,
    "ps": """
        -A -C= -F -G= -H -L -N -T -U= -V -a -c -d -e -f -g= -j -l -m -n= -p= -q= -s= -t= -u= -w -y --help
    """,
    "rg": """
        -A= -B= -C= -F -H -L -S -T= -a -c -d= -e= -f= -g= -h -i -l -m= -n -o -q -t= -u -v -w --after-context=
        --before-context= --color= --column --context= --count --files-with-matches --files-without-match
        --fixed-strings --follow --glob= --heading --help --hidden --ignore-case --invert-match --json
        --line-number --max-count= --max-depth= --no-heading --no-ignore --only-matching --quiet --regexp=
        --smart-case --stats --text --type-list --type-not= --type= --version --word-regexp
    """,
    "sort": """
        -C -M -R -S= -V -b -c -d -f -g -h -i -k= -m -n -r -s -t= -u -z --batch-size= --buffer-size= --check
        --dictionary-order --field-separator= --general-numeric-sort --help --human-numeric-sort --ignore-case
        --ignore-leading-blanks --ignore-nonprinting --key= --merge --month-sort --numeric-sort --parallel=
        --random-sort --reverse --sort= --stable --unique --version --version-sort --zero-terminated
    """,
    "ss": """
        -0 -A= -E -H -M -O -S -V -Z -a -b -d -e -f= -h -i -l -m -n -o -p -s -t -u -w -x -z --all --bpf
        --cgroup --context --contexts --dccp --events --extended --family= --help --inet-sockopt --info --ipv4
        --ipv6 --listening --memory --mptcp --no-header --numeric --oneline --options --packet --processes
        --query= --raw --sctp --socket= --summary --tcp --tipc --tipcinfo --tos --udp --unix --version --vsock
    """,
    "test": "-G= -L= -N= -O= -S= -b= -c= -d= -e= -f= -g= -h= -k= -n= -p= -r= -s= -t= -u= -w= -x= -z=",
    "tput": "-T= -V -x",
    "tree": """
        -A -C -D -F -H= -I= -J -L= -N -P= -Q -S -T= -U -X -a -c -d -f -g -h -i -l -n -p -q -r -s -t -u -v -x
        --charset= --dirsfirst --du --filelimit= --gitignore --help --noreport --prune --version
    """,
    "which": "-V -a -p -s -v -w",
}
FLAGS["egrep"] = FLAGS["fgrep"] = FLAGS["grep"]
FLAGS["fdfind"] = FLAGS["fd"]
FLAGS["sha1sum"] = FLAGS["sha256sum"] = FLAGS["md5sum"]
