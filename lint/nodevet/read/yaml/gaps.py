"""Marks the maps and lists to which a dropped template line may add entries."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cache
from typing import Any

from nodevet.core.values import Mapping, Scalar, Sequence, Unknown, Value
from nodevet.read.yaml.masking import Gap

_Parent = Mapping | Sequence


class _Children:
    """The entries of a map or list, in the order in which they are written."""

    def __init__(self, parent: _Parent) -> None:
        self._held: Any = parent.entries if isinstance(parent, Mapping) else parent.items
        pairs = parent.entries.items() if isinstance(parent, Mapping) else enumerate(parent.items)
        places = (((child.key or child).start, name) for name, child in pairs)
        self._places = sorted(place for place in places if place[0] >= parent.start)

    def last_before(self, offset: int) -> Value | None:
        index = bisect_left(self._places, (offset,))
        return self._held[self._places[index - 1][1]] if index else None

    def make_unknown(self, child: Value) -> None:
        place = child.key or child
        _, name = self._places[bisect_left(self._places, (place.start,))]
        self._held[name] = Unknown(place.source, place.start, place.end).under(child.key)


def open_gaps(documents: list[Value], gaps: list[Gap]) -> None:
    """Change trees that were just built, and that nobody else holds yet."""
    children = cache(_Children)
    for gap in gaps:
        index = bisect_right(documents, gap.offset, key=lambda document: document.start)
        if index and gap.offset <= documents[index - 1].end:
            _open(documents[index - 1], gap, children)


def _open(root: Value, gap: Gap, children: Callable[[_Parent], _Children]) -> None:
    enclosing: list[_Parent] = []
    node: Value | None = root
    while isinstance(node, Mapping | Sequence) and not _is_empty_flow(node):
        enclosing.append(node)
        node = children(node).last_before(gap.offset)
    if not enclosing:
        return
    deepest = enclosing[-1]
    is_unwritten = isinstance(node, Scalar) and node.start == node.end
    if node and is_unwritten and (gap.column == 0 or gap.column >= _column(deepest)):
        children(deepest).make_unknown(node)
        if gap.column > _column(deepest):
            return
    level = [around for around in enclosing if gap.column and _column(around) == gap.column]
    deeper = [around for around in enclosing if _column(around) >= gap.column]
    for around in level or deeper or [deepest]:
        around.open = True


def _is_empty_flow(node: Value) -> bool:
    return node.source.value.startswith(("{}", "[]"), node.start)


def _column(node: Value) -> int:
    return node.start - node.source.value.rfind("\n", 0, node.start) - 1
