"""The manual against the product. tests/test_install.py runs the commands that it shows."""

import argparse
import importlib
import re
import shlex
import shutil

import pytest

from skillhone.cli.main import COMMANDS
from support.documented import readme_session
from support.git import commit
from support.sandbox import REPOSITORY

DOCS = sorted(REPOSITORY.glob("docs/*.md"))
PAGES = [REPOSITORY / "README.md", REPOSITORY / "CHANGELOG.md", *DOCS]


def prose(page):
    return re.sub(r"(?ms)^ *(```+).*?^ *\1$", "", page.read_text("utf-8"))


def links(page):
    return re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def options_of(command):
    parser = argparse.ArgumentParser()
    importlib.import_module(f"skillhone.cli.{command}").configure(parser)
    return {name: action for action in parser._actions for name in action.option_strings}


def test_the_readme_shows_real_output(project, skillhone):
    shutil.copytree(REPOSITORY / "examples", project / "examples")
    (enter, _), *steps, _restore = readme_session()
    folder = commit(project) / enter.removeprefix("cd ")
    assert {"check", "try", "diff"} <= {command.split()[1] for command, _ in steps}
    for command, shown in steps:
        assert skillhone(*shlex.split(command)[1:], cwd=folder).stdout.split() == shown.split()


def test_the_readme_lists_every_page():
    table = prose(REPOSITORY / "README.md").partition("## Documentation")[2]
    assert [page.name for page in DOCS if f"(docs/{page.name})" not in table] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_table_of_formats():
    section = prose(REPOSITORY / "docs/commands.md").partition("## Formats")[2].partition("\n## ")[0]
    documented = {}
    for commands, formats, output in re.findall(r"(?m)^\| (`.*?)\|(.*?)\|(.*?)\|$", section):
        for command in re.findall(r"\w+", commands):
            documented[command] = {"text", "json", *re.findall(r"\w+", formats)}, "No" not in output
    options = {command: options_of(command) for command in COMMANDS}
    assert documented == {
        command: (set(found["--format"].choices), "-o" in found)
        for command, found in options.items()
        if "--format" in found
    }
