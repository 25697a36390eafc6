"""The located tree that comes out of every reader.

Navigation never fails: `node.get("a", "b")` gives `Absent` where a key is certainly missing and
`Unknown` where it may be out of sight. So `.absent` is safe to report on, and `.string`,
`.integer` and `.boolean` are None unless the value is known and of that type.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from collections.abc import Sequence as ReadOnlyList
from copy import copy
from typing import Self, TypeAlias

from nodevet.core.source import Span
from nodevet.core.text import HOLE, Text

Primitive: TypeAlias = str | int | float | bool | None
Plain: TypeAlias = "Primitive | list[Plain] | dict[str, Plain]"


class Value:
    """A value and where it stands: `source[start:end]`. Nodes are shared, so never change one."""

    __slots__ = ("end", "key", "source", "start")

    unknown = False
    absent = False  # whether it is certainly missing or null
    open = False  # whether it is a list or map that may hold more than is visible
    string: str | None = None
    items: ReadOnlyList[Value] = ()  # the visible items of a list; nothing for any other value

    def __init__(self, source: Text, start: int = 0, end: int | None = None) -> None:
        self.source = source
        self.start = start
        self.end = len(source.value) if end is None else end
        self.key: Value | None = None  # the mapping key that it is written under

    @property
    def span(self) -> Span:
        return self.source.span(self.start, self.end)

    @property
    def key_span(self) -> Span:
        return (self.key or self).span

    @property
    def place(self) -> Text:
        """The characters that it is written with, quotes included."""
        return self.source[self.start : self.end]

    @property
    def hole(self) -> Text:
        """An unknown stretch of text that stands where it does."""
        return self.place.becomes(HOLE)

    def under(self, key: Value | None) -> Self:
        """Return the same value, written under another key."""
        moved = copy(self)
        moved.key = key
        return moved

    @property
    def present(self) -> bool:
        """Whether something is written here, be it a placeholder."""
        return not self.absent

    @property
    def known(self) -> bool:
        """Whether nothing in it, at any depth, is unknown or may be out of sight."""
        return not self.unknown

    @property
    def text(self) -> Text | None:
        """A scalar's characters, placeholders included."""
        return None

    @property
    def integer(self) -> int | None:
        return None

    @property
    def boolean(self) -> bool | None:
        return None

    @property
    def children(self) -> Collection[Value]:
        """The visible items of a list, or values of a map."""
        return self.items

    def pairs(self) -> Iterable[tuple[str, Value]]:
        """The entries of a mapping that have known keys; nothing for any other value."""
        return ()

    def get(self, *path: str) -> Value:
        node = self
        for name in path:
            node = (isinstance(node, Mapping) and node.entries.get(name)) or node._missing()
        return node

    def walk(self) -> Iterator[Value]:
        """Yield this value and all inside it, in written order."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            if children := node.children:
                pending += reversed(list(children))

    def plain(self) -> Plain:
        """Return it as JSON data, with None for what is unknown."""
        return None

    def _missing(self) -> Value:
        """Return what stands for a key that it does not show."""
        place = self.key or self
        kind = Unseen if self.open and isinstance(self, Mapping) else Absent
        return kind(place.source, place.start, place.end)


class Absent(Value):
    """A key that is certainly not there. It stands at the nearest key above it."""

    __slots__ = ()

    absent = True

    def _missing(self) -> Value:
        return self


class Unknown(Value):
    """A value that holds a placeholder, or that is computed from something out of sight."""

    __slots__ = ("written",)

    unknown = True

    def __init__(
        self, source: Text, start: int = 0, end: int | None = None, written: Scalar | None = None
    ) -> None:
        super().__init__(source, start, end)
        self.written = written  # the string with its placeholders, such as `al2023@${RELEASE}`

    @staticmethod
    def holding(written: Scalar) -> Unknown:
        unknown = Unknown(written.source, written.start, written.end, written)
        unknown.key = written.key
        return unknown

    @property
    def text(self) -> Text | None:
        return None if self.written is None else self.written.text

    def _missing(self) -> Value:
        return Unseen(self.source, self.start, self.end)


class Unseen(Unknown):
    """A key that is not visible, in a mapping that may hold more than is visible."""

    __slots__ = ()

    present = False


class Scalar(Value):
    __slots__ = ("absent", "string", "value")

    style = ""  # in YAML, its quote or block indicator

    def __init__(
        self, value: Primitive, source: Text, start: int = 0, end: int | None = None
    ) -> None:
        super().__init__(source, start, end)
        self.value = value
        self.absent = value is None
        self.string = value if isinstance(value, str) else None

    @staticmethod
    def of(text: Text) -> Scalar:
        return Scalar(text.value, text)

    def __repr__(self) -> str:
        return f"Scalar({self.value!r})"

    @property
    def text(self) -> Text:
        written = self.source[self.start : self.end]
        return written.becomes(self.value) if isinstance(self.value, str) else written

    @property
    def integer(self) -> int | None:
        """The whole number that it is: `2.0` is one and `true` is not, as in Kubernetes."""
        if isinstance(self.value, float):
            return int(self.value) if self.value.is_integer() else None
        return self.value if type(self.value) is int else None

    @property
    def boolean(self) -> bool | None:
        return self.value if isinstance(self.value, bool) else None

    def plain(self) -> Plain:
        return self.value


class Sequence(Value):
    """A list. If it is `open`, it may have more items than are visible."""

    __slots__ = ("items", "open")

    def __init__(
        self,
        items: list[Value],
        source: Text,
        start: int = 0,
        end: int | None = None,
        *,
        open: bool = False,
    ) -> None:
        Value.__init__(self, source, start, end)  # quicker than super()
        self.items: list[Value] = items
        self.open = open

    def with_items(self, items: list[Value], *, open: bool = False) -> Sequence:
        """Return a list in the same place. An open one stays open."""
        changed = Sequence(items, self.source, self.start, self.end, open=open or self.open)
        changed.key = self.key
        return changed

    @property
    def known(self) -> bool:
        return not self.open and all(item.known for item in self.items)

    def plain(self) -> Plain:
        return [item.plain() for item in self.items]


class Mapping(Value):
    """A map. If it is `open`, it may have more keys than are visible.

    A key with a placeholder makes it open. `entries` holds such a key as written; `pairs` omits it.
    """

    __slots__ = ("entries", "open")

    def __init__(
        self,
        entries: dict[str, Value],
        source: Text,
        start: int = 0,
        end: int | None = None,
        *,
        open: bool = False,
    ) -> None:
        Value.__init__(self, source, start, end)  # quicker than super()
        self.entries = entries
        self.open = open

    def with_entries(self, entries: dict[str, Value], *, open: bool = False) -> Mapping:
        """Return a map in the same place. An open one stays open."""
        changed = Mapping(entries, self.source, self.start, self.end, open=open or self.open)
        changed.key = self.key
        return changed

    @property
    def children(self) -> Collection[Value]:
        return self.entries.values()

    def pairs(self) -> Iterable[tuple[str, Value]]:
        if not self.open:
            return self.entries.items()
        return [pair for pair in self.entries.items() if not (pair[1].key and pair[1].key.unknown)]

    @property
    def known(self) -> bool:
        return not self.open and all(value.known for value in self.entries.values())

    def plain(self) -> Plain:
        return {name: value.plain() for name, value in self.pairs()}
