"""Evaluates an expression on located values, some of which are unknown.

The library knows no unknowns, and its errors do not say which field they are about. So lookups,
logic and loops are done here, and it is asked only for single calls on known values.
"""

from typing import Any

from nodevet.core.records import NamedTuple
from nodevet.core.values import Mapping, Scalar, Sequence, Value
from nodevet.policy import certainty, operators
from nodevet.policy.certainty import any_of, either, equal, is_set, keys_of
from nodevet.policy.functions import applied
from nodevet.policy.syntax import LOOKUPS, Expression, Form
from nodevet.policy.terms import (
    NOWHERE,
    Doomed,
    Failure,
    Fault,
    Maybe,
    Special,
    answer,
    literal,
    type_of,
    unknown,
)

MAX_STEPS = 500_000
_ITEMS_A_STEP = 20

_Scope = dict[str, Value]
Path = tuple[str | int, ...]  # a variable and the steps into it


class Field(NamedTuple):
    path: Path
    value: Value


class _TooCostlyError(Exception):
    pass


class Evaluator:
    """Good for one evaluation."""

    def __init__(self, variables: _Scope) -> None:
        self._variables = variables
        self._steps = MAX_STEPS
        self.paths: dict[Value, Path] = {one: (name,) for name, one in variables.items()}
        self._origins: dict[Value, Field] = {}  # of computed values
        self.has_met_gap = False  # whether the result may rest on something not being there

    def result_of(self, root: Expression) -> Value:
        """Return true, false, an unknown or a `Failure`."""
        try:
            result = self._condition(root, self._variables)
        except _TooCostlyError:
            return Failure(Fault.COST, root, [])
        return result.failure if isinstance(result, Doomed) else result

    def field_behind(self, *values: Value) -> Field | None:
        """Return the first that is a field, or the field that it was computed from."""
        for value in values:
            if value in self.paths:
                return Field(self.paths[value], value)
            if value in self._origins:
                return self._origins[value]
        return None

    def _value(self, at: Expression, scope: _Scope) -> Value:
        self._spend(1)
        if at.constant:
            return at.constant
        if at.form is Form.NAME:
            return scope.get(at.name) or Special("type", at.name)
        if at.form is Form.LOOP:
            return self._loop(at, scope)
        if at.form is Form.CALL and (result := self._lazy_call(at, scope)):
            return result
        given = [self._value(part, scope) for part in at.parts]
        is_lookup = at.form is Form.SELECT or at.name in LOOKUPS
        for failure in given:
            if isinstance(failure, Failure):
                if is_lookup and failure.wanted is at.parts[0]:
                    failure.wanted = at
                return failure
        if is_lookup:
            return self._lookup(at, given[0], given[1] if given[1:] else literal(at.name))
        if at.form is not Form.CALL:
            return self._built(at, given)
        return self._computed(self._call(at, given), given)

    def _spend(self, steps: int) -> None:
        self._steps -= steps
        if self._steps < 0:
            raise _TooCostlyError

    def _computed(self, result: Value, operands: list[Value]) -> Value:
        self._spend(len(result.string or result.items) // _ITEMS_A_STEP)
        if result.source is NOWHERE and (field := self.field_behind(*operands)):
            self._origins.setdefault(result, field)
        return result

    def _reached(self, holder: Value, step: str | int, child: Value) -> Value:
        if holder in self.paths:
            self.paths[child] = (*self.paths[holder], step)
        return self._computed(child, [holder]) if child.source is NOWHERE else child

    def _condition(self, at: Expression, scope: _Scope) -> Value:
        value = self._value(at, scope)
        is_sound = value.boolean is not None or value.unknown or isinstance(value, Failure)
        return value if is_sound else Failure(Fault.NO_BOOLEAN, at, [value])

    def _lazy_call(self, at: Expression, scope: _Scope) -> Value | None:
        """Return None for a function that needs all its arguments."""
        if at.name in ("_&&_", "_||_"):
            return self._logic(at, scope, decisive=at.name == "_||_")
        if at.name == "@not_strictly_false":
            return answer(self._value(at.parts[0], scope).boolean is not False)
        if at.name == "_?_:_":
            test = self._condition(at.parts[0], scope)
            if test.unknown:
                return either(*(self._value(arm, scope) for arm in at.parts[1:]))
            arm = at.parts[1 if test.boolean else 2]
            return test if isinstance(test, Failure) else self._value(arm, scope)
        if at.name not in ("or", "orValue"):
            return None
        first = self._value(at.parts[0], scope)
        if isinstance(first, Maybe):
            kept = first.value if at.name == "orValue" else first.value and first
            return kept or self._value(at.parts[1], scope)
        if first.unknown:
            return unknown()
        return first if isinstance(first, Failure) else Failure(Fault.TYPE, at, [first])

    def _logic(self, at: Expression, scope: _Scope, *, decisive: bool) -> Value:
        left = self._condition(at.parts[0], scope)
        if left.boolean is decisive:
            return left
        right = self._condition(at.parts[1], scope)
        if right.boolean is decisive:
            return right
        failure = next((one for one in (left, right) if isinstance(one, Failure)), None)
        if left.unknown or right.unknown:
            return either(failure, answer(decisive)) if failure else unknown()
        return failure or (left if isinstance(left, Doomed) else right)

    def _loop(self, at: Expression, scope: _Scope) -> Value:
        over, start, condition, step, result = at.parts
        whole = self._value(over, scope)
        if isinstance(whole, Failure):
            return whole
        if (members := self._members(whole)) is None:
            return Failure(Fault.TYPE, at, [whole])
        inner = scope | {at.total: self._value(start, scope)}
        for item in members[0]:
            if not self._value(condition, inner).boolean:
                break
            inner[at.name] = item
            inner[at.total] = self._value(step, inner)
        else:
            self.has_met_gap |= whole in self.paths
            if members[1]:  # one more item that could be anything stands for any number
                inner[at.name], before = unknown(), inner[at.total]
                inner[at.total] = certainty.repeated(before, self._value(step, inner))
        total = self._value(result, scope | {at.total: inner[at.total]})
        if field := self.field_behind(whole):
            self._origins[total] = field
        return total

    def _members(self, whole: Value) -> tuple[list[Value], bool] | None:
        """Return a list's items or a map's keys, and whether there may be more."""
        if isinstance(whole, Mapping):
            names, is_open = keys_of(whole)
            fields = [self._reached(whole, name, whole.entries[name]) for name in names]
            keys = [self._computed(literal(k), [one]) for k, one in zip(names, fields, strict=True)]
            return keys, is_open
        if isinstance(whole, Sequence):
            return [self._reached(whole, *one) for one in enumerate(whole.items)], whole.open
        return ([], True) if whole.unknown else None

    def _lookup(self, at: Expression, holder: Value, key: Value) -> Value:
        is_optional = isinstance(holder, Maybe) or "?" in at.name
        if isinstance(holder, Maybe):
            if holder.value is None:
                return answer(False) if at.is_test else holder
            holder = holder.value
        if holder.unknown or key.unknown or (isinstance(holder, Sequence) and holder.open):
            return unknown()
        if isinstance(holder, Mapping) and isinstance(key, Scalar):
            name: Any = key.value
            child = self._reached(holder, name, holder.get(name))
            found, is_missing = is_set(child), child.absent
        elif isinstance(holder, Sequence) and (index := key.integer) is not None:
            found = 0 <= index < len(holder.items)
            child = self._reached(holder, index, holder.items[index]) if found else holder
            is_missing = not found
        else:
            return Failure(Fault.TYPE, at, [holder, key])
        self.has_met_gap |= not found
        if at.is_test or (is_optional and found is None):
            return answer(found)
        if is_optional:
            return self._computed(Maybe(child if found else None), [child])
        return Failure(Fault.MISSING, at, [holder, key]) if is_missing else child

    def _built(self, at: Expression, given: list[Value]) -> Value:
        """Return a list or map that is written out."""
        keys, values = (given[::2], given[1::2]) if at.form is Form.MAP else ([], given)
        kept, is_open = {}, False
        for index, value in enumerate(values):
            if index not in at.optional:
                kept[index] = value
            elif isinstance(value, Maybe):
                kept |= {index: value.value} if value.value else {}
            elif value.unknown:
                is_open = True
            else:
                return Failure(Fault.TYPE, at, [value])
        if at.form is Form.LIST:
            return Sequence(list(kept.values()), NOWHERE, open=is_open)
        if not all(isinstance(key, Scalar) for key in keys):
            return unknown() if any(one.unknown for one in keys) else Failure(Fault.TYPE, at, keys)
        entries: dict[Any, Value] = {keys[index].plain(): one for index, one in kept.items()}
        return Mapping(entries, NOWHERE, open=is_open)

    def _call(self, at: Expression, given: list[Value]) -> Value:
        self._spend(sum(len(one.children) for one in given) // _ITEMS_A_STEP)
        operands = self._aligned(at.name, *given) if at.name in operators.BINARY else given
        if result := self._own_call(at, operands):
            return result
        if not all(one.known for one in operands):
            return answer(certainty.text_test(at.name, operands))
        if any(isinstance(one, Maybe) for one in operands):
            return Failure(Fault.TYPE, at, given)
        outcome = applied(at, operands)
        return Failure(outcome, at, given) if isinstance(outcome, Fault) else outcome

    def _own_call(self, at: Expression, given: list[Value]) -> Value | None:
        """Make the calls that need no wholly known value, or that give what is not JSON."""
        if at.name in operators.BINARY:
            self.has_met_gap |= any(one in self.paths and not one.text for one in given)
            return operators.decided(at.name, *given)
        match at.name, *given:
            case "!_", Scalar(value=bool(truth)):
                return answer(not truth)
            case "@in", Value() as item, Value() as whole:
                return self._contains(at, whole, item)
            case "size", Mapping() | Sequence() as whole:
                self.has_met_gap |= whole in self.paths
                return certainty.size_of(whole)
            case "dyn", Value() as value:
                return value
            case "type", Value(unknown=False) as value:
                return Special("type", type_of(value))
            case "first" | "last", Sequence(open=False) as whole:
                items = [self._reached(whole, *one) for one in enumerate(whole.items)]
                return Maybe(items[0 if at.name == "first" else -1] if items else None)
        return _optional_call(at, given)

    def _contains(self, at: Expression, whole: Value, item: Value) -> Value:
        is_no_key = isinstance(whole, Mapping) and isinstance(item, Mapping | Sequence)
        if isinstance(whole, Mapping) and isinstance(item, Scalar):
            name: Any = item.value
            found = is_set(self._reached(whole, name, whole.get(name)))
        elif is_no_key or (members := self._members(whole)) is None:
            return Failure(Fault.TYPE, at, [item, whole])
        else:
            alike = (equal(*self._aligned("_==_", item, one)) for one in members[0])
            found = any_of([any_of(alike), None if members[1] else False])
        self.has_met_gap |= not found and whole in self.paths
        return answer(found)

    def _aligned(self, name: str, left: Value, right: Value) -> list[Value]:
        """Kubernetes takes `400` and `"400"` alike. Outside limits, `5m` may be a time."""
        paths = [self.paths.get(one, ()) for one in (left, right)]
        is_limit = any(path[:3] == ("object", "spec", "limits") for path in paths)
        is_amount = [
            is_limit or (bool(path) and (one.string or "").removeprefix("-").isdecimal())
            for one, path in zip((left, right), paths, strict=True)
        ]
        return operators.aligned(name, left, right, is_amount)


def _optional_call(at: Expression, given: list[Value]) -> Value | None:
    match at.name, *given:
        case "hasValue", Maybe(value=inner):
            return answer(inner is not None)
        case "value", Maybe(value=inner):
            return inner or Failure(Fault.MISSING, at, given)
        case ("optional.none",):
            return Maybe(None)
        case "optional.of", Value() as value:
            return Maybe(value)
        case "optional.ofNonZeroValue", Value(known=True) as value:
            return Maybe(value if value.plain() or isinstance(value, Special) else None)
    return None
