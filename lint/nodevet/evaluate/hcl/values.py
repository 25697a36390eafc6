"""The kinds of value that Terraform adds to the located tree.

Later stages see only `Unknown`, `Scalar` and `Sequence`. The subclasses keep what evaluation
still knows about a value.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction

from nodevet.core.go_floats import without_exponent
from nodevet.core.source import Related, Span
from nodevet.core.text import HOLE, Text
from nodevet.core.values import Absent, Mapping, Scalar, Sequence, Unknown, Value
from nodevet.evaluate.hcl.types import UNSURE, Type
from nodevet.evaluate.userdata.payloads import UserData

_LONGEST_NAME = 200
_NEVER_EMPTY = (".id", ".arn", ".name")


class EvaluationError(Exception):
    """What Terraform itself would refuse. `try` and `can` catch it; elsewhere it gives Unknown."""

    def __init__(
        self, cause: str, span: Span | None = None, remedy: str = "", *related: Related
    ) -> None:
        super().__init__(cause)
        self.span = span  # the place to edit, if that is not the expression that fails
        self.remedy = remedy
        self.related = related


class NotKnownError(Exception):
    """A result depends on an unknown value."""


class Opaque(Unknown):
    """An unknown value with an identity, so that two tests of it agree."""

    is_of_workspace = False  # whether it is worked out from `terraform.workspace`
    prefix = ""  # how it begins, if it is an id

    def __init__(self, at: Text, name: str, owners: Iterable[Value] = ()) -> None:
        super().__init__(at)
        self.name = name if len(name) <= _LONGEST_NAME else str(hash(name))
        self.owners = tuple(dict.fromkeys(owners))  # the resources that it is computed from
        self.sample: Value | None = None  # what each item looks like, if it is a collection


class Lazy(Opaque):
    """An object whose attributes are evaluated when asked for: `local`, a module, a resource."""

    def __init__(self, at: Text, name: str, attribute: Callable[[str, Text], Value]) -> None:
        super().__init__(at, name)
        self.attribute = attribute


class Blank(Opaque):
    """A blank that someone may fill in: `value` in a test, and unknown when printed.

    If it is `tentative`, a resource is not dropped because of it.
    """

    def __init__(self, value: Value, name: str, *, tentative: bool = False) -> None:
        super().__init__(value.place, name)
        self.value = value  # Absent if a variable has no default
        self.tentative = tentative


class SwitchedOff(Blank):
    """The empty arm that a blank default selects. As a `for_each`, it makes nothing."""


class Test(Opaque):
    """An undecided `!`, `&&`, `||` or comparison. It is decided only if a conditional needs it."""

    def __init__(self, at: Text, operator: str, operands: tuple[Value, ...]) -> None:
        super().__init__(at, f"{operator}({','.join(map(name_of, operands))})")
        self.operator = operator
        self.operands = operands


class Packed(Opaque):
    """User data whose bytes are not known, though its content is."""

    def __init__(self, at: Text, parts: tuple[UserData, ...]) -> None:
        super().__init__(at, at.value)
        self.parts = parts


class Encoded(Scalar):
    """Base64 that remembers where the plain text was written."""

    def __init__(self, value: str, decoded: Text) -> None:
        super().__init__(value, decoded)
        self.decoded = decoded


class ListOf(Sequence):
    """A list. A plain `Sequence` is a tuple."""

    type = UNSURE


class SetOf(Sequence):
    """A set: sorted, and each item is its own key."""

    type = UNSURE


class MapOf(Mapping):
    """A map. A plain `Mapping` is an object."""

    type = UNSURE


class Null(Scalar):
    """A null that has a type."""

    def __init__(self, place: Value, type: Type) -> None:
        super().__init__(None, place.source, place.start, place.end)
        self.type = type


class LongNumber(Scalar):
    """A number that Terraform prints otherwise than Python would: with 150 digits, or as `-0`."""

    def __init__(self, exact: Fraction, at: Text) -> None:
        super().__init__(float(exact), at)
        self.exact = exact


def identity(node: Value) -> object:
    """Return something hashable that is equal for equal values. Raises NotKnownError."""
    if is_open(node):
        raise NotKnownError
    if isinstance(node, Mapping):
        return frozenset((name, identity(value)) for name, value in node.entries.items())
    if isinstance(node, Sequence):
        return tuple(map(identity, node.items))
    return node.boolean is not None, node.plain()


def name_of(node: Value) -> str:
    if isinstance(node, Opaque):
        return node.name
    if isinstance(node, Scalar):
        return repr(node.value)[:_LONGEST_NAME]
    return node.source.value[node.start : min(node.end, node.start + _LONGEST_NAME)]


def outline(node: Value) -> str:
    """Return all keys and values as one string, to compare or to search. No origins are traced."""
    if isinstance(node, Mapping):
        inner = ",".join([f"{key}:{outline(value)}" for key, value in node.entries.items()])
        return f"{{{inner}{HOLE * node.open}}}"
    if isinstance(node, Sequence):
        return f"[{','.join(map(outline, node.items))}{HOLE * node.open}]"
    if isinstance(node, Unknown):
        return str(node.written.value) if node.written else HOLE
    return repr(node.plain())


def owners_of(nodes: Iterable[Value]) -> list[Value]:
    near = (one for node in nodes for one in (node, *node.children))
    return [owner for one in near if isinstance(one, Opaque) for owner in one.owners]


def derived(at: Text, operation: str, inputs: Iterable[Value]) -> Opaque:
    """Return the unknown result of an operation."""
    kept = list(inputs)
    result = Opaque(at, f"{operation}({','.join(map(name_of, kept))})", owners_of(kept))
    return inheriting(result, kept)


def inheriting(result: Opaque, inputs: Iterable[Value]) -> Opaque:
    near = (one for node in inputs for one in (node, *node.children))
    result.is_of_workspace = any(isinstance(one, Opaque) and one.is_of_workspace for one in near)
    return result


def string_of(text: Text, inputs: Iterable[Value] = ()) -> Value:
    """Return a string, which is unknown if it has a HOLE."""
    if text.known:
        return Scalar.of(text)
    unknown = derived(text, text.value, (node for node in inputs if node.unknown))
    unknown.written = Scalar.of(text)
    return unknown


def is_open(node: Value) -> bool:
    """Whether a collection may have more members than are visible."""
    return node.unknown or node.open


def is_blank(node: Value) -> bool:
    if isinstance(node, Mapping | Sequence):
        return not node.open and not node.children
    return isinstance(node, Blank) or node.absent or node.string == ""


def is_falsy(node: Value) -> bool:
    return is_blank(node) or (isinstance(node, Scalar) and node.value == 0)


def is_set(node: Value) -> bool:
    """Whether an input is written, and is not blank, false or zero."""
    return node.present and not is_falsy(node)


def is_filled(node: Value) -> bool:
    """Whether it is certainly not blank, be it unknown."""
    if not node.unknown:
        return bool(node.children) if is_open(node) else not is_blank(node)
    if isinstance(node, Lazy | Packed) or (node.text and node.text.value.strip(HOLE)):
        return True
    return isinstance(node, Opaque) and bool(node.owners) and node.name.endswith(_NEVER_EMPTY)


def is_unset(node: Value) -> bool:
    """Whether it stems from a variable that has neither a value nor a default."""
    return isinstance(node, Blank) and isinstance(node.value, Absent)


def tested(node: Value) -> Value:
    return node.value if isinstance(node, Blank) else node


def blank_like(result: Value, inputs: Iterable[Value]) -> Value:
    """Keep an empty, zero or false result blank if one of the values that led to it was."""
    blanks = [node for node in inputs if isinstance(node, Blank)]
    if not blanks or not is_falsy(result):
        return result
    kind = SwitchedOff if all(isinstance(one, SwitchedOff) for one in blanks) else Blank
    return kind(tested(result), blanks[0].name, tentative=any(one.tentative for one in blanks))


def boolean(node: Value) -> bool:
    if node.boolean is None and node.string not in ("true", "false", "1", "0"):
        raise EvaluationError("a bool is required")
    return node.boolean or node.string in ("true", "1")


def printed(node: Value, at: Text) -> Text:
    """Return a value as a template prints it. `at` is where an unknown one stands."""
    if node.unknown:
        return node.text or at.becomes(HOLE)
    if not isinstance(node, Scalar) or node.value is None:
        found = "null" if node.absent else "a map" if isinstance(node, Mapping) else "a list"
        raise EvaluationError(f"a string is required, and this is {found}")
    if isinstance(node, LongNumber):
        return node.hole
    if isinstance(node.value, str):
        return node.text
    if isinstance(node.value, bool):
        return node.text.becomes(str(node.value).lower())
    return node.text.becomes(without_exponent(node.value))


def mapping_of(pairs: Iterable[tuple[Value, Value]], at: Text, *, open: bool = False) -> Mapping:
    """Build an object from evaluated keys. An unknown key opens it."""
    entries: dict[str, Value] = {}
    for key, value in pairs:
        text = printed(key, at)
        name = text.value + HOLE * (len(entries) if key.unknown and text.value in entries else 0)
        open |= key.unknown
        entries[name] = value.under(key if key.unknown or key.string else Scalar.of(text))
    return Mapping(entries, at, open=open)


def members(node: Value) -> list[tuple[Value, Value]]:
    """Return keys and values in Terraform's order. An unknown collection gives one sample."""
    if isinstance(node, Mapping):
        return [(_key(name, value), value) for name, value in sorted(node.entries.items())]
    if isinstance(node, SetOf):
        return [(item, item) for item in node.items]
    at = node.place
    if isinstance(node, Sequence):
        return [(Scalar(index, at), item) for index, item in enumerate(node.items)]
    if not node.unknown:
        raise EvaluationError("a list or map is required")
    sample = node.sample if isinstance(node, Opaque) else None
    return [(derived(at, "key", [node]), sample or derived(at, "value", [node]))]


def _key(name: str, value: Value) -> Value:
    key = value.key
    if key is not None and (key.unknown or key.string == name):
        return key
    return Scalar(name, (key or value).place)
