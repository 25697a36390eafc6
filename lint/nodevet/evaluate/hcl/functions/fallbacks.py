"""Functions that fall back on a default."""

from collections.abc import Iterable

from nodevet.core.text import Text
from nodevet.core.values import Scalar, Value
from nodevet.evaluate.hcl.conversion import converted, type_of
from nodevet.evaluate.hcl.functions.arguments import Call, Function, mapping, ordered
from nodevet.evaluate.hcl.operators import item_of
from nodevet.evaluate.hcl.types import unify
from nodevet.evaluate.hcl.values import (
    Blank,
    EvaluationError,
    MapOf,
    Opaque,
    derived,
    is_blank,
    is_falsy,
    is_filled,
    is_unset,
)


def first_or_default(candidates: Iterable[Value], at: Text) -> Value:
    """Return the first value. If that may not exist, a default that is written after it counts.

    A blank default does not, since that would call something missing; nor does a bool, or one
    that stands in for a part of the workspace's name, which is yet to choose among entries.
    """
    unknowns: list[Value] = []
    for value in candidates:
        if is_unset(value) or (value.unknown and not is_filled(value) and not is_blank(value)):
            unknowns.append(value)
            continue
        is_undecided = value.boolean is not None and not all(map(is_unset, unknowns))
        is_chosen = any(isinstance(one, Opaque) and one.is_of_workspace for one in unknowns)
        if unknowns and (is_falsy(value) or is_undecided or is_chosen):
            break
        return value
    if not unknowns:
        raise EvaluationError("none of the alternatives has a value")
    is_settled = len(unknowns) == 1 or all(map(is_unset, unknowns))
    return unknowns[0] if is_settled else derived(at, "try", unknowns)


def _first_filled(call: Call, candidates: list[Value]) -> Value:
    filled = [node for node in candidates if not isinstance(node, Blank)]
    return first_or_default(filled or candidates, call.at)


def _coalesce(call: Call, *values: Value) -> Value:
    common = unify([*map(type_of, values)], as_elements=False)
    if common is None:
        raise EvaluationError("they must all have one type")
    filled = (one for one in values if not (one.absent or one.string == ""))
    return _first_filled(call, [converted(one, common) for one in filled])


def _coalescelist(call: Call, *lists: Value) -> Value:
    filled = (one for one in lists if one.unknown or not is_blank(one))
    return _first_filled(call, [one if one.unknown else ordered(one) for one in filled])


def _lookup(call: Call, subject: Value, key: Value, default: Value | None = None) -> Value:
    if not subject.unknown:
        key = call.scope.run.key_into(mapping(subject), key)
    if default and isinstance(subject, MapOf):
        default = converted(default, subject.type.parts[0])
    try:
        found = item_of(subject, key, call.at, trying=default is not None)
    except EvaluationError:
        if default is None or key.absent or not (isinstance(key, Scalar) or key.unknown):
            raise
        return default
    is_in_sight = not key.unknown and not subject.unknown and subject.get(str(key.plain())).present
    return found if default is None or is_in_sight else first_or_default([found, default], call.at)


FUNCTIONS: dict[str, Function] = {
    "coalesce": _coalesce,
    "coalescelist": _coalescelist,
    "lookup": _lookup,
}
