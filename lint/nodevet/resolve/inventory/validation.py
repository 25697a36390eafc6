"""Checks a team's own advisory files, and says where they are wrong."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from nodevet.core.source import SourceFile
from nodevet.core.text import Text
from nodevet.core.values import Value
from nodevet.core.wording import quoted
from nodevet.read.validation import fault_at, validate_against
from nodevet.read.yaml import read_yaml
from nodevet.resolve.inventory.advisories import FLAGS, LISTED_KEYS
from nodevet.resolve.inventory.ordering import parse_bounds


def validated(files: Sequence[SourceFile]) -> list[Any]:
    """Return the advisories as plain data, or raise `RunError` for the first fault."""
    by_id: dict[str | None, Value] = {}
    for file in files:
        stream = read_yaml(Text.of(file), placeholders=False)
        if stream.problems:
            raise fault_at(stream.problems[0].span, stream.problems[0].cause)
        for document in stream.documents:
            validate_against("advisories.schema.json", document, "key")
            for advisory in document.items:
                name = advisory.get("id")
                if taken := by_id.get(name.string):
                    cause = f"the id {quoted(name.string)} is taken at {taken.get('id').span}"
                    raise fault_at(name.span, cause)
                by_id[name.string] = advisory
                others = (*advisory.get("unless").items, *advisory.get("also").items)
                for block in (advisory.get("conditions"), *others):
                    _check_block(block)
    return [one.plain() for one in by_id.values()]


def _check_block(block: Value) -> None:
    conditions = [pair for pair in block.pairs() if pair[0] not in FLAGS]
    if not conditions:
        raise fault_at(block.span, "a block needs at least one condition")
    for key, alternatives in conditions:
        for one in alternatives.items:
            if cause := _fault_in_alternative(key, one.string or ""):
                raise fault_at(one.span, cause)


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
