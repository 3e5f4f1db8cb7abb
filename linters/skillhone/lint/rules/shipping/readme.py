"""The commands that a README gives for installing a plugin."""

import os
import re
from collections import Counter
from collections.abc import Iterator

from skillhone.base.paths import relative
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.components import File
from skillhone.claude.disk.hosting import hosted_as, is_this_repository, owner_and_name
from skillhone.claude.disk.plugins import Marketplace, Plugin, repository_name
from skillhone.claude.known.plugins import OFFICIAL_MARKETPLACES
from skillhone.lint import edits
from skillhone.lint.causes import one_for_each_cause
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.registry import rule
from skillhone.lint.rules.plugins.unlisted import SAMPLE, awaits_entry
from skillhone.lint.rules.shipping.copy_steps import idle_steps
from skillhone.lint.rules.shipping.install_steps import (
    PLACEHOLDER,
    Step,
    idle_copies,
    is_counter_example,
    refused_source,
    steps_in,
    unknown_commands,
    unread_setting,
)
from skillhone.lint.suggest import near_miss
from skillhone.syntax.document import Span

_SOURCE_SETTING = r'"(?:repo|url)": *+"([^"\n]++)"'
_WAYS_TO_ADD = r"(?i)marketplace add|\badd\b.{0,40}market|--marketplace|extraKnown|\bofficial"
_PLACEHOLDER_OWNER = r"^(your[\w-]*(name|org|user)|user(name)?|owner)$"


@rule("install-command", "warning", on="readme")
def install_command(readme: File, config: Config) -> Iterator[Problem]:
    """A README's command for installing a plugin or a skill cannot work.

    `install` takes `plugin@marketplace`, with the `name` that each has in marketplace.json, and no path or
    repository. A repository can be added only if it has a `.claude-plugin/marketplace.json`, and
    nothing can be installed from it before that. A copy in `~/.claude/plugins/` does not load; beside another
    way to install, that is an info. Settings have no `plugins` key. Commands for other people's marketplaces
    are taken on trust. A skill must end up as `skills/<name>/SKILL.md`, and what a step copies or downloads
    from this repository must be there. `--plugin-dir` needs a plugin in the folder that it is given. Git's
    remotes tell which repository this is. A counter-example, or a step in a template, is an info.

    With: .claude-plugin/marketplace.json
        {"name": "acme", "owner": {"name": "Acme"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    With: kit/.claude-plugin/plugin.json
        {"name": "kit"}
    Bad: README.md
        Run `/plugin marketplace add acme/acme`, then `/plugin install kit@acme-plugins`.
    Good: README.md
        Run `/plugin marketplace add acme/acme`, then `/plugin install kit@acme`.
    """
    document = readme.document
    anywhere = [*unknown_commands(document), *idle_copies(document), *unread_setting(document)]
    problems = [*anywhere, *idle_steps(readme), *_failing(readme), *_failing_settings(readme)]
    judged = ((cause, _softened(readme, problem)) for cause, problem in problems)
    return one_for_each_cause(readme, judged)


def _softened(readme: File, problem: Problem) -> Problem:
    """Nobody is meant to run a counter-example, or a template's steps as they stand."""
    folders = relative(readme.folder, readme.scope.workspace.top).split("/")
    is_template = any(re.search(SAMPLE, name.strip("_.").removesuffix("s")) for name in folders)
    is_offered = isinstance(readme.scope, Plugin) and readme.scope.entry
    is_shown = isinstance(problem.at, Span) and is_counter_example(readme.document, problem.at)
    if is_shown or (is_template and not is_offered):
        return problem._replace(severity="info")
    return problem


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
    if not readme.document.has("claude plugin", "/plugin ", "/plugins "):
        return
    marketplace = next(iter(readme.scope.workspace.marketplaces(readme.folder)), None)
    steps = list(steps_in(readme.document))
    if problem := _never_added(readme, marketplace, steps):
        yield "add", problem
    added, former_names = "", _former_names(readme, marketplace, steps) if marketplace else set()
    for in_shell, verb, operand, span in steps:
        if verb == "marketplace add":
            added = operand
            if problem := _adding(readme, marketplace, operand, span):
                yield operand, problem
        elif verb == "add" and in_shell:
            continue  # One of the `unknown_commands`.
        elif "://" in operand and not in_shell:
            continue  # Other programs have such a command.
        elif "/" in operand or operand == ".":
            message = (
                f"`{verb}` takes no path or repository, so {code(operand)} is not found. "
                "Add the marketplace first, and install `plugin@marketplace`."
            )
            yield "path", Problem(span, message)
        elif marketplace and (
            problem := _installing(readme, marketplace, operand, span, added, former_names)
        ):
            yield "@" + operand.partition("@")[2], problem


