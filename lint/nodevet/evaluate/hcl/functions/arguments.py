"""What functions are given, and how they read it.

Each reader raises NotKnownError for what is unknown, and EvaluationError for the wrong type.
"""

from collections.abc import Callable
from typing import TypeAlias

from nodevet.core.records import NamedTuple
from nodevet.core.text import Text
from nodevet.core.values import Mapping, Plain, Sequence, Value
from nodevet.evaluate.hcl.conversion import collected
from nodevet.evaluate.hcl.numbers import number
from nodevet.evaluate.hcl.scope import Scope
from nodevet.evaluate.hcl.types import ANY, Type
from nodevet.evaluate.hcl.values import EvaluationError, NotKnownError, SetOf, is_open, printed
from nodevet.read.hcl.syntax import Expression


class Call(NamedTuple):
    at: Text
    scope: Scope
    evaluate: Callable[[Expression, Scope], Value]


Function: TypeAlias = Callable[..., "Value | Text | Plain"]


def text(node: Value) -> Text:
    """Read a string of which at least a part is known."""
    if node.unknown and node.text is None:
        raise NotKnownError
    return printed(node, node.place)


def string(node: Value) -> str:
    if node.unknown:
        raise NotKnownError
    return text(node).value


def integer(node: Value) -> int:
    value = number(node)
    if value.denominator != 1:
        raise EvaluationError("a whole number is required")
    return int(value)


def sequence(node: Value) -> Sequence:
    """Read a list that may be open."""
    if isinstance(node, Sequence):
        return node
    raise NotKnownError if node.unknown else EvaluationError("a list is required")


def ordered(node: Value) -> Sequence:
    """Read a list that may be open, and is no set."""
    if isinstance(node, SetOf):
        raise EvaluationError("a list is required, and this is a set")
    return sequence(node)


def list_of(call: Call, values: list[Value], element: Type = ANY, *, open: bool = False) -> Value:
    return collected("list", Sequence(values, call.at, open=open), element)


def mapping(node: Value) -> Mapping:
    """Read a map that may be open."""
    if isinstance(node, Mapping):
        return node
    raise NotKnownError if node.unknown else EvaluationError("a map is required")


def items(node: Value) -> list[Value]:
    """Read a list whose length is known."""
    if is_open(node):
        raise NotKnownError
    return sequence(node).items
