"""What an eval case sets up before its run: scaffolds, fixtures, transcripts and variables."""

import json
import os
import re
from collections.abc import Callable, Iterator

from skillhone.base.paths import is_inside, relative, resolve
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk import suites
from skillhone.claude.disk.components import File
from skillhone.claude.disk.files import Files
from skillhone.claude.disk.suites import REJECTED, Case
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.registry import rule
from skillhone.lint.suggest import near_miss

_NO_START = "Every run of the case ends in an error, and scores 0."
_OWN_FOLDER = r"""\$\(dirname (?:-- )?"?\$(?:0|\{0\}|\{BASH_SOURCE(?:\[0\])?\})"?\)"""


@rule("suite-bad-path", "error", on="suite")
def suite_bad_path(file: File, config: Config) -> Iterator[Problem]:
    """A case refers to a file or folder that is missing, or that it may not use.

    A scaffold, a transcript or a fixture folder must be inside the case's folder, and a plugin inside the
    plugin. A missing baseline shows only after the run is paid for.

    With: .claude-plugin/plugin.json
        {"name": "notes"}
    With: evals/entry/case.yaml
        schema_version: "1.1"
        name: entry
        context: {scaffold_script: scaffold.sh}
        execution: {prompt: Record that we added CSV export.}
        graders: [{name: facts, type: regex, pattern: CSV}]
    Bad: evals/entry/setup.sh
        echo '# Changelog' > CHANGELOG.md
    Good: evals/entry/scaffold.sh
        echo '# Changelog' > CHANGELOG.md
    """
    if not (case := suites.case_of(file)):
        return
    checks: dict[str, Callable[[Case, str], str | None]] = {
        "plugins": _check_plugin,
        "add_dirs": _check_folder,
        "scaffold_script": _check_file,
        "history_file": _check_transcript,
    }
    found = [
        (path, check(case, path.data)) for key, check in checks.items() for path in suites.texts_in(file, key)
    ]
    for path in filter(None, (grader.text("baseline_file") for grader in suites.graders_in(file))):
        found.append(
            (path, _check_transcript(case, path.data, "The grader fails after the run is paid for."))
        )
    for path, wrong in found:
        if wrong:
            yield Problem(path.at, f"{code(path.data)} {wrong}")
    if file.document is case.main and (
        bad := re.search(r"[][(){}*?!#]", relative(case.folder, case.plugin.root))
    ):
        yield Problem((), f"A folder of the case has {code(bad[0])} in its name. {_NO_START} Rename it.")


@rule("suite-env-name", "error", on="suite")
def suite_env_name(file: File, config: Config) -> Iterator[Problem]:
    """A case sets a variable whose name is not `EVAL_` and capitals.

    Claude Code loads the case, and then refuses to start its runs.

    With: .claude-plugin/plugin.json
        {"name": "notes"}
    Bad: evals/entry/case.yaml
        schema_version: "1.1"
        name: entry
        execution: {prompt: Record that we added CSV export., env: {REGION: eu}}
        graders: [{name: artifact, type: file_exists, path: CHANGELOG.md}]
    Good: evals/entry/case.yaml
        schema_version: "1.1"
        name: entry
        execution: {prompt: Record that we added CSV export., env: {EVAL_REGION: eu}}
        graders: [{name: artifact, type: file_exists, path: CHANGELOG.md}]
    """
    case = suites.case_of(file)
    env = case and case.setting("env")
    if env and env.document is file.document and isinstance(env.data, dict):
        for name in env.data:
            if not re.fullmatch(r"EVAL_[A-Z0-9_]*", name):
                message = f"A case may set only names such as `EVAL_REGION`, not {code(name)}. {_NO_START}"
                yield Problem(file.document.key_span((*env.at, name)), message)


@rule("suite-scaffold", "error", on="suite")
def suite_scaffold(file: File, config: Config) -> Iterator[Problem]:
    """A case's scaffold script cannot do its job.

    Claude Code runs it with bash, whatever its first line says, in the run's empty workspace. So it needs
    LF line ends, and must reach its fixtures through its own path.

    With: .claude-plugin/plugin.json
        {"name": "notes"}
    With: evals/entry/case.yaml
        schema_version: "1.1"
        name: entry
        context: {scaffold_script: scaffold.sh}
        execution: {prompt: Record that we added CSV export.}
        graders: [{name: facts, type: regex, pattern: CSV}]
    With: evals/entry/fixtures/changes.txt
        Added CSV export.
    Bad: evals/entry/scaffold.sh
        cp fixtures/changes.txt .
    Good: evals/entry/scaffold.sh
        cp "$(dirname "$0")/fixtures/changes.txt" .
    """
    files = file.scope.workspace.files
    for script in suites.texts_in(file, "scaffold_script"):
        path = resolve(file.folder, script.data)
        for wrong in _check_script(files, path, _read(files, path)):
            yield Problem(script.at, f"{code(script.data)} {wrong}")


