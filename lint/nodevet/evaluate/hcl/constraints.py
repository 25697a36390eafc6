"""The type constraints of variables: conversions, and the defaults of `optional()`."""

from collections.abc import Iterator
from itertools import chain, count, repeat

from nodevet.core.text import Text
from nodevet.core.trees import with_leaves
from nodevet.core.values import Absent, Mapping, Scalar, Sequence, Value
from nodevet.evaluate.hcl.conversion import OnMisfit, converted
from nodevet.evaluate.hcl.evaluate import evaluate
from nodevet.evaluate.hcl.scope import Scope
from nodevet.evaluate.hcl.types import ANY, UNSURE, Type
from nodevet.evaluate.hcl.values import Blank, Opaque, is_blank
from nodevet.read.hcl import syntax
from nodevet.read.hcl.syntax import Expression

_COLLECTIONS = ("list", "set", "map")


def conformed(
    value: Value, constraint: Expression | None, scope: Scope, on_misfit: OnMisfit
) -> Value:
    """Convert a value to a type. What does not fit is left as it is."""
    if constraint is None or value.unknown:
        return value
    scope.run.spend(scope.run.size_of(value))
    return converted(_with_defaults(value, constraint, scope), type_in(constraint), on_misfit)


def type_in(constraint: Expression | None) -> Type:
    if isinstance(constraint, syntax.Name):
        name = constraint.at.value
        if name in _COLLECTIONS:
            return Type(name, (ANY,))
        return Type(name) if name in ("string", "number", "bool", "any") else UNSURE
    kind, inner = _parts(constraint)
    if kind in _COLLECTIONS:
        return Type(kind, (type_in(inner),))
    if kind == "tuple" and isinstance(inner, syntax.ListOf):
        return Type(kind, tuple(map(type_in, inner.items)))
    if kind == "object" and isinstance(inner, syntax.ObjectOf):
        parts = dict(sorted({key.at.value: part for key, part in inner.entries}.items()))
        optional = frozenset(k for k, part in parts.items() if _parts(part)[0] == "optional")
        return Type(kind, tuple(map(type_in, parts.values())), tuple(parts), optional)
    return type_in(inner) if kind == "optional" else UNSURE


def left_to_user(default: Value, name: str, constraint: Expression | None, scope: Scope) -> Value:
    """Return the value of a root's variable that no file sets."""
    if not is_blank(default):
        return with_leaves(default, lambda leaf: Blank(leaf, name) if leaf.string == "" else leaf)
    kind, inner = _parts(constraint)
    if isinstance(default, Absent) and kind == "object":
        return _sample(constraint, name, default.place, scope)
    blank = Blank(default, name, tentative=isinstance(default, Absent))
    if kind in _COLLECTIONS and _parts(inner)[0] == "object":
        blank.sample = _sample(inner, name, default.place, scope)
    return blank


def undecided(default: Value, name: str, at: Text) -> Value:
    """Return a default with its switches unknown; all of it, if it holds none."""
    numbers = count()

    def opened(leaf: Value) -> Value:
        is_off = isinstance(leaf, Scalar) and leaf.value == 0
        return Opaque(leaf.place, f"{name}.{next(numbers)}") if is_off else leaf

    changed = with_leaves(default, opened) if default.children else default
    return Opaque(at, name) if changed is default else changed


def _sample(constraint: Expression | None, name: str, at: Text, scope: Scope) -> Value:
    """Return an object of which only the written defaults are known."""
    entries: dict[str, Value] = {}
    for key, inner, default in _attributes(_parts(constraint)[1], scope):
        label = f"{name}.{key.value}"
        if default is not None:
            value = left_to_user(default, label, inner, scope)
        elif _parts(inner)[0] == "object":
            value = _sample(inner, label, key, scope)
        else:
            value = Opaque(key, label)
        entries[key.value] = value.under(Scalar.of(key))
    return Mapping(entries, at)


def _with_defaults(value: Value, constraint: Expression | None, scope: Scope) -> Value:
    kind, inner = _parts(constraint)
    if not (constraint and "optional" in constraint.at.value):
        return value
    if isinstance(value, Sequence):
        parts = inner.items if isinstance(inner, syntax.ListOf) else repeat(inner)
        pairs = zip(value.items, chain(parts, repeat(None)), strict=False)
        return value.with_items([_with_defaults(item, part, scope) for item, part in pairs])
    if not isinstance(value, Mapping):
        return value
    if kind == "map":
        entries = {k: _with_defaults(one, inner, scope) for k, one in value.entries.items()}
        return value.with_entries(entries)
    entries = dict(value.entries)
    for key, part, default in _attributes(inner, scope):
        given = value.get(key.value)
        if default is not None and not given.present and not (given.unknown and is_blank(default)):
            entries[key.value] = default.under(Scalar.of(key))
        elif given.present:
            entries[key.value] = _with_defaults(given, part, scope)
    return value.with_entries(entries)


def _attributes(
    written: Expression | None, scope: Scope
) -> Iterator[tuple[Text, Expression | None, Value | None]]:
    """Yield each attribute's name and type, and its default if it is optional."""
    for key, constraint in written.entries if isinstance(written, syntax.ObjectOf) else ():
        if isinstance(constraint, syntax.Call) and _parts(constraint)[0] == "optional":
            inner, *rest = constraint.arguments
            default = evaluate(rest[0], scope) if rest else Scalar(None, key.at)
            yield key.at, inner, conformed(default, inner, scope, lambda error: None)
        else:
            yield key.at, constraint, None


def _parts(constraint: Expression | None) -> tuple[str, Expression | None]:
    if isinstance(constraint, syntax.Call) and constraint.arguments:
        return constraint.name, constraint.arguments[0]
    return "", None
