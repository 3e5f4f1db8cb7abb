"""Compare what Claude Code loads and sends with what skillhone predicts, for any folders.

Claude Code sees only a copy of the Markdown files, manifests and hooks files, with hooks, MCP servers and
shell commands switched off. The exit code is 1 if anything differs.
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from skillhone.claude.disk.plugins import CATALOG
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.known.plugins import OFFICIAL_MARKETPLACES
from skillhone.claude.setup.losses import marketplace_loss
from skillhone.claude.setup.session import Setup

from .real import UNLIMITED, empty_session, start


def differences(session, scopes, budget=UNLIMITED, claude=None):
    """Each way in which a session departs from the model of these scopes, in their order of loading."""
    empty = empty_session(claude)
    setup = Setup(scopes)
    listing = setup.listing(budget)
    skills = listing.skills
    agents = [each for each in setup.components if each.kind == "agent"]

    # Under a tight budget, some built-in skills are listed by name alone.
    built_in = {*empty.skill_lines, *(line.partition(":")[0] for line in empty.skill_lines)}
    sent = [line for line in session.skill_lines if line not in built_in]
    predicted = [line for each in skills if (line := listing.line(each)) and line not in built_in]
    yield from _unequal("line", sent, predicted)
    if sent != predicted and sorted(sent) == sorted(predicted):
        real, ours = next(pair for pair in zip(sent, predicted, strict=True) if pair[0] != pair[1])
        yield f"order: {real!r} is sent where {ours!r} is predicted"

    text = f"\n{session.agent_text}\n"
    for agent in agents:
        if line := listing.line(agent):
            if f"\n{line}\n" not in text:
                yield f"predicted only, line: {line!r}"
            text = text.replace(f"\n{line}\n", "\n", 1)
    yield from _unequal("line", set(text.split("\n")) - {"", *empty.agent_text.split("\n")}, [])

    typed = [each for each in skills if each.user_invocable and not each.conditional]
    typed = [each for each in typed if " " not in each.qualified_name]
    for key, loaded in (("agents", agents), ("slash_commands", typed)):
        names = {each.qualified_name for each in loaded if not setup.loss(each)}
        own = set(empty.init[key])
        yield from _unequal(key, set(session.init[key]) - own, names - own)


def _unequal(what, real, predicted):
    real, predicted = Counter(real), Counter(predicted)
    yield from (f"real only, {what}: {each!r}" for each in sorted(real - predicted))
    yield from (f"predicted only, {what}: {each!r}" for each in sorted(predicted - real))


def compare(folder, budget=UNLIMITED, claude=None):
    """The number of skills, commands and agents in a folder, and every difference."""
    count, found = 0, []
    with tempfile.TemporaryDirectory() as scratch:
        scratch = Path(scratch).resolve()
        copy = scratch / "copy" / Path(folder).resolve().name
        shutil.copytree(folder, copy, symlinks=True, ignore=_not_needed)
        _prepare_marketplaces(copy)
        workspace = Workspace(copy)
        runs = (*_project_runs(workspace, scratch), *_plugin_runs(workspace, scratch))
        for directory, scopes, arguments, settings in runs:
            session = start(directory, *arguments, claude=claude, budget=budget, settings=settings)
            count += sum(len(scope.components) for scope in scopes)
            found += differences(session, scopes, budget, claude)
    return count, found


def _not_needed(folder, names):
    """Scripts stay behind, and so do settings and servers, which can name commands to run."""

    def needed(path):
        if path.name in (".git", "settings.json", "settings.local.json", ".mcp.json", ".lsp.json"):
            return False
        return path.is_dir() or path.suffix.lower() in (".md", ".json")

    return [name for name in names if not needed(Path(folder, name))]


def _prepare_marketplaces(copy):
    """Make each one addable from a folder, or remove it, so that its plugins are still compared."""
    workspace = Workspace(copy)
    for path in list(copy.rglob(CATALOG)):
        marketplace = workspace.marketplaces(str(path.parents[1]))[0]
        if marketplace_loss(marketplace):
            path.unlink()
        elif marketplace.data["name"].lower() in OFFICIAL_MARKETPLACES:
            path.unlink()  # It may be a link to the original.
            path.write_text(json.dumps({**marketplace.data, "name": "renamed"}))


def _project_runs(workspace, scratch):
    """Each project alone, away from those above it; and loose files, gathered into projects."""
    directories = []
    for scope in workspace.scopes:
        if scope.kind == "project":
            directories.append(Path(tempfile.mkdtemp(dir=scratch)))
            shutil.copytree(scope.root, directories[-1] / ".claude", ignore_dangling_symlinks=True)
    loose = [each for each in workspace.components if each.scope.kind == "loose"]
    loose = {(each.kind, each.stem, each.document.text): each for each in loose}.values()
    for batch in _batches(
        loose, lambda each: {(each.kind == "agent", name) for name in (each.name, each.stem)}
    ):
        directories.append(Path(tempfile.mkdtemp(dir=scratch)))
        for each in batch:
            name = f"{each.stem}/SKILL.md" if each.kind == "skill" else f"{each.stem}.md"
            target = directories[-1] / ".claude" / f"{each.kind}s" / name
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(each.path, target)
    for directory in directories:
        yield directory, Workspace(directory).owners(str(directory / ".claude")), [], {}


def _plugin_runs(workspace, scratch):
    """Plugins are installed from their marketplace if one lists them, and many share a run."""
    (directory := scratch / "empty").mkdir()
    plugins = list(dict.fromkeys(each for one in workspace.plugins for each in workspace.owners(one.root)))
    for marketplace in dict.fromkeys(plugin.marketplace if plugin.entry else None for plugin in plugins):
        own = [plugin for plugin in plugins if (plugin.marketplace if plugin.entry else None) is marketplace]
        for batch in _batches(own, lambda plugin: {plugin.name, plugin.root}):
            if marketplace is None:
                yield directory, batch, [f"--plugin-dir={plugin.root}" for plugin in batch], {}
                continue
            name, source = marketplace.data["name"], {"source": "directory", "path": marketplace.root}
            enabled = {f"{plugin.entry.get('name')}@{name}": True for plugin in batch}
            settings = {"extraKnownMarketplaces": {name: {"source": source}}, "enabledPlugins": enabled}
            yield directory, batch, [], settings


def _batches(items, keys_of):
    """Few batches, such that no two items in one have a key in common."""
    batches = []
    for item in items:
        keys = keys_of(item)
        batch = next((batch for batch in batches if not batch[0] & keys), None)
        if batch is None:
            batches.append(batch := (set(), []))
        batch[0].update(keys)
        batch[1].append(item)
    return [members for _, members in batches]


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.proof.compare", description=__doc__)
    parser.add_argument("folders", nargs="+", metavar="FOLDER")
    parser.add_argument("--budget", type=int, default=UNLIMITED, help="the listing budget (default: none)")
    parser.add_argument("--claude", type=Path, help="the program to ask (default: the SDK's own)")
    args = parser.parse_args()
    status = 0
    for folder in args.folders:
        count, found = compare(folder, args.budget, args.claude and args.claude.absolute())
        print(*found, f"{folder}: {count} skills, commands and agents, {len(found)} differences", sep="\n")
        status |= bool(found)
    return status


if __name__ == "__main__":
    sys.exit(main())
