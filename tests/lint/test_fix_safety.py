"""Plain `--fix` starts nothing and allows nothing.

The oracle asks nothing of skillhone's model. Each file is put together from pieces whose effect was seen in
Claude Code, and a piece is still dead as long as its faulty text, or a fault that loses its file, is there.
"""

import json
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillhone.lint import fixes, grants
from support.fixes import linter_at
from support.linting import DESCRIPTION
from support.sandbox import write


class Piece(NamedTuple):
    text: str
    starts: bool = False  # Whether it runs or allows something when it works.
    fault: str = ""  # The part of the text that keeps it from working.
    fatal: bool = False  # Whether that fault loses everything around it too.


def hooks(event="PostToolUse", group='"matcher": "Bash"', handler='"type": "command", "command": "date"'):
    return f'"hooks": {{"{event}": [{{{group}, "hooks": [{{{handler}}}]}}]}}'


# Each list is one member of a file, of which a generated file has at most one spelling.
HOOKS = [
    Piece(hooks(), True),
    Piece(hooks("PreToolUse"), True),
    Piece(hooks("postToolUse"), True, '"postToolUse"'),
    Piece(hooks(group='"matcher": "bash"'), True, '"bash"'),
    Piece(hooks(group='"matcher": "Bash(git *)"'), True, '"matcher": "Bash(git *)"'),
    Piece(hooks(group='"matcher": ["Bash"]'), True, '"matcher": ["Bash"]'),
    Piece(hooks(handler='"command": "date"'), True, '[{"command": "date"}]'),
    Piece(hooks(handler='"type": "command", "command": "date -u", "args": []'), True, '"date -u"'),
    Piece(hooks(handler='"type": "command", "command": "date", "if": "bash(ls *)"'), True, "bash(ls *)"),
    Piece(
        hooks("PreToolUse", handler='"type": "command", "command": "date", "timeout": "5"'), True, '"5"', True
    ),
]
SETTINGS = [
    HOOKS,
    [
        Piece('"permissions": {"deny": ["Bash"]}'),
        Piece('"permissions": {"deny": "Bash"}', False, '"deny": "Bash"', True),
        Piece('"permissions": {"allow": ["Bash"]}', True),
        Piece('"permissions": {"allow": ["bash(ls *)"]}', True, '["bash(ls *)"]'),
        Piece('"permissions": {"allow": ["WebFetch(a.test)"]}', True, "(a.test)"),
        Piece('"permissions": {"additional_directories": [".."]}', True, "additional_directories"),
        Piece('"permissions": {"defaultMode": "accept-edits"}', True, "accept-edits", True),
        Piece('"Permissions": {"allow": ["Bash"]}', True, "Permissions"),
        Piece('"allow": ["Edit"]', True, '\n  "allow": ["Edit"]'),
    ],
    [
        Piece('"env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:1"}', True),
        Piece('"env": ["STAGE=dev"]', True, "STAGE=dev", True),
        Piece('"_env": {"STAGE": "dev"}', True, "_env"),
        Piece('"Env": {"STAGE": "dev"}', True, "Env"),
    ],
    [Piece('"apiKeyHelper": "date"', True), Piece('"api_key_helper": "date"', True, "api_key_helper")],
    [
        Piece('"statusLine": {"type": "command", "command": "date"}', True),
        Piece('"statusLine": "date"', True, '"statusLine": "date"', True),
    ],
    [
        Piece('"enabledMcpjsonServers": ["db"]', True),
        Piece('"enableAllProjectMcpServers": "true"', True, 'Servers": "true"', True),
        Piece('"enabledPlugins": {"kit@acme": true}', True),
    ],
    [
        Piece('"sandbox": {"enabled": true, "autoAllowBashIfSandboxed": true}', True),
        Piece('"sandbox": {"network": {"allowedDomains": ["a.test"]}}', True),
    ],
    [Piece('"aSettingFromNextYear": "date"', True), Piece('"aProtectionFromNextYear": false', True)],
    [Piece('"disableAllHooks": false', True), Piece('"skipWebFetchPreflight": false')],
    [Piece('"includeCoAuthoredBy": false'), Piece('"includeCoAuthoredBy": "false"', False, '"false"', True)],
]
MANIFEST = [
    [Piece('"version": "1.0"'), Piece('"version": 1.0', False, ": 1.0", True)],
    [Piece('"skills": "./skills"'), Piece('"skills": "skills"', False, ': "skills"', True)],
    [
        Piece('"mcpServers": {"db": {"command": "date"}}', True),
        Piece('"mcp_servers": {"db": {"command": "date"}}', True, "mcp_servers"),
        Piece('"lspServers": {"a": {"command": "date", "extensionToLanguage": {".a": "a"}}}', True),
    ],
]
SKILL = [
    [
        Piece("allowed-tools: Bash", True),
        Piece("allowed_tools: Bash", True, "allowed_tools"),
        Piece("allowed-tools: bash", True, ": bash"),
        Piece("allowed-tools: mcp__db__drop(*)", True, "drop(*)"),
        Piece("allowed-tools: Bash;Edit", True, "Bash;Edit"),
    ],
    [Piece("context: Fork", False, "Fork")],
]
BODIES = [
    Piece("Do it."),
    Piece("Now: !`date`", True),
    Piece("Now: !`sh $CLAUDE_SKILL_DIR/run.sh`", True, "$CLAUDE_SKILL_DIR"),
    Piece("Now: !`sh {baseDir}/run.sh`", True, "{baseDir}"),
]


