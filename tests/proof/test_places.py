"""What the real Claude Code makes of the files in tests/lint/test_places.py and test_overlooked.py."""

import json
import os
import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from skillhone.claude.known.plugins import NO_COMMANDS, NO_INSTALL_OPTIONS
from support.git import commit, git
from support.linting import agent, faults, linter_at, marketplace, rules_in, skill
from support.sandbox import clean_env, run_claude, write
from support.standin import StandIn, call

from .observe import in_terminal, in_turn, trust
from .real import start


@pytest.mark.parametrize("place", [".claude/skills", ".agents/skills", ".github/skills", "skills"])
def test_where_a_projects_skills_are_read(project, place):
    found = faults(project, {"CLAUDE.md": "Be brief.", "go.mod": "", f"{place}/sort/SKILL.md": skill()})
    assert ("sort" in start(project).init["skills"]) != bool(found)


def test_a_lower_case_skill_file_hides_a_plugins_commands(project):
    files = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}', "kit/commands/go.md": skill()}
    assert "file-misplaced" in rules_in(project, files | {"kit/commands/skill.md": skill()})
    assert "kit:go" not in start(project, "--plugin-dir", "kit").init["slash_commands"]


def test_an_ignore_file_hides_nothing(project, home):
    assert faults(project, {".claudeignore": "notes.txt\n", "notes.txt": "swordfish"})
    requests, _ = in_terminal(
        project, "x", home=home, calls=[("Read", {"file_path": f"{project}/notes.txt"})]
    )
    assert "swordfish" in json.dumps(requests[-1].body)


SERVERS = {"db": {"command": "true", "args": ["${CLAUDE_PLUGIN_ROOT}"]}}
PLUGIN = {".claude-plugin/plugin.json": '{"name": "kit"}'}


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"claude_desktop_config.json": json.dumps({"mcpServers": SERVERS})}, "No MCP servers configured"),
        (PLUGIN | {".mcp.json": json.dumps({"mcpServers": SERVERS})}, "variables: CLAUDE_PLUGIN_ROOT"),
        (PLUGIN | {".mcp.json": json.dumps(SERVERS)}, "mcpServers: Invalid input"),
    ],
)
def test_servers_that_do_not_work_as_the_projects(project, home, files, said):
    assert faults(project, files | {".claude/settings.json": '{"enableAllProjectMcpServers": true}'})
    trust(project, home)
    assert said in run_claude("mcp", "list", cwd=project, env=clean_env(home)).stdout


def test_a_folder_without_the_parts_of_a_plugin_gives_nothing(project):
    write(project, {"kit/.claude-plugin/notes.txt": "", "kit/src/skills/sort/SKILL.md": skill()})
    assert not any("sort" in name for name in start(project, "--plugin-dir", "kit").init["skills"])


@pytest.mark.parametrize(("place", "runs"), [(".claude/settings.json", False), ("hooks/hooks.json", True)])
def test_a_plugins_own_settings_bring_no_hooks(project, home, place, runs):
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch '{project}/ran'"}]}]}
    write(project / "kit", PLUGIN | {place: json.dumps({"hooks": hooks})})
    with StandIn(in_turn([])) as standin:
        run_claude("-p", "x", "--plugin-dir", "kit", cwd=project, env=clean_env(home, standin))
    assert (project / "ran").exists() == runs


def test_a_plugin_may_lie_inside_the_manifests_folder(project, home):
    catalog = marketplace({"name": "kit", "source": "./.claude-plugin/kit"})
    files = {".claude-plugin/marketplace.json": catalog, ".claude-plugin/kit/skills/a/SKILL.md": skill()}
    assert faults(project, files) == []
    assert skills_installed(project, home) == "1"


KIT = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}', "kit/skills/a/SKILL.md": skill()}
CATALOG = {".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"})}


def skills_installed(project, home, source="./"):
    env = clean_env(home, PATH=f"{home}/bin:{os.defpath}")
    for command in (f"plugin marketplace add {source}", "plugin install kit@acme", "plugin details kit@acme"):
        done = run_claude(*command.split(), cwd=project, env=env)
    return (shown := re.search(r"Skills \((\d)\)", done.stdout)) and shown[1]


