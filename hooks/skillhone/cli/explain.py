"""Explain a rule: what Claude Code does with such a file, with a bad and a good example.

Examples:
  skillhone explain evals-missing
  skillhone explain S12                  every rule that has this id
"""

import argparse
import os
import textwrap

from skillhone.base.errors import SkillhoneError
from skillhone.cli.style import paint
from skillhone.lint import rule_docs
from skillhone.lint.config_search import load_config
from skillhone.lint.registry import Rule, rules_matching, why_unknown

_STYLES = {"With": "bold", "Bad": "error", "Good": "good"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", metavar="RULE", help="a name, an id or `prefix-*`")


def run(args: argparse.Namespace) -> int:
    policies = load_config(os.getcwd(), with_baseline=False).policies
    if reason := why_unknown(args.rule, policies):
        raise SkillhoneError(reason)
    print("\n\n\n".join(map(_explanation, rules_matching(args.rule, policies))))
    return 0


def _explanation(rule: Rule) -> str:
    doc = rule_docs.parse(rule)
    labels = ", ".join([paint(rule.severity, rule.severity), *rule.aliases])
    examples = [
        f"{paint(file.role, _STYLES[file.role])}: {file.path}{file.note}\n"
        + textwrap.indent(file.text, "    ")
        for file in doc.files
    ]
    parts = [f"{paint(rule.name, 'bold')} ({labels})", doc.summary, doc.consequence, *examples]
    return "\n\n".join(part.rstrip() for part in parts)
