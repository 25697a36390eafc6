"""Finds the objects that a piece of text goes into, such as every overlay of a base."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from nodevet.check.subjects import Owner, builder_of, owners_in
from nodevet.core.source import Span
from nodevet.core.text import Text
from nodevet.core.values import Value
from nodevet.resolve.controllers import Controller
from nodevet.resolve.launch_configs import LaunchConfig
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.scan import Scan


class Sharing:
    def __init__(self, scan: Scan) -> None:
        self._scan = scan

    def has_other_users(self, place: Span, known: Collection[object]) -> bool:
        nearby = {
            owner
            for start, end, owner in self._extents.get(place.path, ())
            if start <= place.start < end and owner not in known
        }
        return any(text.draws_on(place) for owner in nearby for text in _texts(owner))

    @cached_property
    def _extents(self) -> dict[str, list[tuple[int, int, Owner]]]:
        """Roughly where the text of each object lies. A plain manifest shares none of its own."""
        index: dict[str, list[tuple[int, int, Owner]]] = defaultdict(list)
        for owner in owners_in(self._scan):
            is_plain = isinstance(owner, KarpenterObject) and not owner.document.conditional
            if isinstance(owner, Controller) or (is_plain and not builder_of(owner)):
                continue
            for path, (start, end) in _extents(owner).items():
                index[path].append((start, end, owner))
        return index


def is_repeated(place: Span, owner: Owner) -> bool:
    """Whether one value, as of a chart or a variable, fills several fields of an object."""
    return sum(text.draws_on(place) for text in _texts(owner)) > 1


def _extents(owner: KarpenterObject | LaunchConfig) -> dict[str, tuple[int, int]]:
    extents: dict[str, tuple[int, int]] = {}
    texts = _texts(owner) if isinstance(owner, LaunchConfig) else _sources(owner)
    for span in (span for text in texts for span in text.origins):
        start, end = extents.get(span.path, (span.start, span.end))
        extents[span.path] = min(start, span.start), max(end, span.end)
    return extents


def _sources(owner: KarpenterObject) -> Iterator[Text]:
    used: dict[Text, tuple[int, int]] = {}
    for node in _words(owner):
        start, end = used.get(node.source, (node.start, node.end))
        used[node.source] = min(start, node.start), max(end, node.end)
    return (source[start:end] for source, (start, end) in used.items())


def _texts(owner: Owner) -> Iterator[Text]:
    if isinstance(owner, KarpenterObject):
        yield from (node.place for node in _words(owner))
    elif isinstance(owner, LaunchConfig) and owner.node_group:
        yield from (one.text for one in owner.user_data)
        yield from owner.node_group.files


def _words(owner: KarpenterObject) -> Iterator[Value]:
    """Its keys and scalars."""
    for node in owner.document.root.walk():
        if node.key:
            yield node.key
        if not (node.items or node.pairs()):
            yield node
