"""Texts that lose nothing by what looks like a mistake, and mistakes that need only one finding."""

import pytest

from skillhone.lint.folding import folded
from support.linting import faults, markdown, rules_in, skill

KIT = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}'}
SOURCE = {"kit/src/main.ts": "start()\n"}
PAGE = {"kit/references/tags.md": "Tags.\n"}
GUIDE = {"AGENTS.md": "Be brief.\n"}
RUNNER = {".claude/skills/sort/scripts/run.sh": "#!/bin/sh\n"}
CALL = 'Call Agent(subagent_type="data-miner").'
HOME = "/Users/mkowalski/bin/sort.sh"


def in_skill(body, *fields, root=".claude"):
    return {f"{root}/skills/sort/SKILL.md": skill(*fields, body=body + "\n")}


def in_kit(body):
    return KIT | {"kit/commands/go.md": markdown("description: Goes.", body=body + "\n")}


def beside_a_skill(command):
    return in_skill("Sort the rows by date.\n" * 6) | {".claude/commands/sort.md": command}


PAIRS = {
    "the sources of the package under test": (
        "path-not-installed",
        SOURCE | in_kit("Run `npm test`, then `npx tsx src/main.ts`."),
        SOURCE | in_kit("Run `npx tsx src/main.ts`."),
    ),
    "a related page": (
        "path-not-installed",
        PAGE | in_kit("## See also\n\n- Tags: `references/tags.md`"),
        PAGE | in_kit("## See also\n\n- Read `references/tags.md` first."),
    ),
    "a section after the related pages": (
        "path-not-installed",
        PAGE | in_kit("## Inputs\n\n## Related\n\n- Tags: `references/tags.md`"),
        PAGE | in_kit("## Related\n\n## Inputs\n\n- Tags: `references/tags.md`"),
    ),
    "a page for contributors": (
        "path-not-installed",
        GUIDE | KIT | in_skill("This keeps to [our rules](../../../AGENTS.md).", root="kit"),
        GUIDE | KIT | in_skill("Read [our rules](../../../AGENTS.md).", root="kit"),
    ),
    "a script as an argument": (
        "file-not-found",
        RUNNER | in_skill("```sh\nbash scripts/run.sh once scripts/job.js\n```"),
        RUNNER | in_skill("```sh\nbash scripts/run.sh node scripts/job.js\n```"),
    ),
    "an agent that users bring": (
        "call-not-found",
        in_kit(CALL) | {"kit/README.md": "Needs `data-miner` in `~/.claude/agents`.\n"},
        in_kit(CALL) | {"kit/README.md": "Comes with `data-miner`.\n"},
    ),
    "a context that means inline": (
        "skill-value",
        in_skill("Sort.", "context: main"),
        in_skill("Sort.", "context: main", "agent: Explore"),
    ),
    "a path in metadata": (
        "personal-path",
        KIT | in_skill("Sort.", f"metadata:\n  origin: {HOME}", root="kit"),
        KIT | in_skill(f"Run `{HOME}`.", f"metadata:\n  origin: {HOME}", root="kit"),
    ),
    "a hidden wrapper": (
        "skill-duplicate",
        beside_a_skill("Hand all of this to the `sort` skill.\n"),
        beside_a_skill("Usage: `/sort`. Orders the imports.\n"),
    ),
}


@pytest.mark.parametrize(("rule", "works", "fails"), PAIRS.values(), ids=PAIRS)
def test_only_the_one_that_fails_is_reported(rule, works, fails, tmp_path):
    assert rule not in rules_in(tmp_path / "works", works)
    assert rule in rules_in(tmp_path / "fails", fails)


def test_a_user_only_skill_that_is_preloaded_and_called_is_one_finding(project):
    fields = ("name: a", "description: Audits. Use after a commit.", "skills: [sort]")
    agent = {".claude/agents/a.md": markdown(*fields, body="Invoke the `sort` skill.\n")}
    files = agent | in_skill("Sort.", "disable-model-invocation: true")
    assert rules_in(project, files) == ["preload-not-found"]


def test_the_commands_of_a_plugin_that_has_none_are_one_finding(project):
    files = KIT | in_skill("Run /kit:deploy, then /kit:rollback.", root="kit")
    assert rules_in(project, files) == ["reference-not-found"]


def test_the_copies_of_a_description_are_one_finding(project):
    files = {f".claude/skills/{name}/SKILL.md": skill(body=name) for name in ("sort", "merge", "split")}
    assert [finding.rule for finding in folded(faults(project, files))] == ["description-duplicate"]


def test_commands_that_became_skills_stay_apart(project):
    files = KIT | in_skill("Run /kit:deploy, then /kit:rollback.", root="kit")
    files |= {f"kit/skills/kit-{name}/SKILL.md": skill() for name in ("deploy", "rollback")}
    assert rules_in(project, files).count("reference-not-found") == 2
