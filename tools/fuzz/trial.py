"""Checks one project, and raises if nodevet does anything but report or refuse."""

from __future__ import annotations

from contextlib import chdir, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from nodevet.core.errors import RunError
from nodevet.engine.checking import run_check
from nodevet.engine.outcome import Outcome
from nodevet.engine.selection import Selection
from nodevet.engine.workspace import Request, Workspace
from nodevet.report import FORMATS, render
from nodevet.report.style import Style
from tools.fuzz.projects import Files


def try_project(files: Files) -> None:
    with TemporaryDirectory() as folder, chdir(folder), suppress(RunError):
        for name, text in files.items():
            with suppress(OSError):  # one name may be both a file and a folder
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_bytes(text.encode())
        workspace = Workspace(Request(["."]))
        _judge(run_check(workspace, Selection(workspace)))


def _judge(outcome: Outcome) -> None:
    for crash in outcome.crashes:
        raise crash.error
    for result in outcome.results:
        given = result.finding
        for span in (result.span, given.span, *(one.span for one in given.related)):
            if not 0 <= span.start <= span.end <= len(span.file.content):
                raise AssertionError(f"{result.rule.id} points outside {span.path}")
    render(FORMATS[len(outcome.results) % len(FORMATS)], outcome, Style(False, "utf-8"))
