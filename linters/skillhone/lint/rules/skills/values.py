"""Frontmatter values that Claude Code ignores or misreads."""

import re
from collections.abc import Iterator

from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.known.builtins import MODEL_ALIASES
from skillhone.claude.known.components import FRONTMATTER
from skillhone.claude.setup.references import field_references
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.tool_lists import tool_entries
from skillhone.lint import edits
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem, Severity
from skillhone.lint.mismatch import explain
from skillhone.lint.registry import rule
from skillhone.lint.rules.skills.meant import has_stand_in, is_model
from skillhone.lint.rules.skills.quoting import swallowed_comment
from skillhone.lint.suggest import near_miss
from skillhone.syntax.document import strings
from skillhone.syntax.schema import mismatches

_INSTEAD = {
    "color": "The agent gets a default colour.",
    "context": "Claude Code runs it inline, not in a subagent.",
    "disable-model-invocation": "It counts as false, so Claude can still start this by itself.",
    "effort": "Claude Code uses the default effort.",
    "isolation": "The agent works in your own checkout.",
    "maxTurns": "The agent gets no limit.",
    "memory": "The agent gets no memory.",
    "permissionMode": "The agent runs in the session's mode.",
    "shell": "Claude Code uses bash.",
    "user-invocable": "It counts as false, so this is hidden from the slash menu.",
}
_MEANS_INLINE = ("main", "inherit", "current", "parent", "shared", "default")
# Their makers offer an API for Claude Code to use in place of Anthropic's.
_OWN_ENDPOINTS = r"(?i)\b(?:deepseek|glm|kimi|minimax|qwen)"
_OTHERS_AGENTS = ("agent", "ask", "build", "edit", "general")  # Built into OpenCode or Copilot.
_SKILL_KEYS = "disable-model-invocation user-invocable effort context background shell paths arguments agent"
_AGENT_KEYS = "effort permissionMode maxTurns memory isolation background color omitClaudeMd skills"


@rule("skill-value", "error", on="skill command", keys=_SKILL_KEYS, aliases="S16")
def skill_value(skill: Component, config: Config) -> Iterator[Problem]:
    """A skill's or a command's field has a value that Claude Code does not accept.

    The field is ignored, or, for a flag, counts as false. It is an info where that is what the value asks
    for, as with `context: main` and no `agent`.

    Bad: .claude/skills/survey/SKILL.md
        ---
        description: Maps the code. Use when the user is new to it.
        context: Fork
        ---
    Good: .claude/skills/survey/SKILL.md
        ---
        description: Maps the code. Use when the user is new to it.
        context: fork
        ---
    """
    return _bad_values(skill, _SKILL_KEYS)


@rule("agent-value", "error", on="agent", keys=_AGENT_KEYS, aliases="S5")
def agent_value(agent: Component, config: Config) -> Iterator[Problem]:
    """An agent's field has a value that Claude Code does not accept.

    The field is ignored. A colour is only cosmetic, so an unknown one is an info.

    Bad: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        maxTurns: ten
        ---
    Good: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        maxTurns: 10
        ---
    """
    return _bad_values(agent, _AGENT_KEYS)


def _bad_values(component: Component, keys: str) -> Iterator[Problem]:
    for key in keys.split():
        value = component.fields.get(key)
        # An empty field is as good as none, but for the one flag that is true by default.
        unset = value is None and (key != "user-invocable" or key not in component.fields)
        if unset or swallowed_comment(component, key) or (key == "permissionMode" and component.in_plugin):
            continue
        for mismatch in mismatches(FRONTMATTER[component.kind].fields[key], value, (key,)):
            instead = _INSTEAD.get(key, "Claude Code ignores it.")
            harmless = key == "color" or value is False or value == "none"
            if key == "context" and value in _MEANS_INLINE and not component.fields.get("agent"):
                harmless = True
            problem = explain(component.document, mismatch, instead, "info" if harmless else None)
            yield problem._replace(fix=None if harmless else problem.fix)


