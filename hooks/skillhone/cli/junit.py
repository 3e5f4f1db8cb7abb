"""JUnit XML, for the commands that run tests."""

from collections.abc import Iterable
from typing import NamedTuple
from xml.etree import ElementTree

from skillhone.base.escape import for_terminal


class Test(NamedTuple):
    group: str
    name: str
    file: str | None
    kind: str = ""  # "failure", "error" or "skipped". Empty for a pass.
    message: str = ""


def junit(title: str, tests: Iterable[Test]) -> str:
    root = ElementTree.Element("testsuites")
    suite = _add(root, "testsuite", name=title)
    for test in tests:
        case = _add(suite, "testcase", classname=test.group, name=test.name, file=test.file)
        if test.kind:
            _add(case, test.kind, message=test.message)
    for attribute, path in {"tests": "testcase", "failures": "*/failure", "errors": "*/error"}.items():
        suite.set(attribute, str(len(suite.findall(path))))
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(root, encoding="unicode")


def _add(parent: ElementTree.Element, tag: str, **attributes: str | None) -> ElementTree.Element:
    # XML cannot hold control characters or these two, even escaped.
    values = {
        name: for_terminal(value).translate({0xFFFE: "?", 0xFFFF: "?"})
        for name, value in attributes.items()
        if value is not None
    }
    return ElementTree.SubElement(parent, tag, values)
