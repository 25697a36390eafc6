"""Arithmetic and conversions. Whole numbers have 64 bits, as in Go."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from decimal import Decimal
from functools import reduce

from nodevet.core.values import Value
from nodevet.evaluate.gotemplate.calls import (
    CallContext,
    UnknowableError,
    as_integer,
    define,
    function,
)


def _wrapped(number: int) -> int:
    return (number + 2**63) % 2**64 - 2**63


@function("atoi")
def parse_decimal(digits: str) -> int:
    return _wrapped(int(digits)) if digits.lstrip("+-").isdecimal() else 0


@function("mul")
def multiply(*numbers: int) -> int:
    return reduce(lambda product, number: _wrapped(product * number), numbers, 1)


@function("div")
def divide(site: CallContext, number: int, by: Value) -> int:
    """Go rounds towards zero."""
    if not (divisor := as_integer(by)):
        site.stop("a number is divided by zero", by)
    quotient = abs(number) // abs(divisor)
    return quotient if (number < 0) == (divisor < 0) else -quotient


@function("mod")
def remainder(site: CallContext, number: int, by: Value) -> int:
    return number - as_integer(by) * divide(site, number, by)


@function("round")
def rounded(number: float, places: int, *threshold: float) -> float:
    scale = 10.0**places
    is_up = math.modf(number * scale)[0] >= (threshold[0] if threshold else 0.5)
    return math.copysign((math.ceil if is_up else math.floor)(number * scale), number) / scale


def _in_decimal(combine: Callable[[Decimal, Decimal], Decimal], *numbers: float) -> float:
    """Sprig computes these in decimal, so 0.1 and 0.2 make 0.3, and there is no -0."""
    if not numbers:
        raise UnknowableError
    return round(float(reduce(combine, (Decimal(repr(number)) for number in numbers))), 16) + 0.0


define("int int64", "int -> int", lambda number: _wrapped(number))
define("float64", "float -> float", lambda number: number)
define("toDecimal", "str -> int", lambda digits: _wrapped(int(digits, 8)))
define("add", "*int -> int", lambda *numbers: _wrapped(sum(numbers)))
define("add1", "int -> int", lambda number: _wrapped(number + 1))
define("add1f", "float -> float", lambda number: float(Decimal(repr(number)) + 1))
define("sub", "int, int -> int", lambda number, other: _wrapped(number - other))
define("max biggest", "*int -> int", lambda *numbers: max(numbers))
define("min", "*int -> int", lambda *numbers: min(numbers))
define("maxf", "*float -> float", lambda *numbers: max(numbers))
define("minf", "*float -> float", lambda *numbers: min(numbers))
define("floor", "float -> float", lambda number: math.copysign(math.floor(number), number))
define("ceil", "float -> float", lambda number: math.copysign(math.ceil(number), number))
define("addf", "*float -> float", lambda *numbers: _in_decimal(operator.add, *numbers))
define("subf", "*float -> float", lambda *numbers: _in_decimal(operator.sub, *numbers))
define("mulf", "*float -> float", lambda *numbers: _in_decimal(operator.mul, *numbers))
define("divf", "*float -> float", lambda *numbers: _in_decimal(operator.truediv, *numbers))
