"""Functions on maps."""

from nodevet.core.values import Mapping, Sequence, Value
from nodevet.evaluate.hcl.conversion import collected, type_of
from nodevet.evaluate.hcl.functions.arguments import Call, Function, items, list_of, mapping
from nodevet.evaluate.hcl.types import STRING
from nodevet.evaluate.hcl.values import (
    EvaluationError,
    ListOf,
    MapOf,
    NotKnownError,
    SetOf,
    is_open,
    mapping_of,
    members,
)


def _merge(call: Call, *maps: Value) -> Value:
    """A literal that is merged with an unknown still counts, but the result is open."""
    entries: dict[str, Value] = {}
    for one in maps:
        if not one.unknown and not one.absent:
            entries.update(mapping(one).entries)
    partial = any(map(is_open, maps))
    if partial and not entries:
        raise NotKnownError
    result = Mapping(entries, call.at, open=partial)
    if any(isinstance(one, MapOf) for one in maps) and len(types := {*map(type_of, maps)}) == 1:
        return collected("map", result, *types.pop().parts[:1])
    return result


def _side(index: int) -> Function:
    def function(call: Call, node: Value) -> Value:
        given = mapping(node)
        side = [pair[index] for pair in members(given)]
        if not isinstance(given, MapOf):
            return Sequence(side, call.at, open=given.open)
        return list_of(call, side, given.type.parts[0] if index else STRING, open=given.open)

    return function


def _zipmap(call: Call, keys: Value, values: Value) -> Value:
    if len(items(keys)) != len(items(values)):
        raise EvaluationError("the lists differ in length")
    if isinstance(values, SetOf):
        raise EvaluationError("the values must be a list, and this is a set")
    result = mapping_of(zip(keys.items, values.items, strict=True), call.at)
    return collected("map", result, *values.type.parts) if isinstance(values, ListOf) else result


def _old_map(call: Call, *flat: Value) -> Value:
    """`map("a", 1)`, from before Terraform 0.15."""
    return mapping_of(zip(flat[::2], flat[1::2], strict=False), call.at)


FUNCTIONS: dict[str, Function] = {
    "merge": _merge,
    "keys": _side(0),
    "values": _side(1),
    "zipmap": _zipmap,
    "map": _old_map,
}
