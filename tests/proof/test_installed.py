"""`show --installed` against the real Claude Code, with plugins that it has installed itself."""

import json
import re

import pytest

from support.git import commit
from support.linting import agent, markdown, marketplace, skill
from support.sandbox import clean_env, run_claude, write


def plugin(name, count=1):
    skills = {
        f"{name}/skills/s{n}/SKILL.md": markdown(f"description: {name} {'x' * 900}") for n in range(count)
    }
    return skills | {f"{name}/agents/helper.md": agent("helper"), f"{name}/commands/go.md": skill()}


@pytest.fixture
def claude(project, home, standin):
    def run(*arguments, **env):
        done = run_claude(*arguments, cwd=project, env=clean_env(home, standin, **env))
        assert done.returncode == 0, done.stdout + done.stderr

    return run


@pytest.fixture
def machine(project, home, tmp_path, claude):
    """One marketplace in a folder, which is used in place, and one in git, whose plugins are copied."""
    entries = [{"name": name, "source": f"./{name}"} for name in ("zed", "off")]
    files = plugin("zed", 14) | plugin("off") | {".claude-plugin/marketplace.json": marketplace(*entries)}
    remote = commit(
        tmp_path / "remote", {name.removeprefix("far/"): text for name, text in plugin("far", 14).items()}
    )
    far = {"name": "far", "source": {"source": "url", "url": remote.as_uri()}}
    files[".claude-plugin/marketplace.json"] = marketplace(*entries, far)
    local = write(tmp_path / "local", files)
    own = {".claude/skills/deploy/SKILL.md": skill(), ".claude/agents/a.md": agent("a", "tools: Read")}
    commit(project, own | {"CLAUDE.md": "Ours."})
    write(
        home,
        {".claude/skills/deploy/SKILL.md": markdown("description: Mine"), ".claude/agents/a.md": agent("a")},
    )
    claude("plugin", "marketplace", "add", local)
    for arguments in (["zed@acme"], ["off@acme"], ["far@acme", "--scope=project"]):
        claude("plugin", "install", *arguments)
    claude("plugin", "disable", "off@acme")
    write(local, {"zed/skills/s0/SKILL.md": markdown("description: Changed after the install")})


def test_the_listing_is_what_claude_code_sends(machine, claude, standin, skillhone):
    claude("-p", "Hello")
    sent = standin.requests[0].text
    shown = json.loads(skillhone("show", "--installed", "--format=json").stdout)
    predicted = {row["listing"] for row in shown["components"] if row["listing"]}
    ours = re.findall(r"(?m)^- (?:zed:|far:|off:|deploy:|a:).*", sent)
    assert set(ours) == predicted
    assert any(row["dropped"] for row in shown["components"])
    hidden = {row["path"]: row["hidden_by"] for row in shown["components"] if row["hidden_by"]}
    assert hidden[".claude/skills/deploy/SKILL.md"].endswith("/.claude/skills/deploy/SKILL.md")
    assert ".claude/agents/a.md" in hidden.values()


def test_other_commands_see_the_machine_only_when_asked(machine, skillhone):
    assert "zed" not in skillhone("show").stdout
    assert "zed:s0" in skillhone("which", "changed after the install", "--installed").stdout
    assert skillhone("check").returncode == 0
    found = json.loads(skillhone("check", "--installed", "--format=json").stdout)["findings"]
    assert {"skill-duplicate", "listing-overflow"} <= {finding["rule"] for finding in found}
    assert skillhone("check", "--installed", "--fix").returncode == 2


def test_the_servers_that_are_stored_at_home(project, home, claude, skillhone):
    def starting(name, place):
        return ["sh", "-c", f"echo {name}-{place} >> started"]

    shared = {name: {"command": "sh", "args": starting(name, "project")[1:]} for name in "bc"}
    approved = {".claude/settings.local.json": '{"enableAllProjectMcpServers": true}'}
    commit(project, {".mcp.json": json.dumps({"mcpServers": shared})} | approved)
    for name, place in (("a", "user"), ("b", "user"), ("c", "user"), ("c", "local")):
        claude("mcp", "add", "--scope", place, name, "--", *starting(name, place))
    claude("-p", "Hello")
    shown = json.loads(skillhone("show", "--installed", "--format=json").stdout)
    predicted = {row["command"][2].split()[1] for row in shown["servers"] if row["loads"]}
    assert predicted == set((project / "started").read_text().split()) == {"a-user", "b-project", "c-local"}
    assert ".claude.json" not in skillhone("check", "--installed", "--info").stdout
