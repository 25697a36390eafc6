"""Which parts of its variables an expression may read, and in what way."""

from __future__ import annotations

from collections.abc import Iterable

from nodevet.core.cel import Program
from nodevet.core.records import NamedTuple
from nodevet.policy.syntax import Form, Message, opened, text_constant, tree_of

_LOOKUPS = ("_[_]", "_[?_]", "_?._")
# Their result is made of their arguments, into which they do not look.
_PASSING = ("_+_", "_?_:_", "or", "orValue", "value", "hasValue")


class Reads:
    """What may be asked of one value."""

    def __init__(self) -> None:
        self.whole = False  # it is compared, or given to a function
        self.counted = False  # all its keys or items matter
        self.tested: set[str] = set()  # the keys whose absence is an answer, not an error
        self.fields: dict[str, Reads] = {}
        self.dotted: dict[str, int] = {}  # where each name stands that is written after a dot
        self.items: Reads | None = None  # of a list
        self.values: Reads | None = None  # of a map, under computed keys

    def of_items(self) -> Reads:
        self.items = self.items or Reads()
        return self.items

    def of_values(self) -> Reads:
        self.values = self.values or Reads()
        return self.values


class _Origin(NamedTuple):
    """A value from the data that an expression may give."""

    reads: Reads
    lists: int = 0  # how many lists the expression has put around it
    optional: bool = False


_Origins = set[_Origin]
_Scope = dict[str, _Origins]


def reads_of(program: Program, variables: Iterable[str]) -> dict[str, Reads]:
    """Return the variables that it uses."""
    tracer = _Tracer(program)
    reads = {name: Reads() for name in variables}
    _use(tracer.trace(tracer.root, {name: {_Origin(one)} for name, one in reads.items()}))
    return {name: one for name, one in reads.items() if _Origin(one) in tracer.named}


class _Tracer:
    def __init__(self, program: Program) -> None:
        self.root, self._offsets = tree_of(program)
        self.named: _Origins = set()

    def trace(self, expression: Message, scope: _Scope) -> _Origins:
        form, body = opened(expression)
        offset = self._offsets.get(expression.number(2), 0)
        if form is Form.NAME:
            origins = scope.get((body.text(1) or "").lstrip("."), set())
            self.named |= origins
            return origins
        if form is Form.SELECT:
            holders, name = self.trace(body.one(1), scope), body.text(2) or ""
            _note_name(holders, name, offset)
            return _test(holders, name) if body.number(3) else _field(holders, name, False)
        if form is Form.CALL:
            return self._call(body.text(2) or "", [*body.all(1), *body.all(3)], scope, offset)
        if form is Form.LIST:
            items = (one for item in body.all(1) for one in self.trace(item, scope))
            return {one._replace(lists=one.lists + 1) for one in items}
        if form is Form.LOOP:
            return self._loop(body, scope)
        for entry in body.all(2) if form is Form.MAP else ():
            for part in (*entry.all(3), *entry.all(4)):
                _use(self.trace(part, scope))
        return set()

    def _call(self, name: str, arguments: list[Message], scope: _Scope, offset: int) -> _Origins:
        given = [self.trace(argument, scope) for argument in arguments]
        if name in _PASSING:
            origins = set[_Origin]().union(*given)
            is_unwrapped = name in ("orValue", "value")
            return {one._replace(optional=False) for one in origins} if is_unwrapped else origins
        if name in _LOOKUPS:
            key = text_constant(arguments[1])
            if key is not None and name == "_?._":
                _note_name(given[0], key, offset)
            _use(given[1])
            optional = "?" in name
            return _any(given[0], optional) if key is None else _field(given[0], key, optional)
        if name == "@in":
            key = text_constant(arguments[0])
            _use(given[0] | _items(given[1]))
            return _count(given[1]) if key is None else _test(given[1], key)
        if name == "size":
            return _count(given[0])
        for origins in given:
            _use(origins)
        return set()

    def _loop(self, loop: Message, scope: _Scope) -> _Origins:
        item, total = loop.text(1) or "", loop.text(3) or ""
        ranges = self.trace(loop.one(2), scope)
        _count(ranges)
        first = self.trace(loop.one(4), scope)
        later = self.trace(loop.one(6), scope | {item: _items(ranges), total: first})
        return self.trace(loop.one(7), scope | {total: first | later})


def _use(origins: _Origins) -> None:
    for origin in origins:
        origin.reads.whole = True


def _bare(origins: _Origins) -> list[_Origin]:
    return [origin for origin in origins if not origin.lists]


def _note_name(holders: _Origins, name: str, offset: int) -> None:
    for holder in _bare(holders):
        holder.reads.dotted.setdefault(name, offset)


def _test(holders: _Origins, name: str) -> _Origins:
    for holder in _bare(holders):
        holder.reads.tested.add(name)
    return set()


def _count(holders: _Origins) -> _Origins:
    for holder in _bare(holders):
        holder.reads.counted = True
    return set()


def _field(holders: _Origins, name: str, optional: bool) -> _Origins:
    found = set()
    for reads, _, was_optional in _bare(holders):
        if optional or was_optional:
            reads.tested.add(name)
        found.add(_Origin(reads.fields.setdefault(name, Reads()), 0, optional or was_optional))
    return found


def _items(holders: _Origins) -> _Origins:
    return {
        one._replace(lists=one.lists - 1) if one.lists else _Origin(one.reads.of_items())
        for one in holders
    }


def _any(holders: _Origins, optional: bool) -> _Origins:
    """What an index or a computed key may give."""
    _count(holders)
    optional = optional or any(one.optional for one in holders)
    found = _items(holders) | {_Origin(one.reads.of_values()) for one in _bare(holders)}
    return {one._replace(optional=optional or one.optional) for one in found}
