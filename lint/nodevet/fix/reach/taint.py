"""Works out which parts of an HCL expression's value an edit changes. No condition is decided."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from enum import Enum, auto
from itertools import dropwhile
from typing import TypeAlias

from nodevet.core.records import NamedTuple
from nodevet.core.text import Text
from nodevet.core.values import Value
from nodevet.core.wording import quoted
from nodevet.evaluate.hcl.functions import FUNCTIONS
from nodevet.fix.reach.fields import Seen, chains_to, extent, touches
from nodevet.fix.reach.scopes import FILE_CALL, KEEP_SHAPE, READS_FILE, Scope, key_of
from nodevet.read.hcl import HclError, parse_template
from nodevet.read.hcl import syntax as hcl


class OtherUseError(Exception):
    """Its message completes "the fix is unsafe: ..."."""


class In(Enum):
    ITEM = auto()  # of a list
    ENTRY = auto()  # of a map, under any key
    ENCODING = auto()  # YAML or JSON text
    WHOLE = auto()  # no part of the value can be told to stay


class Step(NamedTuple):
    key: str | In
    is_seen: bool | None = None  # whether the scan saw the change at this key of a Karpenter object


Trail: TypeAlias = tuple[Step, ...]  # from a value down to the change in it
Trails: TypeAlias = frozenset[Trail]
NONE: Trails = frozenset()

_GROUPS = ("var", "local", "data", "module")
_DECODERS = ("yamldecode", "jsondecode", "provider::kubernetes::manifest_decode")


def under(trails: Iterable[Trail], *keys: str | In, is_seen: bool | None = None) -> Trails:
    return frozenset((*(Step(key, is_seen) for key in keys), *trail) for trail in trails)


def is_whole(trail: Trail) -> bool:
    return not trail or trail[0].key in (In.WHOLE, In.ENCODING)


def inside(trails: Trails, key: str | None = None) -> Trails:
    """Go to the part of a value under a key, or to any part."""
    return frozenset(
        trail if is_whole(trail) else trail[1:]
        for trail in trails
        if is_whole(trail) or key is None or trail[0].key in (key, In.ITEM, In.ENTRY)
    )


def trails_in(roots: Iterable[Value], seen: Seen) -> Trails:
    """Find the edit in data. A key that is respelt may be any."""
    found = set()
    for _, *chain in chains_to(roots, seen.place):
        keys = [one.key.string or In.ENTRY if one.key else In.ITEM for one in chain]
        if chain and chain[-1].key and touches(chain[-1].key.place, seen.place):
            keys[-1] = In.ENTRY
        found.add(tuple(map(Step, keys)))
    return frozenset(found)


class Taint(NamedTuple):
    scope: Scope
    seen: Seen
    read: Callable[[Scope, str, set[str]], Trails]  # what a function gives for some files
    templates: Callable[[Scope, set[str]], list[Text]]
    names: Trails  # all that is in scope, as one object
    strings: Mapping[str, set[str]] = {}

    def binding(self, name: str, trails: Trails) -> Taint:
        others = (one for one in self.names if not one or one[0].key != name)
        return self._replace(names=under(trails, name).union(others))

    def may_change(self, written: Text) -> bool:
        """Most attributes can be passed over by their words."""
        words = (one[one[0].key in _GROUPS].key if one[1:] else "" for one in self.names)
        is_named = any(isinstance(word, In) or word in written.value for word in {*words})
        return is_named or bool(FILE_CALL.search(written.value))

    def of(self, expression: hcl.Expression) -> Trails:
        match expression:
            case hcl.Literal(at, value) if touches(at, self.seen.place):
                return (value.children and trails_in([value], self.seen)) or frozenset([()])
            case hcl.Name(at):
                return inside(self.names, at.value)
            case hcl.Traversal(_, subject, steps):
                return self._walked(self.of(subject), steps)
            case hcl.ListOf(_, items):
                return under(self._all(items), In.ITEM)
            case hcl.ObjectOf(_, entries):
                return NONE.union(*(self._entry(key, value) for key, value in entries))
            case hcl.Template(at, parts):
                return NONE.union(*(self._printed(at, part) for part in parts))
            case hcl.Conditional(_, test, yes, no):
                return self._all([yes, no]) | under(self.of(test), In.WHOLE)
            case hcl.For(_, loop, key, value, test, grouped):
                inner, whole = self._looping(loop)
                whole |= inner._all(filter(None, [key, test]))
                steps_down = [In.ENTRY] * bool(key) + [In.ITEM] * (grouped or not key)
                return under(inner.of(value), *steps_down) | under(whole, In.WHOLE)
            case hcl.Repeat(_, loop, body):
                return self._looping(loop)[0].of(body)
            case hcl.Call():
                return self._called(expression)
            case hcl.Operation(_, "==" | "!=", operands) if any(map(_is_blank, operands)):
                return NONE  # no fix writes or replaces a blank
        return under(self._all(hcl.parts_of(expression)), In.WHOLE)

    def rendered(self, templates: list[Text], variables: Trails) -> Trails:
        try:
            inner = self._replace(names=variables, strings={})
            found = [inner.of(parse_template(one)) for one in templates if variables]
        except HclError:
            found = []
        return NONE.union(*found) if found else under(variables, In.WHOLE, is_seen=False)

    def _all(self, expressions: Iterable[hcl.Expression]) -> Trails:
        return NONE.union(*map(self.of, expressions))

    def _walked(self, trails: Trails, steps: Iterable[hcl.Step]) -> Trails:
        for key, each in steps:
            if key is None:  # a splat takes a single value too
                listed = frozenset(one for one in trails if one and isinstance(one[0].key, In))
                trails = under(self._walked(inside(listed) | (trails - listed), each), In.ITEM)
            else:
                trails = inside(trails, key_of(key)) | under(self.of(key), In.WHOLE)
        return trails

    def _entry(self, key: hcl.Expression, value: hcl.Expression) -> Trails:
        in_key, in_value = self.of(key), self.of(value)
        if not (in_key or in_value):
            return NONE
        is_written, is_seen = isinstance(key, hcl.Literal), self.seen.has_key(key.at)
        found = under(in_value, key_of(key) or In.ENTRY, is_seen=is_seen if is_written else None)
        return found | under(in_key, In.ENTRY if is_written else In.WHOLE, is_seen=is_seen)

    def _printed(self, template: Text, part: hcl.Expression) -> Trails:
        trails = self.of(part)
        is_directive = isinstance(part, hcl.Repeat) or (
            isinstance(part, hcl.Conditional) and part.in_template
        )
        hole = (
            extent(part.at)
            if trails and not is_directive and not isinstance(part, hcl.Literal)
            else None
        )
        return under(trails, In.WHOLE, is_seen=self.seen.has_hole(template, hole) if hole else None)

    def _looping(self, loop: hcl.Loop) -> tuple[Taint, Trails]:
        """Return the scope of a loop's body, and the changes that may add or drop an item."""
        trails = self.of(loop.collection)
        whole = frozenset(filter(is_whole, trails))
        inner = self.binding(loop.key_name or "", whole).binding(loop.value_name, inside(trails))
        return inner._replace(strings=self.scope.bound_by(loop, self.strings)), whole

    def _called(self, call: hcl.Call) -> Trails:
        name, given = call.name.removeprefix("core::"), [*map(self.of, call.arguments)]
        given[-1:] = map(inside, given[-1:]) if call.spread else given[-1:]
        first, rest = given[0] if given else NONE, NONE.union(*given[1:])
        if READS_FILE.fullmatch(name) and given:
            patterns = self.scope.strings(call.arguments[0], self.strings)
            first = under(first, In.WHOLE) | self.read(self.scope, name, patterns)
            if name == "templatefile":
                return first | self.rendered(
                    self.templates(self.scope, patterns) if rest else [], rest
                )
            if name == "file" or name.startswith("read_"):
                return first
        every = first | rest
        if not every or name in KEEP_SHAPE:
            return every
        return _returned(name, call, first, rest)


