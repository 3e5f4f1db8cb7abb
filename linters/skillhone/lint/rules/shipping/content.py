"""Secrets, one person's paths, and text that people cannot see."""

import json
import os
import re
from collections.abc import Iterator
from itertools import islice

from skillhone.base.credentials import Secret, find_secrets
from skillhone.base.limits import MAX_PLACES
from skillhone.base.wording import code, count
from skillhone.claude.disk.components import File
from skillhone.claude.disk.dotfiles import is_for_home
from skillhone.claude.disk.hosting import hosted_as
from skillhone.claude.disk.installers import installs_itself
from skillhone.claude.disk.scopes import Project
from skillhone.claude.known.kinds import COMPONENTS, CONFIGS, TEXTS
from skillhone.claude.setup import body
from skillhone.lint.asides import heading, is_aside, lead_in
from skillhone.lint.causes import by_cause, by_wording
from skillhone.lint.config import Config
from skillhone.lint.findings import Edit, Fix, Problem
from skillhone.lint.guesses import SCRIPT_ENDINGS
from skillhone.lint.registry import rule
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, Span, encoded

_LOADED = f"{COMPONENTS} {TEXTS} {CONFIGS}"
# Prose is full of sample passwords, so only what starts like a vendor's token is looked at there.
_TOKEN_STARTS = (
    "sk-", "k_live_", "ghp_", "gho_", "ghu_", "ghs_", "github_pat_", "glpat-", "xox", "AKIA", "AIza"
)  # fmt: skip
_MADE_UP = r"(?i)example|sample|your|xxx|dummy|fake|test|here|change|replace|abc[d1]|1234|0000|\.\.\.|\*\*\*"
_HOME_STARTS = ("/Users", "/home/", "\\Users")
_HOME = r"(?:/Users|/home|\\Users)(?<![\w.}~]/home)(?<![\w.}~]/Users)[/\\]++([A-Za-z][\w.-]*+)[/\\]++[\w.]"
_NOBODY = (
    r"(?i)user|name|you|your|example|^(?:me|my.*|dev|developer|foo|x+|test|someone|alice|bob|jane|john.*|jdoe"
    r"|admin|app|node|ubuntu|runner|sandbox|vscode|coder|claude|agent|linuxbrew|shared|public|default|deploy|pi|.)$"
)
_ORIGIN = (
    r"(?i)\b(?:ported|adapted|derived|copied|extracted|migrated|imported|forked|distilled) from\b"
    r"|\b(?:originally|provenance)\b|^\W*(?:source|origin)\W{0,2}:|原始|来源|出典|출처"
)
_SHOWS = r"(?i)\b(?:examples?|sample|provenance)\b|示例|예시"
_DOTFILES = r"(?i)dotfiles$|(?:^|/)(?:\.claude|(?:my-)?claude(?:-code)?-(?:config|settings))$"
_DAY = 24 * 60 * 60
_ASCII = bytes(range(128))
_INVISIBLE = "[\u200b-\u200d\u202d\u202e\u2060-\u2064\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef]"
# Each match of `_HIDDEN` starts like this, which is far quicker to look for.
_SUSPECT = f"{_INVISIBLE}(?:{_INVISIBLE}|(?<=[\u202d\u202e\U000e0000-\U000e007f]))"
# Tag characters mirror ASCII, and a run of variation selectors can hold any bytes. Flags have tags too.
_HIDDEN = (
    "(?<![\U0001f3f4\U000e0000-\U000e007f])[\U000e0000-\U000e007f]++"
    "|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{4,}+|[\u200b-\u200d\u2060-\u2064\ufeff]{8,}+|[\u202d\u202e]"
)


def _is_private(file: File) -> bool:
    return (file.scope.is_personal and not file.scope.is_copy) or file.path.endswith(
        (".local.json", ".local.md")
    )


@rule("secret-in-file", "warning", on=_LOADED)
@by_cause
def secret_in_file(file: File, config: Config) -> Iterator[tuple[str, Problem]]:
    """A key, a token or a password is written out in a file that is shared.

    Everyone with the repository has it, and in Markdown it is sent to the model too. Local and personal files
    are left alone, as are values that look made up or are cut short. In Markdown, only vendors' tokens are
    looked for. A JSON web token that lasts a day at most is an info.

    Bad: .mcp.json
        {"mcpServers": {"db": {"command": "db-server", "env": {"DB_TOKEN": "q7Rm2vXp9LwK4tZc8NbY"}}}}
    Good: .mcp.json
        {"mcpServers": {"db": {"command": "db-server", "env": {"DB_TOKEN": "${DB_TOKEN}"}}}}
    """
    if _is_private(file):
        return
    text = file.document.text
    way_out = "Read it from the environment"
    if file.kind == "settings":
        way_out = "Move it to `settings.local.json`"
    for start, end, kind in find_secrets(text) if file.document.syntax == "json" else _tokens(file.document):
        if _looks_random(text[start:end]) and not text.startswith(("...", "…", "****"), end):
            message = f"This looks like a secret ({kind}), and everyone with this file has it."
            secret, at = text[start:end], Span(start, end)
            if _is_short_lived(secret):
                yield secret, Problem(at, f"{message} It lasts a day at most. Remove it.", severity="info")
            else:
                yield secret, Problem(at, f"{message} {way_out}, and revoke it.")