@rule("suite-unused-setup", "warning", on="suite")
def suite_unused_setup(file: File, config: Config) -> Iterator[Problem]:
    """A case has a `scaffold.sh` or a `fixtures` folder that nothing uses.

    Neither has any effect by being there, so the run starts in an empty workspace.

    With: .claude-plugin/plugin.json
        {"name": "notes"}
    With: evals/entry/scaffold.sh
        echo '# Changelog' > CHANGELOG.md
    Bad: evals/entry/case.yaml
        schema_version: "1.1"
        name: entry
        execution: {prompt: Record that we added CSV export.}
        graders: [{name: facts, type: regex, pattern: CSV}]
    Good: evals/entry/case.yaml
        schema_version: "1.1"
        name: entry
        context: {scaffold_script: scaffold.sh}
        execution: {prompt: Record that we added CSV export.}
        graders: [{name: facts, type: regex, pattern: CSV}]
    """
    case = suites.case_of(file)
    if (
        not case
        or file.document is not case.main
        or any("scaffold" in document.text for document in case.documents[:2])
    ):
        return
    listed = file.scope.workspace.files.folder(case.folder)
    is_named = case.setting("add_dirs") or any(
        "fixtures/" in document.text for document in case.documents[1:]
    )
    advice = "Give case.yaml a `context` with"
    if "scaffold.sh" in listed.files:
        yield Problem((), f"`scaffold.sh` never runs. {advice} `scaffold_script: scaffold.sh`.")
    elif "fixtures" in listed.folders and not is_named and not case.setting("history_file"):
        yield Problem((), f"The run never gets `fixtures`. {advice} a `scaffold_script` or `add_dirs`.")


def _check_plugin(case: Case, path: str) -> str | None:
    target = resolve(case.folder, path)
    if not case.plugin.workspace.files.exists(target):
        return f"does not exist. {REJECTED} The path starts from the case's folder."
    if not is_inside(target, case.plugin.root):
        return f"is outside the plugin. When the run's target is the plugin, {REJECTED}"
    return f"is the case's own folder. {_NO_START}" if target == case.folder else None


def _check_folder(case: Case, path: str) -> str | None:
    target = resolve(case.folder, path)
    if target in (case.folder, os.path.join(case.folder, "graders")):
        return f"would show the run its graders. {_NO_START} Name a folder of fixtures."
    if not _escapes(path) and case.plugin.workspace.files.is_folder(target):
        return None
    return _check_file(case, path, _NO_START) or f"is not a folder. {_NO_START}"


def _check_file(case: Case, path: str, consequence: str = _NO_START) -> str | None:
    files, target = case.plugin.workspace.files, resolve(case.folder, path)
    if _escapes(path):
        return f"is not inside the case's folder. {consequence}"
    if files.is_file(target):
        return None
    listed = files.folder(os.path.dirname(target))
    meant = near_miss(os.path.basename(target), [*listed.files, *listed.folders])
    return f"is not a file in the case's folder. {consequence}{did_you_mean(meant)}"


def _check_transcript(case: Case, path: str, consequence: str = _NO_START) -> str | None:
    if wrong := _check_file(case, path, consequence):
        return wrong
    first_line = _read(case.plugin.workspace.files, resolve(case.folder, path)).strip().partition("\n")[0]
    try:
        json.loads(first_line.removeprefix("\ufeff") or "{}")
    except (ValueError, RecursionError):
        return f"is not a transcript in JSON Lines. {consequence}"
    return None


def _check_script(files: Files, path: str, text: str) -> Iterator[str]:
    if re.match(r"#!.{0,80}\b(python|node|ruby|perl|deno|bun|pwsh)", text):
        yield f"is run with bash, whatever its `#!` line says. {_NO_START} Start it from a bash script."
        return
    if "\r\n" in text and not files.tree.got_crlf_from_git(path):
        yield "has CRLF line ends, which bash reads as part of each command. Save it with LF."
    folder = os.path.dirname(path)
    commands = re.sub(r"(?m)^[ \t]*+#.*", "", text)
    aliases = re.findall(rf'''(?m)^(\w++)="?(?:{_OWN_FOLDER}|\$\(cd "{_OWN_FOLDER}" && pwd\))"?$''', commands)
    own_folder = "|".join([_OWN_FOLDER, *(rf"\$\{{?{alias}\}}?" for alias in aliases[:3])])
    # Only whole paths, with no variable or wildcard in them.
    for name in dict.fromkeys(re.findall(rf"""(?:{own_folder})"?/([\w./-]++)(?="?(?:[\s;]|$))""", commands)):
        if not files.exists(resolve(folder, name)):
            yield f"uses {code(name)}, which is not beside it. The run does not get that fixture."
    copy = re.search(r"""(?m)^[ \t]*+cp (?:-\w++ )*+["']?(?:\./)?(fixtures\b[\w./-]*+)""", commands)
    if copy and not re.search(r"\b(cd|pushd|mkdir|cp)\b", commands[: copy.start()]):
        yield (
            f"copies {code(copy[1])} from the run's workspace, which starts empty. "
            f'Write `"$(dirname "$0")"/{copy[1][:60]}`.'
        )


def _escapes(path: str) -> bool:
    return os.path.isabs(path) or ".." in re.split(r"[/\\]", path)


def _read(files: Files, path: str) -> str:
    try:
        return files.read(path)
    except (OSError, ValueError):
        return ""
