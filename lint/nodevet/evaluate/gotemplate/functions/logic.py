"""Comparisons, defaults and tests of type."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from nodevet.core.solver import Name
from nodevet.core.values import Scalar, Value
from nodevet.evaluate.gotemplate.calls import CallContext, Tree, UnknowableError, define, function
from nodevet.evaluate.gotemplate.operands import (
    comparable,
    identity_of,
    is_blank,
    kind_of,
    known_truth,
    nil,
    truth,
)
from nodevet.evaluate.gotemplate.printing import type_of
from nodevet.evaluate.gotemplate.stops import can_equate, incomparable


def are_equal(site: CallContext, one: Value, other: Value) -> bool:
    if one.known and other.known:
        return comparable(one) == comparable(other)
    return site.evaluator.solver.compare(_operand(one), "==", _operand(other))


def _operand(node: Value) -> Hashable:
    if not node.known:
        return Name(identity_of(node) if node.unknown else repr(comparable(node)))
    is_plain = node.absent or (isinstance(node, Scalar) and node.string is None)
    return node.plain() if is_plain else comparable(node)


@function("eq")
def equals_any(site: CallContext, one: Tree, *others: Tree) -> bool:
    return any(_equals(site, one, other) for other in others)


def _equals(site: CallContext, one: Value, other: Value) -> bool:
    if not can_equate(one, other):
        site.evaluator.note(incomparable(site.where, one, other))
    if one.integer is not None and other.integer is not None:
        return one.integer == other.integer
    return are_equal(site, one, other)


def _ordering(name: str, sign: str) -> None:
    @function(name)
    def ordered(site: CallContext, left: Value, right: Value) -> bool:
        as_text = all(one.unknown or one.string is not None for one in (left, right))
        first, second = (_operand(x) if as_text or x.unknown else _number(x) for x in (left, right))
        return site.evaluator.solver.compare(first, sign, second)


def _number(node: Value) -> float:
    value = node.value if isinstance(node, Scalar) else None
    if isinstance(value, int | float):
        return value
    if is_blank(node):
        return 0
    raise UnknowableError


for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    _ordering(_name, _sign)


@function("not", "empty")
def is_false(site: CallContext, value: Value) -> bool:
    return not truth(site.evaluator.solver, value)


@function("all")
def all_true(site: CallContext, *values: Value) -> bool:
    return all(truth(site.evaluator.solver, value) for value in values)


@function("any")
def any_true(site: CallContext, *values: Value) -> bool:
    return any(truth(site.evaluator.solver, value) for value in values)


@function("default")
def default(fallback: Value, *given: Value) -> Value:
    """A placeholder is meant to be filled, so the fallback does not replace it."""
    return given[0] if given and known_truth(given[0]) is not False else fallback


@function("coalesce")
def coalesce(site: CallContext, *values: Value) -> Value:
    return next((value for value in values if known_truth(value) is not False), nil(site.where))


@function("ternary")
def ternary(site: CallContext, if_true: Value, if_false: Value, condition: Value) -> Value:
    return if_true if truth(site.evaluator.solver, condition) else if_false


def _certain(value: Value) -> Value:
    if value.unknown and known_truth(value) is None:
        raise UnknowableError
    return value if not value.unknown or value.text is None else Scalar.of(value.text)


def _is_named(site: CallContext, value: Value, name: str, name_of: Callable[[Value], str]) -> bool:
    if known_truth(value) is not None or not value.unknown:
        return name_of(_certain(value)) == name
    subject = Name(f"{name_of.__name__} {identity_of(value)}")
    return site.evaluator.solver.compare(subject, "==", name)


@function("kindIs")
def is_kind(site: CallContext, name: str, value: Value) -> bool:
    return _is_named(site, value, name, kind_of)


@function("typeIs", "typeIsLike")
def is_type(site: CallContext, name: str, value: Value) -> bool:
    return _is_named(site, value, name, type_of)


define("kindOf", "Value -> str", lambda value: kind_of(_certain(value)))
define("typeOf", "Value -> str", lambda value: type_of(_certain(value)))
define("ne", "CallContext, Tree, Tree -> bool", lambda site, a, b: not _equals(site, a, b))
define("deepEqual", "CallContext, Tree, Tree -> bool", lambda site, a, b: are_equal(site, a, b))
