"""Arithmetic and conversions. Whole numbers have 64 bits, as in Go."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from decimal import Decimal
from functools import reduce

from nodevet.evaluate.gotemplate.calls import function


def _wrapped(number: int) -> int:
    return (number + 2**63) % 2**64 - 2**63


@function("int", "int64")
def to_integer(number: int) -> int:
    return _wrapped(number)


@function("float64")
def to_float(number: float) -> float:
    return number


@function("atoi")
def parse_decimal(digits: str) -> int:
    return _wrapped(int(digits)) if digits.lstrip("+-").isdecimal() else 0


@function("toDecimal")
def parse_octal(digits: str) -> int:
    return _wrapped(int(digits, 8))


@function("add")
def add(*numbers: int) -> int:
    return _wrapped(sum(numbers))


@function("add1")
def add_one(number: int) -> int:
    return add(number, 1)


@function("add1f")
def add_one_to_float(number: float) -> float:
    return float(Decimal(repr(number)) + 1)


@function("sub")
def subtract(number: int, other: int) -> int:
    return add(number, -other)


@function("mul")
def multiply(*numbers: int) -> int:
    return reduce(lambda product, number: _wrapped(product * number), numbers, 1)


@function("div")
def divide(number: int, divisor: int) -> int:
    """Go rounds towards zero."""
    quotient = abs(number) // abs(divisor)
    return quotient if (number < 0) == (divisor < 0) else -quotient


@function("mod")
def remainder(number: int, divisor: int) -> int:
    return number - divisor * divide(number, divisor)


@function("max", "biggest")
def largest(*numbers: int) -> int:
    return max(numbers)


@function("min")
def smallest(*numbers: int) -> int:
    return min(numbers)


@function("maxf")
def largest_float(*numbers: float) -> float:
    return max(numbers)


@function("minf")
def smallest_float(*numbers: float) -> float:
    return min(numbers)


@function("floor")
def floor(number: float) -> float:
    return float(math.floor(number))


@function("ceil")
def ceiling(number: float) -> float:
    return float(math.ceil(number))


@function("round")
def rounded(number: float, places: int, *threshold: float) -> float:
    scale = 10.0**places
    is_up = math.modf(number * scale)[0] >= (threshold[0] if threshold else 0.5)
    return (ceiling if is_up else floor)(number * scale) / scale


def _in_decimal(name: str, combine: Callable[[Decimal, Decimal], Decimal]) -> None:
    @function(name)
    def compute(first: float, *others: float) -> float:
        """Sprig computes these in decimal, so 0.1 and 0.2 make 0.3."""
        exact = reduce(combine, (Decimal(repr(number)) for number in (first, *others)))
        return round(float(exact), 16)


_in_decimal("addf", operator.add)
_in_decimal("subf", operator.sub)
_in_decimal("mulf", operator.mul)
_in_decimal("divf", operator.truediv)
