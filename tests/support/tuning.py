"""A plugin with one weak description, and a stand-in that routes by words and proposes descriptions."""

import json

from support.routing import by_words, evals, skill, words
from support.sandbox import write
from support.standin import say

TRIAGE = "plugins/ops/skills/triage/SKILL.md"
WEAK = "Looks at logs. Use when asked."
GOOD = "Finds the cause of a crash or a traceback. Use when asked."
GREEDY = "Finds the cause of a crash or a traceback, also in a deploy to staging. Use when asked."
RIVALS = {
    "update": ("Runs a deploy. Use when asked.", "deploy to staging"),
    "version": ("Drafts a changelog. Use when asked.", "changelog"),
    "watch": ("Edits an alert. Use when asked.", "alert"),
}
POSITIVES = [f"Q why this {topic}, no. {number}" for topic in ("crash", "traceback") for number in range(5)]
NEGATIVES = [f"Q fix the typo, no. {number}" for number in range(10)]


def plugin(root, rival_cases=2, positives=POSITIVES, negatives=NEGATIVES):
    files = {
        "plugins/ops/.claude-plugin/plugin.json": '{"name": "ops"}',
        TRIAGE: skill(WEAK, name="triage  # as the folder"),
        "plugins/ops/skills/triage/evals/evals.json": evals(positives, negatives),
    }
    for name, (description, topic) in RIVALS.items():
        files[f"plugins/ops/skills/{name}/SKILL.md"] = skill(description)
        queries = [f"Q do the {topic}, no. {number}" for number in range(rival_cases)]
        if queries:
            files[f"plugins/ops/skills/{name}/evals/evals.json"] = evals(queries)
    return write(root, files)


def material_of(request):
    """What a request for a proposal says, or None for a routing request."""
    return next((json.loads(text) for text in request.texts if '"best_description"' in text), None)


def learn(material):
    """Adds the words of one failed query, so it knows only what the search shows it."""
    return f"{material['best_description']} Also a {' '.join(words(material['failed'][0]['query']))}."


def model(propose=learn, route=by_words):
    def respond(request):
        if material := material_of(request):
            return say(json.dumps({"description": propose(material)}))
        return route(request)

    return respond


def in_turn(*descriptions):
    return lambda material: descriptions[len(material["earlier_attempts"]) % len(descriptions)]
