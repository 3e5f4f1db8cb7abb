"""Files that lose nothing, each beside a twin that does."""

import json

import pytest

from skillhone.claude.disk.workspace import Workspace
from support.hooks import SETTINGS, as_files, command, on
from support.linting import markdown, marketplace, rules_in, skill
from support.sandbox import write

KIT = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}'}


def hooked(line, **fields):
    return as_files({SETTINGS: {"hooks": on("PostToolUse", command(line, **fields))}})


def prints(output):
    return hooked(f"echo '{json.dumps(output)}'")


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


def with_tools(tools, body="Build it.\n"):
    return {".claude/agents/a.md": markdown("name: a", "description: Builds.", f"tools: {tools}", body=body)}


def reader(heading):
    return with_tools("Read", heading + "- Save the report with the Write tool.\n")


def awk(text):
    return {".claude/commands/a.md": text + SHELL.format("ls | awk '{print \"- \" $0}'")}


def packed(archive):
    return {"a/SKILL.md": skill(body="Read `references/steps.md`.\n"), f"a/{archive}": ""}


def below(text):
    return {"skills/a/SKILL.md": skill(), "skills/a/b/SKILL.md": text}


def fetched(ignored):
    hooks = json.dumps({"hooks": on("SessionStart", command("make"))})
    return KIT | {
        "kit/commands/a.md": "Run /kit:docs.\n",
        "kit/hooks/hooks.json": hooks,
        "kit/.gitignore": ignored,
    }


def in_shell(script):
    return hooked('bash "$CLAUDE_PROJECT_DIR/a.sh"') | {"a.sh": script}


def in_node(end):
    return hooked('node "$CLAUDE_PROJECT_DIR/a.js"') | {
        "a.js": f"async function main() {{ {PRINT} }}\n{end}\n"
    }


def with_argument(before):
    return hooked(before + '"$CLAUDE_PROJECT_DIR/a.sh"') | {"a.sh": '#!/bin/sh\nprettier "$1"\n'}


def slow(fields):
    return hooked("make", timeout=5000, **fields)


def reads_skill(name):
    body = "Run the `kit:a` skill.\n\n1. Read `skills/a/SKILL.md`.\n"
    return KIT | {"kit/skills/a/SKILL.md": skill(), f"kit/commands/{name}.md": skill(body=body)}


def same_name(folder):
    return own() | {
        f".claude/skills/{folder}/SKILL.md": markdown("name: a", "description: Digs. Use when asked.")
    }