@rule("skill-model", "error", on="skill command", keys="model", aliases="S16")
def skill_model(skill: Component, config: Config) -> Iterator[Problem]:
    """A skill's or a command's `model` is neither an alias nor a Claude model id.

    Claude Code sends it to the API as written, and the request fails. A name that only a gateway could
    know is a warning. It is an info where the settings name a gateway, and for a model whose maker serves
    Claude Code itself, such as DeepSeek's.

    Bad: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        model: sonet
        ---
    Good: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        model: sonnet
        ---
    """
    return _bad_model(skill)


@rule("agent-model", "error", on="agent", keys="model", aliases="S4")
def agent_model(agent: Component, config: Config) -> Iterator[Problem]:
    """An agent's `model` is neither an alias nor a Claude model id.

    Claude Code sends it to the API as written, even `default`, and the agent fails at launch. A name that
    only a gateway could know is a warning. It is an info in a file that no project or plugin loads, where the
    settings name a gateway, and for a model whose maker serves Claude Code itself, such as DeepSeek's.

    Bad: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        model: default
        ---
    Good: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        model: inherit
        ---
    """
    return _bad_model(agent)


def _bad_model(component: Component) -> Iterator[Problem]:
    model = component.fields["model"]
    if isinstance(model, str) and model.startswith("anthropic/"):
        message = f"Only a gateway knows {code(model)}. Anthropic's API refuses it. Remove `anthropic/`."
        yield Problem(("model",), message, severity=_for_gateway(component, model))
        return
    if not model or swallowed_comment(component, "model") or (isinstance(model, str) and is_model(model)):
        return
    if not isinstance(model, str):
        yield Problem(
            ("model",), "`model` must be one name, such as `sonnet`. Claude Code cannot use this value."
        )
        return
    slip = near_miss(model, MODEL_ALIASES)
    meant = slip or _meant_model(model.lower())
    fix = edits.set_value(component.document, ("model",), meant, safe=bool(slip)) if meant else None
    message = (
        f"{code(model)} is no alias or Claude model id. Claude Code sends it to the API as it is, "
        "which refuses it."
    )
    hint = did_you_mean(meant) or " Use `sonnet`, `opus`, `haiku` or `inherit`."
    severity: Severity | None = None
    if not meant and " " not in model:
        # Where nothing here loads the file, it is likely another program's.
        severity = "info" if component.scope.kind == "loose" else _for_gateway(component, model)
    yield Problem(("model",), message + hint, fix, severity)


def _for_gateway(component: Component, model: str) -> Severity:
    """An info where the requests likely go to a server that knows the name."""
    is_served = re.search(_OWN_ENDPOINTS, model) or Setup.of(component).settings.get(
        "env", "ANTHROPIC_BASE_URL"
    )
    return "info" if is_served else "warning"


def _meant_model(model: str) -> str | None:
    if model in ("default", "auto"):
        return "inherit"
    words = re.split(r"[.-]", model)
    full_id = "-".join(near_miss(word, MODEL_ALIASES) or word for word in words)
    return full_id if is_model(full_id) else next((alias for alias in MODEL_ALIASES if alias in model), None)


@rule("skill-unreachable", "error", on="scope")
def skill_unreachable(scope: Scope, config: Config) -> Iterator[Problem]:
    """Both Claude and the user are barred from a skill.

    It is not listed to the model, its slash command is refused, and agents cannot preload it. Where one
    tries to, `preload-not-found` says so instead. It is an info where another file gives the skill's path,
    since Claude can still read it.

    Bad: .claude/skills/tag/SKILL.md
        ---
        description: Tags a version. Use when the user asks for one.
        disable-model-invocation: true
        user-invocable: false
        ---
    Good: .claude/skills/tag/SKILL.md
        ---
        description: Tags a version. Use when the user asks for one.
        disable-model-invocation: true
        ---
    """
    skills = (skill for skill in scope.components if skill.kind != "agent" and not skill.model_invocable)
    barred = [skill for skill in skills if not skill.user_invocable]
    if not barred:
        return
    agents = (agent for agent in scope.components if agent.kind == "agent")
    preloaded = {reference.target for agent in agents for reference in field_references(agent)}
    read = {name for other in scope.components for name in _skills_read(other) if name != other.stem}
    message = "With `disable-model-invocation` too, neither Claude nor the user can run this. Remove one."
    for skill in barred:
        if skill not in preloaded and not any(_bad_values(skill, "user-invocable")):
            severity: Severity | None = "info" if skill.stem in read else None
            yield Problem(("user-invocable",), message, severity=severity, file=skill)


