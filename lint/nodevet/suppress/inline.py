"""Decides which findings the ignore comments cover, and which comments cover none."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Generic, TypeVar

from nodevet.check.results import Hit
from nodevet.check.subjects import Owner, owner_of, owners_in, shapers_of
from nodevet.core.errors import nearest
from nodevet.core.findings import UnusedIgnore
from nodevet.core.source import SourceFile, Span
from nodevet.core.values import Value
from nodevet.discover import names
from nodevet.resolve.controllers import Controller
from nodevet.resolve.deployment import Deployment
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.scan import Scan
from nodevet.suppress.comments import Ignore, ignores_in

UNUSED_IGNORE = "unused-ignore"

_Origin = tuple[Span, tuple[Value, ...]]
_Item = TypeVar("_Item")


class _ByPlace(Generic[_Item]):
    """Finds the spans around a place without going through all of them."""

    def __init__(self, placed: Iterable[tuple[Span, _Item]]) -> None:
        # A span is filed where it starts, among blocks of the next power of two above its length.
        self._blocks: dict[tuple[str, int, int], list[tuple[Span, _Item]]] = defaultdict(list)
        for span, item in placed:
            power = (span.end - span.start).bit_length()
            self._blocks[span.path, power, span.start >> power].append((span, item))
        self._powers = sorted({power for _, power, _ in self._blocks})

    def around(self, place: Span) -> Iterator[tuple[Span, _Item]]:
        keys = ((place.path, n, (place.start >> n) - back) for n in self._powers for back in (0, 1))
        near = (one for key in keys for one in self._blocks.get(key, ()))
        return (one for one in near if one[0].start <= place.start <= one[0].end)


class InlineIgnores:
    def __init__(self, files: Iterable[SourceFile]) -> None:
        distinct = {file.path: file for file in files}.values()
        self._all = [ignore for file in distinct for ignore in ignores_in(file)]
        self._by_rule: dict[str, dict[str, list[Ignore]]] = {}  # then by path
        for ignore in self._all:
            for rule in ignore.rules:
                by_path = self._by_rule.setdefault(rule, defaultdict(list))
                by_path[ignore.span.path].append(ignore)
        self._by_scope = _ByPlace((ignore.scope, ignore) for ignore in self._all)
        self._used: set[tuple[Span, str]] = set()
        self._annotated: dict[tuple[int, str], list[Owner]] = {}
        self._origins: dict[int, _ByPlace[tuple[Value, ...]]] = {}

    def cover(self, hit: Hit) -> bool:
        """Whether a comment hides it. Every comment that does counts as used."""
        rule, span = hit.rule.id, hit.finding.span
        if rule not in self._by_rule:
            return False
        covering = list(self._around(span, rule))
        for owner in self._annotated_owners(hit.subject, rule):
            covering += self._on_owner(owner, hit)
        self._used.update((ignore.span, rule) for ignore in covering)
        return bool(covering)

    def unused(
        self, known: Collection[str], ran: Callable[[str, str], bool]
    ) -> Iterator[UnusedIgnore]:
        """`ran` tells whether a rule was applied to a path."""
        for ignore in self._all:
            if not ignore.rules:
                yield UnusedIgnore(ignore.span, None)
            for rule in ignore.rules:
                if rule not in known:
                    yield UnusedIgnore(ignore.span, rule, nearest=nearest(rule, known))
                elif rule == UNUSED_IGNORE or (ignore.span, rule) in self._used:
                    continue
                elif ran(rule, ignore.span.path):
                    yield UnusedIgnore(ignore.span, rule, exists=True)

    def _around(self, span: Span, rule: str) -> Iterator[Ignore]:
        return (ignore for _, ignore in self._by_scope.around(span) if rule in ignore.rules)

    def _annotated_owners(self, subject: object, rule: str) -> list[Owner]:
        """The objects that a finding may be about, if one of their files ignores the rule."""
        if (id(subject), rule) not in self._annotated:
            owner = owner_of(subject)
            owners = owners_in(subject) if isinstance(subject, Scan | Deployment) else []
            self._annotated[id(subject), rule] = [
                one
                for one in ([owner] if owner else owners)
                if any(span.path in self._by_rule[rule] for span in _homes(one))
            ]
        return self._annotated[id(subject), rule]

    def _on_owner(self, owner: Owner, hit: Hit) -> Iterator[Ignore]:
        """Yield the comments that cover a value in the object, wherever its text was written."""
        rule, span = hit.rule.id, hit.finding.span
        if id(owner) not in self._origins:
            self._origins[id(owner)] = _ByPlace(_origins(_tree(owner)))
        routes = [keys for at, keys in self._origins[id(owner)].around(span) if span.start < at.end]
        if not routes and not owner_of(hit.subject):
            return
        for key in dict.fromkeys(key for keys in routes for key in keys):
            yield from self._around(key.span, rule)
        is_document = isinstance(owner, KarpenterObject | Controller)
        for home in _homes(owner):
            for ignore in self._around(home, rule):
                if ignore.whole_document or not is_document:
                    yield ignore
            if home.path != span.path:
                ignores = self._by_rule[rule].get(home.path, ())
                yield from (one for one in ignores if _refers_to(one, span.path))


def _tree(owner: Owner) -> Value | None:
    if isinstance(owner, KarpenterObject):
        return owner.written
    return owner.release.values if isinstance(owner, Controller) else None


def _homes(owner: Owner) -> list[Span]:
    """Where an object is declared, and where it is patched or given values."""
    kind = [owner.written.get("kind").key_span] if isinstance(owner, KarpenterObject) else []
    return [owner.span, *kind, *(related.span for related in shapers_of(owner))]


def _origins(node: Value | None, above: tuple[Value, ...] = ()) -> Iterator[_Origin]:
    """Yield where each key and value was written, with the keys that lead to it."""
    if node is None:
        return
    keys = (*above, node.key) if node.key else above
    for part in filter(None, (node.key, None if node.children else node)):
        yield from ((span, keys) for span in part.place.origins)
    for child in node.children:
        yield from _origins(child, keys)


def _refers_to(ignore: Ignore, path: str) -> bool:
    """Whether it stands on one entry that loads the file, as `user_data = file("boot.sh")` does."""
    name = re.escape(names.name_of(path))
    return re.search(rf"""["'/]{name}["']""", ignore.scope.written) is not None
