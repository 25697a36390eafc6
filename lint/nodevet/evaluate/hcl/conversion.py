"""The type of a value, and its conversion to another."""

import json
from collections.abc import Callable, Iterable
from typing import TypeAlias, TypeVar

from nodevet.core.values import Absent, Mapping, Scalar, Sequence, Value
from nodevet.core.wording import quoted
from nodevet.evaluate.hcl.numbers import number, number_at
from nodevet.evaluate.hcl.types import (
    ANY,
    BOOL,
    MAYBE_STRING,
    NUMBER,
    STRING,
    UNSURE,
    Type,
    unify,
)
from nodevet.evaluate.hcl.values import (
    EvaluationError,
    ListOf,
    MapOf,
    NotKnownError,
    Null,
    SetOf,
    boolean,
    derived,
    identity,
    printed,
    string_of,
)

OnMisfit: TypeAlias = Callable[[EvaluationError], None]  # if it returns, the value stays as it is
_Collection = TypeVar("_Collection", ListOf, SetOf, MapOf)

_PRIMITIVES: dict[Type, Callable[[Value], Value]] = {
    STRING: lambda node: string_of(printed(node, node.place)),
    NUMBER: lambda node: number_at(number(node), node.place),
    BOOL: lambda node: Scalar(boolean(node), node.place),
}


def type_of(node: Value) -> Type:
    if node.unknown or node.open:
        return STRING if node.text else UNSURE
    if isinstance(node, ListOf | SetOf | MapOf | Null):
        return node.type
    if isinstance(node, Mapping):
        names = tuple(sorted(node.entries))
        return Type("object", tuple(type_of(node.entries[name]) for name in names), names)
    if isinstance(node, Sequence):
        return Type("tuple", tuple(map(type_of, node.items)))
    if node.absent:
        return ANY
    return STRING if node.string is not None else NUMBER if node.boolean is None else BOOL


def _refuse(error: EvaluationError) -> None:
    raise error


def converted(node: Value, wanted: Type, on_misfit: OnMisfit = _refuse) -> Value:
    if node.unknown or wanted in (ANY, UNSURE) or isinstance(node, Absent):
        return node
    if node.absent:
        return Null(node, wanted).under(node.key)
    try:
        return _converted(node, wanted, on_misfit)
    except NotKnownError:
        return derived(node.place, wanted.kind, [node]).under(node.key)
    except EvaluationError as error:
        on_misfit(error if error.span else EvaluationError(str(error), node.span))
        return node


def as_string(node: Value) -> Value:
    return node if node.string is not None else converted(node, STRING)


def collected(kind: str, node: Value, element: Type = ANY) -> Value:
    """Return a value as a list, set or map, all of whose elements have one type."""
    return converted(node, Type(kind, (element,)))


def typed(made: _Collection, kind: str, element: Type) -> _Collection:
    made.type = Type(kind, (element,))
    return made


def unique(nodes: Iterable[Value]) -> list[Value]:
    """Drop repeats. Unknown values are all kept."""
    kept: dict[object, Value] = {}
    for node in nodes:
        kept.setdefault(identity(node) if node.known else node, node)
    return list(kept.values())


def _converted(node: Value, wanted: Type, on_misfit: OnMisfit) -> Value:
    kind, place = wanted.kind, (node.source, node.start, node.end)
    if isinstance(node, Scalar) and wanted == MAYBE_STRING:
        raise NotKnownError
    if isinstance(node, Scalar) and wanted in _PRIMITIVES:
        return node if type_of(node) == wanted else _PRIMITIVES[wanted](node).under(node.key)
    if isinstance(node, Mapping) and kind == "object":
        return node.with_entries(_attributes(node, wanted, on_misfit))
    if isinstance(node, Sequence) and kind == "tuple":
        if node.open:
            return node
        if len(node.items) != len(wanted.parts):
            raise EvaluationError(f"a list of {len(wanted.parts)} items is required")
        pairs = zip(node.items, wanted.parts, strict=True)
        return node.with_items([converted(item, part, on_misfit) for item, part in pairs])
    if isinstance(node, Mapping) and kind == "map":
        values, element = _elements(node, wanted.parts[0], on_misfit)
        entries = dict(zip(node.entries, values, strict=True))
        return typed(MapOf(entries, *place, open=node.open), kind, element).under(node.key)
    if isinstance(node, Sequence) and kind in ("list", "set"):
        values, element = _elements(node, wanted.parts[0], on_misfit)
        if kind == "list":
            return typed(ListOf(values, *place, open=node.open), kind, element).under(node.key)
        values = sorted(unique(values), key=_rank) if node.known else unique(values)
        is_vague = node.open or (len(values) > 1 and not node.known)  # in its order and its size
        return typed(SetOf(values, *place, open=is_vague), kind, element).under(node.key)
    if wanted == MAYBE_STRING:
        return node
    raise EvaluationError(f"{wanted.phrase} is required, and this is {type_of(node).phrase}")


def _elements(node: Value, element: Type, on_misfit: OnMisfit) -> tuple[list[Value], Type]:
    values = [converted(one, element, on_misfit) for one in node.children]
    if not element.has_any:
        return values, _required(element)
    if not values and element == ANY and isinstance(node, ListOf | SetOf | MapOf):
        return values, node.type.parts[0]
    common = unify([*map(type_of, values), *[UNSURE] * node.open]) if values else element
    if common is None:
        raise EvaluationError("the items of a list, set or map must all have one type")
    return [converted(one, common, on_misfit) for one in values], common


def _required(wanted: Type) -> Type:
    return Type(wanted.kind, tuple(map(_required, wanted.parts)), wanted.names)


def _attributes(node: Mapping, wanted: Type, on_misfit: OnMisfit) -> dict[str, Value]:
    entries = {}
    for name, part in zip(wanted.names, wanted.parts, strict=True):
        given = node.get(name)
        if not isinstance(given, Absent):
            entries[name] = converted(given, part, on_misfit)
        elif name in wanted.optional:
            entries[name] = Null(given, _required(part)).under(Scalar(name, given.place))
        else:
            on_misfit(EvaluationError(f"the attribute {quoted(name)} is required", node.key_span))
    return entries


def _rank(node: Value) -> tuple[bool, float, str]:
    """The order of a set: nulls come last, and collections go by a text that stands for them."""
    if isinstance(node, Scalar) and not node.absent:
        return False, 0 if node.string is not None else float(node.value or 0), node.string or ""
    return node.absent, 0, _hashed(node)


def _hashed(node: Value) -> str:
    if isinstance(node, Mapping):
        is_map, entries = isinstance(node, MapOf), sorted(node.entries.items())
        return "".join(f'"{k}":' * is_map + f"{_hashed(v)};" for k, v in entries) + ">}"[is_map]
    if isinstance(node, Sequence):
        return "".join(f"{_hashed(one)};" for one in node.items) + ">]"[isinstance(node, ListOf)]
    if node.absent or node.boolean is not None:
        return {None: "~", True: "T", False: "F"}[node.boolean]
    plain = node.plain()
    return json.dumps(plain, ensure_ascii=False) if isinstance(plain, str) else f"{plain:.10g}"
