"""What is certain of values that are partly unknown. None stands for "it may be either"."""

from collections.abc import Callable, Iterable
from itertools import takewhile
from math import inf

from nodevet.core.go_patterns import find_matches
from nodevet.core.patterns import regex
from nodevet.core.text import HOLE
from nodevet.core.values import Mapping, Scalar, Sequence, Value
from nodevet.policy.terms import (
    NOWHERE,
    Between,
    Doomed,
    Failure,
    Maybe,
    Special,
    Undisclosed,
    number_of,
    type_of,
    unknown,
)
from nodevet.read.placeholders import with_holes
from nodevet.read.stand_ins import is_stand_in

# The text between a template's actions may not be printed at all.
_BLOCK_END = regex(r"(?:\{\{|[%#]\{|\{%|<%|\[\[|\[%)[-~+ ]*(?:end|/)")


def any_of(truths: Iterable[bool | None]) -> bool | None:
    result: bool | None = False
    for truth in truths:
        if truth:
            return True
        result = None if truth is None else result
    return result


def all_of(truths: Iterable[bool | None]) -> bool | None:
    return negated(any_of(map(negated, truths)))


def negated(truth: bool | None) -> bool | None:
    return None if truth is None else not truth


def is_set(field: Value) -> bool | None:
    if isinstance(field, Undisclosed):
        return field.is_set
    is_computed = field.unknown and field.text is None and field.source is not NOWHERE
    return None if is_computed or not (field.present or field.absent) else not field.absent


def keys_of(mapping: Mapping) -> tuple[list[str], bool]:
    """Return the keys that it is sure to have, and whether there may be more."""
    states = {key: is_set(one) for key, one in mapping.pairs()}
    return [key for key in states if states[key]], mapping.open or None in states.values()


def size_of(value: Mapping | Sequence) -> Value:
    parts, is_open = keys_of(value) if isinstance(value, Mapping) else (value.items, value.open)
    return Between(len(parts), inf) if is_open else Scalar(len(parts), NOWHERE)


def bounds_of(value: Value) -> tuple[float, float] | None:
    if isinstance(value, Between):
        return value.least, value.most
    number = number_of(value)
    return None if number is None else (number, number)


def either(one: Value, other: Value) -> Value:
    """Return what holds whichever it is.

    A failure gives way: if a policy is met with it, it is met with any value in its place.
    """
    if isinstance(other, Failure):
        one, other = other, one
    if isinstance(one, Failure):
        return Doomed(one) if other.boolean is False else other
    if isinstance(one, Sequence) and isinstance(other, Sequence) and one is not other:
        shared = takewhile(
            lambda pair: pair[0] is pair[1], zip(one.items, other.items, strict=False)
        )
        return Sequence([item for item, _ in shared], NOWHERE, open=True)
    if one is other or (isinstance(one, Scalar) and _is_same_scalar(one, other)):
        return one
    if (first := bounds_of(one)) and (second := bounds_of(other)):
        return Between(min(first[0], second[0]), max(first[1], second[1]))
    return unknown()


def repeated(before: Value, after: Value) -> Value:
    """Return what a loop gathers if it takes a step any number of times."""
    total = either(before, after)
    return Between(total.least, inf) if isinstance(total, Between) else total


def _is_same_scalar(one: Scalar, other: Value) -> bool:
    return isinstance(other, Scalar) and (type_of(one), one.value) == (type_of(other), other.value)


def equal(one: Value, other: Value) -> bool | None:
    if one.unknown or other.unknown:
        return None if _may_be(one, other) and _may_be(other, one) else False
    if isinstance(one, Sequence) and isinstance(other, Sequence):
        if one.open or other.open:
            return None if _may_be_within(one, other) and _may_be_within(other, one) else False
        return len(one.items) == len(other.items) and all_of(map(equal, one.items, other.items))
    if isinstance(one, Mapping) and isinstance(other, Mapping):
        keys = {key for side in (one, other) for key, _ in side.pairs()}
        alike = (_same_field(one.get(key), other.get(key)) for key in keys)
        return all_of([*alike, None if one.open or other.open else True])
    if isinstance(one, Maybe) and isinstance(other, Maybe):
        return (
            equal(one.value, other.value) if one.value and other.value else one.value is other.value
        )
    return _comparable(one) == _comparable(other)


def _comparable(value: Value) -> object:
    if isinstance(value, Special):
        return int(value.spelling[:-1]) if value.kind == "uint" else (value.kind, value.spelling)
    number = number_of(value)
    if number is not None:
        return number
    return type_of(value), value.value if isinstance(value, Scalar) else None


def _same_field(one: Value, other: Value) -> bool | None:
    states = {is_set(one), is_set(other)}
    return (
        equal(one, other) if False not in states else None if None in states else len(states) == 1
    )


def _may_be_within(part: Sequence, whole: Sequence) -> bool:
    if whole.open:
        return True
    found = (any_of(equal(one, other) for other in whole.items) for one in part.items)
    return len(part.items) <= len(whole.items) and all_of(found) is not False


def _may_be(vague: Value, other: Value) -> bool:
    if isinstance(vague, Between) and (bounds := bounds_of(other)):
        return vague.least <= bounds[1] and bounds[0] <= vague.most
    if (text := _with_holes(vague)) is None or other.string is None:
        return True
    pieces = text.split(HOLE)
    is_framed = other.string.startswith(pieces[0]) and other.string.endswith(pieces[-1])
    return is_framed and all(piece in other.string for piece in pieces)


def _with_holes(value: Value) -> str | None:
    """Return a text in which only the placeholders are unknown."""
    written = value.text if value.unknown else None
    if written is None or _BLOCK_END.search(written.value):
        return None
    text = with_holes(written).value
    return text if HOLE in text and ("\n" in text or not is_stand_in(text)) else None


def _starts_with(text: str, wanted: str) -> bool | None:
    head = text.partition(HOLE)[0]
    return head.startswith(wanted) or (None if wanted.startswith(head) else False)


def _matches(text: str, pattern: str) -> bool | None:
    """A match that touches a placeholder may rest on what fills it."""
    spans = (match.span() for match in find_matches(pattern, text) or ())
    return any(HOLE not in text[max(start - 1, 0) : end + 1] for start, end in spans) or None


_TEXT_TESTS: dict[str, Callable[[str, str], bool | None]] = {
    "contains": lambda text, wanted: wanted in text or None,
    "startsWith": _starts_with,
    "endsWith": lambda text, wanted: _starts_with(text[::-1], wanted[::-1]),
    "matches": _matches,
}


def text_test(function: str, arguments: list[Value]) -> bool | None:
    """Answer from the known stretches of a text, where they decide."""
    if function not in _TEXT_TESTS:
        return None
    text, wanted = _with_holes(arguments[0]), arguments[1].string
    return None if text is None or wanted is None else _TEXT_TESTS[function](text, wanted)
