"""Whether an eval case really tests that Claude picks a skill."""

import os
import re
from collections.abc import Iterator

from skillhone.base.limits import MAX_TEXT
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk import suites
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.suites import Case
from skillhone.claude.known.builtins import BUILTIN_SKILLS
from skillhone.lint.awaited import awaited_names, callable_skills, matching_skills
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.registry import rule
from skillhone.lint.suggest import near_miss

# A name with one of these, such as `follow-up` or `go-to-market`, is ordinary English.
_PARTICLES = frozenset(
    {"up", "to", "in", "on", "off", "out", "of", "one", "self", "post", "pre", "end", "cross"}
)


@rule("suite-prompt-names-skill", "warning", on="suite")
def suite_prompt_names_skill(file: File, config: Config) -> Iterator[Problem]:
    """A case's prompt names a skill, the plugin or a `/plugin:skill` command.

    The case no longer tests whether the description is enough for Claude to pick the skill, and the run
    without the plugin is asked for something that it does not have. An ordinary word that happens to be
    the name is fine. It is an info if the prompt starts with the command, and no grader waits for a skill.

    With: .claude-plugin/plugin.json
        {"name": "notes"}
    With: skills/changelog/SKILL.md
        ---
        description: Writes a changelog entry. Use when the user wants to record a change.
        ---
    With: evals/changelog/graders/artifact.md
        ---
        type: file_exists
        path: CHANGELOG.md
        ---
    Bad: evals/changelog/prompt.md
        Use the changelog skill to record that we added CSV export.
    Good: evals/changelog/prompt.md
        Put in the changelog that we added CSV export.
    """
    case = suites.case_of(file)
    if not case or not case.prompt or case.prompt.document is not file.document:
        return
    if mention := next(_mentions(case, case.prompt.data[:MAX_TEXT]), None):
        is_command = case.prompt.data.lstrip().startswith("/")
        awaits_skill = any(awaited_names(grader)[0] for grader in case.graders)
        yield Problem(
            case.prompt.find(mention),
            f"The prompt names {code(mention)}, so the case does not test whether Claude picks the skill by "
            "its description. Ask in the words of a user who has never heard of it.",
            severity="info" if is_command and not awaits_skill else None,
        )


@rule("suite-unknown-skill", "error", on="suite")
def suite_unknown_skill(file: File, config: Config) -> Iterator[Problem]:
    """A grader waits for a skill that the plugin does not have, or that Claude may not call.

    The case is paid for and never counts as fired. This is usually left over from a rename.

    With: .claude-plugin/plugin.json
        {"name": "notes"}
    With: skills/changelog/SKILL.md
        ---
        description: Writes a changelog entry. Use when the user wants to record a change.
        ---
    With: evals/entry/prompt.md
        Record that version 1.2 added CSV export.
    Bad: evals/entry/graders/fired.md
        ---
        type: tool_used
        tool: Skill
        input_match: change-log
        ---
    Good: evals/entry/graders/fired.md
        ---
        type: tool_used
        tool: Skill
        input_match: changelog
        ---
    """
    case = suites.case_of(file)
    if not case or any(not path.data.startswith("..") for path in case.texts("plugins")):
        return  # It brings a plugin of its own.
    for grader in suites.graders_in(file):
        pattern, names = awaited_names(grader)
        if not pattern or not names or not BUILTIN_SKILLS.isdisjoint(names):
            continue
        outcome = "fails in every run" if grader.needs_call else "always passes"
        if not (found := matching_skills(case, names)):
            meant = near_miss(names[0].rpartition(":")[2], [skill.name for skill in callable_skills(case)])
            message = (
                f"The plugin has no skill {code(names[0])}, so the grader {outcome}.{did_you_mean(meant)}"
            )
            # Otherwise the pattern may be meant for the skill's arguments.
            is_name = meant or "fire" in grader.name or re.search(":|skill", pattern.data)
            yield Problem(pattern.at, message, severity=None if is_name else "warning")
        elif grader.needs_call and not any(skill.model_invocable for skill in found):
            name = code(found[0].name)
            yield Problem(pattern.at, f"{name} has `disable-model-invocation`, so the grader {outcome}.")


def _mentions(case: Case, prompt: str) -> Iterator[str]:
    """Each place where the prompt uses a name as a name, as it is written there."""
    plugin = case.plugin.name.lower()
    skills = {skill.name.lower(): skill for skill in callable_skills(case)}
    for token in re.finditer(r"[\w-]++(?::[\w-]++)*+", prompt, re.ASCII):
        word = token[0].lower()
        if word != plugin and word not in skills and not word.startswith(plugin + ":"):
            continue
        before, after = _around(prompt, token)
        is_command = re.search(r"(?<![\w./~*}>-])/\Z", before)
        if re.match(r"/|\.\w", after) or (not is_command and before.endswith(("/", ".", "@"))):
            continue  # Part of a path or an address.
        if is_command:
            yield "/" + token[0]
        elif ":" in word:
            if word.removeprefix(plugin + ":") in skills:
                yield token[0]
        elif phrase := _called_so(
            before, token[0], after, "skill" if word != plugin else "(?:skill|plug-?in)"
        ):
            yield phrase
        elif _is_identifier(case, word, skills.get(word)):
            yield token[0]
    # With spaces a name is plain English too, so only "the Security Policy skill" counts.
    for name, kind in (dict.fromkeys(skills, "skill") | {plugin: "(?:skill|plug-?in)"}).items():
        spaced = re.sub("[-_]", " ", name)
        if spaced == name or spaced not in prompt.lower():
            continue
        for found in re.finditer(rf"(?i)\b{re.escape(spaced)}\b", prompt):
            before, after = _around(prompt, found)
            if phrase := _called_so(before, found[0], after, kind):
                yield phrase


def _around(prompt: str, found: re.Match[str]) -> tuple[str, str]:
    return prompt[max(found.start() - 30, 0) : found.start()], prompt[found.end() : found.end() + 30]


def _called_so(before: str, name: str, after: str, kind: str) -> str | None:
    """The words that say that the name is a skill's or a plugin's."""
    quote = "[`'\"*“”]{0,2}"
    if lead := re.search(rf"(?i)\b(?:{kind}:? (?:called |named )?|invoke (?:the )?){quote}\Z", before):
        return lead[0] + name
    # "My negotiation skill" is a person's, and "a WordPress plugin" is yet to be written.
    is_another = re.search(r"(?i)\b(?:my|his|her|their|our|an?|new) \Z", before)
    tail = re.match(rf"(?i){quote} {kind}\b", after)
    return name + tail[0] if tail and not is_another else None


def _is_identifier(case: Case, word: str, skill: Component | None) -> bool:
    """Whether the word is the hyphenated name of what the case tests, and not also plain English."""
    parts = re.split("[-_]", word)
    if len(parts) == 1 or not _PARTICLES.isdisjoint(parts):
        return False
    if not skill:
        return not any(word in skill.description.lower() for skill in callable_skills(case))
    awaited = [skill for grader in case.graders for skill in matching_skills(case, awaited_names(grader)[1])]
    is_tested = skill in awaited or word == os.path.basename(case.folder).lower()
    return is_tested and word not in skill.description.lower()
