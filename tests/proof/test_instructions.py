"""Imports, rules, output styles and servers, in the real Claude Code and in the model."""

import json
import re

import pytest

from skillhone.claude.disk.servers import servers_in
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.known.instructions import BUILTIN_STYLES, IMPORTED_ENDINGS, SKIPPED_ENDINGS
from skillhone.claude.setup.instructions import imports, rule_globs
from skillhone.claude.setup.servers import server_loss
from skillhone.claude.setup.session import Setup
from support.linting import faults, markdown, marketplace
from support.sandbox import clean_env, run_claude, write
from support.standin import call

from .real import start

MANIFEST = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}'}
FORMS = [
    *(f"a @{{}}{mark} b" for mark in ("", ".", ",", ").", ":", "]", "?", "#top", "。", "'s", '"', "-")),
    *("(@{})", "`@{}`", "x@{}", "**@{}**", "[@{}](x)", "# @{}", "> @{}", "- a\n    - @{}", "<!-- @{} -->"),
    *("```\n@{}\n```", "Text.\n\n    @{}", "<div>\n@{}\n</div>", "| a |\n|---|\n| @{} |"),
]


def marks(request):
    return set(re.findall(r"MARK\[(.+?)\]", json.dumps(request.body)))


def test_which_imports_load(project):
    names = [f"f{n}.md" for n in range(len(FORMS))]
    plain = [f"e{ending}" for ending in (*IMPORTED_ENDINGS, *SKIPPED_ENDINGS, "")]
    files = {name: f"MARK[{name}]\n" for name in (*names, *plain)}
    files |= {f"hop{n}.md": f"MARK[hop{n}.md] @hop{n + 1}.md @hop0.md\n" for n in range(6)}
    lines = [form.replace("{}", name) for form, name in zip(FORMS, names, strict=True)]
    files["CLAUDE.md"] = "\n\n".join([*lines, *(f"@{name}" for name in plain), "@hop0.md"])
    file = Workspace(write(project, files)).file(str(project / "CLAUDE.md"))
    predicted = {found.mention.written for found in imports(file) if found.outcome == "loads"}
    assert marks(start(project).requests[0]) == predicted


@pytest.mark.parametrize("link", [".claude/CLAUDE.md", ".claude/rules/linked.md"])
def test_an_import_starts_beside_the_real_file(project, link):
    files = {"notes/all.md": "@real.md @near.md\n", "notes/real.md": "MARK[real.md]\n"}
    write(
        project,
        files | {link.rpartition("/")[0] + "/near.md": markdown("paths: db/**", body="MARK[near.md]")},
    )
    (project / link).symlink_to(project / "notes/all.md")
    file = Workspace(project).file(str(project / link))
    predicted = {found.mention.written for found in imports(file) if found.outcome == "loads"}
    assert marks(start(project).requests[0]) == predicted == {"real.md"}


def test_when_each_rule_loads(project):
    heads = [
        *("paths: db/**", "paths: **/*.sql", "paths: [**/*.sql]", 'paths: "x/**, db/*.{sql,txt}"'),
        *("paths: ./db/**", "paths: x/** db/**", "paths: 'db\\*.sql'", "paths:\n  - **/*.sql"),
        *("globs: db/**", "applyTo: db/**", "paths: []", 'paths: "**"', "paths:\n  a: b", "paths: /db/**"),
    ]
    files = {f".claude/rules/r{n}.md": markdown(head, body=f"MARK[r{n}.md]") for n, head in enumerate(heads)}
    rules = Workspace(write(project, files | {"db/a.sql": "x"})).all_files
    before, after = start(project, reply=call("Read", {"file_path": str(project / "db/a.sql")})).requests
    always = {rule.path.rpartition("/")[2] for rule in rules if not rule_globs(rule)}
    never = {found.path.rpartition("/")[2] for found in faults(project) if "never" in found.message}
    assert marks(before) == always
    assert marks(after) == {f"r{n}.md" for n in range(len(heads))} - never


@pytest.mark.parametrize(
    "name", ["Terse", "terse", "plain", "kit:Own", "Own", *map(str.lower, BUILTIN_STYLES[1:])]
)
def test_which_style_a_name_selects(project, name):
    files = {
        ".claude/output-styles/terse.md": markdown("name: Terse"),
        ".claude/output-styles/sub/plain.md": "Text",
        ".claude/settings.json": json.dumps({"outputStyle": name}),
        ".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"}),
        "kit/output-styles/p.md": markdown("name: Own"),
    }
    reported = faults(project, MANIFEST | files)
    assert ("Output Style:" in json.dumps(start(project, "--plugin-dir=kit").requests[0].body)) == (
        not reported
    )


