"""The parts of an HCL file. An expression has `at`: the characters that it is written with."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TypeAlias

from nodevet.core.diagnostics import Flaw
from nodevet.core.records import NamedTuple
from nodevet.core.text import Text
from nodevet.core.values import Value


class HclError(Exception):
    """HCL that does not parse, or that is past a limit. The message is a clause."""

    def __init__(self, message: str, malformed: Flaw | None = None) -> None:
        super().__init__(message)
        self.malformed = malformed


class Literal(NamedTuple):
    at: Text
    value: Value


class Name(NamedTuple):
    at: Text


class Step(NamedTuple):
    """`.name` or `[key]`. With no key it is a splat, which applies `each` to every item."""

    key: Expression | None
    each: tuple[Step, ...] = ()


class Traversal(NamedTuple):
    at: Text
    subject: Expression
    steps: tuple[Step, ...]


class Call(NamedTuple):
    at: Text
    name: str
    arguments: tuple[Expression, ...]
    spread: bool  # the last argument is followed by `...`


class Operation(NamedTuple):
    at: Text
    operator: str
    operands: tuple[Expression, ...]


class Conditional(NamedTuple):
    """`test ? yes : no`, or `%{ if }` in a template."""

    at: Text
    test: Expression
    yes: Expression
    no: Expression
    in_template: bool = False


class ListOf(NamedTuple):
    at: Text
    items: tuple[Expression, ...]


class ObjectOf(NamedTuple):
    at: Text
    entries: tuple[tuple[Expression, Expression], ...]


class Loop(NamedTuple):
    """The `for key, value in collection` of an expression or a template."""

    key_name: str | None
    value_name: str
    collection: Expression


class For(NamedTuple):
    """It makes an object if it has a `key`, else a list."""

    at: Text
    loop: Loop
    key: Expression | None
    value: Expression
    test: Expression | None
    grouped: bool


class Template(NamedTuple):
    at: Text
    parts: tuple[Expression, ...]


class Repeat(NamedTuple):
    """`%{ for }` in a template."""

    at: Text
    loop: Loop
    body: Template


_Term: TypeAlias = Literal | Name | Traversal | Call | ListOf | ObjectOf | For | Template
Expression: TypeAlias = _Term | Operation | Conditional | Repeat


def free_names(expression: Expression, bound: frozenset[str] = frozenset()) -> Iterator[Text]:
    """Yield the names that an expression refers to, in any of its arms."""
    if isinstance(expression, Name):
        yield from [expression.at] * (expression.at.value not in bound)
        return
    if isinstance(expression, For | Repeat):
        yield from free_names(expression.loop.collection, bound)
        bound |= {expression.loop.key_name or "", expression.loop.value_name}
    for part in parts_of(expression):
        yield from free_names(part, bound)


def parts_of(parts: Iterable[object]) -> Iterator[Expression]:
    """Yield the expressions right inside one, but for the collection of a loop."""
    for part in parts:
        if isinstance(part, Expression):
            yield part
        elif isinstance(part, tuple) and not isinstance(part, Loop):
            yield from parts_of(part)


class Attribute:
    """`name = expression`. Most are never asked for, so the expression is built on demand."""

    def __init__(self, name: Text, written: Text, build: Callable[[], Expression]) -> None:
        self.name = name
        self.written = written  # the expression
        self._build = build

    @cached_property
    def expression(self) -> Expression:
        """Raises HclError if it is nested too deeply."""
        return self._build()


class Body(NamedTuple):
    attributes: dict[str, Attribute]
    blocks: list[Block]
    repeats: tuple[Text, ...] = ()  # the names of arguments that are set again, at any depth

    def blocks_of(self, kind: str) -> list[Block]:
        return [block for block in self.blocks if block.kind == kind]

    def expression(self, name: str) -> Expression | None:
        """Return an attribute as it is written, if it is there and can be read."""
        try:
            return self.attributes[name].expression
        except (KeyError, HclError):
            return None

    def literal(self, name: str) -> str | None:
        """Return an attribute that is written as a plain string."""
        expression = self.expression(name)
        return expression.value.string if isinstance(expression, Literal) else None


class Block(NamedTuple):
    kind: str
    labels: tuple[str, ...]
    header: Text  # `resource "type" "name"`
    body: Body
