"""Whether a finding may rest on a default that something out of sight overrides."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from nodevet.catalogue import WIRING
from nodevet.core.source import Span
from nodevet.core.values import Value
from nodevet.expand.model import Doubt
from nodevet.read.placeholders import find_placeholders
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.pools import Pool


def doubt_about(one: KarpenterObject, place: Span, cause: Value | None) -> str | None:
    """Return why a finding is unsure. Without a sole `cause`, any setting may have a part in it."""
    if cause:
        used = list(_origins([cause])) or [place]
        is_steered = bool(one.document.doubts) and any(map(_is_in_action, used))
        return _doubt_on(one, used, is_steered=is_steered)
    if not (one.document.doubts or _written_defaults(one).values):
        return None
    settings = (value for name, value in one.written.get("spec").pairs() if name not in WIRING)
    return _doubt_on(one, [place, *_origins(settings)], is_steered=True)


def doubt_about_boot_code(one: KarpenterObject, place: Span) -> str | None:
    """It is written in one piece, and of the other settings only the image bears on it."""
    image = [one.written.get("spec", name) for name in ("amiFamily", "amiSelectorTerms")]
    return _doubt_on(one, [place, *_origins(image)], is_steered=False)


def doubt_about_partner(one: KarpenterObject) -> str | None:
    """A class's findings rest only on the requirements of its pools."""
    if not isinstance(one, Pool):
        return doubt_about(one, one.span, None)
    return _doubt_on(one, list(_origins([one.node_spec.get("requirements")])), is_steered=True)


def doubt_about_values(one: KarpenterObject, values: list[Value], *, has_gap: bool) -> str | None:
    """For what rests on just these, and perhaps on a gap. A written default counts as certain."""
    if not one.document.doubts:
        return None
    used = list(_origins(values))
    return _first(one.document.doubts, used, is_steered=has_gap or any(map(_is_in_action, used)))


def _doubt_on(one: KarpenterObject, used: list[Span], *, is_steered: bool) -> str | None:
    return _first((*one.document.doubts, _written_defaults(one)), used, is_steered=is_steered)


def _first(doubts: Iterable[Doubt], used: list[Span], *, is_steered: bool) -> str | None:
    for doubt in doubts:
        if doubt.steers and is_steered:
            return doubt.reason
        if any(_overlap(own, other) for own in _origins(doubt.values) for other in used):
            return doubt.reason
    return None


@lru_cache(maxsize=16)  # every error of an object asks
def _written_defaults(one: KarpenterObject) -> Doubt:
    pairs = zip(one.document.root.walk(), one.written.walk(), strict=True)
    filled = tuple(after for before, after in pairs if before.unknown and not after.unknown)
    return Doubt("whatever fills in the variables may override a default", filled)


def _origins(nodes: Iterable[Value]) -> Iterator[Span]:
    for leaf in (leaf for node in nodes for leaf in node.walk()):
        yield from leaf.text.origins if leaf.text else ()
        yield from [leaf.key.span] if leaf.key else ()


def _overlap(one: Span, other: Span) -> bool:
    return one.path == other.path and one.start < other.end and other.start < one.end


def _is_in_action(span: Span) -> bool:
    """As the constant in `{{ .Values.ami | default "changeme" }}` is."""
    actions = find_placeholders(span.file.content, in_shell=True)
    return any(start < span.start < end for start, end in actions)
