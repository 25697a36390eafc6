"""Finds the objects that a piece of text goes into, such as every overlay of a base."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from nodevet.check.subjects import Owner, builder_of, owners_in
from nodevet.core.groups import grouped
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
            texts = _sources(owner) if isinstance(owner, KarpenterObject) else _texts(owner)
            origins = (span for text in texts for span in text.origins)
            for path, spans in grouped(origins, lambda span: span.path).items():
                index[path].append((min(a.start for a in spans), max(a.end for a in spans), owner))
        return index


def is_repeated(place: Span, owner: Owner) -> bool:
    """Whether one value, as of a chart or a variable, fills several fields of an object."""
    return sum(text.draws_on(place) for text in _texts(owner)) > 1


def _sources(owner: KarpenterObject) -> Iterator[Text]:
    for source, nodes in grouped(_words(owner), lambda node: node.source).items():
        yield source[min(node.start for node in nodes) : max(node.end for node in nodes)]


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
