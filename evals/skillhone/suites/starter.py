"""Drafts a first eval case for a skill."""

import io
import os
import re
from dataclasses import dataclass

from ruamel.yaml import YAML

from skillhone.base.atomic import write_atomically
from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import relative
from skillhone.base.wording import code
from skillhone.claude.disk import suites
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.known.suites import BLANK_PROMPT, SKIPPED_FOLDERS
from skillhone.claude.setup.session import loss_of
from skillhone.jobs.naming import named_skill
from skillhone.suites.output_section import PLACEHOLDER, Output, read_output

# Stands for whatever a skill leaves open in its artifact's path.
_SAMPLE_NAME = "demo"


@dataclass(frozen=True)
class Draft:
    folder: str
    files: dict[str, str]  # By path in the folder.
    to_do: list[str]


def find_skill(workspace: Workspace, wanted: str) -> Component:
    """A plugin's skill, by its name, its `plugin:name` or its path."""
    skills = [component for component in workspace.components if component.kind != "agent"]
    in_plugins = [skill for skill in skills if skill.in_plugin and skill.name == wanted]
    return named_skill(wanted, workspace, in_plugins or skills)


def draft_case(skill: Component, *, long: bool | None = None) -> Draft:
    """`long` says whether the artifact is too long for a judge. By default the skill's text decides."""
    if not isinstance(skill.scope, Plugin):
        raise SkillhoneError(f"{code(skill.name)} is not in a plugin, and only plugins have eval suites")
    if not skill.model_invocable:
        raise SkillhoneError(f"Claude cannot pick {code(skill.name)}: it has `disable-model-invocation`")
    output = read_output(skill)
    long = output.is_long if long is None else long
    prompt, to_do = BLANK_PROMPT, ["prompt.md: write a request in plain words, without naming the skill"]
    if loss := loss_of(skill):
        to_do.append(f"run `skillhone check`: the skill does not load, since {loss.cause}")
    evidence: object = "last_message"
    if output.path:
        exact = re.sub(PLACEHOLDER, _SAMPLE_NAME, output.path)
        evidence = {"source": "file", "path": exact}
        if exact != output.path:
            prompt += f'\n\nCall it "{_SAMPLE_NAME}".'
            to_do.append(f"prompt.md: keep the name `{_SAMPLE_NAME}`, or change {exact} in the graders")
    else:
        to_do.append("graders/artifact.md: name the file that the skill writes, or delete this grader")
    pattern = re.sub(f"(?:{PLACEHOLDER})++", "*", output.path or "TODO: name the file that the skill writes")
    files = {
        "prompt.md": _file(prompt, runs=2, max_turns=30, timeout_seconds=900),
        "graders/fired.md": _file("", type="tool_used", tool="Skill", input_match=_fired_pattern(skill)),
        "graders/artifact.md": _file("", type="file_exists", path=pattern),
        "graders/quality.md": _file(_rubric(skill, output, long), type="llm", focus=evidence),
    }
    if long:
        facts = "TODO: list a figure or a name that the prompt gives"
        for name, expression in (("structure", _structure_pattern(output)), ("facts", facts)):
            files[f"graders/{name}.md"] = _file(
                "", type="regex", pattern=expression, flags="i", target=evidence
            )
            if expression.startswith("TODO"):
                to_do.append(f"graders/{name}.md: {expression.removeprefix('TODO: ')}, as a pattern")
    name = re.sub(r"[^\w.-]", "-", skill.name) + ("-case" if skill.name in SKIPPED_FOLDERS else "")
    return Draft(os.path.join(suites.eval_folder(skill.scope), name), files, to_do)


def write_case(draft: Draft) -> None:
    if os.path.lexists(draft.folder):
        shown = relative(draft.folder, os.getcwd())
        raise SkillhoneError(f"{shown} exists already. Rename it to keep it as another case.")
    for name, text in draft.files.items():
        write_atomically(os.path.join(draft.folder, name), text.encode())


def _fired_pattern(skill: Component) -> str:
    """Matches the call with or without the plugin's name, and not a longer name that starts the same."""
    return rf'"skill":"(?:[^"]+:)?{_escaped(skill.name)}"'


def _structure_pattern(output: Output) -> str:
    if not output.sections:
        return "TODO: list the headings that the artifact must have"
    headings = "".join(rf"(?=[\s\S]*(?:^|\n)#[^\n]*{_escaped(name)})" for name in output.sections)
    return "^" + headings + (r"(?=[\s\S]*disclaimer[\s\S]{0,1500}$)" if output.has_disclaimer else "")


def _rubric(skill: Component, output: Output, long: bool) -> str:
    """The judge sees this and the artifact, but neither the prompt nor the skill."""
    points = ["It is specific to one real situation, with no placeholder left and no generic filler."]
    if long:
        points.append(
            "Its conclusions follow from the facts that it gives, and do not contradict each other."
        )
    else:
        if output.sections:
            points.append(f"It has these sections: {', '.join(output.sections)}.")
        if output.has_disclaimer:
            points.append("It ends with a disclaimer.")
    if output.text and not long:
        points.append("It holds what this describes, leaving aside where it is saved and any chat summary:")
        promise = output.text
    else:
        points.append("It serves this purpose:")
        promise = skill.description
    quoted = "\n".join(f"> {line}".rstrip() for line in promise.splitlines())
    return (
        "Pass only if all of these hold.\n\n" + "\n".join(f"- {point}" for point in points) + "\n\n" + quoted
    )


def _escaped(text: str) -> str:
    # Three hyphens would end the frontmatter.
    return re.sub(r"[\\^$.*+?()[\]{}|]|(?<=--)-", r"\\\g<0>", text)


def _file(body: str, **fields: object) -> str:
    yaml, frontmatter = YAML(), io.StringIO()
    yaml.width = 100_000
    yaml.dump(fields, frontmatter)
    return f"---\n{frontmatter.getvalue()}---\n" + (f"\n{body}\n" if body else "")