def _returned(name: str, call: hcl.Call, first: Trails, rest: Trails) -> Trails:
    """Go through a function, given the changes in its first argument and in the others."""
    if name.startswith(_DECODERS):
        decoded = (
            one[1:] if one and one[0].key is In.ENCODING else (Step(In.WHOLE), *one)
            for one in first
        )
        return under(decoded, *[In.ITEM] * name.endswith("_multi"))
    match name:
        case "yamlencode" | "jsonencode":
            return under(first, In.ENCODING)
        case "lookup" | "element" | "one":
            key = key_of(call.arguments[1]) if name == "lookup" and call.arguments[1:] else None
            return inside(first, key) | rest
        case "object" | "optional":  # in a type, for the defaults of its attributes
            return first | rest
        case "list" | "set" | "map":
            return under(first | rest, In.ENTRY)
        case "values":
            return under(inside(first), In.ITEM)
        case "flatten":
            flat = (tuple(dropwhile(lambda step: step.key is In.ITEM, one)) for one in first)
            return under(flat, In.ITEM)
        case "split" if "---" in call.arguments[0].at.value:
            return under(rest, In.ITEM)
        case "keys" | "length":
            return under(filter(is_whole, first), In.WHOLE)
    if name not in FUNCTIONS:
        raise OtherUseError(f"{quoted(name)} at {call.at.span()} computes another value from it")
    return under(first | rest, In.WHOLE)


def _is_blank(expression: hcl.Expression) -> bool:
    return isinstance(expression, hcl.Literal) and expression.at.value in ("", "null")
