"""Comparisons, defaults and tests of type."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from nodevet.core.values import Node, Scalar
from nodevet.read.gotemplate.calls import Site, Tree, UnknowableError, function
from nodevet.read.gotemplate.doubts import known_truth
from nodevet.read.gotemplate.marks import unmarked
from nodevet.read.gotemplate.operands import comparable, identity_of, is_blank, nil
from nodevet.read.gotemplate.printing import kind_of, type_of


def are_equal(site: Site, one: Node, other: Node) -> bool:
    if one.known and other.known:
        return comparable(one) == comparable(other)
    subject, rest = (other, one) if one.known else (one, other)
    value, name = comparable(rest), identity_of(subject)
    samples = (value, object())
    return site.evaluator.doubts.holds(name, f"is {value}", lambda it: it == value, samples)


@function("eq", "deepEqual")
def equals_any(site: Site, one: Tree, *others: Tree) -> bool:
    return any(are_equal(site, one, other) for other in others)


@function("ne")
def differs(site: Site, one: Tree, other: Tree) -> bool:
    return not are_equal(site, one, other)


def _ordering(name: str, compare: Callable[[Any, Any], bool]) -> None:
    @function(name)
    def ordered(site: Site, left: Node, right: Node) -> bool:
        if left.unknown != right.unknown:
            return _ordered_with_unknown(site, name, compare, left, right)
        if left.string is not None and right.string is not None:
            return compare(unmarked(left.string), unmarked(right.string))
        return compare(_number(left), _number(right))


def _ordered_with_unknown(
    site: Site, name: str, compare: Callable[[Any, Any], bool], left: Node, right: Node
) -> bool:
    subject, bound = (left, _number(right)) if left.unknown else (right, _number(left))
    return site.evaluator.doubts.holds(
        f"number {identity_of(subject)}",
        f"{name} {bound} {left.unknown}",
        lambda it: compare(it, bound) if left.unknown else compare(bound, it),
        (bound - 1, bound, bound + 1),
    )


def _number(node: Node) -> float:
    value = node.value if isinstance(node, Scalar) else None
    if isinstance(value, int | float):
        return value
    if is_blank(node):
        return 0
    raise UnknowableError


for _name in ("lt", "le", "gt", "ge"):
    _ordering(_name, getattr(operator, _name))


@function("not", "empty")
def is_false(site: Site, value: Node) -> bool:
    return not site.evaluator.doubts.truth(value)


@function("all")
def all_true(site: Site, *values: Node) -> bool:
    return all(map(site.evaluator.doubts.truth, values))


@function("any")
def any_true(site: Site, *values: Node) -> bool:
    return any(map(site.evaluator.doubts.truth, values))


@function("default")
def default(fallback: Node, *given: Node) -> Node:
    """A placeholder is meant to be filled, so the fallback does not replace it."""
    return given[0] if given and known_truth(given[0]) is not False else fallback


@function("coalesce")
def coalesce(site: Site, *values: Node) -> Node:
    return next((value for value in values if known_truth(value) is not False), nil(site.where))


@function("ternary")
def ternary(site: Site, if_true: Node, if_false: Node, condition: Node) -> Node:
    return if_true if site.evaluator.doubts.truth(condition) else if_false


def _certain(value: Node) -> Node:
    if value.unknown and known_truth(value) is None:
        raise UnknowableError
    return value if not value.unknown or value.text is None else Scalar.of(value.text)


@function("kindOf")
def kind(value: Node) -> str:
    return kind_of(_certain(value))


@function("typeOf")
def type_name(value: Node) -> str:
    return type_of(_certain(value))


def _is_named(site: Site, value: Node, name: str, name_of: Callable[[Node], str]) -> bool:
    if known_truth(value) is not None or not value.unknown:
        return name_of(_certain(value)) == name
    subject = f"{name_of.__name__} {identity_of(value)}"
    return site.evaluator.doubts.holds(subject, name, lambda it: it == name, (name, ""))


@function("kindIs")
def is_kind(site: Site, name: str, value: Node) -> bool:
    return _is_named(site, value, name, kind_of)


@function("typeIs", "typeIsLike")
def is_type(site: Site, name: str, value: Node) -> bool:
    return _is_named(site, value, name, type_of)
