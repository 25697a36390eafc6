"""Functions on strings. Where they can, they keep origins and what is known around a HOLE."""

import re
from collections.abc import Callable

from nodevet.core.text import HOLE, Text
from nodevet.core.values import Value
from nodevet.evaluate.hcl.functions.arguments import (
    Call,
    Function,
    integer,
    list_of,
    sequence,
    string,
    text,
)
from nodevet.evaluate.hcl.types import STRING
from nodevet.evaluate.hcl.values import EvaluationError, NotKnownError, printed, string_of

_LINE_END = re.compile("\n")
_WORD_START = re.compile(r"(?<!\w)\w")


def _recased(change: Callable[[str], str]) -> Function:
    return lambda call, node: text(node).becomes(change(text(node).value))


def _join(call: Call, separator: Value, first: Value, *rest: Value) -> Value | Text:
    lists = [sequence(one) for one in (first, *rest)]
    values = [item for one in lists for item in one.items]
    texts = [printed(value, call.at) for value in values]
    if any(one.open for one in lists):
        texts.append(call.at.becomes(HOLE))
    elif len(values) == 1 and (values[0].unknown or values[0].string):
        return values[0]  # the old way to take a resource's only instance
    call.scope.run.check_length(sum(map(len, texts)) + len(string(separator)) * len(texts))
    return Text.join(texts or [call.at[:0]], string(separator))


def _split(call: Call, separator: Value, node: Value) -> Value:
    mark, whole = string(separator), text(node)
    # A HOLE may hide any separator, but hardly one between lines or documents.
    if not whole.known and "\n" not in mark and "---" not in mark:
        raise NotKnownError
    call.scope.run.spend(whole.value.count(mark))
    parts = whole.split(mark) if mark else [whole[at : at + 1] for at in range(len(whole))]
    return list_of(call, [string_of(part) for part in parts], STRING)


def _indent(call: Call, width: Value, node: Value) -> Text:
    whole, spaces = text(node), integer(width)
    if spaces < 0:
        raise EvaluationError("the width is negative")
    call.scope.run.check_length(spaces * (1 + whole.value.count("\n")))
    edits = ((end.end(), end.end(), " " * spaces) for end in _LINE_END.finditer(whole.value))
    indented = whole.value.replace("\n", "\n" + " " * spaces)
    return whole.traced_by(indented, lambda: whole.spliced(edits))


def _substr(call: Call, node: Value, offset: Value, length: Value) -> Text:
    size, start = len(string(node)), integer(offset)
    start = max(start + size, 0) if start < 0 else min(start, size)
    return text(node)[start : size if integer(length) < 0 else start + integer(length)]


def _trimprefix(call: Call, node: Value, prefix: Value) -> Text:
    whole = text(node)
    return whole[len(whole) - len(whole.value.removeprefix(string(prefix))) :]


def _has_end(test: Callable[[str, str], bool], side: int) -> Function:
    def function(call: Call, node: Value, end: Value) -> bool:
        visible = text(node).value.split(HOLE)[side]
        if node.unknown and len(visible) < len(string(end)):
            raise NotKnownError
        return test(visible, string(end))

    return function


def _strcontains(call: Call, node: Value, part: Value) -> bool:
    return string(part) in text(node).value or string(part) in string(node)


FUNCTIONS: dict[str, Function] = {
    "lower": _recased(str.lower),
    "upper": _recased(str.upper),
    "title": _recased(lambda value: _WORD_START.sub(lambda start: start[0].upper(), value)),
    "strrev": _recased(lambda value: value[::-1]),
    "join": _join,
    "split": _split,
    "indent": _indent,
    "substr": _substr,
    "chomp": lambda call, node: text(node)[: len(text(node).value.rstrip("\r\n"))],
    "trimspace": lambda call, node: text(node).strip(),
    "trim": lambda call, node, characters: text(node).strip(string(characters)),
    "trimprefix": _trimprefix,
    "trimsuffix": lambda call, node, end: text(node)[
        : len(text(node).value.removesuffix(string(end)))
    ],
    "startswith": _has_end(str.startswith, 0),
    "endswith": _has_end(str.endswith, -1),
    "strcontains": _strcontains,
}
