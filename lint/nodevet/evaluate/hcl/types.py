"""Terraform's types, and the one type that several values are brought to."""

from __future__ import annotations

from collections.abc import Collection

from nodevet.core.records import NamedTuple


class Type(NamedTuple):
    kind: str
    parts: tuple[Type, ...] = ()  # a collection's element, or those of a tuple or an object
    names: tuple[str, ...] = ()  # an object's, sorted
    optional: frozenset[str] = frozenset()

    @property
    def is_sure(self) -> bool:
        return self not in (UNSURE, MAYBE_STRING) and all(part.is_sure for part in self.parts)

    @property
    def has_any(self) -> bool:
        return self == ANY or any(part.has_any for part in self.parts)

    @property
    def phrase(self) -> str:
        return _PHRASES.get(self.kind, f"a {self.kind}")


STRING, NUMBER, BOOL = Type("string"), Type("number"), Type("bool")
ANY = Type("any")  # also the type of a bare `null`
UNSURE = Type("unsure")  # of an unknown value
MAYBE_STRING = Type("maybe string")  # of numbers or bools in one collection with an unknown

SEQUENCES = frozenset({"list", "set", "tuple"})
MAPPINGS = frozenset({"map", "object"})
_PRIMITIVES = frozenset({STRING, NUMBER, BOOL, MAYBE_STRING})
_PHRASES = {"any": "null", "object": "an object", "tuple": "a list"}


def unify(types: Collection[Type], *, as_elements: bool = True) -> Type | None:
    """Return the type that all can be converted to, or None if there certainly is none."""
    given = dict.fromkeys(types)
    sure = [one for one in given if one not in (ANY, UNSURE)]
    if not sure:
        return UNSURE if UNSURE in given else ANY
    if _PRIMITIVES.issuperset(sure):
        if STRING in sure:
            return STRING
        if MAYBE_STRING in sure or (UNSURE in given and as_elements):
            return MAYBE_STRING
        found = sure[0] if len(sure) == 1 else None
    elif len(sure) < len(given):
        found = None
    else:
        found = sure[0] if len(sure) == 1 else _unify_collections(sure)
    return found or (UNSURE if UNSURE in given else ANY if ANY in given else None)


def _unify_collections(types: list[Type]) -> Type | None:
    kinds, first = {one.kind for one in types}, types[0]
    if not (kinds <= SEQUENCES or kinds <= MAPPINGS):
        return None
    shapes = {(one.kind, one.names, len(one.parts)) for one in types}
    if len(shapes) == 1 and first.kind in ("tuple", "object"):
        columns = zip(*(one.parts for one in types), strict=True)
        parts = [unify(column, as_elements=False) for column in columns]
        return None if None in parts else first._replace(parts=tuple(filter(None, parts)))
    kind = "map" if kinds <= MAPPINGS else "set" if kinds <= {"set", "tuple"} else "list"
    kind = "list" if kinds == {"tuple"} else kind
    # With a set, the elements of the kind that wins are not adapted to the others.
    leading = [one for one in types if one.kind == kind] if "set" in kinds else types
    element = unify([part for one in leading for part in one.parts])
    if element and "set" in kinds and not all(_fits(p, element) for t in types for p in t.parts):
        return None
    return element and Type(kind, (element,))


def _fits(given: Type, wanted: Type) -> bool:
    return unify((given, wanted)) is not None
