"""What the hooks and servers of a plugin find, once the real Claude Code has installed it."""

import json

import pytest

from support.git import commit
from support.hooks import as_files, command, on
from support.linting import faults, marketplace
from support.sandbox import clean_env, run_claude, write

ROOT = "${CLAUDE_PLUGIN_ROOT}"
MANIFEST = {"name": "kit", "dependencies": {"zod": "3.0.0"}, "scripts": {"build": "tsc", "prepare": "tsc"}}
ZOD = {"version": "3.0.0", "resolved": "https://example.com/zod.tgz", "integrity": f"sha512-{'A' * 86}=="}
LOCK = {"name": "kit", "lockfileVersion": 3, "packages": {"": MANIFEST, "node_modules/zod": ZOD}}


@pytest.fixture
def installed(project, home, tmp_path, standin):
    """Installs these files and takes one turn. Returns our findings, and how an idle `npm` was called."""

    def start(files):
        kit = commit(tmp_path / "kit", as_files({".claude-plugin/plugin.json": {"name": "kit"}, **files}))
        entry = {"name": "kit", "source": {"source": "url", "url": kit.as_uri()}}
        catalog = write(tmp_path / "acme", {".claude-plugin/marketplace.json": marketplace(entry)})
        tools = write(tmp_path / "bin", {"calls": "", "npm": '#!/bin/sh\necho "$@" >> "${0%/*}/calls"\n'})
        env = clean_env(home, standin)
        env["PATH"] = f"{tools}:{env['PATH']}"
        for arguments in (["marketplace", "add", catalog], ["install", "kit@acme"]):
            done = run_claude("plugin", *arguments, cwd=project, env=env)
            assert done.returncode == 0, done.stdout + done.stderr
        run_claude("-p", "hi", cwd=project, env=env)
        return {finding.rule for finding in faults(kit, {})}, (tools / "calls").read_text().split()

    return start


def hook(line):
    return {"hooks/hooks.json": {"hooks": on("SessionStart", command(line))}}


def test_nothing_is_built(installed):
    files = {"package.json": MANIFEST, "package-lock.json": LOCK}
    rules, npm = installed(hook(f'node "{ROOT}/dist/a.js"') | files)
    assert "--ignore-scripts" in npm and "run" not in npm
    assert "hook-script-missing" in rules


def test_a_server_starts_in_the_project_whatever_its_cwd(installed, project, tmp_path):
    noted = tmp_path / "folder"
    server = {"command": "sh", "args": ["-c", f"pwd > '{noted}'"], "cwd": ROOT}
    installed({".mcp.json": json.dumps({"mcpServers": {"notes": server}})})
    assert noted.read_text().strip() == str(project)


def test_the_env_file_does_not_reach_other_hooks(installed, project):
    hooks = on("SessionStart", command('echo "export STAGE=test" >> "$CLAUDE_ENV_FILE"'))
    rules, _ = installed({"hooks/hooks.json": {"hooks": hooks | on("Stop", command('touch "at-$STAGE"'))}})
    assert (project / "at-").exists() and "hook-env-file" in rules
