"""Improving a description, and an agent's routing, in the editor."""

import pytest

from support import lsp, tuning
from support.routing import evals
from support.sandbox import write
from support.tuning import GOOD, TRIAGE, WEAK


@pytest.fixture
async def editor(project, home, standin):
    tuning.plugin(project, rival_cases=0, positives=tuning.POSITIVES[:6], negatives=[])
    files = {
        "plugins/ops/agents/reader.md": "---\nname: reader\ndescription: Reads a ledger\n---\nRead.\n",
        "plugins/ops/evals/agents/reader.json": evals(["Q the ledger"]),
    }
    write(project, files)
    standin.respond = tuning.model(tuning.in_turn(GOOD))
    async with lsp.start(project, home, standin=standin) as started:
        yield started


async def run(editor, path, title):
    return await editor.execute((await editor.offers(path, "description"))[title])


async def test_a_better_description_arrives_as_an_edit_with_its_scores(editor):
    before = editor.text(TRIAGE)
    outcome = await run(editor, TRIAGE, "Improve this description")
    assert "0/5 before and 5/5 after on unseen queries" in outcome["message"]
    assert editor.text(TRIAGE) == before.replace(WEAK, f'"{GOOD}"')


async def test_declining_costs_nothing(editor, standin):
    editor.reply = "Cancel"
    assert (await run(editor, TRIAGE, "Improve this description"))["status"] == "cancelled"
    assert not standin.requests


async def test_an_agents_cases_run_from_its_file(editor):
    outcome = await run(editor, "plugins/ops/agents/reader.md", "Run the routing evals of this agent")
    assert [(verdict["group"], verdict["outcome"]) for verdict in outcome["verdicts"]] == [
        ("ops:reader", "pass")
    ]