def _skills_read(component: Component) -> list[str]:
    return re.findall(r"(?<![\w-])([\w-]++)/SKILL\.md", component.body)


@rule("agent-needs-fork", "error", on="skill command", keys="agent")
def agent_needs_fork(skill: Component, config: Config) -> Iterator[Problem]:
    """`agent` is set on a skill that does not fork.

    The skill runs in the main conversation, with its tools and its model. It is an info where the skill
    likely starts the agent by itself, since its text names it or `allowed-tools` has `Agent`. So it is with
    `user-invocable: false`, which marks knowledge for an agent to preload rather than a task to fork; with
    `AskUserQuestion`, which a fork lacks; and where the key is another program's, as with OpenCode's
    `subtask` or `agent: build`.

    Bad: .claude/skills/survey/SKILL.md
        ---
        description: Maps the code. Use when the user is new to it.
        agent: Explore
        ---
    Good: .claude/skills/survey/SKILL.md
        ---
        description: Maps the code. Use when the user is new to it.
        context: fork
        agent: Explore
        ---
    """
    # A wrong way to ask for a fork has its own finding.
    if "context" not in skill.fields and (
        has_stand_in(skill, "context") or any(skill.fields.get(key) is True for key in ("fork", "background"))
    ):
        return
    if skill.fields["agent"] and skill.fields.get("context") in (None, "inline"):
        document = skill.document
        key = document.key_span(("agent",))
        line = f"context: fork{document.newline}agent"
        fix = None if "context" in skill.fields else edits.replace_text(key, line, "Add `context: fork`")
        message = "`agent` has no effect without `context: fork`, so this runs inline. Add that line."
        name = str(skill.fields["agent"])
        is_started = "-" in name and name in skill.body  # `Plan` and `Explore` are verbs too.
        delegates = any(entry.tool == "Agent" for entry in tool_entries(document, "allowed-tools"))
        is_knowledge = skill.fields.get("user-invocable") is False
        is_foreign = "subtask" in skill.fields or name in _OTHERS_AGENTS
        is_harmless = is_started or delegates or is_knowledge or is_foreign or document.has("AskUserQuestion")
        yield Problem(key, message, fix, "info" if is_harmless else None)


@rule("paths-never-match", "error", on="skill", keys="paths")
def paths_never_match(skill: Component, config: Config) -> Iterator[Problem]:
    """A glob in `paths` can match no file.

    The skill is listed only once a matching file is read, so it never is. Globs take no `./`, and are
    separated by commas, not spaces.

    Bad: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        paths: ./logs/**
        ---
    Good: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        paths: logs/**
        ---
    """
    if not skill.heeds_paths:
        return
    document = skill.document
    for keys, text in strings(document, "paths"):
        for glob in map(str.strip, text.split(",")):
            if glob.startswith("./"):
                better, wrong = glob[2:], "starts with `./`"
            elif _is_several(glob) and not swallowed_comment(skill, "paths"):
                better, wrong = re.sub(r"\s+", ", ", glob), "is separated by spaces, not commas"
            else:
                continue
            fix = edits.replace_in_value(document, keys, glob, better, safe=True)
            message = f"{code(glob)} {wrong}, so it matches no file and never brings up the skill."
            yield Problem(document.find(keys, glob), f"{message} Write {code(better)}.", fix)


def _is_several(glob: str) -> bool:
    """Unlike `My Docs/**`, in which only one word could be a pattern."""
    return sum(bool(re.search(r"\*|\.\w+$", word)) for word in glob.split()) > 1
