"""Decides which findings the ignore comments cover, and which comments cover none."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator

from nodevet.check.results import Hit
from nodevet.check.subjects import Owner, owner_of, owners_in, shapers_of
from nodevet.core.errors import nearest
from nodevet.core.ignores import UnusedIgnore
from nodevet.core.source import SourceFile, Span
from nodevet.core.values import Mapping, Node
from nodevet.discover import names
from nodevet.resolve.controllers import Controller
from nodevet.resolve.deployment import Deployment
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.scan import Scan
from nodevet.suppress.comments import Ignore, ignores_in

UNUSED_IGNORE = "unused-ignore"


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

    def cover(self, hit: Hit) -> bool:
        """Whether a comment hides it. Every comment that does counts as used."""
        rule, span = hit.rule.id, hit.finding.span
        if rule not in self._by_rule:
            return False
        covering = list(self._around(span, rule))
        for owner in self._annotated_owners(hit.subject, rule):
            covering += self._on_owner(owner, span, rule, is_subject=bool(owner_of(hit.subject)))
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

    def _on_owner(
        self, owner: Owner, span: Span, rule: str, *, is_subject: bool
    ) -> Iterator[Ignore]:
        """Yield the comments that cover a value in the object, wherever its text was written."""
        keys = _keys_above(_tree(owner), span)
        if keys is None and not is_subject:
            return
        for key in keys or ():
            yield from self._around(key.span, rule)
        is_document = isinstance(owner, KarpenterObject | Controller)
        for home in _homes(owner):
            for ignore in self._around(home, rule):
                if ignore.whole_document or not is_document:
                    yield ignore
            for ignore in self._by_rule[rule].get(home.path, ()):
                if home.path != span.path and _refers_to(ignore, span.path):
                    yield ignore


def _tree(owner: Owner) -> Node | None:
    if isinstance(owner, KarpenterObject):
        return owner.written
    return owner.release.values if isinstance(owner, Controller) else None


def _homes(owner: Owner) -> list[Span]:
    """Where an object is declared, and where it is patched or given values."""
    kind = [owner.written.get("kind").key_span] if isinstance(owner, KarpenterObject) else []
    return [owner.span, *kind, *(related.span for related in shapers_of(owner))]


def _keys_above(node: Node | None, span: Span) -> list[Node] | None:
    """Return the keys that lead to the values written at `span`; None if it has none."""
    if node is None:
        return None
    children = node.entries.values() if isinstance(node, Mapping) else node.items
    below = [keys for child in children if (keys := _keys_above(child, span)) is not None]
    parts = [node.key] if node.key else []
    if not children:
        parts.append(node)
    if not below and not any(p.source[p.start : p.end].draws_on(span) for p in parts):
        return None
    return [*([node.key] if node.key else []), *(key for keys in below for key in keys)]


def _refers_to(ignore: Ignore, path: str) -> bool:
    """Whether it stands on one entry that loads the file, as `user_data = file("boot.sh")` does."""
    name = re.escape(names.name_of(path))
    return re.search(rf"""["'/]{name}["']""", ignore.scope.written) is not None