def _never_added(readme: File, marketplace: Marketplace | None, steps: list[Step]) -> Problem | None:
    """The front page of a marketplace or a plugin installs it, and does not say what to add first."""
    scope = readme.scope
    root = marketplace.root if marketplace else scope.workspace.top
    if readme.path != os.path.join(root, "README.md") or re.search(_WAYS_TO_ADD, readme.document.text):
        return None
    for step in steps:
        name, _, catalog = step.operand.partition("@")
        if marketplace:
            is_own = catalog == marketplace.data.get("name")
        else:
            is_own = isinstance(scope, Plugin) and name == scope.name
        if is_own and step.verb == "install" and not _is_known(readme, catalog):
            message = f"No step adds a marketplace that lists {code(name)}, so this fails for a new user."
            return Problem(step.span, f"{message} Put `plugin marketplace add` before it.")
    return None


def _is_known(readme: File, catalog: str) -> bool:
    """Without a step that adds it: it is built in, or the repository's settings add it."""
    workspace = readme.scope.workspace
    settings = workspace.files.document(os.path.join(workspace.top, ".claude", "settings.json"))
    return catalog in OFFICIAL_MARKETPLACES or bool(settings.get(("extraKnownMarketplaces", catalog)))


def _adding(readme: File, marketplace: Marketplace | None, source: str, span: Span) -> Problem | None:
    if problem := refused_source(source, span):
        return problem
    if marketplace and (problem := _adding_by_url(marketplace, source, span)):
        return problem
    scope, top = readme.scope, readme.scope.workspace.top
    owner, _, name = (owner_and_name(source) or "").partition("/")
    if re.search(_PLACEHOLDER_OWNER, owner):
        meant = next((own for own in sorted(hosted_as(scope.workspace)) if own.endswith("/" + name)), None)
        if meant and meant not in readme.document.text.lower():
            return Problem(span, f"{code(source)} still has a gap for its owner. Write {code(meant)}.")
    if scope.workspace.marketplaces(top):
        return None
    if isinstance(scope, Plugin) and scope.root == top:
        is_own = source == "./" or repository_name(source) in _own_names(top, scope.fields)
        way_out = 'Add one that lists this plugin with the source `"./"`.'
    else:
        is_hosted = re.fullmatch(r"(?:https://[\w.]++/)?\w[\w-]*+/[\w.-]++", source)
        is_own = bool(is_hosted) and repository_name(source) in _names_of_repository(readme)
        way_out = f"{'Move it to' if marketplace else 'Add one at'} the repository's root."
    if not is_own and not is_this_repository(scope.workspace, source):
        return None
    return Problem(
        span, f"{code(source)} has no `.claude-plugin/marketplace.json`, so it cannot be added. {way_out}"
    )


def _adding_by_url(marketplace: Marketplace, source: str, span: Span) -> Problem | None:
    is_file = source.startswith("http") and source.endswith("/.claude-plugin/marketplace.json")
    names = _own_names(marketplace.root, marketplace.data)
    if not is_file or not marketplace.folders or names.isdisjoint(source.lower().split("/")):
        return None
    message = "This fetches marketplace.json alone, so no plugin with a local source can be installed."
    return Problem(span, f"{message} Add the repository.")


