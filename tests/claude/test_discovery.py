import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillhone.base.paths import relative
from skillhone.claude.disk.walk import Patterns
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.session import Setup, loss_of
from support.linting import agent, marketplace, skill
from support.sandbox import write

MONOREPO = {
    ".git/HEAD": "",
    ".claude/skills/a/SKILL.md": skill(),
    ".claude/settings.json": "{}",
    ".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./plugins/folder"}),
    "plugins/folder/skills/b/SKILL.md": skill(),
    "plugins/folder/skills/b/evals/evals.json": "[]",
    "plugins/folder/commands/git/push.md": "Push.",
    "plugins/folder/hooks/hooks.json": "{}",
    "api/.claude/agents/c.md": agent("c"),
    "library/d/SKILL.md": skill(),
    "library/agents/team/e.md": agent("e"),
    "library/agents/README.md": "# Notes",
    ".vscode/settings.json": "{}",
    "README.md": skill(),
}


def found(root):
    return [relative(file.path, str(root)) for file in Workspace(root).all_files]


def test_a_monorepo_holds_each_kind_of_scope(project):
    workspace = Workspace(write(project, MONOREPO))
    assert {(each.qualified_name, each.kind, each.scope.kind) for each in workspace.components} == {
        ("a", "skill", "project"),
        ("kit:b", "skill", "plugin"),
        ("kit:git:push", "command", "plugin"),
        ("c", "agent", "project"),
        ("d", "skill", "loose"),
        ("e", "agent", "loose"),
    }
    others = [file.kind for file in workspace.all_files if file not in workspace.components]
    assert sorted(others) == ["evals", "hooks", "marketplace", "readme", "settings"]


def test_a_subfolder_still_belongs_to_its_plugin(project):
    [found_skill] = Workspace(write(project, MONOREPO) / "plugins/folder/skills").components
    assert found_skill.qualified_name == "kit:b"


def test_one_file_reads_only_its_own_plugin(project, monkeypatch):
    workspace = Workspace(write(project, MONOREPO))
    read, paths = workspace.files.read, []
    monkeypatch.setattr(workspace.files, "read", lambda path: paths.append(path) or read(path))
    assert not loss_of(workspace.component(str(project / "plugins/folder/skills/b/SKILL.md")))
    assert all("plugins/folder" in path or "marketplace.json" in path for path in paths)


def test_a_personal_config_folder_may_have_any_name(project, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(project))
    files = {"skills/a/SKILL.md": skill(), "settings.json": "{}", "projects/x/skills/b/SKILL.md": skill()}
    files |= {"plugins/installed_plugins.json": "{}", "plugins/cache/kit/skills/c/SKILL.md": skill()}
    assert found(write(project, files)) == ["settings.json", "skills/a/SKILL.md"]


@pytest.mark.parametrize("ignored", [".claude/", "*.local.json", ".claude/*"])
def test_local_settings_are_checked_though_git_ignores_them(ignored, project):
    write(project, {".gitignore": ignored, ".claude/settings.local.json": "{}"})
    assert found(project) == [".claude/settings.local.json"]


def test_ignored_files_and_copies_are_skipped(project):
    folders = [
        "keep",
        "build",
        "sub/drafts/old",
        "sub/drafts/new",
        "node_modules/x",
        ".claude/worktrees/w",
        "wt",
        "lib",
    ]
    write(project, {f"{folder}/SKILL.md": skill() for folder in folders})
    write(
        project,
        {
            ".git/HEAD": "",
            ".gitignore": "\ufeff/build\r\n[\r\n",
            "sub/.gitignore": "drafts/*\n!drafts/new\n",
            "wt/.git": "gitdir: /repo/.git/worktrees/wt\n",
            "lib/.git": "gitdir: ../.git/modules/lib\n",
        },
    )
    assert found(project) == ["keep/SKILL.md", "lib/SKILL.md", "sub/drafts/new/SKILL.md"]
    assert found(project / "sub/drafts") == ["new/SKILL.md"]
    assert found(project / "build") == ["SKILL.md"]


def test_a_linked_file_counts_once_where_claude_code_loads_it(project):
    write(project, {"library/a/SKILL.md": skill(), ".claude/skills/b/SKILL.md": skill()})
    os.symlink("../../library/a", project / ".claude/skills/a")
    os.symlink("..", project / ".claude/skills/b/loop")
    assert found(project) == [".claude/skills/a/SKILL.md", ".claude/skills/b/SKILL.md"]


def test_an_edit_drops_what_was_worked_out_before(project):
    workspace = Workspace(write(project, MONOREPO))
    path = str(project / "api/.claude/agents/c.md")
    assert Setup.of(workspace.component(path)).find("c", agent=True)
    workspace.edit(path, agent("renamed"))
    assert Setup.of(workspace.component(path)).find("renamed", agent=True)
    workspace.edit(path, None)
    assert workspace.component(path).name == "c"


@given(
    st.lists(
        st.lists(st.sampled_from(["a", "b", "/", "*", "**", "?", "!", "[ab]", " "]), max_size=5).map("".join),
        max_size=3,
    ),
    st.lists(st.sampled_from(["a", "b", "ab", "a b", "!a"]), min_size=1, max_size=3).map("/".join),
    st.booleans(),
)
@settings(max_examples=1000)
def test_the_shortcut_past_ignore_patterns_changes_no_verdict(lines, name, is_folder):
    patterns = Patterns("/root", lines)
    verdict = patterns.verdict(f"/root/{name}", is_folder)
    patterns.literals = [""]
    assert verdict == patterns.verdict(f"/root/{name}", is_folder)
