"""The structure that indentation and brackets show in YAML, JSON, HCL and their like."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from nodevet.core.groups import grouped
from nodevet.core.patterns import regex
from nodevet.read.redaction.literals import Range

_MARGIN = regex(r"[ \t]*+(?:- ++)*+")
_BRACKET = regex(r""""(?:[^"\\\n]|\\.)*+"|[\[\]{}]""")
_ANCHOR = regex(r"&([\w-]+)")
_BRACE = regex("[{}]")
_MOST_ENTRIES = 20
_FURTHEST = 2000  # characters of one line; a minified file has only one
_LONGEST_GROUP = 20_000

_Map = tuple[str, list[str]]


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
        """Return its body. Without its last line, that is only the first."""
        first = self._number(offset) + 1
        closers = self._lone_words.get(delimiter, [])
        at = bisect_left(closers, first)
        last = closers[at] if at < len(closers) else min(first + 1, len(self._lines))
        end = self._starts[last] - 1
        return min(self._starts[first], end), end

    def surroundings(self, offset: int) -> _Map:
        """Return what opens the map that an entry is in, and the lines of that map's entries."""
        lead = self.lead(offset)
        if (brace := _open_brace(lead)) is not None:
            start = offset - len(lead) + brace
            end = min(self.end_of_group(start), offset + _FURTHEST)
            return lead[:brace], self.text[start + 1 : end].split(",")
        parent, entries = self._maps.get(self._number(offset), ("", []))
        return parent, entries[:_MOST_ENTRIES]

    @cached_property
    def anchors(self) -> set[str]:
        return set(_ANCHOR.findall(self.text))

    @cached_property
    def _maps(self) -> dict[int, _Map]:
        """By line, the map that it is an entry of."""
        maps: dict[int, _Map] = {}
        nested: list[tuple[int, _Map]] = []
        for number in self._filled(range(len(self._lines))):
            line, (indent, column) = self._lines[number], self._margin(number)
            while nested and (nested[-1][0] > indent or line.startswith("---")):
                nested.pop()
            if not nested or nested[-1][0] < column:
                above = nested[-1][1][1][-1] if nested and indent == column else ""
                nested.append((column, (above, [])))
            maps[number] = nested[-1][1]
            maps[number][1].append(line[column:_FURTHEST])
        return maps

    @cached_property
    def _lone_words(self) -> dict[str, list[int]]:
        return grouped(range(len(self._lines)), lambda n: self._lines[n].strip().rstrip(")"))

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
