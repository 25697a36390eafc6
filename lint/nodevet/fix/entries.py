"""Where the entries of a YAML map stand in their file, and room for one more."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from itertools import takewhile

from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.core.values import Mapping, Plain, Value
from nodevet.fix.lines import Line, before, editable, nearest_code
from nodevet.fix.scalars import spelt
from nodevet.fix.splices import Splice, UnfixableError
from nodevet.read.yaml.scalars import YamlScalar

_USUAL_STEP = 2


class Entry(NamedTuple):
    """An entry of a block map."""

    key: Span
    column: int
    last: Line

    @staticmethod
    def of(value: Value) -> Entry:
        key = written_key(value)
        opening = before(key)
        if opening.strip(" -"):
            raise UnfixableError
        line = last = Line.of(key)
        for other in takewhile(lambda one: _continues(one, len(opening)), line.below()):
            if not other.is_blank and (not other.is_comment or other.indent > len(opening)):
                last = other
        return Entry(key, len(opening), last)

    @property
    def line(self) -> Line:
        return Line.of(self.key)

    @property
    def opens_item(self) -> bool:
        return self.line.indent < self.column

    @property
    def is_alone(self) -> bool:
        """Whether it is all that its file writes in its map. A patch may add more."""
        sides = (self.line.above(), self.last.below())
        return all(not (one := nearest_code(a)) or one.indent < self.column for a in sides)

    @property
    def first(self) -> Line:
        """The first of the comments directly above it, or else its own line."""
        above = takewhile(lambda a: a.is_comment and a.indent == self.column, self.line.above())
        return [self.line, *above][-1]

    def lines(self) -> list[str]:
        """With its comments, and without its indentation."""
        text = self.key.file.content[self.first.start : self.last.end]
        lines, column = text.split("\n"), self.column
        return [line.lstrip() if line[:column].strip() else line[column:] for line in lines]


class Room(NamedTuple):
    """A map that is written out in a file, and the keys that it lacks on the way to a value."""

    mapping: Mapping
    keys: Sequence[str]

    @staticmethod
    def at(root: Value, path: Sequence[str | int]) -> Room:
        for depth, name in enumerate(path):
            if isinstance(name, int):
                root = root.items[name]
            elif not isinstance(root, Mapping) or root.open:
                break
            elif name in root.entries:
                root = root.entries[name]
            else:
                return Room(root, [str(one) for one in path[depth:]])
        raise UnfixableError

    @property
    def step(self) -> int:
        """How far its file indents."""
        key = self.mapping.key
        step = len(before(self._start)) - len(before(key.span)) if key else 0
        return step if step > 0 else _USUAL_STEP

    def with_value(self, value: Plain) -> Splice:
        if is_flow(self.mapping):
            return self._in_flow(value)
        return self.with_lines([f"{self.keys[-1]}: {spelt(value)}"])

    def with_lines(self, lines: Sequence[str]) -> Splice:
        """`lines` are the entry of the last key. They go below the leading one-line entries."""
        entries = self._leading_entries()
        first = next(entries)
        step, margin = " " * self.step, " " * first.column
        parents = [f"{step * depth}{key}:" for depth, key in enumerate(self.keys[:-1])]
        inner = (line and step * len(parents) + line for line in lines)
        block = [line and margin + line for line in (*parents, *inner)]
        if first.last != first.line and not first.opens_item:
            return first.first.preceded_by(block)
        short = takewhile(lambda one: one.last == one.line, entries)
        return [first, *short][-1].last.followed_by(block)

    @property
    def _start(self) -> Span:
        return editable(self.mapping.source[self.mapping.start : self.mapping.start + 1])

    def _leading_entries(self) -> Iterator[Entry]:
        own = [one for one in self.mapping.entries.values() if is_written_in(self.mapping, one)]
        if not own:
            raise UnfixableError
        for value in sorted(own, key=lambda one: one.key.start if one.key else 0):
            entry = Entry.of(value)
            if _has_directives(entry):
                raise UnfixableError
            yield entry

    def _in_flow(self, value: Plain) -> Splice:
        brace = self._start
        first = next(iter(self.mapping.entries.values()), None)
        key = written_key(first) if first else brace._replace(start=brace.end)
        for name in reversed(self.keys[1:]):
            value = {name: value}
        spell = spelt if first and not key.written.startswith('"') else json.dumps
        name, written = spell(self.keys[0]), spell(value)
        gap = brace.file.content[brace.end : key.start]
        if gap.strip() or key.file is not brace.file or key.start < brace.end:
            raise UnfixableError
        separator = f",{gap or ' '}" if first else ""
        return Splice.inserting(brace.file, key.start, f"{name}: {written}{separator}")


def is_flow(mapping: Value) -> bool:
    return mapping.source.value.startswith("{", mapping.start)


def written_key(value: Value) -> Span:
    """Return where a key stands, if its file has it as YAML and nothing computed that YAML."""
    key = value.key
    if not isinstance(key, YamlScalar):
        raise UnfixableError
    span = editable(key.source[key.start : key.end + 1])
    return span._replace(end=span.end - 1)


def is_written_in(mapping: Value, value: Value) -> bool:
    """A patch or a merge key adds entries that stand elsewhere."""
    key = value.key
    return bool(key and key.source is mapping.source and mapping.start <= key.start < mapping.end)


def _continues(line: Line, column: int) -> bool:
    """A list may stand at the same depth as its key."""
    if line.is_blank or line.is_comment or line.indent > column:
        return True
    return line.indent == column and line.text.split()[0] == "-"


def _has_directives(entry: Entry) -> bool:
    """Whether a template's condition may begin or end right beside it."""
    beside = (next(entry.first.above(), None), next(entry.last.below(), None))
    return any(line.may_be_directive for line in beside if line)
