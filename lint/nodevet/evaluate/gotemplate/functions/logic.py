"""Comparisons, defaults and tests of type."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from nodevet.core.values import Scalar, Value
from nodevet.evaluate.gotemplate.calls import CallContext, Tree, UnknowableError, function
from nodevet.evaluate.gotemplate.doubts import known_truth
from nodevet.evaluate.gotemplate.marks import unmarked
from nodevet.evaluate.gotemplate.operands import comparable, identity_of, is_blank, nil
from nodevet.evaluate.gotemplate.printing import kind_of, type_of


def are_equal(site: CallContext, one: Value, other: Value) -> bool:
    if one.known and other.known:
        return comparable(one) == comparable(other)
    subject, rest = (other, one) if one.known else (one, other)
    value, name = comparable(rest), identity_of(subject)
    samples = (value, object())
    return site.evaluator.doubts.holds(name, f"is {value}", lambda it: it == value, samples)


@function("eq", "deepEqual")
def equals_any(site: CallContext, one: Tree, *others: Tree) -> bool:
    return any(are_equal(site, one, other) for other in others)


@function("ne")
def differs(site: CallContext, one: Tree, other: Tree) -> bool:
    return not are_equal(site, one, other)


def _ordering(name: str, compare: Callable[[Any, Any], bool]) -> None:
    @function(name)
    def ordered(site: CallContext, left: Value, right: Value) -> bool:
        if left.unknown != right.unknown:
            return _ordered_with_unknown(site, name, compare, left, right)
        if left.string is not None and right.string is not None:
            return compare(unmarked(left.string), unmarked(right.string))
        return compare(_number(left), _number(right))


def _ordered_with_unknown(
    site: CallContext, name: str, compare: Callable[[Any, Any], bool], left: Value, right: Value
) -> bool:
    subject, bound = (left, _number(right)) if left.unknown else (right, _number(left))
    return site.evaluator.doubts.holds(
        f"number {identity_of(subject)}",
        f"{name} {bound} {left.unknown}",
        lambda it: compare(it, bound) if left.unknown else compare(bound, it),
        (bound - 1, bound, bound + 1),
    )


def _number(node: Value) -> float:
    value = node.value if isinstance(node, Scalar) else None
    if isinstance(value, int | float):
        return value
    if is_blank(node):
        return 0
    raise UnknowableError


for _name in ("lt", "le", "gt", "ge"):
    _ordering(_name, getattr(operator, _name))


@function("not", "empty")
def is_false(site: CallContext, value: Value) -> bool:
    return not site.evaluator.doubts.truth(value)


@function("all")
def all_true(site: CallContext, *values: Value) -> bool:
    return all(map(site.evaluator.doubts.truth, values))


@function("any")
def any_true(site: CallContext, *values: Value) -> bool:
    return any(map(site.evaluator.doubts.truth, values))


@function("default")
def default(fallback: Value, *given: Value) -> Value:
    """A placeholder is meant to be filled, so the fallback does not replace it."""
    return given[0] if given and known_truth(given[0]) is not False else fallback


@function("coalesce")
def coalesce(site: CallContext, *values: Value) -> Value:
    return next((value for value in values if known_truth(value) is not False), nil(site.where))


@function("ternary")
def ternary(site: CallContext, if_true: Value, if_false: Value, condition: Value) -> Value:
    return if_true if site.evaluator.doubts.truth(condition) else if_false


def _certain(value: Value) -> Value:
    if value.unknown and known_truth(value) is None:
        raise UnknowableError
    return value if not value.unknown or value.text is None else Scalar.of(value.text)


@function("kindOf")
def kind(value: Value) -> str:
    return kind_of(_certain(value))


@function("typeOf")
def type_name(value: Value) -> str:
    return type_of(_certain(value))


def _is_named(site: CallContext, value: Value, name: str, name_of: Callable[[Value], str]) -> bool:
    if known_truth(value) is not None or not value.unknown:
        return name_of(_certain(value)) == name
    subject = f"{name_of.__name__} {identity_of(value)}"
    return site.evaluator.doubts.holds(subject, name, lambda it: it == name, (name, ""))


@function("kindIs")
def is_kind(site: CallContext, name: str, value: Value) -> bool:
    return _is_named(site, value, name, kind_of)


@function("typeIs", "typeIsLike")
def is_type(site: CallContext, name: str, value: Value) -> bool:
    return _is_named(site, value, name, type_of)
