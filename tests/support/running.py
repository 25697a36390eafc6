"""Runs nodevet in this process, on real files."""

import json
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

from typer.testing import CliRunner

from nodevet.cli.application import app


def write_files(folder, files):
    """Write `{path: text or bytes}`. Text is dedented, and loses a leading line break."""
    for name, content in files.items():
        target = Path(folder, name)
        target.parent.mkdir(parents=True, exist_ok=True)
        is_text = isinstance(content, str)
        target.write_bytes(dedent(content).removeprefix("\n").encode() if is_text else content)


def run(*arguments, stdin=None, env=None):
    return CliRunner().invoke(app, list(arguments), input=stdin, env=env, catch_exceptions=False)


@dataclass
class Report:
    folder: Path
    status: int
    findings: list
    skipped: list
    summary: dict

    def of(self, rule):
        return [finding for finding in self.findings if finding["rule"] == rule]

    def one(self, rule):
        (finding,) = self.of(rule)
        return finding

    def severities(self, rule):
        return [finding["severity"] for finding in self.of(rule)]

    def underlined(self, rule):
        """The text that each finding of a rule points at."""
        return [self._text_of(finding) for finding in self.of(rule)]

    def places(self, rule):
        return [(finding["path"], self._text_of(finding)) for finding in self.of(rule)]

    def graded(self, rule):
        return [(finding["severity"], self._text_of(finding)) for finding in self.of(rule)]

    def _text_of(self, finding):
        lines = (self.folder / finding["path"]).read_text(encoding="utf-8-sig").split("\n")
        return lines[finding["line"] - 1][finding["column"] - 1 : finding["end_column"] - 1]


def check(folder, *arguments):
    """Run `nodevet check` in the working folder, which must be `folder`."""
    done = run("check", "--format", "json", *arguments, env={"NODEVET_DEBUG": "1"})
    assert done.exit_code in (0, 1), done.stderr
    report = json.loads(done.stdout)
    return Report(folder, done.exit_code, report["findings"], report["skipped"], report["summary"])
