"""A finding's own line, fitted to a terminal, and where to underline it."""

from unicodedata import category, east_asian_width

from nodevet.check.secrecy import safe_lines
from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.report.escaping import printable

_TAB = "    "
_CUT = "..."
_ZERO_WIDTH = ("Mn", "Me")


class Excerpt(NamedTuple):
    text: str
    offset: int  # in terminal cells
    length: int


def excerpt_of(span: Span, width: int, encoding: str) -> Excerpt:
    line = safe_lines(span.file)[span.line - 1].rstrip()
    start = min(span.file.position(span.start)[1] - 1, len(line))
    end = min(start + span.end - span.start, len(line))

    def shown(part: str) -> str:
        return printable(part.replace("\t", _TAB), encoding)

    def fits(left: int, right: int) -> bool:
        marks = len(_CUT) * ((left > 0) + (right < len(line)))
        return right - left <= width and cells(shown(line[left:right])) + marks <= width

    left = 0 if fits(0, end) else max(start - width // 4, 0)
    right = min(len(line), left + width)
    while right > start + 1 and not fits(left, right):
        right -= 1
    head = _CUT if left else ""
    text = head + shown(line[left:right]) + (_CUT if right < len(line) else "")
    before, through = cells(shown(line[left:start])), cells(shown(line[left : min(end, right)]))
    return Excerpt(text, len(head) + before, max(through - before, 1))


def cells(text: str) -> int:
    if text.isascii():
        return len(text)
    visible = (one for one in text if category(one) not in _ZERO_WIDTH)
    return sum(2 if east_asian_width(one) in "WF" else 1 for one in visible)
