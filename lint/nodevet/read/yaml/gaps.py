"""Marks the maps and lists to which a dropped template line may add entries."""

from __future__ import annotations

from bisect import bisect_left

from nodevet.core.values import Mapping, Node, Scalar, Sequence, Unknown
from nodevet.read.yaml.masking import Gap


def open_gaps(documents: list[Node], gaps: list[Gap]) -> None:
    """Change trees that were just built, and that nobody else holds yet."""
    for gap in gaps:
        index = bisect_left(documents, gap.offset, key=lambda document: document.start)
        if index and gap.offset <= documents[index - 1].end:
            _open(documents[index - 1], gap)


def _open(root: Node, gap: Gap) -> None:
    enclosing: list[Mapping | Sequence] = []
    node: Node | None = root
    while isinstance(node, Mapping | Sequence) and not _is_empty_flow(node):
        enclosing.append(node)
        node = _last_child_before(node, gap.offset)
    if not enclosing:
        return
    deepest = enclosing[-1]
    is_unwritten = isinstance(node, Scalar) and node.start == node.end
    if node and is_unwritten and (gap.column == 0 or gap.column >= _column(deepest)):
        _make_unknown(deepest, node)
        if gap.column > _column(deepest):
            return
    level = [around for around in enclosing if gap.column and _column(around) == gap.column]
    deeper = [around for around in enclosing if _column(around) >= gap.column]
    for around in level or deeper or [deepest]:
        around.open = True


def _last_child_before(parent: Mapping | Sequence, offset: int) -> Node | None:
    children = parent.entries.values() if isinstance(parent, Mapping) else parent.items
    earlier = [child for child in children if parent.start <= (child.key or child).start < offset]
    return max(earlier, key=lambda child: (child.key or child).start, default=None)


def _make_unknown(parent: Mapping | Sequence, child: Node) -> None:
    place = child.key or child
    unknown = Unknown(place.source, place.start, place.end).under(child.key)
    if isinstance(parent, Sequence):
        parent.items[parent.items.index(child)] = unknown
    else:
        parent.entries.update({k: unknown for k, value in parent.entries.items() if value is child})


def _is_empty_flow(node: Node) -> bool:
    return node.source.value.startswith(("{}", "[]"), node.start)


def _column(node: Node) -> int:
    return node.start - node.source.value.rfind("\n", 0, node.start) - 1
