"""The type constraints of variables: conversions, and the defaults of `optional()`."""

from collections.abc import Iterator

from nodevet.core.text import Text
from nodevet.core.trees import with_leaves
from nodevet.core.values import Absent, Mapping, Scalar, Sequence, Value
from nodevet.evaluate.hcl.evaluate import evaluate
from nodevet.evaluate.hcl.functions.conversions import PRIMITIVES, set_of
from nodevet.evaluate.hcl.scope import Scope
from nodevet.evaluate.hcl.values import Blank, EvaluationError, Opaque, is_blank
from nodevet.read.hcl import syntax
from nodevet.read.hcl.syntax import Expression

_COLLECTIONS = ("list", "set", "map")


def conformed(value: Value, constraint: Expression | None, scope: Scope) -> Value:
    """Convert a value to a type. What does not fit is left as it is."""
    scope.run.spend()
    if value.unknown or value.absent:
        return value
    if isinstance(constraint, syntax.Name) and constraint.at.value in PRIMITIVES:
        try:
            return PRIMITIVES[constraint.at.value](value).under(value.key)
        except EvaluationError:
            return value
    kind, inner = _parts(constraint)
    if isinstance(value, Sequence) and kind in ("list", "set"):
        listed = value.with_items([conformed(item, inner, scope) for item in value.items])
        return set_of(listed) if kind == "set" else listed
    if isinstance(value, Mapping) and kind == "map":
        return value.with_entries({k: conformed(v, inner, scope) for k, v in value.entries.items()})
    if isinstance(value, Mapping) and kind == "object":
        return value.with_entries(dict(_conformed_attributes(value, inner, scope)))
    return value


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


def _sample(constraint: Expression | None, name: str, at: Text, scope: Scope) -> Value:
    """Return an object of which only the written defaults are known."""
    entries: dict[str, Value] = {}
    for key, inner, default in _attributes(_parts(constraint)[1], scope):
        label = f"{name}.{key.value}"
        if default is not None:
            value = left_to_user(conformed(default, inner, scope), label, inner, scope)
        elif _parts(inner)[0] == "object":
            value = _sample(inner, label, key, scope)
        else:
            value = Opaque(key, label)
        entries[key.value] = value.under(Scalar.of(key))
    return Mapping(entries, at)


def _conformed_attributes(
    value: Mapping, written: Expression | None, scope: Scope
) -> Iterator[tuple[str, Value]]:
    for key, inner, default in _attributes(written, scope):
        given = value.get(key.value)
        if default is not None and not given.present and not (given.unknown and is_blank(default)):
            given = default.under(Scalar.of(key))
        if not isinstance(given, Absent):
            yield key.value, conformed(given, inner, scope)


def _attributes(
    written: Expression | None, scope: Scope
) -> Iterator[tuple[Text, Expression | None, Value | None]]:
    """Yield each attribute's name and type, and its default if it is optional."""
    for key, constraint in written.entries if isinstance(written, syntax.ObjectOf) else ():
        if isinstance(constraint, syntax.Call) and _parts(constraint)[0] == "optional":
            inner, *rest = constraint.arguments
            yield key.at, inner, evaluate(rest[0], scope) if rest else Scalar(None, key.at)
        else:
            yield key.at, constraint, None


def _parts(constraint: Expression | None) -> tuple[str, Expression | None]:
    if isinstance(constraint, syntax.Call) and constraint.arguments:
        return constraint.name, constraint.arguments[0]
    return "", None
