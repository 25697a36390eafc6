"""Fixes as a unified diff."""

from collections.abc import Iterator
from difflib import unified_diff

from nodevet.check.secrecy import safe_text
from nodevet.core.patterns import regex
from nodevet.fix.rounds import Change, Repair
from nodevet.fix.splices import stored_text
from nodevet.report.style import ADDED, BOLD, DIM, REMOVED, Style

_LINE = regex(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_COLOURS = {"+": ADDED, "-": REMOVED, "@": DIM}
_LOG_COMMAND = regex(r"^(\s*:):")


def diff(repair: Repair, style: Style) -> str:
    name = repair.before.places.from_working_folder
    return "".join(line for one in repair.changes for line in _diff(one, name(one.path), style))


def _diff(change: Change, name: str, style: Style) -> Iterator[str]:
    old, new = (_LINE.findall(stored_text(data).text) for data in (change.old, change.new))
    for side in ("--- a", "+++ b"):
        yield style.paint(f"{side}/{style.safe(name)}", BOLD) + "\n"
    for line in list(unified_diff(old, new))[2:]:
        sign, text = line[0], line[1:].rstrip("\r\n")
        shown = "\t".join(style.safe(one) for one in safe_text(text).split("\t"))
        shown = _LOG_COMMAND.sub(r"\1\\:", sign + shown)
        yield style.paint(shown, _COLOURS.get(sign, "")) + ("\r\n" if line[-2:] == "\r\n" else "\n")
        if line[-1] not in "\r\n":
            yield "\\ No newline at end of file\n"
