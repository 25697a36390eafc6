"""Values as Go's `fmt` prints them."""

import re

from nodevet.core.go_floats import shortest
from nodevet.core.text import HOLE, Text
from nodevet.core.values import Mapping, Scalar, Sequence, Value
from nodevet.evaluate.gotemplate.marks import NO_VALUE, as_blank, unmarked
from nodevet.evaluate.gotemplate.operands import Vague, is_blank, key_of, kind_of
from nodevet.read.yaml.emit import json_string

_VERB = re.compile(
    r"%(?P<flags>[-+# 0]*)(?P<width>[0-9]{0,3})(?:\.(?P<precision>[0-9]{0,3}))?"
    r"(?:\[(?P<index>[1-9][0-9]?)\])?(?P<letter>.)"
)
_LETTERS = {"bool": "t", "int": "bcdoOqxXU", "float64": "beEfFgGxX", "string": "sqxX"}


def printed(node: Value) -> Text:
    """Return what `%v` prints. Nil and empty collections are blank."""
    if isinstance(node, Mapping | Sequence):
        return _collection(node)
    if not isinstance(node, Scalar):
        return node.hole if node.text is None else node.text
    if node.value is None:
        return node.place.becomes(as_blank("<nil>"))
    if isinstance(node.value, bool):
        return node.text.becomes(str(node.value).lower())
    value = shortest(node.value) if type(node.value) is float else str(node.value)
    return (
        node.place.becomes(as_blank(value)) if isinstance(node, Vague) else node.text.becomes(value)
    )


def shown(node: Value) -> Text:
    """Return what `{{ . }}` prints."""
    return node.place.becomes(as_blank(NO_VALUE)) if node.absent else printed(node)


def type_of(node: Value) -> str:
    names = {"map": "map[string]interface {}", "slice": "[]interface {}", "invalid": "<nil>"}
    return names.get(kind_of(node), kind_of(node))


def formatted(pattern: Text, arguments: tuple[Value, ...]) -> Text:
    """Do what `printf` does, with the complaints that Go prints."""
    position = 0

    def replacement(verb: re.Match[str]) -> Text | str:
        nonlocal position
        if verb["letter"] == "%":
            return "%"
        position = int(verb["index"] or position + 1)
        if position > len(arguments):
            return HOLE if verb["index"] else f"%!{verb['letter']}(MISSING)"
        return _verb(verb, arguments[position - 1])

    text = pattern.sub(_VERB, replacement)
    if position < len(arguments) and "[" not in pattern.value:
        text += "%!(EXTRA " + Text.join([*map(_typed, arguments[position:])], ", ") + ")"
    return text


def _typed(node: Value) -> Text:
    if node.unknown or node.absent:
        return node.hole if node.unknown else printed(node)
    return f"{type_of(node)}=" + printed(node)


def _verb(verb: re.Match[str], node: Value) -> Text:
    text, letter = printed(node), verb["letter"]
    if letter == "T":
        return text.becomes(HOLE if node.unknown else type_of(node))
    if letter == "v":
        return _padded(verb, text)
    if not isinstance(node, Scalar):
        is_text = node.unknown or all(one.string is not None for one in node.children)
        if not is_text or letter not in ("sq" if node.unknown else "s"):
            return node.hole
    elif letter not in _LETTERS.get(kind_of(node).replace("int64", "int"), ""):
        complaint = f"%!{letter}(" + _typed(node) + ")"
        if verb[0] != f"%{letter}":
            return node.hole
        return text.becomes(as_blank(complaint.value)) if is_blank(node) else complaint
    elif letter != "t" and (node.string is None or letter in "xX"):
        number = _number(verb, node)
        return text.becomes(as_blank(number) if is_blank(node) else number)
    text = text[: int(verb["precision"])] if verb["precision"] else text
    return _padded(verb, json_string(text) if letter == "q" else text)


def _number(verb: re.Match[str], node: Scalar) -> str:
    if verb["letter"] not in {int: "dxXo", float: "eEfF"}.get(type(node.value), ""):
        return HOLE
    precision = "" if verb["precision"] is None else f".{verb['precision']}"
    return f"%{verb['flags']}{verb['width']}{precision}{verb['letter']}" % (node.value,)


def _padded(verb: re.Match[str], text: Text) -> Text:
    missing = int(verb["width"] or 0) - len(unmarked(text.value))
    if missing <= 0:
        return text
    if "-" in verb["flags"]:
        return text + " " * missing
    return ("0" if "0" in verb["flags"] else " ") * missing + text


def _collection(node: Mapping | Sequence) -> Text:
    edge = node.place[:0]
    if isinstance(node, Sequence):
        parts = [*map(printed, node.items)]
    else:
        parts = [printed(key_of(k, v)) + ":" + printed(v) for k, v in sorted(node.entries.items())]
    parts += [edge.becomes(HOLE)] * node.open
    if not parts:
        return node.place.becomes(as_blank("map[]" if isinstance(node, Mapping) else "[]"))
    return edge.becomes("map[" if isinstance(node, Mapping) else "[") + Text.join(parts, " ") + "]"
