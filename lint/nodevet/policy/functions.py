"""What policies can call, beyond CEL's own functions, and the literals that these refuse."""

import math
from collections.abc import Iterator
from typing import Any

from nodevet.core import cel
from nodevet.core.facts import bundled_json
from nodevet.core.units import duration_seconds, parse_quantity
from nodevet.core.wording import quoted
from nodevet.policy.syntax import calls_in, text_constant, tree_of
from nodevet.resolve.inventory.ordering import parse_bounds, parse_build, upstream_order, within

UNDECIDED = "the possible versions disagree"
_FACTS = "policy-functions.json"


def _quantity(written: Any) -> float:
    return _number(parse_quantity(str(written)), written, "a quantity")


def _seconds(written: Any) -> float:
    seconds = math.inf if written == "Never" else duration_seconds(str(written))
    return _number(seconds, written, "a duration")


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
        raise ValueError(UNDECIDED)
    return answers == {True}


def _at_least(versions: Any, least: str) -> bool:
    return _within(versions, f">={least}")


FUNCTIONS: cel.Functions = (("quantity", _quantity), ("seconds", _seconds))
PREDICATES: cel.Predicates = (("atLeast", _at_least), ("within", _within))
CALLABLE = [*dict(FUNCTIONS), *dict(PREDICATES), *bundled_json(_FACTS)["suggested"]]
# For a function's last argument: a call that tries it, and what it has to be.
_TRIALS = bundled_json(_FACTS)["last_arguments"]


def bad_literals(program: cel.Program) -> Iterator[tuple[int, str]]:
    """Yield the offset of each, and what is wrong."""
    root, offsets = tree_of(program)
    for name, arguments in calls_in(root):
        if name in _TRIALS and (written := text_constant(arguments[-1])) is not None:
            call, wanted = _TRIALS[name]["trial"], _TRIALS[name]["wanted"]
            try:
                trial = cel.compile_expression(call, ("it",), FUNCTIONS, PREDICATES)
                trial.evaluate({"it": written})
            except cel.CelError:
                offset = offsets.get(arguments[-1].number(2), 0)
                yield offset, f"`{name}` needs {wanted}, which {quoted(written)} is not"
