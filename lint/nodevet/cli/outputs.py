"""Where each format of one scan goes."""

import os
from collections.abc import Sequence
from pathlib import Path

from nodevet.cli.flags import one_of
from nodevet.cli.streams import show, tell
from nodevet.core.errors import RunError
from nodevet.core.records import NamedTuple
from nodevet.discover import names
from nodevet.engine.outcome import Outcome
from nodevet.engine.writing import write_file
from nodevet.report import FORMATS, render
from nodevet.report.style import Style
from nodevet.report.summary import summary

_STDOUT_NAMES = ("-", "/dev/stdout")


class Output(NamedTuple):
    format: str
    file: str | None  # None: standard output


def outputs_of(formats: Sequence[str], files: Sequence[str]) -> list[Output]:
    """Read `--format NAME[=FILE]`. Each `--output` goes to the next format without a file."""
    spare = list(files)
    outputs: dict[Output, None] = {}
    for written in formats or ["text"]:
        name, has_file, file = written.partition("=")
        if not has_file:
            file = spare.pop(0) if spare else "-"
        if not os.path.basename(file) or (file not in _STDOUT_NAMES and os.path.isdir(file)):
            raise RunError(f"the {name} report needs a file, which `{file}` is not")
        if names.is_source(file) and os.path.isfile(file):  # as in `--output *.yaml`
            raise RunError(f"the {name} report is not written over `{file}`, which may be a source")
        target = None if file in _STDOUT_NAMES else os.path.normpath(file)
        outputs[Output(one_of("format", name, FORMATS), target)] = None
    if spare:
        raise RunError(f"`--output {spare[0]}` has no `--format` of its own")
    if len({file and os.path.abspath(file) for _, file in outputs}) < len(outputs):
        raise RunError("two formats go to one place; give each a file: `--format sarif=out.sarif`")
    return list(outputs)


def deliver(outcome: Outcome, outputs: Sequence[Output], style: Style) -> Outcome:
    """Standard output comes first, so that the findings are seen even if a file fails."""
    for format, file in sorted(outputs, key=lambda output: output.file is not None):
        if file is None:
            show(render(format, outcome, style), as_utf8=format != "text")
        else:
            report = render(format, outcome, Style(fold=False))
            write_file(Path(file), report.encode(), outcome.places)
    if all(output.file for output in outputs):
        tell(f"{summary(outcome)}\n")
    return outcome
