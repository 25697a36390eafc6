"""Holds a value against a shape from the fact tables.

A shape is a type's name, a list with the shape of its items, or a map of shapes by key, in which
`*` stands for any key.
"""

from collections.abc import Iterator
from typing import Any

from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.values import Mapping, Scalar, Sequence, Value

_BASE64 = regex(r"(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")
_TYPES: dict[str, tuple[str, tuple[type, ...]]] = {
    "string": ("a string", (str,)),
    "base64": ("a base64 string", (str,)),
    "integer": ("an integer", (int,)),
    "number": ("a number", (int, float)),
    "boolean": ("true or false", (bool,)),
}


class Mismatch(NamedTuple):
    path: tuple[str, ...]
    node: Value
    expected: str | None  # "a list"; None: the key is unknown
    siblings: tuple[str, ...] = ()  # the keys that are known there

    @property
    def dotted(self) -> str:
        return ".".join(self.path)


class Decoder(NamedTuple):
    """What a program lets pass when it reads data into its own types."""

    ignores_case: bool = False  # of field names
    makes_strings: bool = False  # of numbers and booleans


STRICT = Decoder()


def mismatches(
    node: Value, shape: Any, path: tuple[str, ...] = (), decoder: Decoder = STRICT
) -> Iterator[Mismatch]:
    if node.unknown or node.absent or shape == "any":
        return
    if decoder.makes_strings and shape == "string" and isinstance(node, Scalar):
        return
    if isinstance(shape, dict) and isinstance(node, Mapping):
        for name, value in node.pairs():
            alike = (one for one in shape if decoder.ignores_case and one.lower() == name.lower())
            inner = shape.get(next(alike, name), shape.get("*"))
            if inner is None:
                yield Mismatch((*path, name), value, None, tuple(shape))
            else:
                yield from mismatches(value, inner, (*path, name), decoder)
    elif isinstance(shape, list) and isinstance(node, Sequence):
        for index, item in enumerate(node.items):
            yield from mismatches(item, shape[0], (*path[:-1], f"{path[-1]}[{index}]"), decoder)
    elif not isinstance(shape, str):
        yield Mismatch(path, node, "a map" if isinstance(shape, dict) else "a list")
    elif not _is_of_type(node, shape):
        yield Mismatch(path, node, _TYPES[shape][0])


def _is_of_type(node: Value, name: str) -> bool:
    if not isinstance(node, Scalar) or type(node.value) not in _TYPES[name][1]:
        return False
    return name != "base64" or _BASE64.fullmatch(str(node.value).replace("\n", "")) is not None
