"""The literal text of templates: escapes, strip markers and the indentation of `<<-`."""

import re
import sys
from typing import Literal

from nodevet.core.records import NamedTuple
from nodevet.core.text import Text

Style = Literal["quoted", "heredoc", "indented", "file"]

_ESCAPE = re.compile(r"\$\$\{|%%\{")
_QUOTED_ESCAPE = re.compile(r"\$\$\{|%%\{|\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)")
_MEANINGS = {"n": "\n", "r": "\r", "t": "\t"}
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class Tag(NamedTuple):
    """A `${ }` or `%{ }`, by its offsets in the source."""

    start: int
    end: int
    strips_before: bool
    strips_after: bool


def literals_around(
    source: Text, start: int, end: int, tags: list[Tag], style: Style
) -> list[Text]:
    """Return the text before each tag and after the last, as it will be printed."""
    starts = [start, *(tag.end for tag in tags)]
    ends = [*(tag.start for tag in tags), end]
    # HCL takes literal text line by line, and a strip marker reaches only the nearest line.
    stretches = [
        [line.span() for line in _LINE.finditer(source.value, left, right)]
        for left, right in zip(starts, ends, strict=True)
    ]
    for before, tag, after in zip(stretches, tags, stretches[1:], strict=False):
        if tag.strips_before and before:
            left, right = before[-1]
            before[-1] = left, left + len(source.value[left:right].rstrip())
        if tag.strips_after and after:
            left, right = after[0]
            after[0] = right - len(source.value[left:right].lstrip()), right
    if style == "indented":
        _unindent(source.value, stretches)
    escape = _QUOTED_ESCAPE if style == "quoted" else _ESCAPE
    return [
        _joined(source, lines or [(left, left)]).sub(escape, _meaning)
        for left, lines in zip(starts, stretches, strict=True)
    ]


def _unindent(value: str, stretches: list[list[tuple[int, int]]]) -> None:
    indented: list[tuple[list[tuple[int, int]], int]] = []
    least, starts_line = sys.maxsize, True
    for lines in stretches:
        for index, (left, right) in enumerate(lines):
            line = value[left:right]
            if starts_line and (line.strip() or not line.endswith("\n")):
                least = min(least, len(line) - len(line.lstrip()))
                indented.append((lines, index))
            starts_line = line.endswith("\n")
        if starts_line and lines is not stretches[-1]:
            return  # a tag stands in the first column
        starts_line = False
    for lines, index in indented:
        lines[index] = lines[index][0] + least, lines[index][1]


def _joined(source: Text, ranges: list[tuple[int, int]]) -> Text:
    merged = [ranges[0]]
    for left, right in ranges[1:]:
        if merged[-1][1] == left:
            merged[-1] = merged[-1][0], right
        else:
            merged.append((left, right))
    return Text.join([source[left:right] for left, right in merged])


def _meaning(escape: re.Match[str]) -> str:
    written = escape[0]
    if written[0] != "\\":
        return written[1:]
    if len(written) == 2:
        return _MEANINGS.get(written[1], written[1])
    code = int(written[2:], 16)
    return chr(code) if code <= sys.maxunicode and not 0xD800 <= code <= 0xDFFF else "\ufffd"
