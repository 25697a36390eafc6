"""Lists. One that is made from an open list is open too."""

from __future__ import annotations

from nodevet.core.values import Mapping, Scalar, Sequence, Value
from nodevet.evaluate.gotemplate.calls import (
    CallContext,
    Tree,
    UnknowableError,
    as_integer,
    define,
    function,
)
from nodevet.evaluate.gotemplate.functions.logic import are_equal
from nodevet.evaluate.gotemplate.marks import unmarked
from nodevet.evaluate.gotemplate.operands import (
    Vague,
    comparable,
    entry,
    is_blank,
    kind_of,
    known_truth,
    may_be_unset,
    measured,
    nil,
    string,
)
from nodevet.evaluate.gotemplate.printing import printed
from nodevet.evaluate.gotemplate.stops import described

_MOST_BYTES = 256


@function("len")
def length(site: CallContext, value: Value) -> Value:
    if value.unknown or value.open or any(may_be_unset(one) for _, one in value.pairs()):
        raise UnknowableError
    if isinstance(value, Mapping | Sequence):
        return Scalar(len(value.children), site.where)
    if value.string is None:
        site.stop(f"`len` is given {described(value)}", value)
    size = len(unmarked(value.string or "").encode(errors="replace"))
    return (Vague if is_blank(value) else Scalar)(size, site.where)


@function("index")
def index(site: CallContext, value: Value, *keys: Value) -> Value:
    for key in keys:
        if key.unknown:
            raise UnknowableError
        if value.string is not None:
            value = _bytes_of(value, value.string)
        _check_index(site, value, key)
        if isinstance(value, Sequence):
            value = _item(site, value, as_integer(key))
        else:
            name = unmarked(printed(measured(key, site.evaluator.step_limit)).value)
            value = entry(value, name, site.where)
    return value


def _bytes_of(value: Value, text: str) -> Value:
    if len(text) > _MOST_BYTES:
        raise UnknowableError
    written = unmarked(text).encode(errors="replace")
    return Sequence([Scalar(byte, value.place) for byte in written], value.place)


def _check_index(site: CallContext, value: Value, key: Value) -> None:
    if not isinstance(value, Mapping | Sequence):
        site.stop(f"`index` is given {described(value)} to look into", value)
    elif kind_of(key) not in (("string",) if isinstance(value, Mapping) else ("int", "int64")):
        site.stop(f"{described(value)} is indexed by {described(key)}", key)
    elif isinstance(value, Sequence) and not (
        value.open or 0 <= as_integer(key) < len(value.items)
    ):
        site.stop("`index` reaches past the end of a list or text", value)


def _item(site: CallContext, values: Sequence, position: int) -> Value:
    if 0 <= position < len(values.items):
        return values.items[position]
    if values.open:
        raise UnknowableError
    return nil(site.where)


@function("last", must=True)
def last(site: CallContext, values: Sequence) -> Value:
    return _item(site, values, -1 if values.open else len(values.items) - 1)


@function("append", "push", must=True)
def append(values: Sequence, item: Value) -> Value:
    return values.with_items([*values.items, item])


@function("prepend", must=True)
def prepend(values: Sequence, item: Value) -> Value:
    return values.with_items([item, *values.items])


@function("slice", must=True)
def cut(site: CallContext, values: Value, *bounds: int) -> object:
    part = slice(bounds[0] if bounds else None, bounds[1] if bounds[1:] else None)
    if values.unknown or values.open:
        raise UnknowableError
    if not isinstance(values, Sequence):
        site.stop(f"`slice` needs a list, and is given {described(values)}", values)
    return printed(values)[part] if values.string is not None else list(values.items[part])


@function("chunk", must=True)
def chunk(size: int, values: Sequence) -> list[Value]:
    starts = range(0, len(values.items), size)
    return [values.with_items(values.items[start : start + size]) for start in starts]


@function("compact", must=True)
def compact(values: Sequence) -> list[Value]:
    return [item for item in values.items if known_truth(item) is not False]


@function("uniq", must=True)
def unique(values: Tree) -> list[Value]:
    firsts: dict[object, Value] = {}
    for item in values.items:
        firsts.setdefault(comparable(item), item)
    return list(firsts.values())


@function("without", must=True)
def without(values: Tree, *unwanted: Tree) -> list[Value]:
    dropped = set(map(comparable, unwanted))
    return [item for item in values.items if comparable(item) not in dropped]


@function("has", must=True)
def has(site: CallContext, wanted: Tree, values: Tree) -> bool:
    if not (values.absent or isinstance(values, Sequence)):
        site.stop(f"`has` needs a list, and is given {described(values)}", values)
    if any(are_equal(site, wanted, item) for item in values.items):
        return True
    if values.unknown or values.open:
        raise UnknowableError
    return False


@function("toStrings")
def to_strings(values: Tree) -> list[Value]:
    items = values.items if isinstance(values, Sequence) else [values]
    return [item if item.unknown else string(printed(item)) for item in items if item.present]


@function("sortAlpha")
def sort_alphabetically(site: CallContext, values: Tree) -> Value:
    """An unknown item may belong anywhere, so the list is then open."""
    items = [string(printed(values))] if values.absent else to_strings(values)
    ordered = sorted(items, key=lambda item: unmarked(printed(item).value))
    return Sequence(ordered, site.where, open=not values.known)


@function("untilStep")
def until_step(site: CallContext, start: int, stop: int, step: int) -> list[int]:
    numbers = range(start, stop, step) if step else range(0)
    site.evaluator.step_limit.spend(len(numbers))
    return list(numbers)


@function("until")
def until(site: CallContext, stop: int) -> list[int]:
    return until_step(site, 0, stop, -1 if stop < 0 else 1)


@function("seq")
def seq(site: CallContext, *bounds: int) -> str:
    start, end = bounds[0] if len(bounds) > 1 else 1, bounds[-1]
    direction = -1 if end < start else 1
    step = bounds[1] if len(bounds) > 2 else direction
    return " ".join(map(str, until_step(site, start, end + direction, step)))


define("list tuple", "CallContext, *Value -> Value", lambda site, *xs: Sequence([*xs], site.where))
define("first", "CallContext, Sequence -> Value", lambda site, xs: _item(site, xs, 0), must=True)
define("concat", "*Sequence -> list", lambda *lists: [item for one in lists for item in one.items])
define("rest", "Sequence -> list", lambda values: values.items[1:], must=True)
define("initial", "Sequence -> list", lambda values: values.items[:-1], must=True)
define("reverse", "Sequence -> list", lambda values: values.items[::-1], must=True)
