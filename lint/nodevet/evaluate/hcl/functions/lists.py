"""Functions on lists and sets. Where they can, they keep what is visible of an open list."""

import itertools
import math
from collections.abc import Callable

from nodevet.core.values import Absent, Mapping, Scalar, Sequence, Value
from nodevet.evaluate.hcl.functions.arguments import (
    Call,
    Function,
    integer,
    items,
    sequence,
    string,
)
from nodevet.evaluate.hcl.functions.conversions import as_string, set_of, unified, unique
from nodevet.evaluate.hcl.operators import identity, operate
from nodevet.evaluate.hcl.values import (
    EvaluationError,
    NotKnownError,
    SetOf,
    is_blank,
    is_filled,
    is_open,
    tested,
)


def _length(call: Call, node: Value) -> int:
    if is_open(node):
        raise NotKnownError
    if isinstance(node, Mapping | Sequence | Absent):
        return len(node.children)
    return len(string(node))


def _partial(call: Call, visible: list[Value], partial: bool) -> Value:
    if partial and not visible:
        raise NotKnownError
    return Sequence(visible, call.at, open=partial)


def _concat(call: Call, first: Value, *rest: Value) -> Value:
    lists = (first, *rest)
    visible = [item for one in lists if not one.unknown for item in sequence(one).items]
    return _partial(call, visible, any(map(is_open, lists)))


def _flatten(call: Call, node: Value) -> Value:
    flat, partial = [], False
    pending: list[Value] = [sequence(node)]
    while pending:
        item = pending.pop()
        if isinstance(item, Sequence):
            partial |= item.open
            pending += reversed(item.items)
        elif item.unknown and not is_filled(item):
            partial = True  # it may be a list of any length
        else:
            flat.append(item)
    return _partial(call, flat, partial)


def _compact(call: Call, node: Value) -> Value:
    listed = sequence(node)
    kept = [one if one.unknown else as_string(one) for one in listed.items if not is_blank(one)]
    may_be_blank = any(one.unknown and not is_filled(one) for one in listed.items)
    return Sequence(kept, call.at, open=listed.open or may_be_blank)


def _contains(call: Call, node: Value, wanted: Value) -> Value:
    if wanted.known and sequence(node).known:
        return Scalar(identity(wanted) in map(identity, node.items), call.at)
    tests = [operate("==", [wanted, item], call.at) for item in sequence(node).items]
    found = operate("||", tests, call.at)
    if is_open(node) and found.boolean is not True:
        raise NotKnownError
    return found


def _index(call: Call, node: Value, wanted: Value) -> int:
    for position, item in enumerate(items(node)):
        if identity(item) == identity(wanted):
            return position
    raise EvaluationError("the item is not in the list")


def _element(call: Call, node: Value, index: Value) -> Value:
    listed = items(node)
    if not listed:
        raise EvaluationError("the list is empty")
    return listed[0] if len(listed) == 1 else listed[integer(index) % len(listed)]


def _one(call: Call, node: Value) -> Value:
    if len(items(node)) > 1:
        raise EvaluationError("the list has several items")
    return node.items[0] if node.items else Scalar(None, call.at)


def _slice(call: Call, node: Value, start: Value, end: Value) -> Value:
    if not 0 <= integer(start) <= integer(end) <= len(items(node)):
        raise EvaluationError("the slice is out of range")
    return Sequence(items(node)[integer(start) : integer(end)], call.at)


def _chunklist(call: Call, node: Value, size: Value) -> Value:
    listed = items(node)
    if integer(size) < 0:
        raise EvaluationError("the size is negative")
    step = integer(size) or len(listed) or 1
    chunks = (listed[start : start + step] for start in range(0, len(listed), step))
    return Sequence([Sequence(chunk, call.at) for chunk in chunks], call.at)


def _setproduct(call: Call, first: Value, second: Value, *rest: Value) -> Value:
    given = (first, second, *rest)
    lists = [unified(items(one)) for one in given]
    call.scope.run.spend(math.prod(map(len, lists)) * len(lists))
    rows: list[Value] = [Sequence(list(row), call.at) for row in itertools.product(*lists)]
    return (SetOf if any(isinstance(one, SetOf) for one in given) else Sequence)(rows, call.at)


def _set_filter(keeps: Callable[[list[bool]], bool]) -> Function:
    def function(call: Call, first: Value, *rest: Value) -> Value:
        others = [set(map(identity, items(one))) for one in rest]
        kept = [item for item in items(first) if keeps([identity(item) in one for one in others])]
        return set_of(Sequence(kept, call.at))

    return function


def _all_or_any(symbol: str) -> Function:
    def function(call: Call, node: Value) -> Value:
        tests = [Scalar(False, call.at) if tested(one).absent else one for one in items(node)]
        return operate(symbol, tests, call.at)

    return function


FUNCTIONS: dict[str, Function] = {
    "length": _length,
    "concat": _concat,
    "flatten": _flatten,
    "compact": _compact,
    "contains": _contains,
    "index": _index,
    "element": _element,
    "one": _one,
    "slice": _slice,
    "chunklist": _chunklist,
    "sort": lambda call, node: Sequence(sorted(map(as_string, items(node)), key=string), call.at),
    "list": lambda call, *given: Sequence(list(given), call.at),
    "distinct": lambda call, node: sequence(node).with_items(unique(unified(sequence(node).items))),
    "reverse": lambda call, node: sequence(node).with_items(sequence(node).items[::-1]),
    "setproduct": _setproduct,
    "setunion": lambda call, first, *rest: set_of(sequence(_concat(call, first, *rest))),
    "setintersection": _set_filter(all),
    "setsubtract": _set_filter(lambda found: not any(found)),
    "alltrue": _all_or_any("&&"),
    "anytrue": _all_or_any("||"),
}
