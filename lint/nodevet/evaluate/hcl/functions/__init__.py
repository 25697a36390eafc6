"""Terraform's functions. One that is not here gives Unknown."""

from contextlib import suppress

from nodevet.core.text import Text
from nodevet.core.trees import located
from nodevet.core.values import Scalar, Value
from nodevet.evaluate.hcl.functions import (
    conversions,
    encodings,
    fallbacks,
    files,
    formatting,
    lists,
    maps,
    numbers,
    patterns,
    strings,
)
from nodevet.evaluate.hcl.functions.arguments import Call, Function
from nodevet.evaluate.hcl.values import (
    Blank,
    EvaluationError,
    NotKnownError,
    Opaque,
    blank_like,
    derived,
    is_falsy,
    is_unset,
    string_of,
    tested,
)

_GROUPS = (
    conversions,
    encodings,
    fallbacks,
    files,
    formatting,
    lists,
    maps,
    numbers,
    patterns,
    strings,
)
FUNCTIONS: dict[str, Function] = {k: v for group in _GROUPS for k, v in group.FUNCTIONS.items()}
# Their results have the same kind of items as their arguments.
_KEEP_ITEMS = frozenset({"tolist", "toset", "tomap", "merge", "concat", "distinct", "values"})
_VARIADIC = 0x04  # in a code object's flags

_STEPS_A_CALL = 3


def call_function(name: str, call: Call, arguments: list[Value]) -> Value:
    function = FUNCTIONS.get(name.removeprefix("core::"))
    if function is None:
        return derived(call.at, name, arguments)
    _check_count(function, len(arguments))
    call.scope.run.spend(_STEPS_A_CALL + sum(map(call.scope.run.size_of, arguments)) // 10)
    is_choice = name == "contains" and is_unset(arguments[1])  # as `==` with each item is
    result = None if is_choice else _with_blanks_tested(function, call, arguments)
    if result is None:
        try:
            result = _apply(function, call, arguments)
        except NotKnownError:
            result = derived(call.at, name, arguments)
    if name in _KEEP_ITEMS and isinstance(result, Opaque) and result not in arguments:
        samples = (one.sample for one in arguments if isinstance(one, Opaque) and one.sample)
        result.sample = next(samples, None)
    return result


def _with_blanks_tested(function: Function, call: Call, arguments: list[Value]) -> Value | None:
    """Take blanks as they are written, if the result is no more than the answer to a test."""
    if any(isinstance(one, Blank) for one in arguments) and function not in files.READERS:
        with suppress(EvaluationError, NotKnownError):
            result = _apply(function, call, [*map(tested, arguments)])
            if is_falsy(result) or (isinstance(result, Scalar) and result.value is True):
                return blank_like(result, arguments)
    return None


def _apply(function: Function, call: Call, arguments: list[Value]) -> Value:
    result = function(call, *arguments)
    if isinstance(result, Text):
        call.scope.run.check_length(len(result))
        return string_of(result, arguments)
    return result if isinstance(result, Value) else located(result, call.at)


def _check_count(function: Function, given: int) -> None:
    code = function.__code__
    most = code.co_argcount - 1
    too_many = given > most and not code.co_flags & _VARIADIC
    if too_many or given < most - len(function.__defaults__ or ()):
        raise EvaluationError("wrong number of arguments")
