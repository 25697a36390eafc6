"""`nodevet check --fix` and `--diff`."""

import os
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress

from nodevet.cli.outputs import Output, deliver
from nodevet.cli.streams import show, tell
from nodevet.engine.outcome import Outcome
from nodevet.fix.rounds import Repair
from nodevet.fix.saving import refuse_links_out, save
from nodevet.report.escaping import printable
from nodevet.report.fixes import account
from nodevet.report.patch import Sink, patch_of
from nodevet.report.style import Style
from nodevet.report.summary import fix_hint


def apply(repair: Repair, outputs: Sequence[Output], style: Style) -> Outcome:
    refuse_links_out(repair.changes, repair.after)
    save(repair.changes, repair.after.places)
    try:
        return deliver(repair.after, outputs, style)
    finally:
        _tell(account(repair, is_preview=False))


def preview(repair: Repair, outputs: Sequence[Output], style: Style) -> Outcome:
    """The diff takes standard output. Reports are those of the tree as it stands."""
    sink = _sink()
    text, caveats = patch_of(repair, style, sink)
    show(text if sink is Sink.TERMINAL else text.encode(errors="surrogateescape"))
    _tell([*account(repair, is_preview=True), fix_hint(repair.after), *caveats])
    return deliver(repair.before, [output for output in outputs if output.file], style)


def _sink() -> Sink:
    with suppress(OSError, AttributeError):  # it may be closed, or no file at all
        if sys.stdout.isatty():
            return Sink.TERMINAL
        if stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode):
            return Sink.FILE
    return Sink.PIPE


def _tell(lines: Sequence[str]) -> None:
    tell("".join(f"{printable(line)}\n" for line in lines if line))
