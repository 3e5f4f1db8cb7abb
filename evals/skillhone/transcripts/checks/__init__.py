"""The 46 checks. Each is a pure function of a session, its project and its runs."""

from skillhone.transcripts.checks import behavior, efficiency, orchestration, reliability, spec, workflow

CHECKS = [
    check
    for group in (efficiency, reliability, behavior, workflow, spec, orchestration)
    for check in group.CHECKS
]

# By the letter of an id: the group's name in JSON, and its heading.
GROUPS = {
    "F": ("efficiency", "Efficiency"),
    "G": ("reliability", "Reliability"),
    "H": ("behavioral", "Behavioral Compliance"),
    "W": ("workflow", "Workflow Efficiency"),
    "S": ("spec", "Claude Code Spec Conformance"),
    "O": ("orchestration", "Orchestration Efficiency"),
}
