"""Conversions between types."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from nodevet.core.values import Node, Scalar, Sequence
from nodevet.expand.terraform.language.functions.arguments import (
    Call,
    Function,
    mapping,
    sequence,
    text,
)
from nodevet.expand.terraform.language.operators import identity, number, number_at
from nodevet.expand.terraform.language.run import boolean
from nodevet.expand.terraform.language.values import SetOf


def as_string(node: Node) -> Node:
    return node if node.string is not None else Scalar.of(text(node))


PRIMITIVES: dict[str, Callable[[Node], Node]] = {
    "string": as_string,
    "number": lambda node: number_at(number(node), node.place),
    "bool": lambda node: Scalar(boolean(node), node.place),
}


def unique(nodes: Iterable[Node]) -> list[Node]:
    """Drop repeats. Unknown values are all kept."""
    kept: dict[object, Node] = {}
    for node in nodes:
        kept.setdefault(identity(node) if node.known else node, node)
    return list(kept.values())


def unified(nodes: list[Node]) -> list[Node]:
    """Give the items of a list one type: beside a string, numbers and bools become strings."""
    if all(node.string is None for node in nodes):
        return nodes
    return [as_string(n) if isinstance(n, Scalar) and not n.absent else n for n in nodes]


def set_of(listed: Sequence) -> SetOf:
    nodes = unique(unified(listed.items))
    if all(node.string is not None for node in nodes):
        nodes.sort(key=lambda node: node.string or "")
    elif all(type(node.plain()) in (int, float) and not node.items for node in nodes):
        nodes.sort(key=lambda node: float(str(node.plain())))
    return SetOf(nodes, listed.place, open=listed.open).under(listed.key)


def _tomap(node: Node) -> Node:
    given = mapping(node)
    values = unified(list(given.entries.values()))
    pairs = zip(given.entries.items(), values, strict=True)
    return given.with_entries({name: new.under(old.key) for (name, old), new in pairs})


def _converter(convert: Callable[[Node], Node]) -> Function:
    def function(call: Call, node: Node) -> Node:
        return node if node.absent or node.unknown else convert(node)

    return function


FUNCTIONS: dict[str, Function] = {
    **{f"to{name}": _converter(convert) for name, convert in PRIMITIVES.items()},
    "tolist": _converter(lambda node: sequence(node).with_items(unified(sequence(node).items))),
    "toset": _converter(lambda node: set_of(sequence(node))),
    "tomap": _converter(_tomap),
    "sensitive": lambda call, node: node,
    "nonsensitive": lambda call, node: node,
}
