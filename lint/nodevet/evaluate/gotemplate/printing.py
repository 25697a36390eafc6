"""Values as Go's `fmt` prints them."""

import json
import math
import re
from decimal import Decimal

from nodevet.core.text import HOLE, Text
from nodevet.core.values import Mapping, Scalar, Sequence, Value
from nodevet.evaluate.gotemplate.marks import BLANK
from nodevet.evaluate.gotemplate.operands import Vague, is_blank, key_of
from nodevet.read.yaml.emit import json_string

_VERB = re.compile(
    r"%(?P<flags>[-+# 0]*)(?P<width>[0-9]{0,3})(?:\.(?P<precision>[0-9]{0,3}))?"
    r"(?:\[(?P<index>[1-9][0-9]?)\])?(?P<letter>.)"
)
_SCALAR_TYPES = {bool: "bool", int: "int", float: "float64", str: "string"}


def printed(node: Value) -> Text:
    """Return what `{{ . }}` prints. Nil and empty collections are blank."""
    if isinstance(node, Mapping | Sequence):
        return _collection(node)
    if not isinstance(node, Scalar):
        return node.hole if node.text is None else node.text
    if node.value is None or isinstance(node, Vague):
        return node.place.becomes(BLANK)
    if isinstance(node.value, bool):
        return node.text.becomes(str(node.value).lower())
    return node.text.becomes(_float(node.value) if type(node.value) is float else str(node.value))


def kind_of(node: Value) -> str:
    if isinstance(node, Mapping | Sequence):
        return "map" if isinstance(node, Mapping) else "slice"
    return _SCALAR_TYPES.get(type(node.plain()), "invalid")


def type_of(node: Value) -> str:
    names = {"map": "map[string]interface {}", "slice": "[]interface {}", "invalid": "<nil>"}
    return names.get(kind_of(node), kind_of(node))


def formatted(pattern: Text, arguments: tuple[Value, ...]) -> Text:
    """Do what `printf` does. Where Go would print a complaint, the result is unknown."""
    position = 0

    def replacement(verb: re.Match[str]) -> Text | str:
        nonlocal position
        if verb["letter"] == "%":
            return "%"
        position = int(verb["index"] or position + 1)
        return _verb(verb, arguments[position - 1]) if position <= len(arguments) else HOLE

    return pattern.sub(_VERB, replacement)


def _verb(verb: re.Match[str], node: Value) -> Text:
    text, letter = printed(node), verb["letter"]
    is_text = node.string is not None or not isinstance(node, Scalar) or is_blank(node)
    if letter == "T":
        return text.becomes(HOLE if node.unknown else type_of(node))
    if letter == "q" and is_text:
        return _padded(verb, json_string(text))
    if letter == "s" and is_text:
        return _padded(verb, text[: int(verb["precision"])] if verb["precision"] else text)
    if letter == "v" or (letter == "t" and node.boolean is not None):
        return _padded(verb, text)
    return text.becomes(BLANK if is_blank(node) else _number(verb, node))


def _number(verb: re.Match[str], node: Value) -> str:
    value = node.plain() if isinstance(node, Scalar) else None
    letters = {int: "dxXo", float: "eEfF"}.get(type(value), "")
    if verb["letter"] not in letters:
        return HOLE
    precision = "" if verb["precision"] is None else f".{verb['precision']}"
    return f"%{verb['flags']}{verb['width']}{precision}{verb['letter']}" % (value,)


def _padded(verb: re.Match[str], text: Text) -> Text:
    missing = int(verb["width"] or 0) - len(text)
    if missing <= 0:
        return text
    if "-" in verb["flags"]:
        return text + " " * missing
    return ("0" if "0" in verb["flags"] else " ") * missing + text


def _float(value: float) -> str:
    """From a million on Go prints an exponent, which is how `1000000` becomes `1e+06`."""
    if not math.isfinite(value):
        return json.dumps(value).replace("Infinity", "Inf")
    number = Decimal(repr(value)).normalize()
    if not value or -4 <= number.adjusted() < 6:
        return f"{number:f}"
    return f"{number.scaleb(-number.adjusted()):f}e{number.adjusted():+03}"


def _collection(node: Mapping | Sequence) -> Text:
    edge = node.place[:0]
    if isinstance(node, Sequence):
        parts = [*map(printed, node.items)]
    else:
        parts = [printed(key_of(k, v)) + ":" + printed(v) for k, v in sorted(node.entries.items())]
    parts += [edge.becomes(HOLE)] * node.open
    if not parts:
        return node.place.becomes(BLANK)
    return edge.becomes("map[" if isinstance(node, Mapping) else "[") + Text.join(parts, " ") + "]"