EXAMPLE = "- `examples/a.md`: a whole run\n"
CATALOG = ".claude-plugin/marketplace.json"
CALLS = KIT | {"kit/skills/a/SKILL.md": skill(body="Run /kit:ship.\n")}
SPAWNS = KIT | {"kit/skills/a/SKILL.md": skill(body='Task(subagent_type="log-judge")\n')}
PRINT = "console.log(JSON.stringify({}));"
READ = "Read `references/steps.md`"
BARE = {".claude/skills/a/SKILL.md": "# Sort\n\nSort it.\n"}
LINK = "- [Steps](references/steps.md)\n"
HINT = "argument-hint: <name>"
SHELL = "```bash\n{}\n```\n"
MARKERS = "<<<<<<< {}\nOld.\n=======\nNew.\n>>>>>>> other\n"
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
    "see also": ("file-not-found", own(body=f"## See also\n\n{LINK}"), own(body=f"## Steps\n\n{LINK}")),
    "ban": ("agent-lacks-tool", reader("## You must not\n\n"), reader("## You must\n\n")),
    "program": ("tool-unknown", with_tools("Read, Bash, cmake"), with_tools("Read, Grep, cmake")),
    "server": ("tool-unknown", with_tools("Bash, figma"), with_tools("Bash, figma", "Use the Figma MCP.\n")),
    "other names": ("unknown-key", own("tools: [read, bash]"), own("tools: [Read, Bash]")),
    "no arguments": ("argument-clash", awk(""), awk("Sort $ARGUMENTS.\n")),
    "shift": (
        "argument-index",
        own(HINT, body=SHELL.format('shift; A="$1"')),
        own(HINT, body=SHELL.format('A="$1"')),
    ),
    "archive": ("file-not-found", packed("a.zip"), packed("data.zip")),
    "edit format": ("merge-conflict", own(body=MARKERS.format("SEARCH")), own(body=MARKERS.format("HEAD"))),
    "listed": ("description-missing", BARE | {"CLAUDE.md": "`/a` sorts."}, BARE | {"CLAUDE.md": "See x/a."}),
    "page of a skill": ("description-missing", below("# Step\n"), below("---\nname: b\n---\n# Step\n")),
    "fetched": ("reference-not-found", fetched("skills/docs/\n"), fetched("docs/\n")),
    "entries without sources": (
        "plugin-unlisted",
        KIT | {CATALOG: marketplace({"name": "Kit one", "path": "kit"})},
        KIT | {CATALOG: marketplace({"name": "box", "source": "./box"}), "box/skills/a/SKILL.md": skill()},
    ),
    "print on an error": (
        "hook-output-ignored",
        in_node(f"main().catch(() => {{ {PRINT} }});"),
        in_node(f"main(); {PRINT}"),
    ),
    "optional": (
        "file-not-found",
        own(body=READ + " for context if it exists.\n"),
        own(body=READ + " for context.\n"),
    ),
    "misplaced command": (
        "reference-not-found",
        CALLS | {"kit/.claude-plugin/commands/ship.md": "Ship.\n"},
        CALLS | {"kit/.claude-plugin/commands/sort.md": "Sort.\n"},
    ),
    "misplaced agent": (
        "call-not-found",
        SPAWNS | {"kit/.claude-plugin/agents/log-judge.md": "Judge.\n"},
        SPAWNS,
    ),
    "print after a test": (
        "hook-output-ignored",
        in_shell("if [ ! -f .ok ]; then echo '{}'; exit; fi\necho '{}'\n"),
        in_shell("echo '{}'\nif [ ! -f .ok ]; then echo '{}'; fi\n"),
    ),
    "print before the promise": (
        "hook-output-ignored",
        in_node(f"main().then(() => 0).catch(() => {{ {PRINT} }});"),
        in_node(f"{PRINT} fetch('a').catch(() => {{ {PRINT} }});"),
    ),
    "dos too": ("agent-lacks-tool", reader("## Don't\n\n"), reader("## Do / Don't\n\n")),
    "condition": (
        "file-not-found",
        own(body=f"You don't:\n- {READ}\n"),
        own(body=f"If you don't:\n- {READ}\n"),
    ),
    "step after the path": (
        "file-not-found",
        own(body="## Related files\n\n- [Steps](references/steps.md): use for more detail\n"),
        own(body="## Related files\n\n- [Steps](references/steps.md): read this first\n"),
    ),
    "step to open": (
        "file-not-found",
        own(body="## See also\n\n- The [steps](references/steps.md)\n"),
        own(body="## See also\n\n- Open the [steps](references/steps.md)\n"),
    ),
    "another thing is optional": (
        "file-not-found",
        own(body="Run `scripts/clean.py` first if it exists.\n"),
        own(body="Run `scripts/clean.py` to delete the cache if it exists.\n"),
    ),
    "notes that load": (
        "file-not-found",
        own(body="Read [the rules](../../CLAUDE.md).\n"),
        own(body="Read [the rules](../b/CLAUDE.md).\n"),
    ),
    "another job": (
        "skill-duplicate",
        beside_command("Sort each list.\n" * 100),
        beside_command("Deploy it now.\n" * 100),
    ),
    "fetched no more": ("reference-not-found", fetched("/skills/docs\r\n"), fetched("# skills/docs/\n")),
    "server's tool": (
        "tool-unknown",
        with_tools("Bash, figma", "Call mcp__db__read.\n"),
        with_tools("Bash, figma", "Call mcp__figma__read.\n"),
    ),
    "NUL in a pattern": ("hook-script-syntax", in_node("const a = /[\0-\x1f]/;"), in_node("const a = /[;")),
    "xargs": ("hook-input-empty", with_argument("jq -r .tool_input.file_path | xargs "), with_argument("")),
    "async": ("hook-timeout-unit", slow({"async": True}), slow({})),
    "task tools": ("tool-unknown", own("allowed-tools: Read Task*"), own("allowed-tools: Read Web*")),
    "skill behind its command": ("path-not-installed", reads_skill("go"), reads_skill("a")),
    "braces in a block": (
        "placeholder-unknown",
        own(body="Sort $ARGUMENTS, and never write ${ARGUMENTS}.\n"),
        own(body="Sort $ARGUMENTS.\n" + SHELL.format('ls "${ARGUMENTS}"')),
    ),
    "variant": ("skill-duplicate", same_name("a-v2"), same_name("deep-a")),
    "listed example": (
        "file-not-found",
        own(body=EXAMPLE),
        own(body=EXAMPLE) | {".claude/skills/a/examples/b.md": ""},
    ),
    "entry without a plugin": ("reference-not-found", naming("./docs"), naming("./real")),
}


@pytest.mark.parametrize(("rule", "quiet", "loud"), CASES.values(), ids=CASES)
def test_only_the_twin_has_the_finding(tmp_path, rule, quiet, loud):
    assert rule not in rules_in(tmp_path / "quiet", quiet)
    assert rule in rules_in(tmp_path / "loud", loud)


@pytest.mark.parametrize(("name", "prefix"), [("kit", "kit"), (None, "Kit"), ([1], "Kit")])
def test_a_plugin_without_a_manifest_has_the_name_of_the_entry_that_fetches_it(project, name, prefix):
    source = {"source": "git-subdir", "url": "https://example.com/acme/shop.git", "path": "Kit"}
    files = {"Kit/skills/a/SKILL.md": skill(), "Kit/plugin.json": json.dumps({"name": "box"})}
    write(project, files | {CATALOG: marketplace({"name": name, "source": source})})
    assert Workspace(project).file(str(project / "Kit/skills/a/SKILL.md")).qualified_name == f"{prefix}:a"
