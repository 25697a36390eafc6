"""Functions on lists and sets. Where they can, they keep what is visible of an open list."""

import itertools
import math
from collections.abc import Callable

from nodevet.core.values import Absent, Mapping, Scalar, Sequence, Value
from nodevet.evaluate.hcl.conversion import as_string, collected, type_of, unique
from nodevet.evaluate.hcl.functions.arguments import (
    Call,
    Function,
    integer,
    items,
    list_of,
    ordered,
    sequence,
    string,
)
from nodevet.evaluate.hcl.operators import is_same, operate
from nodevet.evaluate.hcl.types import ANY, STRING, Type, unify
from nodevet.evaluate.hcl.values import (
    EvaluationError,
    ListOf,
    NotKnownError,
    SetOf,
    identity,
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
    if node.string is None:
        raise EvaluationError("a list, map or string is required")
    return len(node.string)


def _partial(call: Call, visible: list[Value], partial: bool) -> Value:
    if partial and not visible:
        raise NotKnownError
    return Sequence(visible, call.at, open=partial)


def _like(call: Call, model: Value, values: list[Value]) -> Value:
    """Return items of a list or set as a list, and those of a tuple as a tuple."""
    if isinstance(model, ListOf | SetOf):
        return list_of(call, values, *model.type.parts, open=model.open)
    return Sequence(values, call.at, open=model.open)


def _concat(call: Call, first: Value, *rest: Value) -> Value:
    lists = (first, *rest)
    visible = [item for one in lists if not one.unknown for item in ordered(one).items]
    result = _partial(call, visible, any(map(is_open, lists)))
    common = all(isinstance(one, ListOf) for one in lists) and unify([*map(type_of, lists)])
    return collected("list", result, *common.parts) if common else result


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
    return list_of(call, kept, STRING, open=listed.open or may_be_blank)


def _contains(call: Call, node: Value, wanted: Value) -> Value:
    if wanted.known and sequence(node).known:
        return Scalar(any(is_same(wanted, item) for item in node.items), call.at)
    tests = [operate("==", [wanted, item], call.at) for item in sequence(node).items]
    found = operate("||", tests, call.at)
    if is_open(node) and found.boolean is not True:
        raise NotKnownError
    return found


def _index(call: Call, node: Value, wanted: Value) -> int:
    for position, item in enumerate(items(ordered(node))):
        if is_same(item, wanted):
            return position
    raise EvaluationError("the item is not in the list")


def _element(call: Call, node: Value, index: Value) -> Value:
    listed = items(ordered(node))
    if not listed:
        raise EvaluationError("the list is empty")
    return listed[0] if len(listed) == 1 and index.unknown else listed[integer(index) % len(listed)]


def _one(call: Call, node: Value) -> Value:
    if len(items(node)) > 1:
        raise EvaluationError("the list has several items")
    return node.items[0] if node.items else Scalar(None, call.at)


def _slice(call: Call, node: Value, start: Value, end: Value) -> Value:
    if not 0 <= integer(start) <= integer(end) <= len(items(node)):
        raise EvaluationError("the slice is out of range")
    return _like(call, node, items(ordered(node))[integer(start) : integer(end)])


def _chunklist(call: Call, node: Value, size: Value) -> Value:
    listed = items(node := collected("list", node))
    if integer(size) < 0:
        raise EvaluationError("the size is negative")
    step = integer(size) or len(listed) or 1
    chunks = (listed[start : start + step] for start in range(0, len(listed), step))
    return list_of(call, [Sequence(chunk, call.at) for chunk in chunks], type_of(node))


def _setproduct(call: Call, first: Value, second: Value, *rest: Value) -> Value:
    given = (first, second, *rest)
    lists = [items(collected("list", one)) for one in given]
    call.scope.run.spend(math.prod(map(len, lists)) * len(lists))
    rows: list[Value] = [Sequence(list(row), call.at) for row in itertools.product(*lists)]
    kind = "set" if any(isinstance(one, SetOf) for one in given) else "list"
    return collected(kind, Sequence(rows, call.at)) if rows else ListOf([], call.at)


def _distinct(call: Call, node: Value) -> Value:
    listed = collected("list", sequence(node))
    return _like(call, listed, unique(listed.items))


def _sort(call: Call, node: Value) -> Value:
    return list_of(call, sorted(map(as_string, items(node)), key=string), STRING)


def _sets(given: tuple[Value, ...]) -> tuple[list[Value], Type]:
    """Make sets of one type."""
    sets = [collected("set", one if one.unknown else sequence(one)) for one in given]
    elements = [part for one in sets for part in type_of(one).parts]
    element = unify([one for one in elements if one != ANY])
    if element is None:
        raise EvaluationError("the items of the sets must all have one type")
    return [collected("set", one, element) for one in sets], element


def _setunion(call: Call, first: Value, *rest: Value) -> Value:
    sets, element = _sets((first, *rest))
    visible = [item for one in sets for item in one.items]
    return collected("set", _partial(call, visible, any(map(is_open, sets))), element)


def _set_filter(keeps: Callable[[list[bool]], bool]) -> Function:
    def function(call: Call, first: Value, *rest: Value) -> Value:
        (first, *sets), element = _sets((first, *rest))
        others = [set(map(identity, items(one))) for one in sets]
        kept = [item for item in items(first) if keeps([identity(item) in one for one in others])]
        return collected("set", Sequence(kept, call.at), element)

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
    "sort": _sort,
    "list": lambda call, *given: Sequence(list(given), call.at),
    "distinct": _distinct,
    "reverse": lambda call, node: _like(call, node, sequence(node).items[::-1]),
    "setproduct": _setproduct,
    "setunion": _setunion,
    "setintersection": _set_filter(all),
    "setsubtract": _set_filter(lambda found: not any(found)),
    "alltrue": _all_or_any("&&"),
    "anytrue": _all_or_any("||"),
}
