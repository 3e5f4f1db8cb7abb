"""List the rules, with their usual severity.

Examples:
  skillhone rules
  skillhone rules 'hook-*'
  skillhone rules --format markdown      the full reference, with examples
"""

import argparse
import json
import os

from skillhone.base.errors import SkillhoneError
from skillhone.cli.arguments import add_format
from skillhone.cli.style import paint
from skillhone.lint import rule_docs
from skillhone.lint.config_search import load_config
from skillhone.lint.registry import Rule, rules_matching, why_unknown

_INTRODUCTION = """\
# Rules

<!-- Generated from the rules' docstrings: skillhone rules --format markdown > docs/rules.md -->

`skillhone explain RULE` prints any of these. [Configuration](configuration.md) says how to turn one off or
change its severity. The `portable-*` rules run only when asked for.

| Rule | Severity | Finds |
|---|---|---|"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", default="*", metavar="RULE", help="a name, an id or `prefix-*`")
    add_format(parser.add_argument, _FORMATS)


def run(args: argparse.Namespace) -> int:
    policies = load_config(os.getcwd(), with_baseline=False).policies
    if reason := why_unknown(args.rule, policies):
        raise SkillhoneError(reason)
    print(_FORMATS[args.format](rules_matching(args.rule, policies)))
    return 0


def _text(rules: list[Rule]) -> str:
    width = max(len(rule.name) for rule in rules)
    return "\n".join(
        f"{rule.name:{width}}  {paint(f'{rule.severity:7}', rule.severity)}  {rule_docs.parse(rule).summary}"
        + (f" ({', '.join(rule.aliases)})" if rule.aliases else "")
        for rule in rules
    )


def _json(rules: list[Rule]) -> str:
    rows = [
        {"name": rule.name, "severity": rule.severity, "aliases": rule.aliases, "summary": doc.summary}
        for rule, doc in zip(rules, map(rule_docs.parse, rules), strict=True)
    ]
    return json.dumps({"rules": rows})


def _markdown(rules: list[Rule]) -> str:
    def row(rule: Rule) -> str:
        summary = rule_docs.parse(rule).summary.replace("|", "\\|")
        return f"| [{rule.name}](#{rule.name}) | {rule.severity} | {summary} |"

    sections = [rule_docs.to_markdown(rule, level=2) for rule in rules]
    return "\n".join([_INTRODUCTION, *map(row, rules), "", *sections]).rstrip()


_FORMATS = {"text": _text, "json": _json, "markdown": _markdown}