@pytest.mark.parametrize("kind", ["github", "url", "git-subdir"])
def test_which_remote_source_takes_a_path(project, home, tmp_path, kind):
    commit(tmp_path / "acme/kit.git", KIT)
    hosts = "insteadOf = https://github.com/\ninsteadOf = git@github.com:\n"
    write(home, {".gitconfig": f'[url "{tmp_path.as_uri()}/"]\n{hosts}', "bin/ssh": "#!/bin/sh\nexit 1\n"})
    place = {"repo": "acme/kit"} if kind == "github" else {"url": "https://github.com/acme/kit.git"}
    source = {"source": kind, **place, "path": "kit"}
    found = faults(project, {min(CATALOG): marketplace({"name": "kit", "source": source})})
    assert skills_installed(project, home) == ("0" if found else "1")


# As for a user who has no key.
SSH = """#!/bin/sh
[ "$1" = -G ] && printf 'user git\\nhostname github.com\\nport 22\\n' && exit
echo 'git@github.com: Permission denied (publickey).' >&2
exit 255
"""


@pytest.mark.parametrize(
    "source",
    [
        {"source": "github", "repo": "acme/kit"},
        {"source": "git-subdir", "url": "acme/kit", "path": "kit"},
        {"source": "git-subdir", "url": "https://github.com/acme/kit.git", "path": "kit"},
    ],
)
def test_which_remote_source_needs_a_key(project, home, tmp_path, source):
    commit(tmp_path / "acme/kit.git", KIT | {"skills/a/SKILL.md": skill()})
    rewrite = f'[url "{tmp_path.as_uri()}/"]\ninsteadOf = https://github.com/\n'
    write(home, {".gitconfig": rewrite, "bin/ssh": SSH})
    found = faults(project, {min(CATALOG): marketplace({"name": "kit", "source": source})})
    assert (skills_installed(project, home) == "1") != bool(found)


def test_a_plugin_that_is_put_into_the_project(project):
    files = {f".claude/plugins/{path}": text for path, text in KIT.items()}
    assert rules_in(project, files) == ["plugin-unlisted"]
    assert "kit:a" not in start(project).init["skills"]


@pytest.mark.parametrize("manifest", ['{"name": "kit"}', '{"name": "kit", "rules": "./rules"}'])
def test_a_plugins_rules_are_not_read(project, manifest):
    files = KIT | {min(KIT): manifest, "kit/rules/style.md": "Say swordfish."}
    assert rules_in(project, files) == ["plugin-rules-ignored"]
    session = start(project, "--plugin-dir", "kit")
    assert "kit:a" in session.init["skills"]
    assert "swordfish" not in session.requests[0].text


def test_a_category_in_a_folder_that_a_plugin_lists(project):
    files = {min(KIT): '{"name": "kit", "skills": "./"}', "kit/a/SKILL.md": skill()}
    assert "file-misplaced" in rules_in(project, files | {"kit/web/b/SKILL.md": skill()})
    skills = start(project, "--plugin-dir", "kit").init["skills"]
    assert [name for name in skills if name.startswith("kit:")] == ["kit:a"]


@pytest.mark.parametrize(
    "command", [*NO_COMMANDS, *(f"plugin install {name}" for name in NO_INSTALL_OPTIONS)]
)
def test_commands_that_people_make_up(project, home, standin, command):
    assert rules_in(project, KIT | CATALOG | {"README.md": f"claude {command} kit"}) == ["install-command"]
    done = run_claude(*command.split(), "kit", cwd=project, env=clean_env(home, standin))
    assert "error: unknown" in done.stderr or standin.requests  # Or it is taken for a prompt.


@pytest.mark.parametrize("source", ["github:acme/kit", "github.com/acme/kit", "acme/tools/kit"])
def test_sources_that_are_refused_unseen(project, home, source):
    page = {"README.md": f"/plugin marketplace add {source}"}
    assert rules_in(project, KIT | CATALOG | page) == ["install-command"]
    done = run_claude("plugin", "marketplace", "add", source, cwd=project, env=clean_env(home))
    assert re.search("Invalid marketplace source|is not a valid GitHub", done.stderr)


