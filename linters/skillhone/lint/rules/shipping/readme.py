"""The commands that a README gives for installing a plugin."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from skillhone.base.limits import MAX_MATCHES
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.components import File
from skillhone.claude.disk.plugins import Marketplace, Plugin
from skillhone.claude.known.plugins import OFFICIAL_MARKETPLACES
from skillhone.lint import edits
from skillhone.lint.causes import one_for_each_cause
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.registry import rule
from skillhone.lint.suggest import near_miss
from skillhone.syntax import markdown
from skillhone.syntax.document import Span

_COMMAND = (
    r"(?P<program>claude |(?<![\w/.])/)plugins? (?P<verb>install|add|marketplace add)"
    r"(?: (?:--scope|-s)[ =]\w++)? (?P<operand>[\w.~][^\s`'\"|;&)>]*+)"
)
_SOURCE_SETTING = r'"(?:repo|url)": *+"([^"\n]++)"'
_PLACEHOLDER = r"(?i)name|^(my|your|some|example)\b|^plugin$"


@rule("install-command", "warning", on="readme")
def install_command(readme: File, config: Config) -> Iterator[Problem]:
    """A README's command for installing a plugin cannot work.

    `install` takes `plugin@marketplace`, with the `name` that each has in marketplace.json, and no path or
    repository. A repository can be added only if it has a `.claude-plugin/marketplace.json`. Commands for
    other people's marketplaces are taken on trust.

    With: .claude-plugin/marketplace.json
        {"name": "acme", "owner": {"name": "Acme"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    With: kit/.claude-plugin/plugin.json
        {"name": "kit"}
    Bad: README.md
        Run `/plugin install kit@acme-plugins`.
    Good: README.md
        Run `/plugin install kit@acme`.
    """
    return one_for_each_cause(readme, [*_failing(readme), *_failing_settings(readme)])


def _failing_settings(readme: File) -> Iterator[tuple[str, Problem]]:
    """The same steps, as JSON to put into a settings file."""
    document = readme.document
    at = document.text.find('"extraKnownMarketplaces"')
    if at < 0:
        return
    if listed := re.compile(r'"(?:extraKnownMarketplaces|enabledPlugins)": *+\[').search(document.text):
        message = "This must be an object, by name. A list turns on no plugin."
        yield "list", Problem(Span(*listed.span()), message)
    marketplace = next(iter(readme.scope.workspace.marketplaces(readme.folder)), None)
    source = re.compile(_SOURCE_SETTING).search(document.text, at, at + 500)
    if source and (problem := _adding(readme, marketplace, source[1], Span(*source.span(1)))):
        yield "source", problem


def _failing(readme: File) -> Iterator[tuple[str, Problem]]:
    document = readme.document
    if not document.has("claude plugin", "/plugin ", "/plugins "):
        return
    marketplace = next(iter(readme.scope.workspace.marketplaces(readme.folder)), None)
    added: list[str] = []
    for found in islice(re.finditer(_COMMAND, document.text), MAX_MATCHES):
        verb, operand, span = found["verb"], found["operand"], Span(*found.span("operand"))
        starts_line = not markdown.line_before(document.text, found.start()).strip()
        if not (starts_line or markdown.in_code(document, found.start("verb"))) or re.search(
            r"[<{\[$*]", operand
        ):
            continue
        problem = None
        if verb == "marketplace add":
            added.append(operand)
            problem = _adding(readme, marketplace, operand, span)
        elif verb == "add" and found["program"] != "/":
            message = "`claude plugin` has no command `add`. Write `marketplace add`, and then `install`."
            problem = Problem(Span(*found.span("verb")), message)
        elif "://" in operand and found["program"] == "/":
            continue  # Other programs have such a command.
        elif "/" in operand or operand == ".":
            message = (
                f"`{verb}` takes no path or repository, so {code(operand)} is not found. "
                "Add the marketplace first, and install `plugin@marketplace`."
            )
            problem = Problem(span, message)
        elif marketplace and marketplace.entries:
            problem = _installing(readme, marketplace, operand, span, added)
        if problem:
            yield problem.message.split("`")[0] + operand.partition("@")[2], problem


def _adding(readme: File, marketplace: Marketplace | None, source: str, span: Span) -> Problem | None:
    if source == ".":
        fix = edits.replace_text(span, "./", "Write `./`", safe=True)
        return Problem(span, "`.` is refused as a marketplace's source. Write `./`.", fix)
    if marketplace:
        return None
    scope, top = readme.scope, readme.scope.workspace.top
    if isinstance(scope, Plugin) and scope.root == top:
        is_own = source == "./" or _repository_name(source) in _own_names(top, scope.fields)
        way_out = 'Add one that lists this plugin with the source `"./"`.'
    else:
        is_hosted = re.fullmatch(r"(?:https://[\w.]++/)?\w[\w-]*+/[\w.-]++", source)
        is_own = bool(is_hosted and scope.workspace.repository) and _repository_name(source) in _own_names(
            top, {}
        )
        way_out = "Add one at the repository's root."
    if not is_own:
        return None
    return Problem(
        span, f"{code(source)} has no `.claude-plugin/marketplace.json`, so it cannot be added. {way_out}"
    )


def _installing(
    readme: File, marketplace: Marketplace, operand: str, span: Span, added: list[str]
) -> Problem | None:
    name, _, catalog = operand.partition("@")
    own = str(marketplace.data.get("name"))
    if catalog == own and name not in marketplace.named:
        by_manifest = marketplace.folders_by_name.get(name)
        entries = marketplace.entries_at.get(by_manifest or "", [{}])
        alike = entries[0].get("name") or near_miss(name, marketplace.named)
        if not alike and re.search(_PLACEHOLDER, name):
            return None
        cause, meant = f"The marketplace lists no plugin {code(name)}", alike and f"{alike}@{own}"
    elif catalog and catalog != own and name in marketplace.named:
        if _is_listed_elsewhere(readme, marketplace, name, catalog, added):
            return None
        cause, meant = f"This marketplace is called {code(own)}, not {code(catalog)}", f"{name}@{own}"
    else:
        return None
    fix = edits.replace_text(span, meant) if meant else None
    hint = did_you_mean(meant) or " Add an entry for it, or correct the name."
    return Problem(span, f"{cause}, so the install fails.{hint}", fix)


def _is_listed_elsewhere(
    readme: File, marketplace: Marketplace, name: str, catalog: str, added: list[str]
) -> bool:
    """A plugin may be in another marketplace as well, or be a copy that has kept its README."""
    names = _own_names(marketplace.root, marketplace.data)
    if catalog in OFFICIAL_MARKETPLACES:
        return True
    if any(word in catalog.lower() for word in names) or near_miss(catalog, names):
        return False
    if any(catalog.lower() in word for word in names):
        return False
    is_at_top = readme.folder == marketplace.root
    if is_at_top:
        names |= _own_names(marketplace.root, marketplace.named[name])
    if is_at_top and isinstance(readme.scope, Plugin):
        names |= _own_names(marketplace.root, readme.scope.fields)
    return _repository_name(added[-1]) not in names if added else not is_at_top


def _own_names(root: str, fields: dict[str, object]) -> set[str]:
    """What this repository may be called where it is hosted."""
    names = [os.path.basename(root), *(fields.get(key) for key in ("name", "repository", "homepage"))]
    return {_repository_name(name) for name in names if isinstance(name, str)} - {""}


def _repository_name(source: str) -> str:
    return re.split(r"[#@]", source.rstrip("/").rpartition("/")[2])[0].removesuffix(".git").lower()
