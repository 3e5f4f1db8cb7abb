"""Short ways to write files and lint them."""

import json

from support.fixes import linter_at
from support.sandbox import write

DESCRIPTION = "description: Groups log errors by cause. Use when a job fails."


def markdown(*lines, body="Do it.\n"):
    return "---\n" + "".join(line + "\n" for line in lines) + "---\n" + body


def skill(*lines, body="Do it.\n"):
    return markdown(DESCRIPTION, *lines, body=body)


def agent(name, *lines, body="Do it.\n"):
    return markdown(f"name: {name}", DESCRIPTION, *lines, body=body)


def marketplace(*entries, **more):
    return json.dumps({"name": "acme", "owner": {"name": "Acme"}, "plugins": entries, **more}, indent=2)


def faults(root, files=None):
    """The errors and warnings under `root`, once these files are written there."""
    write(root, files or {})
    return [finding for finding in linter_at(root).check() if finding.severity != "info"]


def rules_in(root, files=None):
    return [finding.rule for finding in faults(root, files)]