def real_session(project, home, standin, *arguments):
    log = home / "log"
    options = ("--output-format=stream-json", "--verbose", f"--debug-file={log}")
    done = run_claude("-p", "x", *options, *arguments, cwd=project, env=clean_env(home, standin))
    init = next(json.loads(line) for line in done.stdout.splitlines() if '"init"' in line)
    return init, log.read_text()


def starting(project, protocol):
    return {
        (f"plugin:{file.scope.prefix}" if file.scope.prefix else "") + server.name
        for file in Workspace(project).all_files
        for server in servers_in(file)
        if server.protocol == protocol and not server_loss(Setup.of(file), server)
    }


@pytest.mark.parametrize("saved_as", ["{}", "\ufeff{}", "bare"])
def test_which_mcp_servers_are_started(project, home, standin, saved_as):
    def text(place):
        odd = [{}, {"disabled": True}, {"type": "local"}, {"env": {"A": 1}}, {"timeout": "5"}, {"args": "x"}]
        servers = {f"s{n}": {"command": "true", "args": [place, str(n)]} | more for n, more in enumerate(odd)}
        servers |= {"untyped": {"url": standin.url}, "workspace": {"command": "true", "args": [place]}}
        servers |= {"off": {"command": "true", "args": [place, "off"]}}
        return (
            json.dumps(servers)
            if saved_as == "bare"
            else saved_as.format(json.dumps({"mcpServers": servers}))
        )

    settings = json.dumps({"enableAllProjectMcpServers": True, "disabledMcpjsonServers": ["off"]})
    write(
        project,
        MANIFEST | {".mcp.json": text("a"), "kit/.mcp.json": text("b"), ".claude/settings.json": settings},
    )
    init, _ = real_session(project, home, standin, "--plugin-dir=kit")
    assert {server["name"] for server in init["mcp_servers"]} == starting(project, "mcp")


@pytest.mark.parametrize(
    "more",
    [{"restartOnCrash": True}, {"cwd": "x"}, {"command": "a b"}, {"extensionToLanguage": {"b": "b"}}],
    ids=str,
)
def test_which_language_servers_load(project, home, standin, more):
    servers = {name: {"command": "true", "extensionToLanguage": {f".{name}": name}} for name in "ab"}
    servers["b"] |= more
    write(project, MANIFEST | {"kit/.lsp.json": json.dumps(servers)})
    _, log = real_session(project, home, standin, "--plugin-dir=kit")
    assert f"Total LSP servers loaded: {len(starting(project, 'lsp'))}" in log


def test_the_variables_that_we_report_reach_the_server_unfilled(project, home, standin):
    words = [
        *("$HOME", "${HOME}", "${env:HOME}", "${workspaceFolder}", "${NOT_SET:-a}", "${CLAUDE_PROJECT_DIR}"),
        *("${CLAUDE_PLUGIN_ROOT}", "$CLAUDE_PLUGIN_ROOT", "${CLAUDE_PLUGIN_DATA}", "${input:key}"),
    ]
    write(project, MANIFEST | {"record": '#!/bin/sh\nout=$1; shift; printf "%s\\n" "$@" > "$out"\n'})
    for place in (".mcp.json", "kit/.mcp.json"):
        server = {"command": str(project / "record"), "args": [f"{project / place}.out", *words]}
        write(project, {place: json.dumps({"mcpServers": {"a": server}})})
    write(project, {".claude/settings.json": '{"enableAllProjectMcpServers": true}'})
    real_session(project, home, standin, "--plugin-dir=kit")
    for place in (".mcp.json", "kit/.mcp.json"):
        unfilled = {word for word in (project / f"{place}.out").read_text().split() if "$" in word}
        reported = [found for found in faults(project) if found.path == str(project / place)]
        assert {found.message.split("`")[1] for found in reported} == unfilled


@pytest.mark.parametrize("key", ["kit@acme", "kit", "kits@acme", "kit@acne"])
def test_which_keys_turn_a_plugin_on(project, key):
    catalog = {".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"})}
    settings = {
        "extraKnownMarketplaces": {"acme": {"source": {"source": "directory", "path": str(project)}}},
        "enabledPlugins": {key: True},
    }
    reported = faults(project, MANIFEST | catalog | {".claude/settings.json": json.dumps(settings)})
    plugins = start(project, settings=settings).init["plugins"]
    assert any(plugin["name"] == "kit" for plugin in plugins) == (not reported)


@pytest.mark.parametrize("text", ["", "AGENTS.md", "See @AGENTS.md.\n"])
def test_when_agents_md_is_loaded(project, text):
    found = faults(project, {"CLAUDE.md": text, "AGENTS.md": "MARK\n"})
    assert ("MARK" in start(project).requests[0].text) != bool(found)
