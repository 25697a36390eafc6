"""The functions that policies can call, ours and the library's, and what they refuse."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from nodevet.core import cel
from nodevet.core.facts import bundled_json
from nodevet.core.units import duration_seconds, parse_quantity
from nodevet.core.values import Mapping, Sequence, Value
from nodevet.core.wording import quoted
from nodevet.policy.syntax import Expression, Form
from nodevet.policy.terms import Fault, Special, literal, unknown, unsigned
from nodevet.resolve.inventory.ordering import parse_bounds, parse_build, upstream_order, within

_UNDECIDED = "the possible versions disagree"
_FACTS = "policy-functions.json"


def _quantity(written: Any) -> float:
    return _number(parse_quantity(str(written)), written, "a quantity")


def seconds_of(text: str) -> float | None:
    return math.inf if text == "Never" else duration_seconds(text)


def _seconds(written: Any) -> float:
    return _number(seconds_of(str(written)), written, "a duration")


def _number(value: float | None, written: Any, wanted: str) -> float:
    if value is None:
        raise ValueError(f"{quoted(written)} is not {wanted}")
    return int(value) if value.is_integer() and abs(value) < 2**63 else value


def _within(versions: Any, bounds: str) -> bool:
    """Several versions are alternatives: there is an answer only if they agree."""
    try:
        wanted = (parse_bounds(bounds),)
    except ValueError as error:
        raise ValueError(f"{quoted(error)} is not a bound such as `>=1.7.27`") from None
    answers = set()
    for version in versions if isinstance(versions, list) else [versions]:
        if (build := parse_build(str(version))) is None:
            raise ValueError(f"{quoted(version)} is not a version")
        answers.add(within(build, wanted, upstream_order))
    if answers not in ({True}, {False}):
        raise ValueError(_UNDECIDED)
    return answers == {True}


def _at_least(versions: Any, least: str) -> bool:
    return _within(versions, f">={least}")


FUNCTIONS: cel.Functions = (("quantity", _quantity), ("seconds", _seconds))
PREDICATES: cel.Predicates = (("atLeast", _at_least), ("within", _within))
CALLABLE = [*dict(FUNCTIONS), *dict(PREDICATES), *bundled_json(_FACTS)["suggested"]]
# For a function's last argument: a call that tries it, and what it has to be.
_TRIALS = bundled_json(_FACTS)["last_arguments"]
# How calls are written whose names in the tree are no names in CEL.
_SPELLINGS = {
    "-_": "-{}",
    "@sortByAssociatedKeys": "lists.range(size({1})).sortBy(i, {1}[i]).map(i, {0}[i])",
}
_MACROS = {"math.@max": "math.greatest", "math.@min": "math.least"}


def wanted_by(function: str) -> str | None:
    """Say what its last argument has to be."""
    return str(_TRIALS[function]["wanted"]) if function in _TRIALS else None


def bad_literals(root: Expression) -> Iterator[tuple[int, str]]:
    """Yield the offset of each, and what is wrong."""
    for call in (one for one in root.walk() if one.form is Form.CALL and one.name in _TRIALS):
        name, last = call.name, call.parts[-1]
        if last.text is not None:
            try:
                _program(_TRIALS[name]["trial"]).evaluate({"it": last.text})
            except cel.CelError:
                wanted = wanted_by(name)
                yield last.offset, f"`{name}` needs {wanted}, which {quoted(last.text)} is not"


def name_of(call: Expression) -> str:
    """Return the function or operator as it is written."""
    return "sortBy" if "sortBy" in call.name else _MACROS.get(call.name, call.name.strip("_@"))


def applied(call: Expression, arguments: list[Value]) -> Value | Fault:
    """Have the library make one call, with arguments that are wholly known."""
    data: list[Any] = []
    spelt, name = [_spelt(one, data) for one in arguments], name_of(call)
    if call.name in _SPELLINGS:
        source = _SPELLINGS[call.name].format(*spelt)
    elif call.name.startswith("_"):
        source = f" {name} ".join(spelt)
    elif call.is_method:
        source = f"{spelt[0]}.{name}({', '.join(spelt[1:])})"
    else:
        source = f"{name}({', '.join(spelt)})"
    try:
        result, kind = _program(source).evaluate_with_type({"it": data})
    except cel.CelError as error:  # its words may quote a secret, so they go no further
        if _UNDECIDED in str(error):
            return unknown()
        if "matching overload" in str(error):
            return Fault.TYPE
        return Fault.ZERO if str(error).endswith(" by zero") else Fault.REFUSED
    return unsigned(result) if kind == "UINT" else literal(result)


@lru_cache(maxsize=1024)
def _program(source: str) -> cel.Program:
    return cel.compile_expression(source, ("it",), FUNCTIONS, PREDICATES)


def _spelt(value: Value, data: list[Any]) -> str:
    """The library takes only JSON as data, so anything else is written out."""
    if isinstance(value, Special):
        return f"dyn({value.spelling})"
    if any(isinstance(one, Special) for one in value.items):
        return f"[{', '.join(_spelt(one, data) for one in value.items)}]"
    data.append(_plain(value))
    return f"it[{len(data) - 1}]"


def _plain(value: Value) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(one) for key, one in value.pairs() if not one.absent}
    return list(map(_plain, value.items)) if isinstance(value, Sequence) else value.plain()
