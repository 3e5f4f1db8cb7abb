"""Reads and checks a config file. A run without one never imports this."""

import math
import os
import tomllib
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import relative, resolve
from skillhone.base.wording import code, did_you_mean, listed
from skillhone.claude.disk.walk import is_too_costly
from skillhone.lint.config import Config, Override
from skillhone.lint.config_shape import CONFIG, RATES
from skillhone.lint.registry import Rule, nearest, rules_matching, why_unknown
from skillhone.syntax.document import KeyPath
from skillhone.syntax.schema import Mismatch, Shape, mismatches

if TYPE_CHECKING:
    from skillhone.claude.known.prices import Price


@lru_cache(maxsize=16)  # The search for the config asks too, and a pyproject.toml can be long.
def _parsed(content: bytes) -> dict[str, Any]:
    return tomllib.loads(content.decode("utf-8-sig"))


def own_table(path: str, content: bytes) -> Any:
    """skillhone's part of a TOML file, however its keys are spelled. None if it has none."""
    name = relative(path, os.getcwd())
    try:
        table = _parsed(content)
    except UnicodeError as error:
        raise SkillhoneError(f"{name}: it is not UTF-8. Save it as UTF-8.") from error
    except RecursionError as error:
        raise SkillhoneError(f"{name}: it is nested too deeply.") from error
    except ValueError as error:
        raise SkillhoneError(f"{name}: {error}") from error
    # The longer form is accepted in skillhone.toml too, so that it can be pasted from pyproject.toml.
    if isinstance(tool := table.get("tool"), dict) and (len(table) == 1 or path.endswith("pyproject.toml")):
        return tool.get("skillhone")
    return None if path.endswith("pyproject.toml") else table


def parse_config(path: str, content: bytes, defaults: Config) -> Config:
    if (table := own_table(path, content)) is None:
        return defaults
    name = relative(path, os.getcwd())
    table = _hyphenated(CONFIG, table)
    problems = [_explain(mismatch) for mismatch in mismatches(CONFIG, table)] or list(_other_problems(table))
    if problems:
        raise SkillhoneError("\n".join(f"{name}: {problem}" for problem in problems))
    return _settings(table, defaults)


def _settings(table: dict[str, Any], defaults: Config) -> Config:
    everywhere = [{"paths": [], "severity": table["severity"]}] if "severity" in table else []
    policies = _policies(table)
    return defaults._replace(
        policies=policies,
        select=tuple(table.get("select", ())),
        ignore=tuple(table.get("ignore", ())),
        overrides=tuple(_override(part, policies) for part in [*everywhere, *table.get("overrides", ())]),
        exclude=tuple(table.get("exclude", ())),
        include=tuple(table.get("include", ())),
        extra_tools=tuple(table.get("extra-tools", ())),
        portable=table.get("portable", False),
        listing_budget=int(table["listing-budget"]) if "listing-budget" in table else None,
        coverage_threshold=table.get("coverage-threshold"),
        intended_overlaps=tuple((one, other) for one, other in table.get("intended-overlaps", ())),
        prices={model: _price(rates) for model, rates in table.get("prices", {}).items()},
        baseline_path=resolve(defaults.root, table.get("baseline", defaults.baseline_path)),
    )


def _policies(table: dict[str, Any]) -> tuple[Rule, ...]:
    if "policy" not in table:
        return ()
    from skillhone.lint.policies import as_rule

    return tuple(map(as_rule, table["policy"]))


def _override(table: dict[str, Any], policies: tuple[Rule, ...]) -> Override:
    levels = table.get("severity", {}) | dict.fromkeys(table.get("ignore", ()), "off")
    broadest_first = sorted(levels, key=lambda name: (not name.endswith("*"), len(name)))
    return Override(
        tuple(table["paths"]),
        {rule.name: levels[name] for name in broadest_first for rule in rules_matching(name, policies)},
    )


def _price(rates: dict[str, float]) -> "Price":
    from skillhone.claude.known.prices import Price

    base = rates["input"]
    usual = {"cache-read": base * 0.1, "write-5m": base * 1.25, "write-1h": base * 2}
    return Price(*((usual | rates)[name] for name in RATES))


def _hyphenated(shape: Shape, value: Any) -> Any:
    """`extra_tools` is as good as `extra-tools`. The names of models and rules stay as they are."""
    if isinstance(value, dict) and shape.fields:
        renamed = {key.replace("_", "-"): member for key, member in value.items()}
        return {key: _hyphenated(shape.fields.get(key, Shape()), member) for key, member in renamed.items()}
    if isinstance(value, dict) and shape.items:
        return {key: _hyphenated(shape.items, member) for key, member in value.items()}
    if isinstance(value, list) and shape.items:
        return [_hyphenated(shape.items, item) for item in value]
    return value


def _explain(mismatch: Mismatch) -> str:
    kind, keys, shape, _ = mismatch
    if kind == "unknown":
        hint = did_you_mean(nearest(str(keys[-1]), shape.fields))
        return f"there is no setting {_dotted(keys)}." + (
            hint or f" There are {listed(shape.fields, most=20)}."
        )
    if kind == "missing":
        return f"{_dotted(keys)} is missing."
    hint = did_you_mean(nearest(str(mismatch.value), shape.values))
    return f"{_dotted(keys or ('tool', 'skillhone'))} must be {shape.expects}.{hint}"


def _dotted(keys: KeyPath) -> str:
    return code("".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys)[1:])


def _other_problems(table: dict[str, Any]) -> Iterator[str]:
    """What a Shape cannot say."""
    overrides, policies = table.get("overrides", ()), _policies(table)
    if policies:
        from skillhone.lint.policies import problems_in

        yield from problems_in(table["policy"])
    for part in (table, *overrides):
        for key in ("select", "ignore", "severity"):
            for name in part.get(key, ()):
                if reason := why_unknown(
                    name, policies, or_transcript_check=part is table and key == "ignore"
                ):
                    yield f"in `{key}`, {reason}"
    if not all(part["paths"] for part in overrides):
        yield "each of `overrides` needs at least one of `paths`."
    patterns = [*table.get("exclude", ()), *table.get("include", ())]
    patterns += [path for part in (*overrides, *table.get("policy", ())) for path in part.get("paths", ())]
    for pattern in filter(is_too_costly, patterns):
        yield f"the pattern {code(pattern)} is too long or has too many wildcards. Simplify it."
    if any(len(pair) != 2 for pair in table.get("intended-overlaps", ())):
        yield "each of `intended-overlaps` must name two skills."
    if not table.get("coverage-threshold", 0) >= 0:
        yield "`coverage-threshold` must be a number from 0 to 100."
    for model, rates in table.get("prices", {}).items():
        if not all(0 <= rate < math.inf for rate in rates.values()):
            yield f"the prices of {code(model)} must be 0 or more."
