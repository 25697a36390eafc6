"""Small projects, each with the right answer. They are model-labelled.

A `.case` file has header lines, then the project's files, each after a `-- path --` line.

    why: what a user did, and what is right
    args: --kubernetes-version 1.33        added to `nodevet check`
    was: FILE | text | older text          Git's HEAD has the older text, in which \\n ends a line
    find: RULE@SEVERITY FILE | text        a finding starts on the line of FILE that holds the text
    near: ...                              like `find`, but a related place will do
    none: ...                              no such finding

RULE may be `*`, and all that follows it may be left out.
"""

import re
import shlex
from pathlib import Path

import pytest

from tests.support.repositories import commit

CASES = {path.stem: path for path in sorted(Path(__file__).parent.rglob("*.case"))}


def matching(findings, expectation, files, is_near):
    head, _, text = expectation.partition(" | ")
    selector, _, path = head.partition(" ")
    rule, _, severity = selector.partition("@")
    line = None
    if text:
        (line,) = [n for n, one in enumerate(files[path].split("\n"), 1) if text in one]
    assert not path or path in files
    return [
        finding
        for finding in findings
        if rule in ("*", finding["rule"]) and severity in ("", finding["severity"])
        for place in (finding, *(finding["related"] if is_near else ()))
        if path in ("", place["path"]) and line in (None, place["line"])
    ]


@pytest.mark.parametrize("name", CASES)
def test_a_project_gets_its_answer(project, lint, name):
    header, *rest = re.split(r"(?m)^-- (\S.*?) --\n", CASES[name].read_text(encoding="utf-8"))
    files = dict(zip(rest[::2], rest[1::2], strict=True))
    lines = [line.split(": ", 1) for line in header.splitlines() if line]
    arguments = [word for key, value in lines if key == "args" for word in shlex.split(value)]
    for edit in (value for key, value in lines if key == "was"):
        path, now, before = edit.replace("\\n", "\n").split(" | ")
        assert files[path].count(now) == 1
        commit(project, files | {path: files[path].replace(now, before)})
    report = lint({path: text.encode() for path, text in files.items()}, *arguments)
    expectations = [(key, value) for key, value in lines if key not in ("why", "args", "was")]
    assert expectations
    for key, value in expectations:
        found = matching(report.findings, value, files, is_near=key == "near")
        assert bool(found) == {"find": True, "near": True, "none": False}[key], (key, value, report)
