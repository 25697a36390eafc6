"""Functions that fall back on a default."""

from collections.abc import Iterable

from nodevet.core.text import Text
from nodevet.core.values import Scalar, Value
from nodevet.evaluate.hcl.functions.arguments import Call, Function, mapping
from nodevet.evaluate.hcl.functions.conversions import unified
from nodevet.evaluate.hcl.operators import item_of
from nodevet.evaluate.hcl.values import (
    Blank,
    EvaluationError,
    derived,
    is_blank,
    is_falsy,
    is_filled,
    is_unset,
)


def first_or_default(candidates: Iterable[Value], at: Text) -> Value:
    """Return the first value. If that may not exist, a default that is written after it counts.

    A blank default does not, since that would call something missing; nor does a bool.
    """
    unknowns: list[Value] = []
    for value in candidates:
        if is_unset(value) or (value.unknown and not is_filled(value) and not is_blank(value)):
            unknowns.append(value)
            continue
        is_undecided = value.boolean is not None and not all(map(is_unset, unknowns))
        if unknowns and (is_falsy(value) or is_undecided):
            break
        return value
    if not unknowns:
        raise EvaluationError("no argument has a value")
    is_settled = len(unknowns) == 1 or all(map(is_unset, unknowns))
    return unknowns[0] if is_settled else derived(at, "try", unknowns)


def _first_filled(call: Call, candidates: list[Value]) -> Value:
    filled = [node for node in candidates if not isinstance(node, Blank)]
    return first_or_default(filled or candidates, call.at)


def _coalesce(call: Call, *values: Value) -> Value:
    return _first_filled(call, [v for v in unified([*values]) if not (v.absent or v.string == "")])


def _coalescelist(call: Call, *lists: Value) -> Value:
    return _first_filled(call, [one for one in lists if one.unknown or not is_blank(one)])


def _lookup(call: Call, subject: Value, key: Value, default: Value | None = None) -> Value:
    if not subject.unknown:
        key = call.scope.run.key_into(mapping(subject), key)
    try:
        found = item_of(subject, key, call.at, trying=default is not None)
    except EvaluationError:
        if default is None or (not isinstance(key, Scalar) and not key.unknown):
            raise
        return default
    is_in_sight = not key.unknown and not subject.unknown and subject.get(str(key.plain())).present
    return found if default is None or is_in_sight else first_or_default([found, default], call.at)


FUNCTIONS: dict[str, Function] = {
    "coalesce": _coalesce,
    "coalescelist": _coalescelist,
    "lookup": _lookup,
}
