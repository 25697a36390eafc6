"""`format` and `formatlist`."""

import re
from decimal import Decimal

from nodevet.core.text import Text
from nodevet.core.values import Scalar, Sequence, Value
from nodevet.evaluate.hcl.functions.arguments import (
    Call,
    Function,
    integer,
    items,
    list_of,
    string,
    text,
)
from nodevet.evaluate.hcl.functions.encodings import json_text
from nodevet.evaluate.hcl.numbers import number
from nodevet.evaluate.hcl.types import STRING
from nodevet.evaluate.hcl.values import (
    EvaluationError,
    LongNumber,
    NotKnownError,
    boolean,
    is_filled,
    printed,
    string_of,
)

_LONGEST_PLAIN = 6
_VERB = re.compile(
    r"%(?P<flags>[-+# 0]*)(?P<width>[0-9]{0,4})(?:\.(?P<precision>[0-9]{0,3}))?"
    r"(?:\[(?P<index>[0-9]{1,4})\])?(?P<verb>.?)"
)


def _format(call: Call, pattern: Value, *values: Value) -> Text:
    whole, edits = text(pattern), []
    position = used = 0
    for verb in _VERB.finditer(whole.value):
        new: Text | str = "%"
        if verb[0] != "%%":
            position = int(verb["index"]) if verb["index"] else position + 1
            if not 0 < position <= len(values):
                raise EvaluationError("there are too few arguments")
            used = max(used, position)
            new = _formatted(verb, values[position - 1], whole.group(verb))
            call.scope.run.check_length(len(new))
        edits.append((*verb.span(), new))
    if used < len(values) and whole.known:
        raise EvaluationError("there are too many arguments")
    return whole.spliced(edits)


def _formatted(verb: re.Match[str], value: Value, at: Text) -> Text:
    letter, flags, width = verb["verb"], verb["flags"], int(verb["width"] or 0)
    if value.unknown:
        return '"' + printed(value, at) + '"' if letter == "q" else printed(value, at)
    if letter and letter in "dboxXeEfgG":
        return text(value).becomes(_number(verb, value))
    if letter == "v" and ("#" in flags or value.absent or not isinstance(value, Scalar)):
        written = json_text(value)
    elif letter == "v" and type(value.plain()) in (int, float):
        written = _shortest(value, flags)
    elif letter == "t":
        written = text(value).becomes(str(boolean(value)).lower())
    elif letter in ("s", "v", "q"):
        written = text(value)[: int(verb["precision"]) if verb["precision"] else None]
        written = json_text(Scalar.of(written)) if letter == "q" else written
    else:
        raise EvaluationError("the verb is not supported")
    padding = ("0" if "0" in flags else " ") * (width - len(written))
    return written + padding if "-" in flags else padding + written


def _shortest(value: Value, flags: str) -> Text:
    """`%v` is `%g` with all the digits, so a million is `1e+06`."""
    written = text(value)
    if not written.known or "+" in flags or " " in flags:
        raise NotKnownError
    amount = Decimal(written.value)
    if -4 <= amount.adjusted() < _LONGEST_PLAIN:
        return written
    digits = "".join(map(str, amount.as_tuple().digits)).rstrip("0")
    mantissa = "-" * (amount < 0) + f"{digits[0]}.{digits[1:]}".rstrip(".")
    return written.becomes(f"{mantissa}e{amount.adjusted():+03}")


def _number(verb: re.Match[str], value: Value) -> str:
    letter, flags = verb["verb"], verb["flags"]
    is_whole = letter in "dboxX"
    is_long = isinstance(value, LongNumber) and (letter in "eE" or not value.exact)
    if is_long or letter in "gG" or "#" in flags or (is_whole and verb["precision"]):
        raise NotKnownError
    sign = "+" if "+" in flags else " " if " " in flags else ""
    layout = f"<{sign}" if "-" in flags else f"{sign}{'0' * ('0' in flags)}"
    precision = "" if verb["precision"] is None or is_whole else f".{verb['precision'] or 0}"
    amount = integer(value) if is_whole else float(number(value))
    return format(amount, f"{layout}{verb['width']}{precision}{letter}")


def _formatlist(call: Call, pattern: Value, *values: Value) -> Value:
    string(pattern)
    if any(value.unknown and not is_filled(value) for value in values):
        raise NotKnownError
    lengths = {len(items(value)) for value in values if isinstance(value, Sequence)} or {1}
    if len(lengths) > 1:
        raise EvaluationError("the lists differ in length")
    rows = (
        [value.items[index] if value.items else value for value in values]
        for index in range(lengths.pop())
    )
    return list_of(call, [string_of(_format(call, pattern, *row), row) for row in rows], STRING)


FUNCTIONS: dict[str, Function] = {"format": _format, "formatlist": _formatlist}