def _is_short_lived(token: str) -> bool:
    """By a web token's own claims. The clock is not asked, so that a file's findings stay the same."""
    from base64 import urlsafe_b64decode

    try:
        claims = json.loads(urlsafe_b64decode(token.split(".")[1] + "=="))
        # Some issuers write an `exp` of 0 for a token that never expires.
        return bool(0 < claims["exp"] - claims["iat"] <= _DAY)
    except (LookupError, TypeError, ValueError, OverflowError, RecursionError):
        return False


def _tokens(document: Document) -> Iterator[Secret]:
    if not document.has(*_TOKEN_STARTS):
        return
    text = document.text
    for start in filter(document.has, _TOKEN_STARTS):
        for found in islice(re.finditer(start + r"[\w-]{16,300}+", text), MAX_PLACES):
            if not any(map(str.isdigit, found[0])):
                continue  # Such as `risk-assessment-report`. This spares compiling the patterns.
            before = max(found.start() - 1, 0)
            for secret in find_secrets(text[before : found.end()]):
                yield secret._replace(start=before + secret.start, end=before + secret.end)


def _looks_random(value: str) -> bool:
    is_mixed = len(re.findall(r"[A-Za-z]\d", value)) >= 2 and len(set(value)) >= 10
    return is_mixed and not re.search(_MADE_UP, value) and " " not in value


@rule("personal-path", "warning", on=_LOADED)
@by_cause
def personal_path(file: File, config: Config) -> Iterator[tuple[str, Problem]]:
    """A shared file holds a path into one person's home folder.

    It leads nowhere on other machines. Local files, dotfiles, sample output and names such as `/Users/you`
    are left alone. CLAUDE.md and rules may well describe one machine, so there it is an info. So it is
    in skills, commands and agents outside a plugin, unless the path leads to a file of the repository, and
    for a folder that no shell command is given or that a comment in the same block brings in. So it is
    under `metadata` in frontmatter, under a heading for examples, in a note on where something came from,
    and anywhere in a repository of dotfiles.

    Bad: .mcp.json
        {"mcpServers": {"db": {"command": "/Users/mkowalski/bin/db-server"}}}
    Good: .mcp.json
        {"mcpServers": {"db": {"command": "${HOME}/bin/db-server"}}}
    """
    if not file.document.has(*_HOME_STARTS) or _is_private(file) or is_for_home(file.scope):
        return
    document = file.document
    for found in islice(re.finditer(_HOME, document.text), MAX_PLACES):
        if re.search(_NOBODY, found[1]) or (
            document.syntax != "json" and _is_sample(document, found.start())
        ):
            continue
        span = Span(found.start(), found.end(1))
        message = (
            f"{code(document.text[span.start : span.end])} is one person's home folder, so this fails for "
            "everyone else. Start the path at the project, the plugin or `$HOME`."
        )
        is_harmless = _describes_a_machine(file, span) or _only_names_a_folder(document, span)
        is_harmless = is_harmless or _is_worked_example(document, span) or _is_metadata(document, span)
        is_harmless = is_harmless or _is_remark(document, span) or _is_in_dotfiles(file)
        yield found[1], Problem(span, message, severity="info" if is_harmless else None)


def _is_remark(document: Document, home: Span) -> bool:
    """An aside, an example, or a note on where something came from."""
    if document.syntax == "json" or body.is_inline(document, home.start):
        return False
    if is_aside(document, home):
        return True
    if not markdown.in_fence(document, home.start) and re.search(
        _ORIGIN, markdown.line_before(document.text, home.start)
    ):
        return True
    leads = (heading(document, home.start), lead_in(document, home.start))
    # In an example of its own use, a skill still calls its real scripts.
    is_script = _rest_of_path(document, home).endswith(SCRIPT_ENDINGS)
    return not is_script and any(re.search(_SHOWS, lead) for lead in leads)


def _is_in_dotfiles(file: File) -> bool:
    """There a plugin, too, is for its author's own machines."""
    workspace = file.scope.workspace
    return any(
        re.search(_DOTFILES, name) for name in (os.path.basename(workspace.top), *hosted_as(workspace))
    )


def _is_metadata(document: Document, home: Span) -> bool:
    if home.start >= document.body_start or not document.get(("metadata",)):
        return False
    start, end = document.span(("metadata",))
    return start <= home.start < end


