"""Writes a report in each of its formats."""

import os
import re

from skillhone.base.errors import SkillhoneError
from skillhone.base.output import write_report
from skillhone.transcripts.markdown import to_markdown
from skillhone.transcripts.page import to_html
from skillhone.transcripts.report import SessionReport, to_json


def save_report(report: SessionReport, folder: str) -> dict[str, str]:
    """The paths written, under "json", "markdown" and "html". The files are named after the target."""
    stem = os.path.join(folder, re.sub(r"[^\w.-]+", "-", report.target).strip(".-")[:60] or "report")
    paths = {"json": f"{stem}.json", "markdown": f"{stem}-agent-eval.md", "html": f"{stem}-agent-eval.html"}
    _refuse_to_replace_other_json(paths["json"])
    for path, render in zip(paths.values(), (to_json, to_markdown, to_html), strict=True):
        write_report(path, render(report), private=True)
    return paths


def _refuse_to_replace_other_json(path: str) -> None:
    """The target `package` must not cost the user a package.json."""
    if os.path.isfile(path):
        with open(path, "rb") as file:
            if b'"dag_shape"' not in file.read(1 << 16):
                raise SkillhoneError(f"{path} exists and is not a report. Choose another target or folder.")
