"""Whatever `claude plugin validate` rejects, we report too, or say here why not."""

import json

import pytest

from support.linting import faults, marketplace, skill
from support.sandbox import clean_env, run_claude

MANIFEST = "kit/.claude-plugin/plugin.json"
SKILL = "kit/skills/a/SKILL.md"


def plugin(**fields):
    return {MANIFEST: json.dumps({"name": "kit", **fields})}


def catalog(entry=None, **fields):
    return {
        ".claude-plugin/marketplace.json": marketplace(
            {"name": "kit", "source": "./kit"} | (entry or {}), **fields
        )
    }


def remote(kind, **fields):
    return catalog({"source": {"source": kind, **fields}})


REPORTED = [
    plugin(name="a b"),
    *(plugin(**{key: "./none.json"}) for key in ("monitors", "themes", "workflows", "skills", "mcpServers")),
    *(plugin(**{key: [{}]}) for key in ("monitors", "channels", "dependencies")),
    plugin(dependencies=["a b"]),
    plugin(version=1),
    plugin(commands={"a": {"source": "./none.md"}}),
    plugin(mcpServers={"a": {"type": "http", "url": "nowhere"}}),
    {"kit/.mcp.json": '{"mcpServers": {"a": {"url": "https://a.invalid"}}}'},
    {"kit/.mcp.json": '{"a": {"command": "db", "args": ["${user_config.none}"]}}'},
    catalog({"name": "claude-x", "source": {"source": "github", "repo": "a/b"}}),
    catalog({"source": "./a/../kit"}),
    catalog(forceRemoveDeletedPlugins="yes"),
    catalog(allowCrossMarketplaceDependenciesOn="other"),
    remote("github", repo="a/b", sha="abc1234"),
    remote("archive", url="http://a.invalid/b.zip"),
    remote("git-subdir", url="a/b", path="../x"),
    remote("npm", package="../x"),
]
NOT_REPORTED = {
    f"{name} loads, and a new name would break its installs, so it is an info": plugin(name=name)
    for name in ("claude-kit", "anthropic", "official-claude")
} | {
    "the path stays inside the plugin, and loads": plugin(skills="./a/../skills"),
    "the skill loads under its folder's name": {SKILL: skill("name: [a]")},
    "a file with no hooks loses none": {"kit/hooks/hooks.json": "{}"},
    "the marketplace is added and its plugins install": catalog(renames={"old": "gone"}),
    "the plugin loads, so this is only an info": plugin(author="Jo"),
}


def is_reported(files, project, home):
    found = faults(project, plugin() | {SKILL: skill()} | files)
    target = "." if (project / ".claude-plugin").exists() else "kit"
    assert run_claude("plugin", "validate", target, cwd=project, env=clean_env(home)).returncode == 1
    return bool(found)


@pytest.mark.parametrize("files", REPORTED, ids=lambda files: " ".join(str(*files.values()).split())[-60:])
def test_what_is_rejected_is_reported(files, project, home):
    assert is_reported(files, project, home)


@pytest.mark.parametrize("files", NOT_REPORTED.values(), ids=NOT_REPORTED)
def test_what_is_rejected_and_does_no_harm_is_not(files, project, home):
    assert not is_reported(files, project, home)
