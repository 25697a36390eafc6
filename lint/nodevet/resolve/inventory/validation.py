"""Checks a team's own advisory files, and says where they are wrong."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from nodevet.core.facts import bundled_json
from nodevet.core.source import SourceFile, Span
from nodevet.core.text import Text
from nodevet.core.values import Node
from nodevet.core.wording import closest, listed, quoted
from nodevet.read.yaml import read_yaml
from nodevet.resolve.inventory.advisories import LISTED_KEYS, AdvisoryError
from nodevet.resolve.inventory.ordering import parse_bounds

_Fault = tuple[Span, str]

_TYPES = {
    "array": "a list",
    "object": "a map",
    "string": "a string",
    "boolean": "true or false",
    "null": "null",
}


def validated(files: Sequence[SourceFile]) -> list[Any]:
    """Return the advisories as plain data, or raise `AdvisoryError` for the first fault."""
    validator = Draft202012Validator(bundled_json("advisories.schema.json"))
    advisories: list[Node] = []
    for file in files:
        stream = read_yaml(Text.of(file), placeholders=False)
        _refuse((problem.span, problem.cause) for problem in stream.problems)
        for document in stream.documents:
            _refuse(_explained(document, e) for e in validator.iter_errors(document.plain()))
            _refuse(fault for one in document.items for fault in _faults_in_conditions(one))
            advisories += document.items
    _refuse(_repeated_ids(advisories))
    return [one.plain() for one in advisories]


def _refuse(faults: Iterable[_Fault]) -> None:
    # A misspelt key also makes a required one missing, and is the more useful of the two.
    first = min(faults, key=lambda f: (" lacks " in f[1], f[0].start), default=None)
    if first:
        raise AdvisoryError(f"{first[0]}: {first[1]}")


def _explained(document: Node, error: ValidationError) -> _Fault:
    node, name = document, "the file"
    for step in error.absolute_path:
        if isinstance(step, int):
            node, name = node.items[step], f"an item of {name}"
        else:
            node, name = node.get(step), quoted(step)
    name = name.replace("an item of the file", "an advisory")
    expected: Any = error.validator_value
    schema: Any = error.schema
    match error.validator:
        case "additionalProperties":
            key, value = next(pair for pair in node.pairs() if pair[0] not in schema["properties"])
            return value.key_span, f"unknown key {quoted(key)}; {_hint(key, schema['properties'])}"
        case "enum":
            written = str(error.instance)
            return node.span, f"{name} cannot be {quoted(written)}; {_hint(written, expected)}"
        case "required":
            missing = [key for key in expected if key not in dict(node.pairs())]
            return node.span, f"{name} lacks {listed(map(quoted, missing))}"
        case "type":
            types = [expected] if isinstance(expected, str) else expected
            return node.span, f"{name} must be {listed((_TYPES[one] for one in types), 'or')}"
        case "maxLength":
            return node.span, f"{name} is longer than {expected} characters"
        case "pattern":
            return node.span, f"{name} must be {schema['description']}"
    return node.span, f"{name} must not be empty"


def _hint(written: str, valid: Iterable[object]) -> str:
    names = [str(one) for one in valid]
    near = closest(written, names)
    if near == written:
        return "write it without quotes"
    return f"did you mean `{near}`?" if near else f"use {listed(map(quoted, names), 'or')}"


def _faults_in_conditions(advisory: Node) -> Iterator[_Fault]:
    others = (*advisory.get("unless").items, *advisory.get("also").items)
    for block in (advisory.get("conditions"), *others):
        conditions = [pair for pair in block.pairs() if pair[0] != "strict"]
        if not conditions:
            yield block.span, "a block needs at least one condition"
        for key, alternatives in conditions:
            for one in alternatives.items:
                if cause := _fault_in_alternative(key, one.string or ""):
                    yield one.span, cause


def _fault_in_alternative(key: str, written: str) -> str | None:
    try:
        if key == "user_data":
            re.compile(written)
        elif key not in LISTED_KEYS:
            bounds = parse_bounds(written)
            if not key.endswith("_rpm") and any(limit.release for _, limit in bounds):
                return f"{quoted(written)} has a package release, which only the `_rpm` keys take"
    except (re.error, RecursionError, OverflowError) as error:
        return f"{quoted(written)} is not a regular expression: {error}"
    except ValueError as error:
        return f"{quoted(error)} is not a bound such as `==1.7.20`, `<1.7.22` or `==1.7.*`"
    return None


def _repeated_ids(advisories: list[Node]) -> Iterator[_Fault]:
    first: dict[str | None, Node] = {}
    for name in (one.get("id") for one in advisories):
        if name.string in first:
            yield name.span, f"the id {quoted(name.string)} is taken at {first[name.string].span}"
        first.setdefault(name.string, name)
