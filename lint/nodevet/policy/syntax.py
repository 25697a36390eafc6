"""The tree of a compiled expression. The library gives it only as protocol buffer bytes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum

from nodevet.core.cel import Program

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


_PARTS = {Form.SELECT: (1,), Form.CALL: (1, 3), Form.LIST: (1,), Form.LOOP: (2, 4, 6, 7)}


class Message:
    """Fields by their numbers in CEL's `syntax.proto` and `checked.proto`."""

    def __init__(self, encoded: bytes) -> None:
        self._numbers: dict[int, int] = {}
        self._blocks: dict[int, list[bytes]] = defaultdict(list)
        at = 0
        while at < len(encoded):
            tag, at = _varint(encoded, at)
            field, kind = divmod(tag, 8)
            if kind == _VARINT:
                self._numbers[field], at = _varint(encoded, at)
            elif kind == _DELIMITED:
                size, at = _varint(encoded, at)
                self._blocks[field].append(encoded[at : at + size])
                at += size
            else:
                at += _FIXED_SIZES[kind]

    def number(self, field: int) -> int:
        return self._numbers.get(field, 0)

    def text(self, field: int) -> str | None:
        return self._blocks[field][0].decode() if self._blocks[field] else None

    def all(self, field: int) -> list[Message]:
        return [Message(block) for block in self._blocks[field]]

    def one(self, field: int) -> Message:
        return self.all(field)[0]


def tree_of(program: Program) -> tuple[Message, dict[int, int]]:
    """Return the expression with its macros expanded, and each part's offset by its id."""
    checked = Message(program.serialized).one(2)
    offsets = {entry.number(1): entry.number(2) for entry in checked.one(5).all(4)}
    return checked.one(4), offsets


def opened(expression: Message) -> tuple[Form, Message]:
    return next((form, body) for form in Form for body in expression.all(form))


def text_constant(expression: Message) -> str | None:
    form, body = opened(expression)
    return body.text(6) if form is Form.CONSTANT else None


def calls_in(expression: Message) -> Iterator[tuple[str, list[Message]]]:
    """Yield each function's name and arguments. A method's first argument is its owner."""
    form, body = opened(expression)
    parts = [part for field in _PARTS.get(form, ()) for part in body.all(field)]
    if form is Form.CALL:
        yield body.text(2) or "", parts
    elif form is Form.MAP:
        parts = [part for entry in body.all(2) for part in (*entry.all(3), *entry.all(4))]
    for part in parts:
        yield from calls_in(part)


def _varint(encoded: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        byte = encoded[at]
        value, shift, at = value | (byte & 0x7F) << shift, shift + 7, at + 1
        if byte < 0x80:
            return value, at
