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


def mismatches(node: Value, shape: Any, path: tuple[str, ...] = ()) -> Iterator[Mismatch]:
    if node.unknown or node.absent or shape == "any":
        return
    if isinstance(shape, dict) and isinstance(node, Mapping):
        for name, value in node.pairs():
            inner = shape.get(name, shape.get("*"))
            if inner is None:
                yield Mismatch((*path, name), value, None, tuple(shape))
            else:
                yield from mismatches(value, inner, (*path, name))
    elif isinstance(shape, list) and isinstance(node, Sequence):
        for index, item in enumerate(node.items):
            yield from mismatches(item, shape[0], (*path[:-1], f"{path[-1]}[{index}]"))
    elif not isinstance(shape, str):
        yield Mismatch(path, node, "a map" if isinstance(shape, dict) else "a list")
    elif not _is_of_type(node, shape):
        yield Mismatch(path, node, _TYPES[shape][0])


def _is_of_type(node: Value, name: str) -> bool:
    if not isinstance(node, Scalar) or type(node.value) not in _TYPES[name][1]:
        return False
    return name != "base64" or _BASE64.fullmatch(str(node.value).replace("\n", "")) is not None
