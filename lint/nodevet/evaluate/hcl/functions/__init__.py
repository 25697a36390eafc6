"""Terraform's functions. One that is not here gives Unknown."""

from contextlib import suppress

from nodevet.core.facts import bundled_json
from nodevet.core.text import Text
from nodevet.core.trees import located
from nodevet.core.values import Scalar, Value
from nodevet.core.wording import closest, counted, quoted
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
    is_open,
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
# What they give has its shape whatever the unknowns inside their arguments turn out to be.
_KEEP_SHAPE = frozenset({"merge", "concat", "lookup", "keys", "values", "element"})
_VARIADIC = 0x04  # in a code object's flags

_STEPS_A_CALL = 3


def call_function(name: str, call: Call, arguments: list[Value]) -> Value:
    function = FUNCTIONS.get(name.removeprefix("core::"))
    if function is None:
        _check_spelling(name, call)
        return derived(call.at, name, arguments)
    try:
        _check_count(function, len(arguments))
        is_guess = call.scope.run.cautious and not _is_settled(name, function, arguments)
        return (
            derived(call.at, name, arguments)
            if is_guess
            else _called(name, function, call, arguments)
        )
    except EvaluationError as error:
        if error.remedy:
            raise
        cause = f"{quoted(name)} refuses its arguments: {error}"
        raise EvaluationError(cause, None, "Correct the call.") from None


def _is_settled(name: str, function: Function, arguments: list[Value]) -> bool:
    if function in files.READERS or name == "yamldecode":
        return all(one.text for one in arguments if one.unknown)
    is_kept = name in _KEEP_SHAPE
    return not any(map(is_open, arguments)) if is_kept else all(one.known for one in arguments)


def _check_spelling(name: str, call: Call) -> None:
    """A function that is like no other may be new."""
    known = {*FUNCTIONS, *bundled_json("facts/terraform-functions.json")["not_evaluated"].split()}
    near = None if name in known or call.scope.call else closest(name, known, within=1)
    if near and not call.scope.run.trying:
        cause = f"there is no function {quoted(name)}"
        raise EvaluationError(cause, None, f"Did you mean {quoted(near)}?")


def _called(name: str, function: Function, call: Call, arguments: list[Value]) -> Value:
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
        raise EvaluationError(f"it cannot take {counted(given, 'argument')}")
