"""The arguments of a block, with nested and dynamic blocks as lists of objects."""

from nodevet.core.values import Absent, Mapping, Scalar, Sequence, Value
from nodevet.evaluate.hcl.evaluate import value_of
from nodevet.evaluate.hcl.scope import Scope
from nodevet.evaluate.hcl.values import SwitchedOff, derived, is_open, members
from nodevet.read.hcl import Block


def argument_of(block: Block, name: str, scope: Scope) -> Value:
    if name in block.body.attributes:
        return value_of(block.body.attributes[name], scope)
    nested = [inner for inner in block.body.blocks if _name_of(inner) == name]
    if not nested:
        return Absent(block.header)
    objects: list[Value] = []
    partial = False
    for inner in nested:
        if inner.kind != "dynamic":
            objects.append(_object(inner, scope))
            continue
        collection = argument_of(inner, "for_each", scope)
        if is_open(collection) and scope.run.cautious:
            return derived(inner.header, "dynamic", [collection])
        partial |= is_open(collection) and not isinstance(collection, SwitchedOff)
        iterator = inner.body.attributes.get("iterator")
        bound = iterator.written.value if iterator else name
        for key, value in repetitions(collection):
            within = scope.binding({bound: each_of(key, value)})
            objects += [_object(content, within) for content in inner.body.blocks_of("content")]
    return Sequence(objects, nested[0].header, open=partial)


def repetitions(collection: Value) -> list[tuple[Value, Value]]:
    """Return the keys and values of a `for_each`. If none is in sight, one stands for all."""
    if isinstance(collection, Scalar | Absent | SwitchedOff):
        return []
    visible = members(collection)
    if visible or not is_open(collection):
        return visible
    return members(derived(collection.place, "each", [collection]))


def each_of(key: Value, value: Value) -> Value:
    return Mapping({"key": key, "value": value}, key.place)


def _name_of(block: Block) -> str:
    return block.labels[0] if block.kind == "dynamic" and block.labels else block.kind


def _object(block: Block, scope: Scope) -> Value:
    scope.run.descend()
    try:
        names = dict.fromkeys([*block.body.attributes, *map(_name_of, block.body.blocks)])
        return Mapping({name: argument_of(block, name, scope) for name in names}, block.header)
    finally:
        scope.run.ascend()
