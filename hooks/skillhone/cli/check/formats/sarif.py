"""SARIF 2.1.0, for code scanning."""

import json
import os
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from skillhone.cli.check.formats import CheckReport
from skillhone.lint import rule_docs
from skillhone.lint.findings import Finding, Location
from skillhone.lint.registry import Rule, all_rules

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"error": "error", "warning": "warning", "info": "note"}


def render(report: CheckReport) -> str:
    names = sorted({finding.rule for finding in report.shown})
    known = all_rules() | report.policies
    rules = [_rule(known[name]) for name in names]
    notifications = [{"level": "error", "message": _message(report.failure)}] if report.failure else []
    run = {
        "tool": {"driver": {"name": "skillhone", "version": version("skillhone"), "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "originalUriBaseIds": {"%SRCROOT%": {"uri": Path.cwd().as_uri().rstrip("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(report, finding, names.index(finding.rule)) for finding in report.shown],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> dict[str, Any]:
    doc = rule_docs.parse(rule)
    consequence = " ".join(doc.consequence.split())
    return {
        "id": rule.name,
        "shortDescription": {"text": doc.summary},
        "fullDescription": {"text": consequence},
        "help": {"text": f"{doc.summary} {consequence}", "markdown": rule_docs.to_markdown(rule)},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
    }


def _result(report: CheckReport, finding: Finding, rule_index: int) -> dict[str, Any]:
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.severity],
        "message": _message(finding.message),
        "locations": [_location(report, finding.location)],
        "relatedLocations": [
            {"id": number, "message": _message(message), **_location(report, place)}
            for number, (place, message) in enumerate(finding.related)
        ],
    }


def _message(text: str) -> dict[str, str]:
    """In SARIF, `[text](target)` is a link even in plain text, and `{0}` is a placeholder."""
    return {"text": text.replace("](", "] (").replace("{", "{{").replace("}", "}}")}


def _location(report: CheckReport, at: Location) -> dict[str, Any]:
    path = report.path(at.path)
    artifact = (
        {"uri": Path(path).as_uri()}
        if os.path.isabs(path)
        else {"uri": quote(os.fsencode(path)), "uriBaseId": "%SRCROOT%"}
    )
    region = {
        "startLine": at.line,
        "startColumn": at.column,
        "endLine": at.end_line,
        "endColumn": at.end_column,
    }
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}
