"""Whatever is completed in valid JSON, at any place and after any start of a word, leaves valid JSON."""

import json
import random

import pytest

from skillhone.lint.config import Config
from skillhone.server.capabilities import without_placeholders
from skillhone.server.completion import items_at
from skillhone.server.folder import Folder
from skillhone.server.positions import Positions
from skillhone.server.session import Spot
from skillhone.syntax.json_text import tokens
from support.editor_files import CATALOG, MANIFEST, SETTINGS, hooks

SAMPLES = {
    SETTINGS: {
        "model": "opus",
        "cleanupPeriodDays": 10,
        "disableAllHooks": False,
        "permissions": {"allow": ["Read", 'Bash(echo "é\\")'], "deny": []},
        "hooks": hooks("PostToolUse", "Edit|Write", '"$CLAUDE_PROJECT_DIR"/.claude/') | {"Stop": []},
    },
    MANIFEST: {"name": "ops", "agents": ["./agents/checker.md"], "author": {}},
    CATALOG: {"plugins": [{"name": "ops", "source": "./ops"}, {"source": {"source": "github"}}]},
    ".claude/skills/deploy/evals/evals.json": [{"query": "Ship it", "should_trigger": True}, {}],
}


def no_repeats(pairs):
    assert len(dict(pairs)) == len(pairs), "a key is repeated"


def typings(text):
    """Each place in the text as it is, and each place between tokens with the start of a word typed there."""
    for offset in range(len(text) + 1):
        yield text, offset
    for token in tokens(text):
        if token[0] in "{[,]}" or token[0].startswith('"'):
            for before, after in (("e", ""), ('"', '"'), ('"e', '"'), ('"e', ""), ("\n", "\n")):
                start = token.end()
                yield text[:start] + before + after + text[start:], start + len(before)


@pytest.mark.parametrize("path", SAMPLES)
@pytest.mark.parametrize("layout", [{"indent": 2}, {}, {"separators": (",", ":")}])
def test_completion_leaves_valid_json(files, path, layout):
    (files / 'ops/agents/say "hi".md').write_text("")
    folder, chance, applied = Folder(str(files), Config(), {}), random.Random(1), 0
    sample = json.dumps(SAMPLES[path], ensure_ascii=False, **layout)
    for text, offset in typings(sample):
        folder.edit(str(files / path), text)
        positions = Positions(text, "utf-32")
        items = list(items_at(Spot(folder, folder.file(str(files / path)), positions, offset)))
        for item in chance.sample(items, min(len(items), 5)) + items[-1:]:
            if item.insert_text_format:
                item.text_edit.new_text = without_placeholders(item.text_edit.new_text)
            after = text
            for edit in [item.text_edit, *(item.additional_text_edits or ())]:
                start, end = positions.offset(edit.range.start), positions.offset(edit.range.end)
                after = after[:start] + edit.new_text + after[end:]
            try:
                json.loads(after, object_pairs_hook=no_repeats)
            except (ValueError, AssertionError) as error:
                pytest.fail(f"{item.label} in {text[:offset]}‸{text[offset:]} gives {after}: {error}")
            applied += 1
    assert applied > 50
