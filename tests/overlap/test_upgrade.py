"""What 0.1.0 stored. In saved.json, PROJECT stands for the project's folder."""

import shutil
from pathlib import Path

import pytest

from skillhone.jobs import store
from skillhone.overlap import saved
from support.overlap import CREATE_PR, DESCRIPTIONS, SUBMIT_PR, add_skill, catalog_of, marketplace
from support.sandbox import write

OLD = Path(__file__).with_name("written-by-0.1.0")


def test_a_saved_finding_opens_and_is_not_stale(project):
    marketplace(project)
    body = "1. Push  it.\n2. Open it.\n\n## Output\n" + "A link. " * 200
    add_skill(project, CREATE_PR, DESCRIPTIONS[CREATE_PR], body)
    path = str(project / CREATE_PR / "SKILL.md")
    record = (OLD / "saved.json").read_text().replace("PROJECT", str(project))
    write(store.folder("overlap", "findings"), {f"{store.digest(path)}.json": record})
    catalog = catalog_of(project)
    [found] = saved.load(catalog.by_path[path], catalog)
    assert (found.other.folder, found.finding.recommendation, found.stale) == (
        SUBMIT_PR,
        "Merge them.",
        False,
    )


@pytest.mark.parametrize("name", ["report.json", "page.html"])
def test_a_paid_report_is_kept(skillhone, project, name):
    marketplace(project)
    shutil.copy(OLD / name, project)
    assert skillhone("overlap", "--offline", "--output", name).returncode == 0
    assert (project / name).read_bytes() == (OLD / name).read_bytes()
