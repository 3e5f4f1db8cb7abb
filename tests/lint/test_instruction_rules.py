import os

import pytest

from support.fixes import check_fixes, linter_at
from support.git import commit
from support.linting import faults, markdown, rules_in
from support.sandbox import write

DOCS = {"docs/release.md": "Tag from main.\n"}


def rule_file(*lines):
    return {".claude/rules/sql.md": markdown(*lines)}


@pytest.mark.parametrize(
    ("files", "rule", "is_fixed"),
    [
        (DOCS | {"CLAUDE.md": "See @docs/relaese.md.\r\n"}, "import-not-found", True),
        (DOCS | {"CLAUDE.md": "参照 @docs/release.md。次に\n"}, "import-not-found", True),
        (DOCS | {"api/CLAUDE.md": "- **@docs/release.md**\n"}, "import-not-found", True),
        (DOCS | {".claude/rules/a.md": "@docs/release.md\n"}, "import-not-found", True),
        (DOCS | {"CLAUDE.md": "@/docs/release.md\n"}, "import-skipped", True),
        ({"CLAUDE.md": "@AGENTS.md\n"}, "import-not-found", False),
        ({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "@docs/gone.md\n"}, "import-not-found", False),
        ({"CLAUDE.md": "@a.md\n", "a.md": "Text".encode("utf-16")}, "import-skipped", False),
        ({"CLAUDE.md": "@a.md\n", "a.md": "x" * 6_000_000}, "import-skipped", False),
        ({"CLAUDE.md": "@0.md\n"} | {f"{n}.md": f"@{n + 1}.md\n" for n in range(5)}, "import-skipped", False),
        ({"CLAUDE.md": "Text".encode("utf-16")}, "file-unreadable", False),
        ({".claude/CLAUDE.local.md": "Mine\n"}, "file-misplaced", False),
        ({".claude/rules/sql.mdc": "Text\n"}, "file-misplaced", False),
        ({".claude/rules/sql.md": "<!-- made -->\n" + markdown("paths: db/**")}, "rule-frontmatter", False),
        (rule_file("applyTo: db/**"), "rule-scope", True),
        (rule_file("paths:", "  - ./db/**"), "rule-scope", True),
        (rule_file("paths: db/** api/**"), "rule-scope", True),
        (rule_file("paths: 'db\\*.sql'"), "rule-scope", True),
        ({".claude/settings.json": '{"outputStyle": "Explanitory"}'}, "style-not-found", True),
        ({".claude/settings.json": '{"outputStyle": "Pirate"}'}, "style-not-found", False),
    ],
)
def test_a_fault_gets_one_finding(project, files, rule, is_fixed):
    assert rules_in(project, files) == [rule]
    assert bool(check_fixes(project, rule)) == is_fixed


@pytest.mark.parametrize(
    "files",
    [
        DOCS | {"CLAUDE.md": "\ufeffSee @docs/release.md, or (@docs/gone.md) @docs/release.md#top.\r\n"},
        {"CLAUDE.md": "Ask @maria, use @types/node, @scope/pkg/index.js and @app.route; a@b.md\n"},
        {"CLAUDE.md": "`@a.md`\n\n```\n@b.md\n```\n\n<!-- @c.md -->\n\n    @d.md\n"},
        {"CLAUDE.md": "@CLAUDE.local.md @docs/{topic}.md @/components/ui\n"},
        {"CLAUDE.md": "@my\\ notes.md\n", "my notes.md": "Text\n"},
        {"CLAUDE.md": "@.claude/CLAUDE.local.md\n", ".claude/CLAUDE.local.md": "Mine\n"},
        {".claude/skills/a/SKILL.md": markdown("description: A"), ".claude/skills/a/t/CLAUDE.md": "@x.md"},
        rule_file("globs: db/**", "alwaysApply: true"),
        rule_file("globs: '**/*'"),
        rule_file("description: Ours", 'paths: "db/*.{sql, txt}, api/**"'),
        {".claude/settings.json": '{"outputStyle": "explanatory"}'},
        {".claude/settings.local.json": '{"outputStyle": "Pirate"}'},
    ],
)
def test_what_works_is_left_alone(project, files):
    assert faults(project, files) == []


def test_a_cycle_is_named(project):
    write(project, {"CLAUDE.md": "@a.md\n", "a.md": "@b.md\n", "b.md": "@a.md\n"})
    (finding,) = linter_at(project).check()
    assert (finding.severity, "cycle" in finding.message) == ("info", True)


@pytest.mark.parametrize("written", ["../outside.md", "link.md"])
def test_nothing_outside_the_repository_is_read(project, written):
    write(project.parent, {"outside.md": "@project/gone.md\n"})
    os.symlink("../outside.md", project / "link.md")
    write(project, {"CLAUDE.md": f"@{written}\n"})
    (finding,) = linter_at(project).check()
    assert "outside the repository" in finding.message


@pytest.mark.parametrize(("ignored", "rules"), [("local/\n", []), ("other/\n", ["import-not-found"])])
def test_each_user_makes_their_own_copy_of_an_ignored_import(project, ignored, rules):
    commit(project, {"CLAUDE.md": "@local/notes.md\n", ".gitignore": ignored})
    assert rules_in(project) == rules
