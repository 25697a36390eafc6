"""The values of an expression: those of a located tree, and the few that only CEL has."""

from __future__ import annotations

from datetime import datetime, timedelta
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

from nodevet.core.text import Text
from nodevet.core.values import Mapping, Scalar, Sequence, Unknown, Value

if TYPE_CHECKING:
    from nodevet.policy.syntax import Expression

NOWHERE = Text("", [])  # the source of what an expression makes
_TYPES = {bool: "bool", int: "int", float: "double", str: "string", type(None): "null_type"}


class Fault(Enum):
    MISSING = auto()  # a key or an item
    TYPE = auto()
    REFUSED = auto()
    ZERO = auto()
    NO_BOOLEAN = auto()
    COST = auto()


class Failure(Value):
    """CEL's error, which is a value too: `&&` and `||` may pass over it."""

    def __init__(self, fault: Fault, at: Expression, operands: list[Value]) -> None:
        super().__init__(NOWHERE)
        self.fault = fault
        self.at = at
        self.operands = operands
        self.wanted = at  # with the lookups that follow one that failed


class Doomed(Scalar):
    """False or a failure, as something unknown decides."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(False, NOWHERE)
        self.failure = failure


class Maybe(Value):
    """CEL's optional."""

    def __init__(self, value: Value | None) -> None:
        super().__init__(NOWHERE)
        self.value = value

    @property
    def known(self) -> bool:
        return self.value is None or self.value.known


class Special(Value):
    """A duration, time, unsigned number, type or bytes."""

    def __init__(self, kind: str, spelling: str) -> None:
        super().__init__(NOWHERE)
        self.kind = kind
        self.spelling = spelling


class Between(Unknown):
    """A number of which only the bounds are known."""

    def __init__(self, least: float, most: float, where: Text = NOWHERE) -> None:
        super().__init__(where)
        self.least, self.most = least, most


class Undisclosed(Unknown):
    """Only whether it is set is known."""

    def __init__(self, where: Text, *, is_set: bool) -> None:
        super().__init__(where)
        self.is_set = is_set


def unknown() -> Value:
    return Unknown(NOWHERE)


def unsigned(number: int) -> Value:
    return Special("uint", f"{number}u")


def answer(truth: bool | None) -> Value:
    return unknown() if truth is None else Scalar(truth, NOWHERE)


def literal(data: Any) -> Value:
    if type(data) in _TYPES:
        scalar = Scalar(data, NOWHERE)
        scalar.absent = False  # only in a manifest is null the same as nothing
        return scalar
    if isinstance(data, list):
        return Sequence([literal(one) for one in data], NOWHERE)
    if isinstance(data, dict):
        return Mapping({key: literal(one) for key, one in data.items()}, NOWHERE)
    if isinstance(data, timedelta):
        micros = data // timedelta(microseconds=1)
        return Special("google.protobuf.Duration", f"duration('{micros}us')")
    if isinstance(data, datetime):
        return Special("google.protobuf.Timestamp", f"timestamp('{data.isoformat()}')")
    return Special("bytes", repr(bytes(data)))


def type_of(value: Value) -> str:
    """Return CEL's name for the type of what is not unknown."""
    if isinstance(value, Scalar):
        return _TYPES[type(value.value)]
    if isinstance(value, Special):
        return value.kind
    if isinstance(value, Maybe):
        return "optional_type"
    return "map" if isinstance(value, Mapping) else "list"


def number_of(value: Value) -> float | None:
    number = value.value if isinstance(value, Scalar) else None
    return number if isinstance(number, int | float) and not isinstance(number, bool) else None
