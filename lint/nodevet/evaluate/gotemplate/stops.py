"""Where Go would stop a running template. nodevet notes it, and goes on."""

from collections.abc import Iterator
from enum import IntEnum, auto
from functools import cache

from nodevet.core.facts import bundled_json
from nodevet.core.records import NamedTuple
from nodevet.core.text import Text
from nodevet.core.values import Mapping, Sequence, Value
from nodevet.evaluate.gotemplate.operands import Builtin, Literal, Void, is_unfilled, kind_of
from nodevet.read.stand_ins import is_stand_in

_NUMBERS = ("int", "int64")
_DESCRIBED = {
    "string": "text",
    "bool": "a boolean",
    "int": "an int",
    "int64": "an int64",
    "float64": "a float64",
    "map": "a map",
    "slice": "a list",
    "invalid": "a value that is not set",
}
_CONVERT = "Numbers in values are float64, and sums are int64: convert with `int` or `toString`."


class Basis(IntEnum):
    """What it takes for a stop to be certain."""

    TEMPLATE = auto()  # nothing: no value mends it
    VALUES = auto()  # that the written values are used
    BLANKS = auto()  # that nothing fills the blanks either
    UNKNOWN = auto()


class Stop(NamedTuple):
    where: Text
    cause: str
    remedy: str
    basis: Basis
    is_objection: bool = False  # the chart itself refuses its values
    lacks_template: bool = False


def basis_of(*culprits: Value) -> Basis:
    """Go's own types behind the built-in objects are not modelled."""
    if any(one.unknown or (isinstance(one, Builtin) and one.methods) for one in culprits):
        return Basis.UNKNOWN
    if any(is_stand_in(one.string or "") for one in culprits if not isinstance(one, Literal)):
        return Basis.UNKNOWN
    if any(map(is_unfilled, culprits)):
        return Basis.BLANKS
    return Basis.TEMPLATE if all(isinstance(one, Literal) for one in culprits) else Basis.VALUES


def described(value: Value) -> str:
    return _DESCRIBED[kind_of(value)]


def misuse(where: Text, cause: str, *culprits: Value) -> Stop:
    """Return the stop for values of a type that does not fit."""
    remedy = "Correct the template, or the value."
    if any(one.absent for one in culprits):
        remedy = "Set the value, or guard it with `default` or `with`."
    elif any(kind_of(one) in ("float64", "int64") for one in culprits):
        remedy = _CONVERT
    return Stop(where, cause, remedy, basis_of(*culprits))


@cache
def signatures() -> dict[str, tuple[list[str], bool]]:
    """Return every function that Helm has, with its parameters and whether the last repeats."""
    return {
        name: (parameters.removesuffix("...").split(), parameters.endswith("..."))
        for parameters, names in bundled_json("facts/helm-functions.json")["by_parameters"].items()
        for name in names.split()
    }


@cache
def gives_int64(name: str) -> bool:
    return name in bundled_json("facts/helm-functions.json")["give_int64"].split()


def call_stops(where: Text, name: str, given: list[Value]) -> Iterator[Stop]:
    parameters, repeats = signatures().get(name, (["any"], True))
    least = len(parameters) - repeats
    if len(given) < least or (len(given) > least and not repeats):
        count = f"{'at least ' * repeats}{least} argument{'s' * (least != 1)}"
        cause = f"`{name}` takes {count}, and is given {len(given)}"
        remedy = "Correct the call. What is piped into a function is its last argument."
        yield Stop(where, cause, remedy, Basis.TEMPLATE)
        return
    for position, value in enumerate(given):
        wanted = parameters[min(position, len(parameters) - 1)]
        if wanted != "any" and not _fits(wanted, value):
            needed = _DESCRIBED["slice" if wanted == "list" else wanted]
            yield misuse(where, f"`{name}` needs {needed}, and is given {described(value)}", value)
    if name in ("lt", "le", "gt", "ge") and not _can_order(*given):
        yield incomparable(where, *given)


def _fits(wanted: str, value: Value) -> bool:
    if wanted == "map":
        return isinstance(value, Mapping | Void) or (value.absent and isinstance(value, Literal))
    if wanted == "list":
        return isinstance(value, Sequence)
    is_whole_constant = isinstance(value, Literal) and value.integer is not None
    return kind_of(value) == wanted or (wanted == "int" and is_whole_constant)


def _can_order(one: Value, other: Value) -> bool:
    return kind_of(one) in (*_NUMBERS, "float64", "string") and _are_alike(one, other)


def can_equate(one: Value, other: Value) -> bool:
    is_collection = isinstance(one, Mapping | Sequence)
    return one.absent or other.absent or (_are_alike(one, other) and not is_collection)


def _are_alike(one: Value, other: Value) -> bool:
    kinds = {kind_of(one), kind_of(other)}
    return len(kinds) == 1 or kinds.issubset(_NUMBERS)


def incomparable(where: Text, one: Value, other: Value) -> Stop:
    return misuse(where, f"{described(one)} cannot be compared with {described(other)}", one, other)
