import json

import pytest

from skillhone.lint import fixes
from support.fixes import check_fixes, linter_at
from support.hooks import SETTINGS, as_files
from support.linting import faults, rules_in, skill
from support.sandbox import write


def deny(*rules):
    return as_files({SETTINGS: {"permissions": {"deny": rules}}})


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Bash(rm *", ["Bash(rm *)"]),
        ("Bash(rm *) ", ["Bash(rm *)"]),
        ("Bash()", ["Bash"]),
        ("rm -rf *", ["Bash(rm -rf *)"]),
        ("Bash(command:rm *)", ["Bash(rm *)"]),
        ('Bash("rm *")', ["Bash(rm *)"]),
        ("Bash(rm :*)", ["Bash(rm:*)"]),
        ("Bash(^rm\\s+.*)", ["Bash(rm *)"]),
        ("Bash(rm *), Read(.env)", ["Bash(rm *)", "Read(.env)"]),
        ("Bash(rm *) Read(.env)", ["Bash(rm *)", "Read(.env)"]),
        ("Bash(rm|mv)", ["Bash(rm|mv)"]),
        ("Bash(git {push,reset} *)", ["Bash(git push *)", "Bash(git reset *)"]),
        ("Read(*.{pem,key})", ["Read(*.pem)", "Read(*.key)"]),
        ("Read(secrets\\**)", ["Read(secrets/**)"]),
        ("Glob(secrets/**)", ["Read(secrets/**)"]),
        ("MultiEdit(src/**)", ["Edit(src/**)"]),
        ("WebFetch(domain:https://example.com/a)", ["WebFetch(domain:example.com)"]),
        ("mcp__x__y(*)", ["mcp__x__y"]),
        ("mcp__x__.*", ["mcp__x__*"]),
    ],
)
def test_a_dead_rule_becomes_what_was_meant(project, written, meant):
    assert rules_in(project, deny(written)) == ["permission-dead-rule"]
    check_fixes(project, "permission-dead-rule")
    assert json.loads((project / SETTINGS).read_text())["permissions"]["deny"] == meant


@pytest.mark.parametrize(
    "rules",
    [
        ["Bash(mkfs.*)", "Bash(cat .env.*)", "Bash(npm run db:drop)", "Bash(npm run db:*)", "Bash(env)"],
        ["Bash(rm -rf /)", "Bash(git reset --hard)", "Bash(:(){ :|:& };:)", "Bash(curl *|sh)"],
        ["Bash(mkdir {a,b})", "Bash(a && b)", "Bash(C:\\bin\\tool.exe *)", "Bash(timeout:*)"],
        ["Read(.*)", "Read(**/.env*)", "Read(~/.ssh/**)", "Read(//etc/**)", "Read(/src/$id.tsx)"],
        ["WebFetch(domain:*.example.com)", "mcp__*__delete", "mcp__x__y(force:true)", "Skill(kit:*)", "*"],
        ["Bash(sudo)", "Bash(sudo *)"],
        ["Edit", "Write", "MultiEdit"],
    ],
)
def test_working_and_harmless_rules_are_left_alone(project, rules):
    assert faults(project, deny(*rules)) == []


@pytest.mark.parametrize("rule", ["Edit", "Bash(sudo)", "Read(/Users/me/.aws/**)"])
def test_a_rule_that_covers_too_little(project, rule):
    assert rules_in(project, deny(rule)) == ["permission-too-narrow"]


def test_a_shared_deny_rule_shadows_a_local_allow_rule_and_not_the_reverse(project):
    strict, loose = {"permissions": {"deny": ["Bash(git *)"]}}, {"permissions": {"allow": ["Bash(git log)"]}}
    local = ".claude/settings.local.json"
    assert rules_in(project, as_files({SETTINGS: strict, local: loose})) == ["permission-shadowed"]
    assert rules_in(project, as_files({SETTINGS: loose, local: strict})) == []


def test_an_exact_ask_rule_is_not_shadowed_by_a_wildcard_deny_rule(project):
    for asked, found in (("Bash(git push)", []), ("Bash(git push *)", ["permission-shadowed"])):
        permissions = {"deny": ["Bash(git *)"], "ask": [asked]}
        write(project, as_files({SETTINGS: {"permissions": permissions}}))
        assert [finding.rule for finding in linter_at(project).check()] == found


def test_placeholders_in_allowed_tools_are_filled_in(project):
    line = "allowed-tools: Bash(${CLAUDE_SKILL_DIR}/a.sh *), Read(${CLAUDE_SKILL_DIR}/**)"
    assert faults(project, {".claude/skills/a/SKILL.md": skill(line)}) == []


def test_stray_keys_all_move_into_permissions(project):
    written = {
        "model": "opus",
        "deny": ["WebFetch"],
        "language": "French",
        "disallowedTools": [],
        "ask": ["Bash"],
    }
    assert rules_in(project, as_files({SETTINGS: written})) == ["settings-ignored-key"] * 2
    fixed = json.loads(fixes.fix_file(linter_at(project), str(project / SETTINGS)).after)
    assert fixed["permissions"] == {"deny": ["WebFetch"], "ask": ["Bash"]}


def test_unknown_keys_and_a_personal_mode_are_left_alone(project, home):
    personal = {SETTINGS: {"permissions": {"defaultMode": "auto"}, "newerKey": 1, "attribution": False}}
    assert faults(home, as_files(personal)) == []
    assert rules_in(project, as_files(personal)) == ["settings-ignored-value"]


def test_a_misspelt_model_is_corrected(project):
    assert rules_in(project, as_files({SETTINGS: {"model": "sonet"}})) == ["settings-ignored-value"]
    check_fixes(project, "settings-ignored-value")
    assert json.loads((project / SETTINGS).read_text()) == {"model": "sonnet"}