def _rest_of_path(document: Document, home: Span) -> str:
    return re.split(r"[^\w./\\-]", document.text[home.end : home.end + 300])[0].strip("/\\.")


def _only_names_a_folder(document: Document, home: Span) -> bool:
    """So a text shows what a path looks like. One that counts on it names a file or runs a command."""
    if os.path.splitext(_rest_of_path(document, home))[1]:
        return False
    before = markdown.line_before(document.text, home.start)
    if document.syntax == "json":
        return bool(re.search(r'"description": *"[^"]*$', before))
    before = re.sub(r"\b[A-Za-z]:$", "", before)
    fence = markdown.fence_start(document, home.start)
    if fence is not None:
        # The block holds another program, or the text of a file.
        return (
            before.endswith(("('", '("')) or "<<" in document.text[max(fence, home.start - 2000) : home.start]
        )
    is_in_command = markdown.in_code(document, home.start) and (
        before.endswith("!`") or not before.endswith("`")
    )
    return home.start >= document.body_start and not is_in_command


def _is_worked_example(document: Document, home: Span) -> bool:
    """A comment in its block supposes that folder, and the path stands alone on its line."""
    fence = markdown.fence_start(document, home.start)
    if fence is None or markdown.line_before(document.text, home.start).strip():
        return False
    above = document.text[max(fence, home.start - 500) : home.start].splitlines()
    written = document.text[home.start : home.end]
    return any(line.lstrip().startswith("#") and written in line for line in above)


def _describes_a_machine(file: File, home: Span) -> bool:
    """Instructions do. So does a skill outside a plugin, where the path leads to nothing beside it."""
    if file.kind in ("memory", "rule") or installs_itself(file.scope):
        return True
    if file.kind == "settings":
        # What these allow costs others nothing.
        grants = filter(
            file.document.get, (("permissions", "allow"), ("permissions", "additionalDirectories"))
        )
        return any(start <= home.start < end for start, end in map(file.document.span, grants))
    if file.document.syntax == "json" or file.scope.kind == "plugin":
        return False
    root = file.scope.directory if isinstance(file.scope, Project) else file.scope.workspace.top
    parts = re.split(r"[/\\]+", _rest_of_path(file.document, home))
    tails = (os.path.join(root, *parts[start:]) for start in range(len(parts)))
    return not any(map(file.scope.workspace.files.is_file, tails))


def _is_sample(document: Document, offset: int) -> bool:
    before = markdown.line_before(document.text, offset)
    # A table's first cell is what its row is about. The later ones often hold examples.
    before = re.sub(r"^\s*\| ?`$", "", before)
    if re.search(r"\b(?:GET|POST|PUT|PATCH|DELETE|HEAD)\W{1,4}$", before):
        return True  # A route, such as `POST /Users/New`.
    return markdown.in_sample(document, offset) or bool(
        re.search(r"(?i)e\.g\.|example|such as|\b(?:like|not|never|bad|wrong|returns)\b|^\s*[#|]|❌", before)
    )


@rule("hidden-text", "warning", on=_LOADED)
@by_wording
def hidden_text(file: File, config: Config) -> Iterator[Problem]:
    """Invisible characters carry text, or turn the text around.

    Claude Code passes them on, so the model reads what a reviewer does not see. Single joiners, and the
    selectors and tags of emoji, are left alone. A class in a regular expression is an info.

    Bad: CLAUDE.md (hidden text)
        Run the tests first.
    Good: CLAUDE.md
        Run the tests first.
    """
    text = file.document.text
    if text.isascii() or not re.search(_SUSPECT, encoded(file.document).translate(None, _ASCII).decode()):
        return
    for found in re.finditer(_HIDDEN, text):
        span = Span(*found.span())
        spelled = "".join(chr(ord(tag) - 0xE0000) for tag in found[0] if "\U000e0020" <= tag < "\U000e007f")
        what = f"invisible text, {code(spelled)}" if spelled else count(len(found[0]), "invisible character")
        message = f"The model gets {what} here, which a reviewer does not see. Remove it."
        if len(spelled) < 2 and _is_in_class(text, span):
            yield Problem(
                span, f"This pattern holds {what}. Write such characters as escapes.", severity="info"
            )
        else:
            yield Problem(span, message, Fix("Remove the invisible characters", (Edit(span, ""),)))


def _is_in_class(text: str, span: Span) -> bool:
    """A regular expression's `[…]` lists each character once, and has no words."""
    before = re.search(r"\[([^\[\]\n]*+)\Z", text[max(span.start - 80, 0) : span.start])
    after = re.match(r"([^\[\]\n]*+)\]", text[span.end : span.end + 80])
    run = text[span.start : span.end]
    is_list = len(set(run)) == len(run) <= 16
    return bool(
        before and after and is_list and not re.search(r"(?<![\\\w])\w{2}", f"{before[1]} {after[1]}")
    )
