"""Functions on numbers."""

import math
import re
from collections.abc import Callable
from fractions import Fraction

from nodevet.core.limits import SCAN_LIMIT
from nodevet.core.values import Value
from nodevet.evaluate.hcl.functions.arguments import Call, Function, integer, items, list_of, string
from nodevet.evaluate.hcl.numbers import number, number_at
from nodevet.evaluate.hcl.types import NUMBER
from nodevet.evaluate.hcl.values import EvaluationError, NotKnownError

_STEPS_A_FRACTION = 6  # exact arithmetic takes that much longer than a step
_LONGEST_RANGE = 1024  # Terraform's own limit
_DIGITS = re.compile(r"[-+]?[0-9a-zA-Z]{1,100}")


def _unary(compute: Callable[[Fraction], Fraction | int]) -> Function:
    return lambda call, node: number_at(compute(number(node)), call.at)


def _sum(call: Call, node: Value) -> Value:
    if not items(node):
        raise EvaluationError("the list is empty")
    return number_at(sum(map(number, node.items)), call.at)


def _pow(call: Call, base: Value, exponent: Value) -> Value:
    try:
        return number_at(Fraction(repr(math.pow(number(base), number(exponent)))), call.at)
    except (OverflowError, ValueError):
        raise NotKnownError from None


def _parseint(call: Call, written: Value, base: Value) -> Value:
    try:
        if _DIGITS.fullmatch(string(written)) and integer(base):
            return number_at(int(string(written), integer(base)), call.at)
    except (ValueError, OverflowError):
        pass
    raise EvaluationError("it is no number in that base")


def _range(
    call: Call, first: Value, second: Value | None = None, third: Value | None = None
) -> Value:
    start, end = (Fraction(), number(first)) if second is None else (number(first), number(second))
    step = Fraction(1 if end >= start else -1) if third is None else number(third)
    if not step:
        raise NotKnownError  # versions differ
    count = math.ceil((end - start) / step)
    if not 0 <= count <= _LONGEST_RANGE:
        raise EvaluationError("the range does not end in time")
    call.scope.run.spend(count)
    SCAN_LIMIT.spend(count * _STEPS_A_FRACTION)
    return list_of(call, [number_at(start + step * n, call.at) for n in range(count)], NUMBER)


FUNCTIONS: dict[str, Function] = {
    "abs": _unary(abs),
    "ceil": _unary(math.ceil),
    "floor": _unary(math.floor),
    "signum": _unary(lambda value: (value > 0) - (value < 0)),
    "min": lambda call, first, *rest: number_at(min(map(number, (first, *rest))), call.at),
    "max": lambda call, first, *rest: number_at(max(map(number, (first, *rest))), call.at),
    "sum": _sum,
    "pow": _pow,
    "parseint": _parseint,
    "range": _range,
}
