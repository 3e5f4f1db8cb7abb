"""Files that lose nothing, each beside a twin that does."""

import json

import pytest

from support.hooks import command, on
from support.linting import marketplace, rules_in, skill

KIT = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}'}


def prints(output):
    hooks = on("PostToolUse", command(f"echo '{json.dumps(output)}'"))
    return {".claude/settings.json": json.dumps({"hooks": hooks})}


def own(*lines, body="Sort it.\n"):
    return {".claude/skills/a/SKILL.md": skill(*lines, body=body)}


def in_block(line):
    body = f"```bash\n{line}\n```\n"
    return KIT | {"kit/skills/a/SKILL.md": skill(body=body), "kit/skills/a/scripts/sort.py": ""}


def beside_command(body):
    return own(body=body) | {".claude/commands/a.md": "Sort the list.\n"}


def naming(source):
    entries = [{"name": "kit", "source": "./kit"}, {"name": "docs", "source": source}]
    files = {
        "kit/skills/a/SKILL.md": skill(body="Run /docs:read.\n"),
        "docs/a.md": "",
        "real/skills/b/SKILL.md": skill(),
    }
    return KIT | files | {".claude-plugin/marketplace.json": marketplace(*entries)}


SORT = "python3 ~/.claude/skills/a/scripts/sort.py"
# The rule, the files that lose nothing, and their twin.
CASES = {
    "status note": (
        "hook-output-ignored",
        prints({"status": "skipped", "message": "No node."}),
        prints({"status": "warning", "message": "Run the tests."}),
    ),
    "comment": ("path-not-installed", in_block(f"# {SORT}"), in_block(SORT)),
    "asks": ("agent-needs-fork", own("agent: Plan", body="Use AskUserQuestion.\n"), own("agent: Plan")),
    "default": (
        "settings-invalid-value",
        {".claude/settings.json": '{"effortLevel": "auto"}'},
        {".claude/settings.json": '{"effortLevel": "most"}'},
    ),
    "summary": (
        "skill-duplicate",
        beside_command("Sort it well.\n" * 100),
        beside_command("Sort it well.\n" * 5),
    ),
    "entry without a plugin": ("reference-not-found", naming("./docs"), naming("./real")),
}


@pytest.mark.parametrize(("rule", "quiet", "loud"), CASES.values(), ids=CASES)
def test_only_the_twin_has_the_finding(tmp_path, rule, quiet, loud):
    assert rule not in rules_in(tmp_path / "quiet", quiet)
    assert rule in rules_in(tmp_path / "loud", loud)
