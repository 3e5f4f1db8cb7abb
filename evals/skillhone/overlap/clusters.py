"""Groups findings into clusters that are small enough to read."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from skillhone.overlap.report import Finding

_LARGEST = 10


@dataclass(eq=False)
class Cluster:
    members: list[str]  # Folders. No skill is in two clusters.
    findings: list[Finding] = field(default_factory=list)  # Each has a member on at least one side.


def clusters(findings: Sequence[Finding]) -> list[Cluster]:
    """Each finding is in one cluster. Clusters come in the order of their first findings.

    Two join only if at least half the pairs between them are findings, so a chain does not become one.
    """
    linked = {frozenset((finding.skill_a, finding.skill_b)) for finding in findings}
    cluster_of = {folder: Cluster([folder]) for pair in linked for folder in pair}
    for finding in findings:
        one, other = cluster_of[finding.skill_a], cluster_of[finding.skill_b]
        if one is other or len(one.members) + len(other.members) > _LARGEST:
            continue
        links = [frozenset((a, b)) in linked for a in one.members for b in other.members]
        if 2 * sum(links) >= len(links):
            one.members += other.members
            cluster_of |= dict.fromkeys(other.members, one)
    found: dict[Cluster, None] = {}
    for finding in findings:
        # A skill that joined none is named in the cluster of its partner.
        one, other = cluster_of[finding.skill_a], cluster_of[finding.skill_b]
        cluster = one if len(one.members) >= len(other.members) else other
        cluster.findings.append(finding)
        found[cluster] = None
    return list(found)
