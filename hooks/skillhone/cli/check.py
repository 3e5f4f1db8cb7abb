"""Find what Claude Code will get wrong in skills, agents, hooks, settings and plugins."""

import argparse
import json
import os

from skillhone.claude.files import relative
from skillhone.claude.workspace import Workspace
from skillhone.lint.config import load_config
from skillhone.lint.linter import Linter


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", default=["."])
    parser.add_argument("--format", choices=["text", "json"], default="text")


def run(args: argparse.Namespace) -> int:
    cwd = os.getcwd()
    workspace = Workspace(cwd)
    files = workspace.collect(map(os.path.abspath, args.paths))
    findings = Linter(workspace, load_config(cwd)).check(files)
    rows = [
        {
            **f.location._asdict(),
            "path": relative(f.path, cwd),
            "rule": f.rule,
            "severity": f.severity,
            "message": f.message,
        }
        for f in findings
    ]
    print(json.dumps({"findings": rows, "summary": {"files": len(files)}}))
    return int(any(finding.severity == "error" for finding in findings))
