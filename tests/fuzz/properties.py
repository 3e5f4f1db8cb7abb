"""What must hold for any input. Each function takes a folder in which the input has been written."""

import importlib
import json
from contextlib import suppress
from types import SimpleNamespace

from skillhone.base.errors import SkillhoneError
from skillhone.base.output import redact_document
from skillhone.base.redaction import redact
from skillhone.claude.disk.files import parse
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.known.hook_output import PROTOCOLS
from skillhone.claude.setup.comparison import against_nothing, compare
from skillhone.claude.setup.hook_output import interpret
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.snapshot import by_scope, snapshot
from skillhone.cli.check.formats import FORMATS, CheckReport
from skillhone.cli.diff.formats import FORMATS as DIFF_FORMATS
from skillhone.cli.show import text as show_text
from skillhone.cli.show.data import describe
from skillhone.cli.test.formats import FORMATS as TEST_FORMATS
from skillhone.cli.transcript import text as transcript_text
from skillhone.lint import cases
from skillhone.lint.cases import Trial
from skillhone.lint.config_search import load_config
from skillhone.lint.fixes import fix_file
from skillhone.lint.linter import Linter
from skillhone.lint.output_keys import ignored_parts
from skillhone.server.config_completion import complete_config
from skillhone.server.positions import Positions
from skillhone.transcripts.markdown import to_markdown
from skillhone.transcripts.page import to_html
from skillhone.transcripts.report import to_json
from skillhone.trials import report as trial_report
from skillhone.trials import text as trial_text
from skillhone.trials.bench import Bench
from skillhone.trials.testing import judge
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
    """Each line of the file `calls` is tried as it is, and as a command, a path and an address."""
    with Bench(Setup.at(Workspace(root), str(root)), run_hooks=False) as bench:
        for line in _text(root / "calls").splitlines():
            for call in (line, f"Bash({line})", f"Edit({line})", f"WebFetch({line})"):
                with suppress(SkillhoneError):  # A clear refusal of the call.
                    tried = trial_report.describe(bench, Trial(call), str(root))
                    assert tried["reason"]
                    json.dumps(tried)
                    trial_text.render(tried).encode()


def judges(root):
    """Cases that `check` accepts can be judged. No hook is run."""
    lints(root)
    for file in Workspace(root).all_files:
        if file.kind == "cases" and not any(cases.problems_in(file)):
            with Bench(Setup.around(file), run_hooks=False) as bench:
                judged = [judge(bench, case) for case in cases.cases_in(file)]
            for render in TEST_FORMATS.values():
                render(judged).encode()


def interprets(root):
    """The file `output` is what a hook printed."""
    output = _text(root / "output")
    for event in PROTOCOLS:
        for status in (0, 1, 2):
            outcome = interpret(event, status, output, output)
            assert all(ignored.why for ignored in ignored_parts(event, outcome))


def compares(path, before, root):
    """The file at `path` held `before`."""
    path = str(root / path)
    old, new = Workspace(root, {path: before}), Workspace(root)
    for found in (compare(old, new, {path}), compare(new, old, {path}), against_nothing(new, str(root))):
        for render in DIFF_FORMATS.values():
            render(found, False).encode(errors="replace")
    assert not any(part.changes for part in compare(new, Workspace(root), {path})), "it differs from itself"


def redacts(root):
    """JSON stays JSON, and a key is hidden whatever stands around it."""
    text, key = _text(root / "text"), "sk-ant-api03-" + "Zq7x" * 8
    assert key not in redact(f"{text} {key} {text}"), "a key is shown"
    assert list(json.loads(redact_document(json.dumps({"text": text})))) == ["text"]


def completes_config(root):
    lints(root)
    path = str(root / "skillhone.toml")
    text = _text(root / "skillhone.toml")
    positions = Positions(text, "utf-16")
    editor = SimpleNamespace(
        buffers={path: SimpleNamespace(text=text)}, folder_of=lambda _: None, positions=lambda _: positions
    )
    for offset in range(len(text), 0, -(len(text) // 10 + 1)):
        next(complete_config(editor, path, positions.position(offset)), None)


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


def _text(path):
    return path.read_bytes().decode(errors="replace")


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
