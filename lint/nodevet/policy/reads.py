"""Which parts of its variables an expression may read."""

from __future__ import annotations

from collections.abc import Iterable

from nodevet.core.records import NamedTuple
from nodevet.policy.syntax import LOOKUPS, Expression, Form

# Their result is made of their arguments, into which they do not look.
_PASSING = ("_+_", "_?_:_", "or", "orValue", "value", "hasValue")


class Reads:
    """What may be asked of one value."""

    def __init__(self) -> None:
        self.whole = False  # any of its keys or items may matter
        self.fields: dict[str, Reads] = {}
        self.dotted: dict[str, int] = {}  # where each name stands that is written after a dot
        self.items: Reads | None = None  # of a list

    def of_items(self) -> Reads:
        self.items = self.items or Reads()
        return self.items


class _Origin(NamedTuple):
    """A value from the data that an expression may give."""

    reads: Reads
    lists: int = 0  # how many lists the expression has put around it


_Origins = set[_Origin]
_Scope = dict[str, _Origins]


def reads_of(root: Expression, variables: Iterable[str]) -> dict[str, Reads]:
    """Return the variables that it uses."""
    tracer = _Tracer()
    reads = {name: Reads() for name in variables}
    _use(tracer.trace(root, {name: {_Origin(one)} for name, one in reads.items()}))
    return {name: one for name, one in reads.items() if _Origin(one) in tracer.named}


class _Tracer:
    def __init__(self) -> None:
        self.named: _Origins = set()

    def trace(self, expression: Expression, scope: _Scope) -> _Origins:
        form = expression.form
        if form is Form.NAME:
            origins = scope.get(expression.name, set())
            self.named |= origins
            return origins
        if form is Form.LOOP:
            return self._loop(expression, scope)
        given = [self.trace(part, scope) for part in expression.parts]
        if form is Form.SELECT:
            found = _field(given[0], expression.name, expression.offset)
            return set() if expression.is_test else found
        if form is Form.LIST:
            return {one._replace(lists=one.lists + 1) for item in given for one in item}
        if expression.name in _PASSING:
            return set[_Origin]().union(*given)
        if expression.name in LOOKUPS and (key := expression.parts[1].text) is not None:
            return _field(given[0], key, expression.offset if expression.name == "_?._" else None)
        for origins in given:
            _use(origins)
        return _items(given[0]) if expression.name in LOOKUPS else set()

    def _loop(self, loop: Expression, scope: _Scope) -> _Origins:
        over, start, _, step, result = loop.parts
        ranges, first = self.trace(over, scope), self.trace(start, scope)
        _use(ranges)
        later = self.trace(step, scope | {loop.name: _items(ranges), loop.total: first})
        return self.trace(result, scope | {loop.total: first | later})


def _use(origins: _Origins) -> None:
    for origin in origins:
        origin.reads.whole = True


def _field(holders: _Origins, name: str, dot: int | None) -> _Origins:
    maps = [one.reads for one in holders if not one.lists]
    if dot is not None:
        for reads in maps:
            reads.dotted.setdefault(name, dot)
    return {_Origin(reads.fields.setdefault(name, Reads())) for reads in maps}


def _items(holders: _Origins) -> _Origins:
    return {
        one._replace(lists=one.lists - 1) if one.lists else _Origin(one.reads.of_items())
        for one in holders
    }
