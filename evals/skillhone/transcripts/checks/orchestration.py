"""O: heuristics that hold an agent's frontmatter against what it did."""

import re
from collections import Counter

from skillhone.base.wording import code, count
from skillhone.transcripts.checks.base import Evidence, Offence, Outcome, check, is_stage, judge_each
from skillhone.transcripts.checks.spec import linted
from skillhone.transcripts.project import Project
from skillhone.transcripts.runs import Run

# Where a description says what the skill does: "…, then deploy", "… and deploys", "wants to deploy".
_DEED = r"\b(?:then(?: does a)?|and(?= \w+s (?:it|them|the|to)\b)|(?:asks?|asked|wants?|ready) to) (\w+)"


@check("O2", "Tool grants right-sized", "List the tools that it needs in its frontmatter.")
def tool_grants(seen: Evidence) -> Outcome:
    def fault(run: Run) -> str | None:
        assert run.declared
        fields = run.declared.component.fields
        limited = fields.get("tools") is not None or fields.get("disallowedTools") is not None
        if limited or len(run.calls) < 10 or len(run.tools) > 4:
            return None
        used = f"{count(len(run.tools), 'tool')} in {len(run.calls):,} calls"
        return f"inherits every tool and used {used}; declare tools: {', '.join(sorted(run.tools))}"

    # One session does not show all the tools that an agent which changes code needs.
    declared = [run for run in seen.runs if run.declared]
    return judge_each(
        declared, "that ran is declared", "WARN", fault, lambda run: is_stage(run) or "Edit" not in run.tools
    )


@check("O3", "Skill preload alignment")
def preloads(seen: Evidence) -> Outcome:
    def fault(run: Run) -> str | None:
        assert run.declared
        preloaded = {name.rpartition(":")[2] for name in run.declared.preloads}
        invoked = Counter(run.skills)
        late = [f"{name} ({n}×)" for name, n in invoked.items() if name.rpartition(":")[2] not in preloaded]
        return f"invoked {', '.join(late)}, which its skills list does not preload" if late else None

    return judge_each([run for run in seen.runs if run.declared], "that ran is declared", "INFO", fault)


@check("O5", "Orchestrator prompt size", "Have the caller put the background in a file and pass its path.")
def prompt_size(seen: Evidence) -> Outcome:
    def fault(run: Run) -> str | None:
        size = len(run.thread.prompt)
        return f"its prompt has {size:,} characters" if size > 5000 else None

    return judge_each(
        seen.runs, "ran", "WARN", fault, lambda run: is_stage(run) or len(run.thread.prompt) >= 10_000
    )


@check("O6", "Destructive skill safety", "Set `disable-model-invocation: true`.")
def destructive_skills(seen: Evidence) -> Outcome:
    """The rule goes by words such as "release" and "commit", which most descriptions only mention."""
    outcome = linted("O6", "", "INFO", "").judge(seen)

    def acts(offence: Offence) -> bool:
        skill = seen.project.lookup.workspace.component(offence.path or "")
        if not skill:
            return False
        text = skill.description.lower()
        deeds = [*skill.name.split("-"), *re.findall(r"\w+", text)[:3], *re.findall(_DEED, text)]
        return any(code(word) in offence.detail for word in deeds)  # The finding quotes the word.

    if offences := list(filter(acts, outcome.offences)):
        return Outcome("WARN", len(offences), count(len(offences), "finding"), offences)
    return outcome


def _undescribed(project: Project) -> list[Offence]:
    bare = (agent for agent in project.agent_files if agent.fields and not agent.declared_description)
    return [Offence("It has no description.", path=agent.path, line=1) for agent in bare]


CHECKS = [
    tool_grants,
    preloads,
    linted(
        "O4",
        "Description quality",
        "WARN",
        "Say in the description when to delegate to it.",
        True,
        _undescribed,
    ),
    prompt_size,
    destructive_skills,
]
