"""Functions on maps."""

from nodevet.core.values import Mapping, Sequence, Value
from nodevet.evaluate.hcl.functions.arguments import Call, Function, items, mapping
from nodevet.evaluate.hcl.values import EvaluationError, NotKnownError, is_open, mapping_of, members


def _merge(call: Call, *maps: Value) -> Value:
    """A literal that is merged with an unknown still counts, but the result is open."""
    entries: dict[str, Value] = {}
    for one in maps:
        if not one.unknown and not one.absent:
            entries.update(mapping(one).entries)
    partial = any(map(is_open, maps))
    if partial and not entries:
        raise NotKnownError
    return Mapping(entries, call.at, open=partial)


def _side(index: int) -> Function:
    def function(call: Call, node: Value) -> Value:
        given = mapping(node)
        return Sequence([pair[index] for pair in members(given)], call.at, open=given.open)

    return function


def _zipmap(call: Call, keys: Value, values: Value) -> Value:
    if len(items(keys)) != len(items(values)):
        raise EvaluationError("the lists differ in length")
    return mapping_of(zip(keys.items, values.items, strict=True), call.at)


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
