"""The tree of a compiled expression. The library gives it only as protocol buffer bytes."""

from __future__ import annotations

import struct
from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum

from nodevet.core.cel import CelError, Program
from nodevet.core.records import NamedTuple
from nodevet.core.values import Value
from nodevet.policy.terms import literal, unsigned

LOOKUPS = ("_[_]", "_[?_]", "_?._")
_VARINT, _DELIMITED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}


class Form(IntEnum):
    """The field of `cel.expr.Expr` that holds each kind of expression."""

    CONSTANT = 3
    NAME = 4
    SELECT = 5
    CALL = 6
    LIST = 7
    MAP = 8
    LOOP = 9


class Expression(NamedTuple):
    """The parts of a call begin with a method's owner, and those of a map are key, value, key...

    A loop's are its range, first total, condition, step and result.
    """

    form: Form
    offset: int
    name: str = ""  # of a variable, field or function, or of a loop's item
    parts: tuple[Expression, ...] = ()
    constant: Value | None = None
    is_test: bool = False  # the selection stands in `has`
    is_method: bool = False
    total: str = ""  # the name of what a loop gathers
    optional: tuple[int, ...] = ()  # the items or entries that are written after `?`

    @property
    def text(self) -> str | None:
        return self.constant.string if self.constant else None

    def walk(self) -> Iterator[Expression]:
        yield self
        for part in self.parts:
            yield from part.walk()


def tree_of(program: Program) -> Expression:
    """Return the expression with its macros expanded."""
    checked = _Message(program.serialized).one(2)
    offsets = {entry.number(1): entry.number(2) for entry in checked.one(5).all(4)}
    return _expression(checked.one(4), offsets)


def _expression(message: _Message, offsets: dict[int, int]) -> Expression:
    def parts(holders: list[_Message], *fields: int) -> tuple[Expression, ...]:
        inner = (one for holder in holders for field in fields for one in holder.all(field))
        return tuple(_expression(one, offsets) for one in inner)

    form, body = next((form, body) for form in Form for body in message.all(form))
    at = offsets.get(message.number(2), 0)
    if form is Form.CONSTANT:
        return Expression(form, at, constant=_constant(body))
    if form is Form.NAME:
        return Expression(form, at, body.text(1).lstrip("."))
    if form is Form.SELECT:
        return Expression(form, at, body.text(2), parts([body], 1), is_test=bool(body.number(3)))
    if form is Form.CALL:
        is_method = bool(body.blocks[1])
        return Expression(form, at, body.text(2), parts([body], 1, 3), is_method=is_method)
    if form is Form.LOOP:
        return Expression(form, at, body.text(1), parts([body], 2, 4, 5, 6, 7), total=body.text(3))
    if form is Form.LIST:
        optional = tuple(_packed(b"".join(body.blocks[2])))
        return Expression(form, at, parts=parts([body], 1), optional=optional)
    if body.text(1):
        raise CelError("a policy cannot build a protocol buffer message")
    optional = tuple(index for index, entry in enumerate(body.all(2)) if entry.number(5))
    return Expression(form, at, parts=parts(body.all(2), 3, 4), optional=optional)


def _constant(body: _Message) -> Value:
    match next(iter((*body.numbers, *body.blocks))):
        case 2:
            return literal(bool(body.number(2)))
        case 3:
            return literal((body.number(3) + 2**63) % 2**64 - 2**63)
        case 4:
            return unsigned(body.number(4))
        case 5:
            return literal(struct.unpack("<d", body.blocks[5][0])[0])
        case 6:
            return literal(body.text(6))
        case 7:
            return literal(body.blocks[7][0])
    return literal(None)


class _Message:
    """Fields by their numbers in CEL's `syntax.proto` and `checked.proto`."""

    def __init__(self, encoded: bytes) -> None:
        self.numbers: dict[int, int] = {}
        self.blocks: dict[int, list[bytes]] = defaultdict(list)
        at = 0
        while at < len(encoded):
            tag, at = _varint(encoded, at)
            field, kind = divmod(tag, 8)
            if kind == _VARINT:
                self.numbers[field], at = _varint(encoded, at)
            else:
                size, at = _varint(encoded, at) if kind == _DELIMITED else (_FIXED_SIZES[kind], at)
                self.blocks[field].append(encoded[at : at + size])
                at += size

    def number(self, field: int) -> int:
        return self.numbers.get(field, 0)

    def text(self, field: int) -> str:
        return self.blocks[field][0].decode() if self.blocks[field] else ""

    def all(self, field: int) -> list[_Message]:
        return [_Message(block) for block in self.blocks[field]]

    def one(self, field: int) -> _Message:
        return self.all(field)[0]


def _packed(encoded: bytes) -> Iterator[int]:
    at = 0
    while at < len(encoded):
        number, at = _varint(encoded, at)
        yield number


def _varint(encoded: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        byte = encoded[at]
        value, shift, at = value | (byte & 0x7F) << shift, shift + 7, at + 1
        if byte < 0x80:
            return value, at
