"""What must hold for any input. Each function takes a folder in which the input has been written."""

import importlib
import json

from skillhone.base.errors import SkillhoneError
from skillhone.claude.disk.files import parse
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.decisions.policy import Call
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.snapshot import by_scope, snapshot
from skillhone.cli.check.formats import FORMATS, CheckReport
from skillhone.cli.show import text as show_text
from skillhone.cli.show.data import describe
from skillhone.cli.transcript import text as transcript_text
from skillhone.lint.config_search import load_config
from skillhone.lint.fixes import fix_file
from skillhone.lint.linter import Linter
from skillhone.transcripts.markdown import to_markdown
from skillhone.transcripts.page import to_html
from skillhone.transcripts.report import to_json
from support.transcripts import report_on


def lints(root):
    try:
        config = load_config(str(root))._replace(portable=True)
    except SkillhoneError:
        return  # A clear refusal of the config.
    linter = Linter(Workspace(root, excluded=config.exclusion), config)
    findings = linter.check()
    for finding in findings:
        _spans_are_inside(linter.workspace, finding)
    files = linter.workspace.all_files
    report = CheckReport(linter.workspace, [file.kind for file in files], findings)
    report.policies = {policy.name: policy for policy in config.policies}
    _renders(report)
    shown = describe(snapshot(Setup.of(scope), scope, own) for scope, own in by_scope(files).items())
    json.dumps(shown)
    show_text.render(shown).encode()
    for path in sorted({finding.path for finding in findings if finding.fix}):
        for unsafe in (False, True):
            _fixes_settle(linter, path, unsafe)


def decides(root):
    """Each line of the file `calls` is tried as a command, a path and an address."""
    setup = Setup.at(Workspace(root), str(root))
    for line in (root / "calls").read_bytes().decode(errors="replace").splitlines():
        for tool, key in (("Bash", "command"), ("Edit", "file_path"), ("WebFetch", "url")):
            assert setup.decide(Call(tool, {key: line})).reason


def reports(root):
    [transcript] = root.glob("projects/*/*.jsonl")
    try:
        report = report_on(transcript, root / "project")
    except SkillhoneError as error:
        assert "holds no conversation" in str(error)
        return
    json.loads(to_json(report))
    assert to_markdown(report)
    assert to_html(report)
    transcript_text.summary(report).encode()


def _spans_are_inside(workspace, finding):
    spans = [(at.path, at.span) for at in (finding.location, *(at for at, _ in finding.related))]
    spans += [(finding.path, edit.span) for edit in (finding.fix.edits if finding.fix else ())]
    for path, (start, end) in spans:
        text = workspace.files.document(path).text
        assert 0 <= start <= end <= len(text), f"a span of {finding.rule} is outside the text"


def _renders(report):
    report.show_infos = True
    for name in FORMATS:
        output = importlib.import_module(f"skillhone.cli.check.formats.{name}").render(report).encode()
        if name in ("json", "sarif"):
            json.loads(output)


def _fixes_settle(linter, path, unsafe):
    fixed = fix_file(linter, path, unsafe=unsafe)
    if not fixed.findings:
        return
    assert parse(path, fixed.before).fault or not parse(path, fixed.after).fault, "a fix broke the file"
    workspace = Workspace(linter.workspace.root, {path: fixed.after}, linter.workspace.excluded)
    workspace.files.run_bits |= dict.fromkeys(fixed.executables, True)
    again = fix_file(Linter(workspace, linter.config), path, unsafe=unsafe).findings
    assert not again, f"the fix of {again[0].rule} does not settle"
