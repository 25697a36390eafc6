"""The structure that indentation and brackets show in YAML, JSON, HCL and their like."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from nodevet.core.patterns import regex
from nodevet.read.redaction.literals import Range

_MARGIN = regex(r"[ \t]*+(?:- ++)*+")
_BRACKET = regex(r""""(?:[^"\\\n]|\\.)*+"|[\[\]{}]""")
_BRACE = regex("[{}]")
_FURTHEST_LINES = 200
_FURTHEST = 2000  # characters of one line; a minified file has only one
_LONGEST_GROUP = 20_000


class Outline:
    def __init__(self, text: str) -> None:
        self.text = text

    def line_end(self, offset: int) -> int:
        return self._starts[self._number(offset) + 1] - 1

    def lead(self, offset: int) -> str:
        """Return what stands before an offset on its line."""
        return self.text[max(self._starts[self._number(offset)], offset - _FURTHEST) : offset]

    def end_of_block(self, offset: int, *, with_items: bool = False) -> int:
        """Return the end of this line and of the deeper ones. A list's items need be no deeper."""
        last = self._number(offset)
        column = self._margin(last)[1]
        for number in self._filled(range(last + 1, len(self._lines))):
            indent, inner = self._margin(number)
            if (inner if with_items and indent == column else indent) <= column:
                break
            last = number
        return self._starts[last + 1] - 1

    def end_of_group(self, offset: int) -> int:
        """Return the end of the brackets that open here."""
        depth = 0
        for token in _BRACKET.finditer(self.text, offset, offset + _LONGEST_GROUP):
            depth += (token[0] in "[{") - (token[0] in "]}")
            if not depth:
                return token.end()
        return self.end_of_block(offset)

    def heredoc(self, offset: int, delimiter: str) -> Range:
        first = last = self._number(offset) + 1
        while last < len(self._lines) and self._lines[last].strip().rstrip(")") != delimiter:
            last += 1
        end = self._starts[last] - 1
        return min(self._starts[first], end), end

    def surroundings(self, offset: int) -> tuple[str, list[str]]:
        """Return what opens the map that an entry is in, and the lines of that map's entries."""
        lead = self.lead(offset)
        if (brace := _open_brace(lead)) is not None:
            start = offset - len(lead) + brace
            end = min(self.end_of_group(start), offset + _FURTHEST)
            return lead[:brace], self.text[start + 1 : end].split(",")
        own = self._number(offset)
        column = self._margin(own)[1]
        parent, numbers = "", []
        for number in self._filled(range(own, max(own - _FURTHEST_LINES, -1), -1)):
            indent, inner = self._margin(number)
            if inner < column or self._lines[number].startswith("---"):
                parent = self._lines[number][:_FURTHEST]
                break
            numbers.append(number)
            if indent < column:
                break
        for number in self._filled(range(own + 1, min(own + _FURTHEST_LINES, len(self._lines)))):
            if self._margin(number)[0] < column or self._lines[number].startswith("---"):
                break
            numbers.append(number)
        level = (self._lines[one] for one in numbers if self._margin(one)[1] == column)
        return parent, [line[column:_FURTHEST] for line in level]

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        return [*accumulate((len(line) + 1 for line in self._lines), initial=0)]

    def _number(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def _filled(self, numbers: range) -> Iterator[int]:
        """Blank lines, comments and template directives end no block."""
        heads = ((number, self._lines[number].lstrip()[:2]) for number in numbers)
        return (number for number, head in heads if head[:1] not in ("", "#") and head != "{{")

    def _margin(self, number: int) -> tuple[int, int]:
        """Return a line's indentation, without and with the dashes of a list."""
        margin = next(_MARGIN.finditer(self._lines[number]))[0]
        return len(margin) - len(margin.lstrip()), len(margin)


def _open_brace(lead: str) -> int | None:
    opened = []
    for brace in _BRACE.finditer(lead):
        if brace[0] == "{":
            opened.append(brace.start())
        elif opened:
            opened.pop()
    return opened[-1] if opened else None
