"""Arithmetic, comparison and logic, and reaching into collections."""

import math
import operator
import re
from collections.abc import Callable
from fractions import Fraction

from nodevet.core.solver import ORDERINGS
from nodevet.core.text import HOLE, Text
from nodevet.core.values import Absent, Mapping, Scalar, Sequence, Value
from nodevet.evaluate.hcl.values import (
    Blank,
    EvaluationError,
    Lazy,
    NotKnownError,
    Opaque,
    SetOf,
    Test,
    blank_like,
    boolean,
    derived,
    is_blank,
    is_falsy,
    is_filled,
    is_open,
    is_unset,
    name_of,
    owners_of,
    printed,
    tested,
)

_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,300}\.?[0-9]{0,300}|\.[0-9]{1,300})(?:[eE][-+]?[0-9]{1,2})?")
_LARGEST = 10**300
_ON_NUMBERS: dict[str, Callable[[Fraction, Fraction], Fraction | bool]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": lambda left, right: left - right * math.trunc(left / right) if right else left,
    **ORDERINGS,
}


def number(node: Value) -> Fraction:
    """Read a number, or a string that spells one. Fractions keep `0.1 + 0.2` exact."""
    if node.unknown:
        raise NotKnownError
    value = node.plain() if isinstance(node, Scalar) else None
    if type(value) is int or (type(value) is float and math.isfinite(value)):
        return Fraction(repr(value))
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        return Fraction(value)
    raise EvaluationError("a number is required")


def number_at(value: Fraction | int, at: Text) -> Scalar:
    if not -_LARGEST <= value <= _LARGEST:
        raise NotKnownError
    return Scalar(int(value) if value.denominator == 1 else float(value), at)


def identity(node: Value) -> object:
    """Return something hashable that is equal for equal values. Raises NotKnownError."""
    if is_open(node):
        raise NotKnownError
    if isinstance(node, Mapping):
        return frozenset((name, identity(value)) for name, value in node.entries.items())
    if isinstance(node, Sequence):
        return tuple(map(identity, node.items))
    return node.boolean is not None, node.plain()


def operate(symbol: str, operands: list[Value], at: Text) -> Value:
    if symbol in ("&&", "||"):
        return _connected(symbol, operands, at)
    if symbol == "!":
        return _negated(operands[0], at)
    if symbol in ("==", "!="):
        same = _equal(operands[0], operands[1], at)
        return blank_like(same if symbol == "==" else _negated(same, at), operands)
    if any(node.unknown for node in map(tested, operands)) or any(map(is_unset, operands)):
        if symbol in ORDERINGS:
            compared = tuple(one if is_unset(one) else tested(one) for one in operands)
            return Test(at, symbol, compared)
        return derived(at, symbol, operands)
    numbers = [number(tested(node)) for node in operands]
    left, right = numbers if len(numbers) == 2 else (Fraction(), numbers[0])
    if symbol == "/" and not right:
        raise EvaluationError("division by zero")
    result = _ON_NUMBERS[symbol](left, right)
    if isinstance(result, bool):
        return blank_like(Scalar(result, at), operands)
    is_guess = any(isinstance(node, Blank) for node in operands)
    return derived(at, symbol, operands) if is_guess else number_at(result, at)


def _negated(node: Value, at: Text) -> Value:
    if isinstance(node, Blank):
        return Scalar(True, at)
    return Test(at, "!", (node,)) if node.unknown else Scalar(not boolean(node), at)


def _connected(symbol: str, operands: list[Value], at: Text) -> Value:
    decisive = symbol == "||"
    if any(not node.unknown and boolean(node) is decisive for node in operands):
        return Scalar(decisive, at)
    blanks = [node for node in operands if isinstance(node, Blank)]
    undecided = tuple(node for node in operands if node.unknown and node not in blanks)
    if undecided and (decisive or not blanks):
        return Test(at, symbol, undecided)
    return blank_like(Scalar(False, at), blanks) if blanks else Scalar(not decisive, at)


def _equal(left: Value, right: Value, at: Text) -> Value:
    if right.unknown and not left.unknown:
        left, right = right, left
    if is_unset(left):
        return Scalar(True, at) if is_falsy(right) else Test(at, "==", (left, right))
    left, right = tested(left), tested(right)
    if left.known and right.known:
        return Scalar(identity(left) == identity(right), at)
    if _differ(left, right) or _differ(right, left):
        return Scalar(False, at)
    return Test(at, "==", (left, right))


def _differ(partly_known: Value, other: Value) -> bool:
    if is_blank(other):
        return is_filled(partly_known) or (other.absent and not partly_known.unknown)
    text = partly_known.text
    return bool(text and other.string and not other.string.startswith(text.value.split(HOLE)[0]))


def item_of(subject: Value, key: Value, at: Text, *, trying: bool = False) -> Value:
    """Return `subject[key]`, which is also `subject.key`."""
    if isinstance(subject, Lazy) and key.string is not None:
        return subject.attribute(key.string, at)
    if subject.unknown:
        return _item_of_unknown(subject, key, at, trying)
    if not isinstance(subject, Mapping | Sequence) or isinstance(subject, SetOf):
        raise EvaluationError("it has no attributes or items")
    if not key.unknown:
        if isinstance(subject, Mapping):
            found = subject.entries.get(printed(key, at).value)
        else:
            index = number(key)
            is_there = not subject.open and index.denominator == 1 and index >= 0
            found = next(iter(subject.items[int(index) :]), None) if is_there else None
        if found is not None:
            return found
        if not subject.open:
            raise EvaluationError("there is no such attribute or item")
    instances = [one for one in subject.children if isinstance(one, Lazy)]
    if len(instances) == len(subject.children) == 1:
        return instances[0]  # the one instance of a resource, or the one that stands for all
    return Opaque(at, f"{name_of(subject)}[{name_of(key)}]", owners_of(instances))


def _item_of_unknown(subject: Value, key: Value, at: Text, trying: bool) -> Value:
    name = f"{name_of(subject)}.{key.string or name_of(key)}"
    if not isinstance(subject, Blank):
        return Opaque(at, name, owners_of([subject]))
    if trying and not is_unset(subject):
        raise EvaluationError("it is empty")
    return subject.sample or Blank(Absent(at), name, tentative=True)
