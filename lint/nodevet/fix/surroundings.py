"""The YAML around a place in a file, in every layer: its scalars, and its anchors."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any

import yaml

from nodevet.core.limits import MAX_DEPTH
from nodevet.core.records import NamedTuple
from nodevet.core.source import SourceFile, Span
from nodevet.discover import names
from nodevet.read.placeholders import has_placeholder
from nodevet.read.yaml.builder import Parser
from nodevet.read.yaml.masking import masked

# What YAML begins with when it lies in a here-document, in MIME or in other YAML.
_EMBEDDED_STARTS = ("apiVersion:", "#cloud-config")


class Stretch(NamedTuple):
    start: int
    end: int
    style: str = ""  # of a scalar: "" if plain, else the quote or block indicator
    in_flow: bool = False  # a comma would end it
    in_inner_list: bool = False  # a list in a list holds the words or pieces of one command


class _Layer(NamedTuple):
    scalars: list[Stretch]
    aliased: list[Stretch]
    read_to: int


def scalars_around(span: Span) -> list[Stretch]:
    """Return the scalars that hold a place, other than literal blocks, which keep their lines."""
    found = []
    for layer in _layers(span):
        index = bisect_right(layer.scalars, span.start, key=lambda one: one.start) - 1
        if index >= 0 and span.start < (scalar := layer.scalars[index]).end and scalar.style != "|":
            found.append(scalar)
    return found


def is_shared_by_anchor(span: Span) -> bool:
    """Whether an edit here would also show elsewhere, or would cut out an anchor that is used."""
    content = span.file.content
    if "&" not in content or "*" not in content:
        return False
    layers = list(_layers(span))
    if any(one.start < span.end and span.start < one.end for a in layers for one in a.aliased):
        return True
    # In YAML that does not parse as it stands, no alias can be ruled out.
    is_unread = names.may_hold_yaml(span.path) and layers[0].read_to < len(content)
    return is_unread and ": &" in content


def _layers(span: Span) -> Iterator[_Layer]:
    file = span.file
    if names.may_hold_yaml(file.path):
        yield _layer(file, 0)
    for mark in _EMBEDDED_STARTS:
        if (at := file.content.rfind(mark, 0, span.start)) >= 0:
            line_start = file.content.rfind("\n", 0, at) + 1
            is_embedded = at > line_start or not names.may_hold_yaml(file.path)
            if is_embedded and not file.content[line_start:at].strip():
                yield _layer(file, line_start)


@lru_cache(maxsize=16)
def _layer(file: SourceFile, base: int) -> _Layer:
    """Read as far as it is YAML."""
    scalars: list[Stretch] = []
    aliased: list[Stretch] = []
    anchors: dict[str, Stretch] = {}
    begun: list[Any] = []
    end = base
    for event in _events(file.content[base:]):
        opening, end = event, base + event.end_mark.index
        if isinstance(event, yaml.CollectionStartEvent):
            begun.append(event)
            if len(begun) > MAX_DEPTH:
                break
            continue
        if isinstance(event, yaml.AliasEvent):
            aliased += [anchors[event.anchor]] if event.anchor in anchors else []
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            opening = begun.pop()
        elif isinstance(event, yaml.ScalarEvent):
            in_flow = bool(begun and begun[-1].flow_style)
            lists = sum(isinstance(one, yaml.SequenceStartEvent) for one in begun[-2:])
            start = base + opening.start_mark.index
            scalars.append(Stretch(start, end, event.style or "", in_flow, lists == 2))
        if anchor := getattr(opening, "anchor", None):
            anchors[anchor] = Stretch(base + opening.start_mark.index, end)
    return _Layer(scalars, aliased, end)


def _events(text: str) -> Iterator[Any]:
    text, count = _without_placeholders(text), 0
    with suppress(yaml.YAMLError):
        try:
            for event in yaml.parse(text, Parser):
                count += 1
                yield event
        except yaml.scanner.ScannerError as error:
            # The scanner looks ahead, and loses the last value before a line that is no YAML.
            fault = error.context_mark.index if error.context_mark else 0
            yield from islice(yaml.parse(text[:fault], Parser), count, None)


def _without_placeholders(text: str) -> str:
    """Return text of the same length. A line of nothing but placeholders is blank in it."""
    if not has_placeholder(text):
        return text
    lines = masked(text).split("\n")
    return "\n".join("".ljust(len(line)) if _is_only_masked(line) else line for line in lines)


def _is_only_masked(line: str) -> bool:
    return not line.isascii() and not any(one.isascii() for one in "".join(line.split()))
