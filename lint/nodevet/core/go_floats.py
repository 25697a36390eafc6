"""Floats as Go prints them, which is with the fewest digits that tell them apart."""

import json
import math
from decimal import Decimal


def shortest(value: float) -> str:
    """From a million on `%v` prints an exponent, which is how `1000000` becomes `1e+06`."""
    if not math.isfinite(value):
        return json.dumps(value).replace("Infinity", "Inf")
    number = Decimal(repr(value)).normalize()
    if not value or -4 <= number.adjusted() < 6:
        return f"{number:f}"
    return f"{number.scaleb(-number.adjusted()):f}e{number.adjusted():+03}"


def without_exponent(value: float) -> str:
    return f"{Decimal(repr(value)):f}".removesuffix(".0")
