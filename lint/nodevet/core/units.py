"""Kubernetes quantities and Go durations."""

from nodevet.core.patterns import regex
from nodevet.core.values import Scalar, Value

_NUMBER = r"(?:[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})"
_QUANTITY = regex(rf"([+-]?{_NUMBER})(?:[eE]([+-]?[0-9]{{1,2}})|([KMGTPE]i|[numkMGTPE]))?")
_SCALES = {
    **{prefix: 1000.0**power for power, prefix in enumerate(("n", "u", "m", "", *"kMGTPE"), -3)},
    **{f"{prefix}i": 1024.0**power for power, prefix in enumerate("KMGTPE", 1)},
}
_SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1.0, "m": 60.0, "h": 3600.0}
_DURATION_TERM = regex(rf"({_NUMBER})({'|'.join(_SECONDS)})")


def quantity(node: Value) -> float | None:
    """Return a quantity in base units (bytes, cores); None if it is unknown or malformed."""
    if not isinstance(node, Scalar) or node.value is None or isinstance(node.value, bool):
        return None
    return parse_quantity(str(node.value))


def parse_quantity(written: str) -> float | None:
    match = _QUANTITY.fullmatch(written)
    if match is None:
        return None
    return float(f"{match[1]}e{match[2] or 0}") * _SCALES[match[3] or ""]


def duration_seconds(written: str | None) -> float | None:
    """Return the length of a Go duration such as `1h30m`; None for anything else."""
    if not written:
        return None
    terms = written[1:] if written[0] in "+-" else written
    if terms == "0":
        return 0.0
    if not terms or _DURATION_TERM.sub("", terms):
        return None
    total = sum(float(number) * _SECONDS[unit] for number, unit in _DURATION_TERM.findall(terms))
    return -total if written[0] == "-" else total


def go_duration(seconds: int) -> str:
    parts = ((seconds // 3600, "h"), (seconds % 3600 // 60, "m"), (seconds % 60, "s"))
    return "".join(f"{count}{unit}" for count, unit in parts if count) or "0s"
