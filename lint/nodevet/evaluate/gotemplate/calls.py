"""Calls a template function, converting arguments and result as its annotations ask.

    Value               as it is; `Tree` too, after paying for a pass over all of it
    Text                printed, with its origin and its holes; `Marked` keeps its gaps too
    str, int, float     a known value, converted as Sprig does
    Mapping, Sequence   a known collection; a blank is an empty one
    CallContext         no argument: the call itself

If an argument is not known well enough, or Go would stop with an error, the result is unknown;
a `bool` is decided instead, in each of its alternatives.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from inspect import CO_VARARGS
from typing import Any, TypeAlias, TypeVar

from nodevet.core.limits import MIB, StepLimit, UnreadableError
from nodevet.core.records import NamedTuple
from nodevet.core.solver import Solver
from nodevet.core.text import HOLE, Text
from nodevet.core.values import Mapping, Scalar, Sequence, Unknown, Value
from nodevet.evaluate.gotemplate import operands
from nodevet.evaluate.gotemplate.library import Library
from nodevet.evaluate.gotemplate.marks import unmarked, without_gaps
from nodevet.evaluate.gotemplate.operands import (
    Guess,
    Literal,
    Opaque,
    Vague,
    VagueWide,
    Wide,
    is_blank,
)
from nodevet.evaluate.gotemplate.printing import printed
from nodevet.evaluate.gotemplate.stops import Stop, call_stops, gives_int64, misuse
from nodevet.evaluate.gotemplate.syntax import Template

Tree: TypeAlias = Value
Marked: TypeAlias = Text

MAX_TEXT_LENGTH = 2 * MIB
FUNCTIONS: dict[str, Callable[..., object]] = {}

_Function = TypeVar("_Function", bound=Callable[..., object])
_CHARACTERS_PER_STEP = 16
_SIZED, _WIDEST = ("indent", "repeat", "until"), 1000  # a wrong size must not hit a limit instead
_TOO_LONG = f"it makes more than {MAX_TEXT_LENGTH // MIB} MiB of text (the limit)"
_WHOLE_NUMBER = re.compile(
    r"([-+]?)(0[xX][0-9a-fA-F]{1,16}|0[0-7]{0,21}|[1-9][0-9]{0,18})(?:\.0+)?"
)
# The parameters through which a blank makes the result vague.
_COMPUTED_FROM = frozenset({"str", "int", "float"})


class UnknowableError(Exception):
    """The result of a function cannot be told."""


class BaseEvaluator(ABC):
    """What a function may use of the evaluator that calls it."""

    def __init__(self, library: Library, solver: Solver, step_limit: StepLimit) -> None:
        self.library, self.solver, self.step_limit = library, solver, step_limit
        self.defined: dict[str, Template] = {}  # by text that went through `tpl`
        self.unresolved: dict[str, None] = {}  # the templates and files that were not found
        self.lacks_file = False  # one that may be made before the chart is installed
        self.untraced: list[Value] = []  # the arguments of calls whose results are unknown
        self.stops: list[Stop] = []

    @property
    def objected(self) -> bool:
        return any(stop.is_objection for stop in self.stops)

    @abstractmethod
    def note(self, stop: Stop) -> None: ...

    @abstractmethod
    def render(self, template: Template, dot: Value) -> Text: ...


class CallContext(NamedTuple):
    evaluator: BaseEvaluator
    where: Text

    def stop(self, cause: str, *culprits: Value) -> None:
        self.evaluator.note(misuse(self.where, cause, *culprits))


def function(*names: str, must: bool = False) -> Callable[[_Function], _Function]:
    """Register a function. With `must`, also as its variant that returns errors: `mustFirst`.

    Its annotations say how arguments are converted, so its module has to keep them as strings.
    """

    def register(implementation: _Function) -> _Function:
        variants = [f"must{name[0].upper()}{name[1:]}" for name in names] if must else []
        FUNCTIONS.update(dict.fromkeys((*names, *variants), implementation))
        return implementation

    return register


def define(names: str, signature: str, body: Callable[..., object], *, must: bool = False) -> None:
    """Register a lambda. It cannot be annotated, so `signature` stands in: `str, int -> bool`."""
    *kinds, result = re.findall(r"\w+", signature)
    body.__annotations__ = dict(zip(body.__code__.co_varnames, kinds, strict=False))
    body.__annotations__["return"] = result
    function(*names.split(), must=must)(body)


def check_length(length: int) -> None:
    if length > MAX_TEXT_LENGTH:
        raise UnreadableError(_TOO_LONG)


def call(
    site: CallContext, name: str, run: Callable[..., object] | None, given: list[Value]
) -> Value:
    solver = site.evaluator.solver
    guesses = solver.guesses
    solver.guesses += any(isinstance(argument, Guess) for argument in given)
    stops = list(call_stops(site.where, name, given))
    for stop in stops:
        site.evaluator.note(stop)
    try:
        if stops and name.endswith(_SIZED) and abs(as_integer(given[0])) > _WIDEST:
            raise UnknowableError
        result = _run(site, run, given)
    except (UnknowableError, ArithmeticError, ValueError, IndexError):
        site.evaluator.untraced += given
        identity = f"{name}({', '.join(map(operands.identity_of, given))})"
        if run is None or run.__annotations__["return"] != "bool":
            return Opaque(str(hash(identity)), site.where)
        result = Scalar(solver.decide(identity), site.where)
    if isinstance(result, Mapping | Sequence):
        return result
    _pay_for(site, result)
    if isinstance(result, Scalar) and gives_int64(name):
        result = (VagueWide if isinstance(result, Vague) else Wide)(result.value, result.place)
    result = operands.voided(result)
    return operands.guessed(result) if solver.guesses > guesses else result


def _pay_for(site: CallContext, result: Value) -> None:
    """Line ends and escapes cost more than other characters, since origins are cut at each."""
    written = result.written if isinstance(result, Unknown) else result
    if value := written and written.string:
        check_length(len(value))
        cuts = value.count("\n") + value.count("\\") + value.count('"')
        site.evaluator.step_limit.spend(len(value) // _CHARACTERS_PER_STEP + cuts)


def as_integer(node: Value) -> int:
    value = _known(node)
    if not isinstance(value, str):
        return int(value) if isinstance(value, int | float) else 0
    number = _WHOLE_NUMBER.fullmatch(unmarked(value))
    if number is None:
        return 0
    sign, digits = number.groups()
    return int(sign + digits, 16 if "x" in digits.lower() else 8 if digits[0] == "0" else 10)


def as_float(node: Value) -> float:
    value = _known(node)
    with suppress(ValueError):
        if isinstance(value, str | int | float):
            return float(unmarked(value) if isinstance(value, str) else value)
    return 0.0


def _known(node: Value) -> object:
    if node.unknown:
        raise UnknowableError
    return node.value if isinstance(node, Scalar) else None


def _run(site: CallContext, run: Any, given: list[Value]) -> Value:
    if run is None:
        raise UnknowableError
    *kinds, _ = run.__annotations__.values()
    leading = [site] if kinds[:1] == ["CallContext"] else []
    kinds = kinds[len(leading) :]
    if run.__code__.co_flags & CO_VARARGS:
        kinds[-1:] = kinds[-1:] * (len(given) - len(kinds) + 1)
    pairs = list(zip(kinds, given, strict=True))
    result = run(*leading, *(_converted(site, kind, node) for kind, node in pairs))
    return result if isinstance(result, Value) else _located(site, result, pairs)


def _converted(site: CallContext, kind: str, node: Value) -> object:
    step_limit = site.evaluator.step_limit
    if kind == "Value":
        return node
    if kind == "Tree":
        return operands.measured(node, step_limit)
    if kind in ("int", "float"):
        return as_integer(node) if kind == "int" else as_float(node)
    if kind in ("Mapping", "Sequence"):
        collection = _collection(kind, node)
        step_limit.spend(len(collection.children))
        return collection
    if node.absent:  # Go would stop; here it stays a blank
        node = operands.blank(node.place)
    text = printed(operands.measured(node, step_limit))
    if kind == "str":
        _known(node)
        return unmarked(text.value)
    return text if kind == "Marked" else without_gaps(text)


def _collection(kind: str, node: Value) -> Mapping | Sequence:
    if isinstance(node, Mapping | Sequence) and isinstance(node, Mapping) == (kind == "Mapping"):
        return node
    is_empty = isinstance(node, Mapping | Sequence) and not node.plain()
    if not (is_empty or node.unknown or is_blank(node)):
        raise UnknowableError
    if kind == "Mapping":
        return Mapping({}, node.place, open=node.unknown)
    return Sequence([], node.place, open=node.unknown)


def _located(site: CallContext, result: object, given: list[tuple[str, Value]]) -> Value:
    """Make a node of a result. It stands where the last argument that is no constant does."""
    nodes = [node for _, node in given]
    is_partial = any(node.unknown or node.open for node in nodes)
    if isinstance(result, list):
        site.evaluator.step_limit.spend(len(result))
        items = [x if isinstance(x, Value) else _located(site, x, given) for x in result]
        entries = (one for node in nodes if isinstance(node, Mapping) for one in node.children)
        is_partial |= any(map(operands.may_be_unset, entries))
        return Sequence(items, site.where, open=is_partial)
    if isinstance(result, dict):
        return Mapping(result, site.where, open=is_partial)
    if isinstance(result, Text):
        node = operands.string(result, may_hold_placeholders=is_partial)
        is_lost = not node.unknown and any(argument.unknown for argument in nodes)
        if is_lost or result.value == HOLE:
            raise UnknowableError
        return node
    subjects = [n for n in nodes if isinstance(n, Scalar) and not isinstance(n, Literal)]
    where = subjects[-1].place if subjects else site.where
    is_vague = any(kind in _COMPUTED_FROM and is_blank(node) for kind, node in given)
    assert isinstance(result, str | int | float)
    return (Vague if is_vague and not isinstance(result, bool) else Scalar)(result, where)
