"""`nodevet check --fix` and `--diff`."""

from collections.abc import Sequence

from nodevet.cli.outputs import Output, deliver
from nodevet.cli.streams import show, tell
from nodevet.engine.outcome import Outcome
from nodevet.fix.rounds import Repair
from nodevet.fix.saving import refuse_links_out, save
from nodevet.report.escaping import printable
from nodevet.report.fixes import account
from nodevet.report.patch import diff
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
    show(diff(repair, style))
    _tell([*account(repair, is_preview=True), fix_hint(repair.after)])
    return deliver(repair.before, [output for output in outputs if output.file], style)


def _tell(lines: Sequence[str]) -> None:
    tell("".join(f"{printable(line)}\n" for line in lines if line))
