"""Changes to a file's text, and how they reach its bytes."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache

from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.source import UNDECODABLE, SourceFile, Span
from nodevet.discover.decoding import exact_text, saved_like

_LINE_END = regex(r"\r\n?|\n")


class UnfixableError(Exception):
    """The text is not written in a way that can be edited with confidence."""


class Splice(NamedTuple):
    span: Span
    new: str

    @staticmethod
    def inserting(file: SourceFile, offset: int, new: str) -> Splice:
        return Splice(Span(file, offset, offset), new)

    @property
    def order(self) -> tuple[str, int, int]:
        return self.span.path, self.span.start, self.span.end


def shifted(offset: int, splices: Iterable[Splice]) -> int:
    """Return where a character stands after the splices of its file."""
    growth = 0
    for span, new in splices:
        if span.end <= offset:
            growth += len(new) - (span.end - span.start)
        elif span.start < offset:
            growth -= offset - span.start
    return offset + growth


class StoredText:
    """A file as it is stored. Splices count in its `SourceFile`, where every line end is LF."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        try:
            self.text = exact_text(data)
        except UnicodeError:
            raise UnfixableError from None
        pairs = re.finditer("\r\n", self.text)
        self._pairs = [pair.start() - number for number, pair in enumerate(pairs)]

    def inserted(self, splice: Splice) -> str:
        """Return the new text, with the line end of the line that it goes into."""
        if UNDECODABLE in splice.new:  # copied from a file, whose own byte would be lost
            raise UnfixableError
        start = self._stored(splice.span.start)
        following = _LINE_END.search(self.text, start)
        line_end = following[0] if following else (_LINE_END.findall(self.text) or ["\n"])[-1]
        return splice.new.replace("\n", line_end)

    def spliced(self, splices: Iterable[Splice]) -> bytes:
        parts: list[str] = []
        done = 0
        for splice in sorted(splices, key=lambda one: one.order):
            parts += (self.text[done : self._stored(splice.span.start)], self.inserted(splice))
            done = self._stored(splice.span.end)
        try:
            return saved_like(self._data, "".join([*parts, self.text[done:]]))
        except UnicodeError:
            raise UnfixableError from None

    def _stored(self, offset: int) -> int:
        return offset + bisect_left(self._pairs, offset)


stored_text = lru_cache(maxsize=16)(StoredText)
