"""Decides which findings the ignore comments cover, and which comments cover none."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator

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


class InlineIgnores:
    def __init__(self, files: Iterable[SourceFile]) -> None:
        distinct = {file.path: file for file in files}.values()
        self._all = [ignore for file in distinct for ignore in ignores_in(file)]
        self._by_rule: dict[str, dict[str, list[Ignore]]] = {}  # then by path
        for ignore in self._all:
            for rule in ignore.rules:
                by_path = self._by_rule.setdefault(rule, defaultdict(list))
                by_path[ignore.span.path].append(ignore)
        self._used: set[tuple[Span, str]] = set()
        self._annotated: dict[tuple[int, str], list[Owner]] = {}
        self._origins: dict[int, list[_Origin]] = {}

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
        for ignore in self._by_rule[rule].get(span.path, ()):
            if ignore.scope.start <= span.start <= ignore.scope.end:
                yield ignore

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
            self._origins[id(owner)] = list(_origins(_tree(owner)))
        routes = [
            keys
            for (file, start, end), keys in self._origins[id(owner)]
            if start <= span.start < end and file.path == span.path
        ]
        if not routes and not owner_of(hit.subject):
            return
        for key in dict.fromkeys(key for keys in routes for key in keys):
            yield from self._around(key.span, rule)
        is_document = isinstance(owner, KarpenterObject | Controller)
        for home in _homes(owner):
            for ignore in self._around(home, rule):
                if ignore.whole_document or not is_document:
                    yield ignore
            for ignore in self._by_rule[rule].get(home.path, ()):
                if home.path != span.path and _refers_to(ignore, span.path):
                    yield ignore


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
