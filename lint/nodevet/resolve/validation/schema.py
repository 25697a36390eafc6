"""One schema, and the two validators that judge plain data by its keywords.

Fields, `required`, nulls and cross-field checks need the located tree: `walk` sees to those.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import jsonschema_rs

from nodevet.core.go_patterns import has_match
from nodevet.core.patterns import regex

if TYPE_CHECKING:
    from jsonschema import ValidationError

Tree: TypeAlias = dict[str, Any]

BOUNDS = ("maxItems", "minItems", "maxLength", "minLength", "maxProperties", "minProperties")
NUMBERS = ("maximum", "minimum", "multipleOf")
FLAGS = ("exclusiveMaximum", "exclusiveMinimum", "uniqueItems")
JUNCTIONS = ("allOf", "anyOf", "oneOf")
UNEVALUATED = "x-unevaluated"  # the CEL rules of a CRD that cannot be run here
_AS_THEY_ARE = {"type", "enum", "pattern", *BOUNDS, *NUMBERS, *FLAGS}
_DATE_TIME = regex(
    r"(\d{4})-(\d\d)-(\d\d)t(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:[^t\n]\d+)?(?:z|[+-]\d\d:\d\d)(?:t|\Z)",
    re.ASCII | re.IGNORECASE,
)


class Schema:
    def __init__(self, api_version: str, kind: str, tree: Tree, origin: str | None = None) -> None:
        self.api_version = api_version
        self.kind = kind
        self.tree = tree
        self.origin = origin  # the file of the CRD that it comes from; None for our own

    def count_errors(self, data: Any) -> int | None:
        """The quick way. None if it cannot tell."""
        if self._quick is None:
            return None
        try:
            return 0 if self._quick.is_valid(data) else len(list(self._quick.iter_errors(data)))
        except ValueError:  # it takes only UTF-8, which a file's name need not be
            return None

    def errors(self, data: Any) -> Iterator[ValidationError]:
        """The slow way, with reasons."""
        yield from self._thorough.iter_errors(data)

    @cached_property
    def has_unevaluated_rules(self) -> bool:
        return any(UNEVALUATED in field for _, field in _fields(self.tree))

    @cached_property
    def spec_fields(self) -> set[str]:
        return {path for path, _ in _fields(field_at(self.tree, ["spec"]) or {})}

    @cached_property
    def _quick(self) -> jsonschema_rs.Draft4Validator | None:
        try:
            return jsonschema_rs.Draft4Validator(
                _keywords(self.tree),
                formats={"date-time": _is_date_time},
                validate_formats=True,
                keywords={"pattern": _Pattern},
            )
        except ValueError:  # it is stricter about the schema itself than Kubernetes is
            return None

    @cached_property
    def _thorough(self) -> Any:
        return _validator_class()(_keywords(self.tree))


def field_at(tree: Tree, path: Iterable[str | int]) -> Tree | None:
    for step in path:
        inner = tree.get("items") if isinstance(step, int) else tree.get("properties", {}).get(step)
        if inner is None:
            return None
        tree = inner
    return tree


def unevaluated_rules(tree: Tree, path: tuple[str | int, ...]) -> list[str]:
    """List those that may read the value at a path."""
    fields = (field_at(tree, path[:depth]) or {} for depth in range(len(path) + 1))
    return [rule for field in fields for rule in field.get(UNEVALUATED, ())]


def _fields(tree: Tree, path: str = "") -> Iterator[tuple[str, Tree]]:
    yield path, tree
    for name, field in tree.get("properties", {}).items():
        yield from _fields(field, f"{path}.{name}")
    if "items" in tree:
        yield from _fields(tree["items"], path)


def allows(keywords: Tree, value: object) -> bool:
    """Whether a value would pass where an error was found."""
    return bool(_validator_class()(keywords).is_valid(value))


class _Pattern:
    """The `pattern` keyword as the API server reads it, in the form that jsonschema-rs takes."""

    def __init__(self, _schema: Tree, pattern: str, _path: object) -> None:
        self._pattern = pattern

    def validate(self, instance: object) -> None:
        if isinstance(instance, str) and not has_match(self._pattern, instance):
            raise ValueError("no match")


def _keywords(tree: Tree, in_junction: bool = False) -> Tree:
    kept = {keyword: value for keyword, value in tree.items() if keyword in _AS_THEY_ARE}
    if in_junction and tree.get("required"):
        kept["required"] = tree["required"]
    if tree.get("format") == "date-time":
        kept["format"] = "date-time"
    if "properties" in tree:
        fields = tree["properties"].items()
        kept["properties"] = {name: _keywords(field, in_junction) for name, field in fields}
    if "not" in tree:
        kept["not"] = _keywords(tree["not"], True)
    for keyword in ("items", "additionalProperties"):
        if isinstance(tree.get(keyword), dict):
            kept[keyword] = _keywords(tree[keyword], in_junction)
    return kept | {
        key: [_keywords(part, True) for part in tree[key]] for key in JUNCTIONS if key in tree
    }


def _is_date_time(text: str) -> bool:
    if (match := _DATE_TIME.match(text)) is None:
        return False
    year, month, day = map(int, match.groups())
    try:
        date(year or 400, month, day)  # Go has a year 0, and it is a leap year
    except ValueError:
        return False
    return True


@cache
def _validator_class() -> Any:
    """Draft 4 is the one that OpenAPI 3.0 builds on, and in which `1e30` is no integer."""
    from jsonschema import Draft4Validator, ValidationError, validators

    def pattern(_: Any, wanted: str, value: object, __: Tree) -> Iterator[ValidationError]:
        if isinstance(value, str) and not has_match(wanted, value):
            yield ValidationError("no match")

    def date_time(_: Any, __: str, value: object, ___: Tree) -> Iterator[ValidationError]:
        if isinstance(value, str) and not _is_date_time(value):
            yield ValidationError("not a time")

    extend: Any = validators.extend
    return extend(Draft4Validator, {"pattern": pattern, "format": date_time})
