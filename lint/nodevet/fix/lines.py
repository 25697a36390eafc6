"""The lines of a file around a located text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from nodevet.core.records import NamedTuple
from nodevet.core.source import SourceFile, Span
from nodevet.core.text import Text
from nodevet.fix.splices import Splice, UnfixableError
from nodevet.read.placeholders import find_placeholders


class Line(NamedTuple):
    file: SourceFile
    number: int

    @staticmethod
    def of(span: Span) -> Line:
        return Line(span.file, span.line)

    @property
    def text(self) -> str:
        return self.file.line(self.number)

    @property
    def start(self) -> int:
        return self.file.line_starts[self.number - 1]

    @property
    def end(self) -> int:
        """The offset of its line end."""
        return self.start + len(self.text)

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())

    @property
    def is_blank(self) -> bool:
        return not self.text.strip()

    @property
    def is_comment(self) -> bool:
        return self.text.lstrip().startswith("#")

    @property
    def may_be_directive(self) -> bool:
        """Whether a template's condition may begin or end here."""
        return any(start == 0 for start, _ in find_placeholders(self.text.lstrip()))

    def above(self) -> Iterator[Line]:
        """The nearest first."""
        return (Line(self.file, number) for number in range(self.number - 1, 0, -1))

    def below(self) -> Iterator[Line]:
        last = len(self.file.line_starts)
        return (Line(self.file, number) for number in range(self.number + 1, last + 1))

    def preceded_by(self, lines: Iterable[str]) -> Splice:
        if previous := next(self.above(), None):
            return previous.followed_by(lines)
        return Splice.inserting(self.file, 0, "".join(f"{line}\n" for line in lines))

    def followed_by(self, lines: Iterable[str]) -> Splice:
        return Splice.inserting(self.file, self.end, "".join(f"\n{line}" for line in lines))

    def removed_through(self, last: Line) -> Splice:
        """The line end before them goes too, so a file that ends without one still does."""
        if self.start:
            return Splice(Span(self.file, self.start - 1, last.end), "")
        return Splice(Span(self.file, 0, min(last.end + 1, len(self.file.content))), "")


def nearest_code(lines: Iterator[Line]) -> Line | None:
    return next((one for one in lines if not (one.is_blank or one.is_comment)), None)


def before(span: Span) -> str:
    """What stands before it on its line."""
    return span.file.content[Line.of(span).start : span.start]


def after(span: Span) -> str:
    return span.file.content[span.end : Line.of(span._replace(start=span.end)).end]


def editable(text: Text) -> Span:
    """Return where a text stands, if it is written out there and is no part of a placeholder."""
    if not text.value or not text.verbatim:
        raise UnfixableError
    span = text.span()
    line = Line.of(span)
    column = span.start - line.start
    if any(start < column < end for start, end in find_placeholders(line.text)):
        raise UnfixableError
    return span
