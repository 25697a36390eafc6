"""The values of a running template. Unlike other trees, its maps are its own and can change."""

from collections.abc import Callable

from nodevet.core.limits import StepLimit
from nodevet.core.solver import Solver
from nodevet.core.text import HOLE, Text
from nodevet.core.values import Mapping, Scalar, Sequence, Unknown, Value
from nodevet.evaluate.gotemplate.marks import BLANK, unmarked
from nodevet.read.placeholders import has_placeholder, with_holes

_KINDS = {bool: "bool", int: "int", float: "float64", str: "string"}


class Literal(Scalar):
    """A constant of the template."""

    __slots__ = ()


class Void(Scalar):
    """A nil that came out of a pipeline. Unlike one in a map or list, it may be asked for keys."""

    __slots__ = ()


class Wide(Scalar):
    """An int64, which Go does not take for an int."""

    __slots__ = ()


class Strings(Mapping):
    """A map of strings, in which a missing key is empty text."""

    __slots__ = ()


class Vague(Scalar):
    """A result computed from a blank. Tests see its value; printed, it is blank."""

    __slots__ = ()


class VagueWide(Vague, Wide):
    __slots__ = ()


class Guess(Scalar):
    """A result that rests on how an undecided condition was decided."""

    __slots__ = ()


class Opaque(Unknown):
    """A computed unknown. Two with the same `identity` are the same value."""

    __slots__ = ("identity",)

    def __init__(self, identity: str, where: Text) -> None:
        super().__init__(where)
        self.identity = identity


class Builtin(Mapping):
    """An object that has methods, such as `.Files`."""

    __slots__ = ("methods",)

    def __init__(
        self, entries: dict[str, Value], where: Text, methods: dict[str, Callable[..., object]]
    ) -> None:
        super().__init__(entries, where)
        self.methods = methods


def nil(where: Text) -> Scalar:
    return Scalar(None, where)


def voided(node: Value) -> Value:
    return Void(None, node.source, node.start, node.end) if node.absent else node


def held(node: Value) -> Value:
    """Return a value as it comes out of a map or list."""
    return nil(node.place) if isinstance(node, Void | Literal) and node.absent else node


def kind_of(node: Value) -> str:
    if isinstance(node, Mapping | Sequence):
        return "map" if isinstance(node, Mapping) else "slice"
    return "int64" if isinstance(node, Wide) else _KINDS.get(type(node.plain()), "invalid")


def blank(where: Text) -> Scalar:
    return Scalar.of(where.becomes(BLANK))


def string(text: Text, *, may_hold_placeholders: bool = False) -> Value:
    is_unknown = has_placeholder(text.value) if may_hold_placeholders else HOLE in text.value
    return Unknown.holding(Scalar.of(text)) if is_unknown else Scalar.of(text)


def guessed(node: Value) -> Value:
    if isinstance(node, Scalar) and not isinstance(node, Vague | Void):
        return Guess(node.value, node.text)
    return node


def is_blank(node: Value) -> bool:
    """Whether it is nil, or was made from a value that is missing or empty."""
    return node.absent or isinstance(node, Vague) or BLANK in (node.string or "")


def is_unfilled(value: Value) -> bool:
    """Whether it is a blank or an empty collection, which an installer may fill."""
    is_collection = isinstance(value, Mapping | Sequence)
    return known_truth(value) is False if is_collection else is_blank(value)


def may_be_unset(node: Value) -> bool:
    """Whether nothing is known of an entry, not even that a null does not delete it."""
    return type(node) is Unknown and node.text is None


def identity_of(node: Value) -> str:
    """Name a value, so that the same question about it gets the same answer."""
    if isinstance(node, Opaque):
        return node.identity
    if isinstance(node, Scalar):
        return repr(node.value)
    written = node.text.value if node.text is not None else HOLE
    return written if HOLE not in written else f"{node.span.path}@{node.span.start}"


def entry(owner: Value, name: str, where: Text) -> Value:
    """Look up a key. What is not visible is nil, so that a written default counts."""
    if isinstance(owner, Mapping):
        if found := owner.entries.get(name):
            return held(found)
        return blank(where) if isinstance(owner, Strings) else nil(where)
    return Opaque(f"{identity_of(owner)}.{name}", where) if owner.unknown else Void(None, where)


def key_of(name: str, value: Value) -> Value:
    """Return a key as a string that stands where the key is written."""
    written = value.key.text if value.key else None
    text = (value.place if written is None else written).becomes(name)
    return string(text, may_hold_placeholders=value.key is not None and value.key.unknown)


def adopted(node: Value, *, open_maps: bool = False) -> Value:
    """Copy data for a template to use. Numbers are floats in files, and int64 from `--set`."""
    if isinstance(node, Mapping):
        entries = {k: adopted(value, open_maps=open_maps) for k, value in node.entries.items()}
        return node.with_entries(entries, open=open_maps and bool(entries))
    if isinstance(node, Sequence):
        return node.with_items([adopted(item) for item in node.items])
    if node.string == "":
        return blank(node.place).under(node.key)
    if isinstance(node, Scalar) and type(node.value) is int:
        place = node.source, node.start, node.end
        number = Wide(node.value, *place) if type(node) is Scalar else None
        return (number or Scalar(float(node.value), *place)).under(node.key)
    return node


def comparable(node: Value) -> object:
    """Return plain data in which `true`, 1 and 1.0 differ, and marks are gone."""
    if isinstance(node, Mapping):
        return frozenset((name, comparable(value)) for name, value in node.entries.items())
    if isinstance(node, Sequence):
        return tuple(map(comparable, node.items))
    if node.unknown:
        return Unknown, identity_of(node)
    value = node.plain()
    return unmarked(value) if isinstance(value, str) else (kind_of(node), value)


def measured(node: Value, step_limit: StepLimit) -> Value:
    """Pay for a pass over a value, which may hold itself, or one part a million times."""
    for part in node.walk() if node.children else (node,):
        step_limit.spend(1 + len(part.string or "") // 64)
    return node


def known_truth(node: Value) -> bool | None:
    if isinstance(node, Mapping | Sequence):
        return None if node.open and not node.children else bool(node.children)
    if node.unknown:
        written = "" if node.text is None else unmarked(with_holes(node.text).value)
        return True if written.strip(HOLE) else None
    value = node.plain()
    return bool(unmarked(value) if isinstance(value, str) else value)


def truth(solver: Solver, node: Value) -> bool:
    solver.guesses += isinstance(node, Guess)
    known = known_truth(node)
    return solver.truth(identity_of(node)) if known is None else known
