"""Terraform's numbers, which are binary and have 512 bits."""

import math
import re
from fractions import Fraction

from nodevet.core.text import Text
from nodevet.core.values import Scalar, Value
from nodevet.evaluate.hcl.values import EvaluationError, LongNumber, NotKnownError

_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?(?P<exponent>[0-9]+))?")
_UNUSUAL = re.compile(r"[-+]?(?:[Ii]nf|[0-9.]+[pP][-+]?[0-9]+)")
_MOST_DIGITS = 300
_LARGEST = 10**_MOST_DIGITS
_BITS = 512


def number(node: Value) -> Fraction:
    """Read a number, or a string that spells one."""
    if isinstance(node, LongNumber):
        return node.exact
    value = node.plain() if isinstance(node, Scalar) else None
    if type(value) is int:
        return Fraction(value)
    if type(value) is float and math.isfinite(value):
        return _rounded(Fraction(repr(value)))
    spelt = _NUMBER.fullmatch(node.string or "")
    if spelt and len(spelt[0]) <= _MOST_DIGITS and len(spelt["exponent"] or "") <= 2:
        return _rounded(Fraction(spelt[0]))
    if node.unknown or spelt or type(value) is float or _UNUSUAL.fullmatch(node.string or ""):
        raise NotKnownError
    raise EvaluationError("a number is required")


def number_at(value: Fraction | int, at: Text) -> Scalar:
    if not -_LARGEST <= value <= _LARGEST:
        raise NotKnownError
    exact = _rounded(Fraction(value))
    if exact.denominator == 1:
        return Scalar(int(exact), at)
    near = Scalar(float(exact), at)
    return near if number(near) == exact else LongNumber(exact, at)


def _rounded(value: Fraction) -> Fraction:
    if value.denominator == 1:
        return value
    length = value.numerator.bit_length() - value.denominator.bit_length()
    scale = Fraction(2) ** (_BITS - length - (abs(value) >= Fraction(2) ** length))
    return round(value * scale) / scale