def test_a_plugin_that_is_copied_among_the_installed_ones(project, home, standin):
    assert faults(project, KIT | CATALOG | {"README.md": "cp -r kit ~/.claude/plugins/kit"})
    write(home / ".claude/plugins", KIT)
    run_claude("-p", "x", cwd=project, env=clean_env(home, standin))
    assert "kit:a" not in standin.requests[0].text


def test_a_marketplace_that_is_added_by_its_file(project, home):
    handler = partial(SimpleHTTPRequestHandler, directory=project)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/acme/.claude-plugin/marketplace.json"
        assert faults(project / "acme", KIT | CATALOG | {"README.md": f"/plugin marketplace add {url}"})
        is_installed = skills_installed(project, home, url)
        server.shutdown()
    assert "acme" in run_claude("plugin", "marketplace", "list", cwd=project, env=clean_env(home)).stdout
    assert not is_installed


@pytest.mark.parametrize("mode", [0o755, 0o644])
def test_a_program_in_a_plugins_bin_is_called_by_name(project, home, mode):
    write(project / "kit", PLUGIN | {"bin/sort-logs": "#!/bin/sh\necho swordfish\n"})
    (project / "kit/bin/sort-logs").chmod(mode)
    is_flagged = "plugin-bin-not-executable" in [finding.rule for finding in linter_at(project).check()]
    with StandIn(in_turn([call("Bash", {"command": "sort-logs"})])) as standin:
        flags = ("--plugin-dir", "kit", "--allowedTools", "Bash")
        run_claude("-p", "x", *flags, cwd=project, env=clean_env(home, standin))
    said = json.dumps(standin.requests[-1].body)
    assert is_flagged == (mode == 0o644)
    assert ("Permission denied" if is_flagged else "swordfish") in said


@pytest.mark.parametrize(
    "files", [{}, PLUGIN, {"SKILL.md": skill()}], ids=["only skills", "a plugin", "a skill"]
)
def test_what_loads_from_a_clone_in_the_skills_folder(project, home, files):
    files = files | {"skills/a/SKILL.md": skill()}
    git(project, "init", "-q")
    git(project, "remote", "add", "origin", "https://github.com/acme/kit")
    step = {"README.md": "git clone https://github.com/acme/kit ~/.claude/skills/kit"}
    found = faults(project, files | step)
    write(home / ".claude/skills/kit", files)
    skills = start(home, env={"CLAUDE_CONFIG_DIR": str(home / ".claude")}).init["skills"]
    assert {"a", "kit", "kit:a"}.isdisjoint(skills) == bool(found)


def test_what_a_plugin_leaves_out(project, home):
    hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo '${CLAUDE_PLUGIN_ROOT}'"}]}]}}
    files = CATALOG | {min(KIT): '{"name": "kit"}', "kit/commands/go.md": "---\ndescription: Goes.\n---\n"}
    files |= {"kit/a/SKILL.md": skill(), "kit/.claude/agents/b.md": agent("b")}
    files |= {"kit/hooks/stop.json": json.dumps(hooks), "kit/README.md": "Ask `b`."}
    assert set(rules_in(project, files)) == {"file-misplaced", "plugin-leaves-out"}
    shown = run_claude("--plugin-dir", "kit", "plugin", "details", "kit", cwd=project, env=clean_env(home))
    assert re.search(r"Skills \(1\) +go\s+Agents \(0\)\s+Hooks \(0\)", shown.stdout), shown.stderr


@pytest.mark.parametrize(("offered", "real"), [("1.1.0", "1.0.0"), ("1.0.0", "1.1.0")])
def test_which_version_brings_an_update(project, home, offered, real):
    def release(offered, real):
        entry = {"name": "kit", "source": "./kit", "version": offered}
        manifest = json.dumps({"name": "kit", "version": real})
        return faults(project, KIT | {min(KIT): manifest, min(CATALOG): marketplace(entry)})

    release("1.0.0", "1.0.0")
    skills_installed(project, home)
    found = release(offered, real)
    said = run_claude("plugin", "update", "kit@acme", cwd=project, env=clean_env(home)).stdout
    assert ("updated from 1.0.0 to 1.1.0" in said) != bool(found)
