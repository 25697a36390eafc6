"""How a report looks where it is shown."""

from nodevet.core.findings import Severity
from nodevet.core.records import NamedTuple
from nodevet.report.escaping import printable

BOLD = "1"
DIM = "2"
MARGIN = "1;34"
GOOD = "1;32"
ADDED = "32"
REMOVED = "31"
SEVERITY_COLOURS = {Severity.ERROR: "1;31", Severity.WARNING: "1;33", Severity.NOTE: "1;36"}


class Style(NamedTuple):
    colour: bool = False
    encoding: str = "utf-8"
    width: int = 120
    wrap: bool = False  # sentences, at `width`; a pipe gets each on one line
    fold: bool = True  # long lists of notes and skipped files

    def safe(self, text: str) -> str:
        return printable(text, self.encoding)

    def paint(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.colour and text and code else text
