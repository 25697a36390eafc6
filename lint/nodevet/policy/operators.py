"""Comparisons and arithmetic, where they say more than the library's would."""

import operator
from collections.abc import Callable

from nodevet.core.units import parse_quantity
from nodevet.core.values import Sequence, Value
from nodevet.policy.certainty import bounds_of, equal, negated
from nodevet.policy.functions import seconds_of
from nodevet.policy.terms import NOWHERE, Between, answer, literal, number_of

_ORDERS: dict[str, Callable[[float, float], bool]] = {
    "_<_": operator.lt,
    "_<=_": operator.le,
    "_>_": operator.gt,
    "_>=_": operator.ge,
}
_ARITHMETIC = ("_+_", "_-_", "_*_", "_/_", "_%_")
BINARY = (*_ORDERS, *_ARITHMETIC, "_==_", "_!=_")


def aligned(name: str, left: Value, right: Value, is_amount: list[bool]) -> list[Value]:
    """Give both sides one type. `is_amount` says of each whether, as text, it means a number."""
    sides = [left, right]
    if name in _ORDERS and left.string is not None and right.string is not None:
        for measure in (seconds_of, parse_quantity):  # by the alphabet, 2000h is less than 720h
            if None not in (sizes := [measure(left.string), measure(right.string)]):
                return list(map(literal, sizes))
    for own, other in ((0, right), (1, left)):
        text = sides[own].string if is_amount[own] and number_of(other) is not None else None
        if (amount := parse_quantity(text or "")) is not None:
            sides[own] = literal(int(amount) if amount.is_integer() else amount)
    numbers = [one for one in map(number_of, sides) if one is not None]
    if name in _ARITHMETIC and {type(one) for one in numbers} == {int, float}:
        return [literal(float(one)) for one in numbers]  # `quantity` gives either
    return sides


def decided(name: str, left: Value, right: Value) -> Value | None:
    """Return None where the library has to answer."""
    if name in ("_==_", "_!=_"):
        truth = equal(left, right)
        return answer(truth if name == "_==_" else negated(truth))
    first, second = bounds_of(left), bounds_of(right)
    if first and second and name in _ORDERS:
        truths = {_ORDERS[name](one, other) for one in first for other in second}
        return answer(truths.pop() if len(truths) == 1 else None)
    if name != "_+_":
        return None
    if first and second and (left.unknown or right.unknown):
        return Between(first[0] + second[0], first[1] + second[1])
    lists = [one for one in (left, right) if isinstance(one, Sequence)]
    if lists and len(lists) + left.unknown + right.unknown == 2:
        is_open = len(lists) == 1 or left.open or right.open
        return Sequence([*left.items, *right.items], NOWHERE, open=is_open)
    return None
