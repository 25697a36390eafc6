"""Arithmetic, comparison and logic, and reaching into collections."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction

from nodevet.core.errors import nearest
from nodevet.core.solver import ORDERINGS
from nodevet.core.text import HOLE, Text
from nodevet.core.values import Absent, Mapping, Scalar, Sequence, Value
from nodevet.core.wording import counted, quoted
from nodevet.evaluate.hcl.conversion import type_of
from nodevet.evaluate.hcl.numbers import number, number_at
from nodevet.evaluate.hcl.values import (
    Blank,
    EvaluationError,
    Lazy,
    LongNumber,
    NotKnownError,
    Opaque,
    SetOf,
    Test,
    blank_like,
    boolean,
    derived,
    identity,
    inheriting,
    is_blank,
    is_falsy,
    is_filled,
    is_unset,
    name_of,
    owners_of,
    printed,
    tested,
)

_ON_NUMBERS: dict[str, Callable[[Fraction, Fraction], Fraction | bool]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": lambda left, right: left - right * math.trunc(left / right) if right else left,
    **ORDERINGS,
}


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
        raise NotKnownError  # it is infinite
    result = _ON_NUMBERS[symbol](left, right)
    if isinstance(result, bool):
        return blank_like(Scalar(result, at), operands)
    is_guess = any(isinstance(node, Blank) for node in operands)
    if is_guess:
        return derived(at, symbol, operands)
    is_signed = len(numbers) == 1 or (symbol in "*/" and min(numbers) < 0)
    if not result and (is_signed or any(isinstance(one, LongNumber) for one in operands)):
        return LongNumber(result, at)  # it may be `-0`
    return number_at(result, at)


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
        return Scalar(is_same(left, right), at)
    if _differ(left, right) or _differ(right, left):
        return Scalar(False, at)
    return Test(at, "==", (left, right))


def is_same(left: Value, right: Value) -> bool:
    """Types count too, so an empty list is not `[]`, which is a tuple."""
    if identity(left) != identity(right):
        return False
    types = type_of(left), type_of(right)
    return left.absent or types[0] == types[1] or not all(one.is_sure for one in types)


def _differ(partly_known: Value, other: Value) -> bool:
    if is_blank(other):
        return is_filled(partly_known) or (other.absent and not partly_known.unknown)
    text = partly_known.text
    prefix = text.value.split(HOLE)[0] if text else getattr(partly_known, "prefix", "")
    return bool(other.string and not other.string.startswith(prefix))


def item_of(subject: Value, key: Value, at: Text, *, trying: bool = False) -> Value:
    """Return `subject[key]`, which is also `subject.key`."""
    if isinstance(subject, Lazy) and key.string is not None:
        return subject.attribute(key.string, at)
    if subject.unknown:
        return _item_of_unknown(subject, key, at, trying)
    if not isinstance(subject, Mapping | Sequence) or isinstance(subject, SetOf):
        found = "null" if subject.absent else type_of(subject).phrase
        raise EvaluationError(f"an attribute or item is asked of {found}")
    return _item(subject, key, at, trying)


def _item(subject: Mapping | Sequence, key: Value, at: Text, trying: bool) -> Value:
    if not key.unknown:
        if isinstance(subject, Mapping):
            found = subject.entries.get(printed(key, at).value)
        else:
            index = _index(key)
            is_there = not subject.open and index.denominator == 1 and index >= 0
            found = next(iter(subject.items[int(index) :]), None) if is_there else None
        if found is not None:
            return found
        if not subject.open:
            raise _missing(subject, key, trying)
    instances = [one for one in subject.children if isinstance(one, Lazy)]
    if len(instances) == len(subject.children) == 1:
        return instances[0]  # the one instance of a resource, or the one that stands for all
    return Opaque(at, f"{name_of(subject)}[{name_of(key)}]", owners_of(instances))


def _index(key: Value) -> Fraction:
    try:
        return number(key)
    except EvaluationError:
        raise EvaluationError("a list has no attributes, and its index must be a number") from None


def _missing(subject: Value, key: Value, trying: bool) -> EvaluationError:
    name = printed(key, key.place).value
    if not isinstance(subject, Mapping):
        return EvaluationError(f"a list of {counted(len(subject.items), 'item')} has no [{name}]")
    near = None if trying else nearest(name, subject.entries)
    remedy = f"Did you mean {quoted(near)}?" if near else "Add it, or fall back with `try`."
    return EvaluationError(f"there is no key or attribute {quoted(name)}", None, remedy)


def _item_of_unknown(subject: Value, key: Value, at: Text, trying: bool) -> Value:
    name = f"{name_of(subject)}.{key.string or name_of(key)}"
    if not isinstance(subject, Blank):
        return inheriting(Opaque(at, name, owners_of([subject])), [subject])
    if trying and not is_unset(subject):
        raise EvaluationError("it is empty")
    return subject.sample or Blank(Absent(at), name, tentative=True)
