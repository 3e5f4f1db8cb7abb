"""Which plugins the real Claude Code loads, and what it finds in them, against the model."""

import json

import pytest

from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.losses import marketplace_loss, scope_loss
from support.sandbox import clean_env, run_claude, write

from .compare import compare

TEXT = "---\ndescription: x\n---\n"
NAMED = "---\ndescription: x\nname: own name\n---\n"
TREE = {
    **dict.fromkeys(["skills/s/SKILL.md", "skills/t/SKILL.md", "commands/c.md", "agents/a.md"], TEXT),
    **dict.fromkeys(["x/d.md", "x/n/e.md", "y/b.md"], TEXT),
    "more/u/SKILL.md": NAMED,
}
OPTION = {"type": "string", "title": "t", "description": "d"}
BAD_GUARD = {"PreToolUse": [{"hooks": [{"type": "command"}]}]}
URL = "http://127.0.0.1:1"

VALUES = {
    "version": [1, None, "x"],
    "description": [1, None],
    "displayName": [1],
    "author": ["x", {}, {"name": ""}, {"name": "x", "role": 1}],
    "homepage": [1, "no address", URL],
    "repository": [{}],
    "license": [1],
    "keywords": ["a", [1]],
    "category": [1],
    "tags": ["a"],
    "strict": ["no"],
    "unheard-of": [1],
    "skills": [".", "./", "skills", None, [], {}, "./more", ["./more/u"], ["./skills/s"], "./nowhere"],
    "commands": [
        *[".", None, [], {}, "./x", ["./x/n/e.md"], ["./more/u"], ["./commands/c.md"], [{"name": "a"}]],
        *[{"k": "./x/d.md"}, {"k": {}}, {"k": {"source": "x/d.md"}}],
        {"k": {"source": "./x/d.md"}, "m": {"source": "./y/b.md", "description": "given"}},
    ],
    "agents": ["./agents", [], ["./y/b.md"], "./agents/a.md", ["./nowhere.md"]],
    "hooks": [None, {}, [], "./h", "./h.json", {"Stop": 3}, BAD_GUARD],
    "mcpServers": [
        *[3, "x.json", "./x.json", "./x", [], {"a": 3}, {"a": {}}, {"a": {"url": URL}}],
        *[{"a": {"type": "http", "url": URL}}, {"a": {"type": "http"}}, {"a": {"command": "true", "new": 1}}],
        *[{"a": {"command": "true", "args": "x"}}, {"mcpServers": {"a": {"command": "true"}}}],
    ],
    "lspServers": [
        {"a": {"command": "true"}},
        {"a": {"command": "true", "extensionToLanguage": {".z": "z"}}},
    ],
    "outputStyles": ["x", "./x"],
    "userConfig": [
        *[[], {"a": OPTION}, {"a-b": OPTION}, {"a": {"type": "string"}}, {"a": OPTION | {"enum": ["x"]}}],
        *[{"a": OPTION | {"options": ["x"], "default": "x"}}, {"a": OPTION | {"default": None}}],
    ],
    "dependencies": [{}, [], ["nowhere"]],
    "defaultEnabled": ["no", True],
    "settings": [[], {}],
    "workflows": ["x", "./x"],
    "experimental": [3],
}
FIELDS = [{key: value} for key, values in VALUES.items() for value in values]


def catalog(entries, **more):
    data = {"name": "acme", "owner": {"name": "Acme"}, "plugins": entries, **more}
    return {".claude-plugin/marketplace.json": json.dumps(data)}


def marketplace(cases):
    """A plugin for each case: the manifest's fields or None, the entry's fields, and its files."""
    files, entries = {}, []
    for number, (manifest, entry, tree) in enumerate(cases):
        name = f"p{number}"
        entries.append({"name": name, "source": f"./{name}", **entry})
        files |= {f"{name}/{path}": text for path, text in tree.items()}
        if manifest is not None:
            files[f"{name}/.claude-plugin/plugin.json"] = json.dumps({"name": name, **manifest})
    return files | catalog(entries)


def rejections(folder):
    """Whether each plugin is rejected, once the real program has agreed."""
    assert compare(folder)[1] == []
    return [bool(scope_loss(plugin)) for plugin in Workspace(folder).plugins]


def test_manifest_fields(project):
    write(project, marketplace((fields, {}, TREE) for fields in FIELDS))
    assert 30 < sum(rejections(project)) < len(FIELDS) - 30


@pytest.mark.parametrize(("manifest", "strict"), [(None, False), ({}, True), ({}, False)])
def test_entry_fields(project, manifest, strict):
    write(project, marketplace((manifest, {"strict": strict, **fields}, TREE) for fields in FIELDS))
    assert 30 < sum(rejections(project)) < len(FIELDS) - 10


def test_layouts(project):
    guard = json.dumps({"hooks": BAD_GUARD})
    cases = [
        ({}, {}, {"SKILL.md": NAMED}),
        (None, {}, {"SKILL.md": TEXT}),
        ({}, {}, {"SKILL.md": NAMED, **TREE}),
        ({"skills": "./"}, {}, {"SKILL.md": NAMED, **TREE}),
        ({"skills": []}, {}, {"SKILL.md": NAMED}),
        ({}, {}, {"skills/SKILL.md": TEXT, **TREE}),
        ({}, {}, {"commands/SKILL.md": TEXT, **TREE}),
        ({"commands": "./x/d.md"}, {"commands": "./x/n"}, TREE),
        ({"name": "renamed"}, {}, TREE),
        ({"dependencies": ["p0"]}, {}, TREE),
        ({}, {}, {"hooks/hooks.json": "\ufeff" + guard, **TREE}),
        ({}, {}, {"hooks/hooks.json": guard + ",", **TREE}),
        ({}, {}, {"hooks/hooks.json": guard, **TREE}),
        ({}, {}, {"hooks/hooks.json": '{"hooks": []}', **TREE}),
        ({}, {"source": "p14"}, TREE),
        ({}, {"name": "p0"}, TREE),
        ({}, {"name": "two words"}, TREE),
    ]
    assert sum(rejections(write(project, marketplace(cases)))) == 5


def test_manifests_without_a_marketplace(project):
    names = ["a b", "a:b", "a@b", "a/b", "", 1, "A.b", "é"]
    texts = [*(json.dumps({"name": name}) for name in names), "{}", '{"name": "c",}', '\ufeff{"name": "d"}']
    for number, text in enumerate(texts):
        write(project / f"p{number}", {".claude-plugin/plugin.json": text, **TREE})
    assert rejections(project).count(False) == 3


def test_entries_that_share_the_root(project):
    picks = [["./skills/s"], "./more", [], ["./nowhere"], ["./"], ["./more/u", "./nowhere"]]
    entries = [{"name": f"p{number}", "source": "./", "skills": each} for number, each in enumerate(picks)]
    entries.append({"name": "all", "source": ".", "strict": False, "commands": ["./x/d.md"]})
    assert compare(write(project, TREE | catalog(entries))) == (26, [])


@pytest.mark.parametrize(
    "fields",
    [
        *({"name": name} for name in ["my-claude-plugins", "claude-plugins", "Synced", "a+b", "a.b"]),
        *[{"owner": {"name": ""}}, {"version": 1}, {"plugins": [1]}],
    ],
    ids=str,
)
def test_which_marketplaces_can_be_added(project, home, fields):
    write(project, catalog([], **fields))
    result = run_claude("plugin", "marketplace", "add", project, cwd=home, env=clean_env(home))
    rejection = marketplace_loss(Workspace(project).marketplaces(str(project))[0])
    assert bool(result.returncode) == bool(rejection), result.stderr
