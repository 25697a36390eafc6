"""Finds what may delete and create an object again when it changes, and its nodes with it."""

import re
from collections.abc import Iterator
from functools import cached_property

from nodevet.catalogue import KINDS
from nodevet.core.facts import bundled_json
from nodevet.core.source import Span
from nodevet.expand.chart_layout import is_chart_template
from nodevet.expand.model import TargetKind
from nodevet.fix.reach.mentions import Mentions
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.scan import Scan

_FACTS = bundled_json("facts/inert-fields.json")


class Recreation:
    def __init__(self, scan: Scan, mentions: Mentions) -> None:
        self._project, self._mentions = scan.project, mentions

    def of(self, owner: KarpenterObject) -> str | None:
        place = next(self._places(owner), None)
        return place and f"{place.path}:{place.line} may have it recreated, which replaces nodes"

    def _places(self, owner: KarpenterObject) -> Iterator[Span]:
        deployment = owner.deployment
        for place in self._options:
            is_linked = deployment.kind is TargetKind.FOLDER or place.path in deployment.anchors
            if is_linked or place.path not in self._plain_appliers:
                yield place
        paths = {owner.span.path, deployment.span.path}
        for place in self._commands:
            if any(place.path == one or self._mentions.naming(place.path, one) for one in paths):
                yield place

    @cached_property
    def _plain_appliers(self) -> set[str]:
        """What these deploy is known. Any other option may reach any Application."""
        paths = self._project.of_kind(*KINDS["applier"].names)
        return {one for one in paths if not is_chart_template(self._project, one)}

    @cached_property
    def _options(self) -> list[Span]:
        """An annotation is for its own object alone."""
        places = self._lines_with("recreating options")
        return [one for one in places if "sync-options" not in one.file.line(one.line)]

    @cached_property
    def _commands(self) -> list[Span]:
        return list(self._lines_with("recreating commands"))

    def _lines_with(self, fact: str) -> Iterator[Span]:
        for words in map(str.split, _FACTS[fact]):
            pattern = r"\b(?:.|\\\n)*?".join(map(re.escape, words)) + r"(?![\w-])"
            for path in self._project.holding(words[-1:], self._mentions.paths):
                code = self._mentions.code(path)
                yield from (Span(code, *one.span()) for one in re.finditer(pattern, code.content))
