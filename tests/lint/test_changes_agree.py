"""After any one file of a rule's example changes, the editor and `--staged` agree with a fresh check."""

import json
import re
from itertools import chain
from pathlib import Path

import pytest

from skillhone.cli import main
from skillhone.lint import rule_docs
from skillhone.lint.config_search import load_config
from skillhone.lint.registry import all_rules
from skillhone.server.folder import Folder
from support.fixes import linter_at
from support.git import commit, git
from support.linting import markdown, skill
from support.sandbox import write

from .test_rule_examples import write_example

# A run reads its config once, and git does not ignore a file that it has already.
_CONFIG = (".toml", ".gitignore")


def other_texts(name, root):
    """For each plain file of the bad example: its path, its text, and an earlier text."""
    files = rule_docs.parse(all_rules()[name]).files
    good = {file.path: file.text for file in files if file.role == "Good" and not file.marks}
    for file in files:
        if file.role != "Good" and not file.marks and not file.path.endswith(_CONFIG):
            reworded = re.sub(r"(?m)^description: .*", "description: Does another thing.", file.text)
            earlier = good.get(file.path, reworded if reworded != file.text else "{}\n")
            yield root / file.path, file.text, earlier


@pytest.mark.parametrize("name", all_rules())
def test_the_editor_after_an_edit(name, project):
    write_example(project, name, "Bad")
    for path, text, earlier in other_texts(name, project):
        folder = Folder(str(project), load_config(str(project)), {})
        shown = {file.path: folder.linter.check_file(file) for file in folder.files()}
        for typed in (earlier, text):
            path.write_text(typed)
            if folder.file(str(path)):
                stale = folder.edit(str(path), typed)
            else:
                assert folder.is_affected_by([str(path)]), "a save of this file would go unnoticed"
                stale = folder.reload([str(path)])
            if stale is None:
                shown, stale = {}, [file.path for file in folder.files()]
            shown |= {other: folder.linter.check_file(folder.file(other)) for other in stale}
            assert sorted(chain(*shown.values())) == sorted(linter_at(project).check()), path


@pytest.mark.parametrize("name", all_rules())
def test_the_git_hook_after_a_change(name, project, capsys):
    def found(*options):
        assert main.run(["check", "--format", "json", *options]) in (0, 1)
        findings = json.loads(capsys.readouterr().out)["findings"]
        return {(Path(finding["path"]), finding["rule"]) for finding in findings}

    write_example(project, name, "Bad")
    commit(project)
    fresh = found()
    for path, text, earlier in other_texts(name, project):
        path.write_text(earlier)
        commit(project)
        before = found()
        path.write_text(text)
        git(project, "add", "--all")
        assert fresh - before <= found("--staged") <= fresh, path


def test_a_description_reaches_the_plugins_suite(project, skillhone):
    path = "skills/log-triage/SKILL.md"
    prompt = "evals/log-triage/prompt.md"
    files = {
        ".claude-plugin/plugin.json": '{"name": "ops"}',
        path: markdown("description: Does log-triage. Use when a job fails."),
        prompt: "Run log-triage on the failed job.",
        "evals/log-triage/graders/saved.md": markdown("type: file_exists", "path: out.md", body=""),
    }
    folder = Folder(str(commit(project, files)), load_config(str(project)), {})
    assert "suite-prompt-names-skill" not in skillhone("check").stdout
    assert str(project / prompt) in folder.edit(str(project / path), skill())
    git(write(project, {path: skill()}), "add", "--all")
    assert "suite-prompt-names-skill" in skillhone("check", "--staged").stdout
