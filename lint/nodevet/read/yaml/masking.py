"""Makes YAML with placeholders parse, without losing what was written."""

from collections.abc import Iterator

from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.text import HOLE, Text
from nodevet.read.placeholders import find_placeholders

# Each ASCII character of a placeholder gets a private-use twin, so masking can be undone.
_MASK = {code: 0xF700 + code for code in range(128)}
NOTHING = "\uf780"  # fills the place of a character that is dropped
_UNMASK = {twin: chr(code) for code, twin in _MASK.items()} | {ord(NOTHING): ""}
_BLOCK_HEADER = regex(r"(?:^|\s)[|>][-+0-9]{0,2}\s*(?:#.*)?$")
_ENTRY_PREFIX = regex(r" *(?:- +)*")
MASKED = regex(rf"[\uf700-\uf77f{HOLE}]+")
_ONLY_PLACEHOLDERS = regex(rf"[\uf700-\uf77f{HOLE} \t]+")


class Gap(NamedTuple):
    """Where a line stood that may render any number of entries."""

    offset: int
    column: int


def masked(value: str) -> str:
    """Return a text of the same length in which each placeholder is one plain word."""
    parts: list[str] = []
    done = 0
    for start, end in find_placeholders(value):
        parts += (value[done:start], twin(value[start:end]))
        done = end
    return "".join([*parts, value[done:]])


def twin(value: str) -> str:
    return value.translate(_MASK)


def unmasked(value: str) -> str:
    return value if value.isascii() else value.translate(_UNMASK)


def without_gap_lines(text: Text, mask: str) -> tuple[Text, str, list[Gap]]:
    kept, gaps, edits = [], [], []
    done = removed = 0
    for start, end, column in gap_lines(mask):
        kept.append(mask[done:start])
        edits.append((start, end, ""))
        gaps.append(Gap(start - removed, column))
        done, removed = end, removed + end - start
    return text.spliced(edits), "".join([*kept, mask[done:]]), gaps


def gap_lines(mask: str) -> Iterator[tuple[int, int, int]]:
    """Yield start, end and column of the lines that hold only placeholders, outside blocks."""
    offset = 0
    parent: int | None = None  # the column of the entry whose block scalar we are in
    content: int | None = None
    for line in mask.split("\n"):
        column, is_blank = len(line) - len(line.lstrip(" ")), not line.strip()
        inside = parent is not None and column >= (parent + 1 if content is None else content)
        if not is_blank and not inside and _ONLY_PLACEHOLDERS.fullmatch(line):
            yield offset, offset + len(line) + 1, column
        elif inside and not is_blank:
            content = column if content is None else content
        elif not is_blank:
            parent, content = _block_parent(line), None
        offset += len(line) + 1


def _block_parent(line: str) -> int | None:
    header = _BLOCK_HEADER.search(line)
    prefix = _ENTRY_PREFIX.match(line)
    if header is None or prefix is None or line.lstrip().startswith("#"):
        return None
    is_list_item = header.start() < prefix.end()
    return prefix[0].rfind("-") if is_list_item else prefix.end()
