"""Finds the credentials that are written out in a text, by their shape or by what stands before them."""

import re
from collections.abc import Iterator
from itertools import compress, repeat
from typing import NamedTuple

from skillhone.base.search import contains, find


class Secret(NamedTuple):
    start: int
    end: int
    kind: str  # Such as "a GitHub token".


# Not inside a word, though a JSON escape or a colour code may come first.
_START = r"(?:(?<![A-Za-z])|(?<=\\[nrt])|(?<=\dm))"
# These stop at quotes, backslashes and tags, so that hiding them leaves the text around them whole.
_WORD = r"[^\s\"'`\\<>&;,()]"
_QUOTE = r"(?:\\?[\"']|&quot;)"
_VALUE = rf"(?:\"(?![ >/])((?:[^\"\\\n<]|\\.){{1,500}})\"(?!\w)|'([^'\"\n<]{{1,500}})'|{_QUOTE}?({_WORD}++))"
_TO_FLAG = r"[^\n\"`|;&]{0,200}?(?<= )"  # The arguments of a command, up to one of its flags.

# A kind, the lower-case words at which it can start, and its pattern. A group, if any, holds the secret.
# A pattern is compiled only once its word is seen. The published pattern sets take longer to load than
# a whole `check` runs.
_TOKENS = [
    ("an Anthropic key", "sk-ant-", _START + r"sk-ant-[\w-]{8,}"),
    ("an API key", "sk-", _START + r"sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{20,}|[A-Za-z0-9]{20,})"),
    ("a Stripe key", "sk_ rk_ whsec_", _START + r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    ("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"(?:gh[pousr]|github_pat)_\w{20,}"),
    ("a GitLab token", "glpat-", r"glpat-[\w-]{20,}"),
    ("a Slack token", "xox xapp-", r"(?:xox[abeprs]|xapp)-\d[\w-]{10,}"),
    ("an AWS key", "akia asia", r"A[KS]IA[A-Z0-9]{16}\b"),
    ("a Google key", "aiza ya29. gocspx-", r"(?:AIza|ya29\.|GOCSPX-)[\w-]{24,}"),
    ("a SendGrid key", "sg.", r"SG\.[\w-]{20,}\.[\w-]{20,}"),
    ("a PyPI token", "pypi-age", r"pypi-AgE[\w-]{30,}"),
    (
        "an access token",
        "npm_ hf_ gsk_ sbp_ ntn_ xai- pplx- lin_api_ dop_v1_ shpat_",
        _START + r"[a-z1_]{2,8}+-?+[A-Za-z0-9]{20,}+",
    ),
    ("a JSON web token", "eyj", r"eyJ[\w-]{8,2000}+\.eyJ[\w-]++\.[\w-]*+"),
    ("a private key", "key-----", r"(?<=PRIVATE )KEY-----((?:[\w+/=\s]|\\+[nr]){16,}+)"),
    ("a password in a URL", "://", r"://[^\s\"'`\\<>/?#:]{0,200}+:([^\s\"`\\<>/]{1,300})@(?=[\w\[$])"),
    ("a token in a URL", "://", r"://((?=[A-Za-z_-]*+\d)[\w-]{20,300}+)@"),
    (
        "a webhook's address",
        "hooks.slack.com/ hooks.zapier.com/ /api/webhooks/ webhook.office.com/ api.telegram.org/bot",
        r"(?:hooks\.\w+\.com/\w+/|/api/webhooks/(?=\d)|webhook\.office\.com/|api\.telegram\.org/bot)"
        r"([\w/@:-]{16,})",
    ),
    (
        "a secret address",
        "://",
        r"://[\w.:-]++/(?:[\w-]{1,20}+/){0,2}(?:(?:web)?hooks?|mcp)[\w-]{0,8}+/(?:\w{1,8}+/){0,2}"
        r"((?=[A-Za-z_-]*+\d)[\w=-]{16,}+)(?!\.\w)",
    ),
    ("a cookie", "cookie:", r"(?i:cookie): *+([\w.-]++=[^\n\"'`\\<]++)"),
    (
        "a key in a URL",
        "?key= &key= ;key= sig= signature=",
        rf"(?i:[?&;]key|(?<!\w)sig|signature)=({_WORD}{{8,}})",
    ),
    (
        "an authorization header",
        "authorization",
        rf"(?i:authorization){_QUOTE}?[:=] *{_QUOTE}?(?i:bearer|basic|token|bot|api-?key) +({_WORD}{{4,}})",
    ),
    ("a bearer token", "bearer", r"(?i:bearer) +((?=[A-Za-z_.-]*+\d)[\w.~+/=-]{8,})"),
    ("a password", "-u --user", rf"(?<!\S)(?:-u|--user)[ =]{_QUOTE}?[\w.@-]++:(?!//|\d++\s)({_WORD}{{4,}})"),
    ("a password", "sshpass mysql", rf"(?:sshpass +-p *|mysql\w* {_TO_FLAG}-p){_VALUE}"),
    ("a password", "login redis-cli", rf"(?:login {_TO_FLAG}-p|redis-cli {_TO_FLAG}-a) ++(?!-){_VALUE}"),
    ("an AWS key", "aws_se", rf"aws_(?:secret_access_key|session_token) ++({_WORD}{{16,}})"),
    ("a key", "--key", rf"--key[ =]{_QUOTE}?((?=[A-Za-z_-]*+\d)[\w+=-]{{16,}}+)(?![./])"),
    ("a password", "password", rf"(?i:password)(?: is)? +{_QUOTE}?((?=[A-Za-z_-]*+\d){_WORD}{{6,}})"),
]
_SHAPES = [(kind, word, pattern) for kind, words, pattern in _TOKENS for word in words.split()]
_WORDS = [word for _, word, _ in _SHAPES]

# How the name of a credential ends, and how a value follows its name.
_NAME_ENDS = ("key", "token", "secret", "pass", "pw", "_pat", "credential", "auth", "cookie")
_NAME = (
    r"(?:(?i:(?:api|access|secret|private|auth|license|master|signing|encryption|subscription)[_-]?key"
    r"|token|secret|pass(?:word|wd|phrase)|_pass|_pwd?|_pat|credentials?|authorization|x-auth|cookie)|_KEY|_AUTH)"
    r"(?:_\d+|_BASE|_PROD|_PRODUCTION|_LIVE|_STAGING|_DEV|_TEST)?$"
)
_OTHER_KEY = r"(?:PROJECT|SPACE|ISSUE|CACHE|SORT|PARTITION|PUBLIC)_KEY$"
_ASSIGNED = rf"(?!tokens)(\w{{1,24}}+){_QUOTE}?( *+=(?!=) *+|: *+| ++(?!-)){_VALUE}"
# `token = request.headers.get(…)`, or the rest of `${TOKEN:?unset}`.
_CODE = r"[A-Za-z_]++[.\[][A-Za-z_.?\[]*+$|[?:]|-\}"
_NO_SECRET = (
    # A variable or a gap to fill.
    r"(?:\w+ )?(?:[<\[{]|\$(?:\(|$|\w++(?![!#%^*+~]))|%(?:\(|[sd]\b|\w++%))|.*(?:\$\{|\$[A-Z_]{3,}\b)"
    r"|(?:~|\.\.?|/[a-z]+|/Users)/|[A-Z]:\\"  # A path.
    r"|(?i:your|os\.|process\.env|(?:true|false|null|none|yes|no|on|off|bearer|basic)$)|[\d.]{1,5}$|[\W_xX]*$"
)


def find_secrets(text: str) -> list[Secret]:
    """In order, and without overlaps. Variables and placeholders such as `<token>` are no secrets."""
    folded = text.encode("ascii", "replace").lower().decode()  # Unlike `text.lower()`, this keeps offsets.
    found = []
    for kind, word, pattern in compress(_SHAPES, map(contains, repeat(folded), _WORDS)):
        matches = _matches(text, folded, word, pattern)
        found += [Secret(*match.span(match.lastindex or 0), kind) for match in matches]
    for word in _NAME_ENDS:
        if contains(folded, word):
            found += _by_name(text, folded, word)
    return merged([secret for secret in found if may_be_secret(text[secret.start : secret.end])])


def names_a_credential(name: str) -> bool:
    """`API_KEY` and `x-auth-token` do. `MAX_THINKING_TOKENS` and `TOKEN_FILE` do not."""
    return bool(re.search(_NAME, name)) and not re.search(_OTHER_KEY, name)


def may_be_secret(value: str) -> bool:
    """False for a switch, a small number, a path, a variable and a placeholder."""
    return not re.match(_NO_SECRET, value)


def is_words(value: str) -> bool:
    """Whether ordinary text could hold the same by chance."""
    return bool(re.fullmatch(r"[A-Za-z]?[a-z]{1,14}(?:[ :/-][a-z]{1,14}){0,2}[.:]?", value))


def merged(secrets: list[Secret]) -> list[Secret]:
    """Sorted, with those that overlap joined."""
    joined: list[Secret] = []
    for secret in sorted(secrets, key=lambda secret: secret.start):
        if joined and secret.start < joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(secret.end, joined[-1].end))
        else:
            joined.append(secret)
    return joined


def _by_name(text: str, folded: str, word: str) -> Iterator[Secret]:
    """`NAME=value`, `name: value` and `--name value`, where the name ends with the word."""
    for found in _matches(text, folded, word, _ASSIGNED):
        before = re.split(r"[^\w-]", text[max(found.start() - 60, 0) : found.start()])[-1]
        name, sign, group = before + found[1], found[2].strip(), found.lastindex or 0
        if not names_a_credential(name) or not (sign or name.startswith("--")):
            continue
        # In prose, and after the name of a skill such as `reset-password`, ordinary words follow.
        is_quoted = text[found.start(group) - 1] in "\"'"
        if not is_quoted and found[2] != "=" and re.match(_CODE, found[group]):
            continue
        is_certain = found[2] == "=" or (name.isupper() and is_quoted)
        if is_certain or (len(found[group]) >= 6 and not is_words(found[group])):
            yield Secret(*found.span(group), f"the value of {name}")


def _matches(text: str, folded: str, word: str, pattern: str) -> Iterator[re.Match[str]]:
    match = re.compile(pattern).match
    at = 0
    while (at := find(folded, word, at)) >= 0:
        if found := match(text, at):
            yield found
        # A value can hold the next name, but a long one is not read again and again.
        at = max(at + len(word), found.end() - 100 if found else 0)