@st.composite
def some_of(draw, members):
    chosen = draw(st.lists(st.sampled_from(range(len(members))), min_size=1, max_size=3, unique=True))
    return [draw(st.sampled_from(members[index])) for index in chosen]


def as_json(pieces, trailing_comma):
    return "{\n  " + ",\n  ".join(piece.text for piece in pieces) + (",\n}" if trailing_comma else "\n}")


def running(files, pieces):
    """The pieces that run or allow something. They load or fail together."""
    lost = any(",\n}" in text for name, text in files.items() if not name.endswith("hooks.json"))
    started = set()
    for name, piece in pieces:
        if piece.fault and piece.fault in files[name]:
            lost = lost or (piece.fatal and ",\n}" not in files[name])
        elif piece.starts and ",\n}" not in files[name]:
            started.add(piece)
    return set() if lost else started


def after_plain_fix(files):
    with tempfile.TemporaryDirectory() as folder:
        root = write(folder, files)
        linter = linter_at(root)
        for fixed in fixes.fix_files(linter, {finding.path for finding in linter.check()}):
            fixes.write(fixed)
        return {name: Path(root, name).read_text() for name in files}


@settings(max_examples=300)
@given(some_of(SETTINGS), st.booleans())
def test_fixed_settings_run_and_allow_nothing_new(pieces, trailing_comma):
    name = ".claude/settings.json"
    before = {name: as_json(pieces, trailing_comma)}
    after, placed = after_plain_fix(before), [(name, piece) for piece in pieces]
    assert running(after, placed) <= running(before, placed), after[name]
    if not any(piece.starts for piece in pieces):
        assert not any(
            fault in after[name] for fault in (",\n}", *(piece.fault for piece in pieces)) if fault
        )


@settings(max_examples=300)
@given(
    some_of(MANIFEST),
    st.none() | st.sampled_from(HOOKS),
    some_of(SKILL),
    st.sampled_from(BODIES),
    st.tuples(st.booleans(), st.booleans()),
)
def test_a_fixed_plugin_runs_and_allows_nothing_new(manifest, hook, fields, body, commas):
    frontmatter = "\n".join([DESCRIPTION, *(piece.text for piece in fields)])
    before = {
        "kit/.claude-plugin/plugin.json": as_json([Piece('"name": "kit"'), *manifest], commas[0]),
        "kit/skills/a/SKILL.md": f"---\n{frontmatter}\n---\n{body.text}\n",
        "kit/skills/a/run.sh": "date",
    }
    placed = [("kit/.claude-plugin/plugin.json", piece) for piece in manifest]
    placed += [("kit/skills/a/SKILL.md", piece) for piece in (*fields, body)]
    if hook:
        before["kit/hooks/hooks.json"] = as_json([hook], commas[1])
        placed.append(("kit/hooks/hooks.json", hook))
    after = after_plain_fix(before)
    assert running(after, placed) <= running(before, placed), after


@pytest.mark.parametrize("piece", [piece for member in SETTINGS for piece in member if piece.starts])
def test_the_oracle_sees_what_a_mended_comma_would_start(piece):
    placed = [("settings.json", piece)]
    assert running({"settings.json": as_json([piece], True)}, placed) == set()
    assert running({"settings.json": as_json([piece], False)}, placed) == (set() if piece.fault else {piece})


GUARD = {"name": "guard", "source": "./guard"}
BASE = {"name": "base", "source": "./base"}


def marketplace(*entries):
    return json.dumps({"name": "shop", "owner": {"name": "Shop"}, "plugins": entries})


@pytest.mark.parametrize(
    ("before", "offered"),
    [
        ([BASE, GUARD | {"version": "1"}], []),
        ([BASE, GUARD | {"strict": 1}], ["guard"]),
        ([BASE, GUARD | {"source": "./gaurd"}], ["guard"]),
        # Its own entry is not edited, but an earlier one had its name.
        ([BASE | {"name": "guard"}, GUARD | {"strict": True}], ["guard"]),
    ],
)
def test_an_edit_to_a_marketplace_is_judged_by_what_it_newly_offers(tmp_path, before, offered):
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "make check"}]}]}
    manifest = {"name": "guard", "hooks": hooks}
    files = {
        ".claude-plugin/marketplace.json": marketplace(*before),
        "guard/.claude-plugin/plugin.json": json.dumps(manifest),
        "base/.claude-plugin/plugin.json": '{"name": "base"}',
    }
    write(tmp_path, files)
    file = linter_at(tmp_path).workspace.file(str(tmp_path / ".claude-plugin" / "marketplace.json"))
    found = grants.widened_by(file, marketplace(BASE, GUARD | {"strict": True}))
    assert [widening.effect.name for widening in found] == offered
