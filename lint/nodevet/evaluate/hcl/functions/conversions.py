"""Conversions between types."""

from collections.abc import Callable, Iterable

from nodevet.core.values import Scalar, Sequence, Value
from nodevet.evaluate.hcl.functions.arguments import Function, mapping, sequence, text
from nodevet.evaluate.hcl.operators import identity, number, number_at
from nodevet.evaluate.hcl.values import SetOf, boolean


def as_string(node: Value) -> Value:
    return node if node.string is not None else Scalar.of(text(node))


PRIMITIVES: dict[str, Callable[[Value], Value]] = {
    "string": as_string,
    "number": lambda node: number_at(number(node), node.place),
    "bool": lambda node: Scalar(boolean(node), node.place),
}


def unique(nodes: Iterable[Value]) -> list[Value]:
    """Drop repeats. Unknown values are all kept."""
    kept: dict[object, Value] = {}
    for node in nodes:
        kept.setdefault(identity(node) if node.known else node, node)
    return list(kept.values())


def unified(nodes: list[Value]) -> list[Value]:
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


def _tomap(node: Value) -> Value:
    given = mapping(node)
    values = unified(list(given.entries.values()))
    pairs = zip(given.entries.items(), values, strict=True)
    return given.with_entries({name: new.under(old.key) for (name, old), new in pairs})


def _converter(convert: Callable[[Value], Value]) -> Function:
    return lambda call, node: node if node.absent or node.unknown else convert(node)


FUNCTIONS: dict[str, Function] = {
    **{f"to{name}": _converter(convert) for name, convert in PRIMITIVES.items()},
    "tolist": _converter(lambda node: sequence(node).with_items(unified(sequence(node).items))),
    "toset": _converter(lambda node: set_of(sequence(node))),
    "tomap": _converter(_tomap),
    "sensitive": lambda call, node: node,
    "nonsensitive": lambda call, node: node,
}