def _installing(
    readme: File, marketplace: Marketplace, operand: str, span: Span, added: str, former_names: set[str]
) -> Problem | None:
    name, _, catalog = operand.partition("@")
    own = marketplace.data.get("name")
    if not own or not isinstance(own, str):
        return None  # `marketplace-invalid` says so.
    if catalog == own and marketplace.entries and name not in marketplace.named:
        if isinstance(readme.scope, Plugin) and readme.scope.name == name and readme.scope.lacks_entry:
            return None  # `plugin-unlisted` says so.
        if awaits_entry(name, marketplace, readme.scope.workspace):
            return None
        alike = _entry_meant(marketplace, name) or near_miss(name, marketplace.named)
        if not alike and re.search(PLACEHOLDER, name):
            return None
        cause, meant = f"The marketplace lists no plugin {code(name)}", alike and f"{alike}@{own}"
    elif catalog and catalog != own and name in marketplace.named:
        if catalog not in former_names and _is_listed_elsewhere(readme, marketplace, name, catalog, added):
            return None
        cause, meant = f"This marketplace is called {code(own)}, not {code(catalog)}", f"{name}@{own}"
    elif name == own != catalog and catalog in marketplace.named:
        cause, meant = "The plugin comes before the `@`, and the marketplace after", f"{catalog}@{own}"
    elif not catalog and name not in marketplace.named and (alike := _entry_meant(marketplace, name)):
        cause, meant = f"The marketplace lists no plugin {code(name)}", alike
    else:
        return None
    fix = edits.replace_text(span, meant) if meant else None
    hint = did_you_mean(meant) or " Add an entry for it, or correct the name."
    return Problem(span, f"{cause}, so the install fails.{hint}", fix)


def _entry_meant(marketplace: Marketplace, name: str) -> str | None:
    """The name of the entry whose folder has this name."""
    folder = marketplace.folders_by_name.get(name)
    return str(marketplace.entries_at[folder][0].get("name")) if folder else None


def _former_names(readme: File, marketplace: Marketplace, steps: list[Step]) -> set[str]:
    """Those by which its own page installs several of its plugins, where it installs none by the real one."""
    installs = {step.operand.partition("@")[::2] for step in steps if "@" in step.operand}
    if readme.folder != marketplace.root or any(name == marketplace.data.get("name") for _, name in installs):
        return set()
    uses = Counter(name for plugin, name in installs if plugin in marketplace.folders)
    return {name for name, number in uses.items() if number > 1 and name not in OFFICIAL_MARKETPLACES}


def _is_listed_elsewhere(readme: File, marketplace: Marketplace, name: str, catalog: str, added: str) -> bool:
    """A plugin may be in another marketplace as well, or be a copy that has kept its README."""
    names = _own_names(marketplace.root, marketplace.data)
    hosted = set(map(repository_name, hosted_as(readme.scope.workspace)))
    names |= hosted
    around = readme.scope.workspace.marketplaces(readme.folder)
    if catalog in OFFICIAL_MARKETPLACES or any(other.data.get("name") == catalog for other in around):
        return True
    if readme.document.has(f'"name": "{catalog}"') and readme.document.has('"plugins"'):
        return True  # The page has users write a marketplace of their own.
    if hosted and owner_and_name(added) and repository_name(added) not in names:
        return True  # The step before adds another repository, whatever its name looks like.
    if any(word in catalog.lower() for word in names) or near_miss(catalog, names):
        return False
    if any(catalog.lower() in word for word in names):
        return False
    is_at_top = readme.folder == marketplace.root
    if is_at_top:
        names |= _own_names(marketplace.root, marketplace.named[name])
    if is_at_top and isinstance(readme.scope, Plugin):
        names |= _own_names(marketplace.root, readme.scope.fields)
    return repository_name(added) not in names if added else not is_at_top


def _own_names(root: str, fields: dict[str, object]) -> set[str]:
    """What this repository may be called where it is hosted."""
    names = [os.path.basename(root), *(fields.get(key) for key in ("name", "repository", "homepage"))]
    return {repository_name(name) for name in names if isinstance(name, str)} - {""}


def _names_of_repository(readme: File) -> set[str]:
    """Those of one that is no plugin itself. It may be named after the only plugin in it."""
    workspace = readme.scope.workspace
    top = workspace.top
    names = _own_names(top, {}) if workspace.repository else set()
    children = (os.path.join(top, name) for name in workspace.files.folder(top).folders)
    plugins = [owner for child in children for owner in workspace.owners(child) if isinstance(owner, Plugin)]
    if readme.folder == top and len(plugins) == 1:
        names |= _own_names(top, plugins[0].fields)
    return names
