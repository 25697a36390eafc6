"""All else that the readers of some files deploy, which a safe fix leaves as it is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator
from functools import partial

from nodevet.catalogue import EVERY_OBJECT, KARPENTER_GROUPS, KINDS
from nodevet.core.fixes import Objection, Risk
from nodevet.core.records import NamedTuple
from nodevet.core.values import Value
from nodevet.core.wording import quoted
from nodevet.expand.chart_layout import DESCRIPTION
from nodevet.expand.model import Document, Maker
from nodevet.expand.releases.claims import INSTALLER_KINDS
from nodevet.fix.intent import fields_of, meaning_of
from nodevet.plan.evaluation import Evaluation
from nodevet.plan.plan import Plan


class _Deployed(NamedTuple):
    objection: Objection  # to a fix that changes it
    target: str
    content: Hashable


class Bystanders:
    def __init__(self, plan: Plan, paths: Collection[str]) -> None:
        self._paths = paths
        is_given = any(file.path in paths for file in plan.planner.given.values_files)
        near = {*paths, *(plan.files.named(DESCRIPTION) if is_given else ())}
        readers = plan.reading(near, plan.planner.run(EVERY_OBJECT, near).evaluations)
        self._is_partial = any(one.incomplete for done in readers for one in done.expansions)
        found = [
            (_Deployed(objection, done.target.name, content), (done, tree))
            for done in readers
            for objection, content, tree in self._deployed_by(done)
        ]
        self._origins, self._counts = dict(found), Counter(one for one, _ in found)

    def changed_in(self, after: Bystanders) -> Iterator[tuple[Objection, Evaluation, Value | None]]:
        """Yield each difference, with the target that has it and what it was. A fault may go."""
        gone = (one for one in self._counts - after._counts if one.objection.risk < Risk.REFUSED)
        yield from ((one.objection, *self._origins[one]) for one in gone)
        come = after._counts - self._counts
        yield from ((one.objection, after._origins[one][0], None) for one in come)

    def _deployed_by(self, done: Evaluation) -> Iterator[tuple[Objection, Hashable, Value | None]]:
        files, unproved = done.files, partial(Objection, Risk.UNPROVED)
        trees = []
        for expansion in done.expansions:
            for one in filter(self._is_bystander, expansion.documents):
                name = quoted("/".join(filter(None, (one.kind, one.name))))
                trees.append((f"it also changes {name}", one.root))
            for release in (one for one in expansion.releases if one.local_chart is None):
                reason = f"the chart that gets the values of {quoted(release.name)} is out of sight"
                trees.append((reason, release.values))
        yield from ((unproved(why), frozenset(fields_of(a).items()), a) for why, a in trees)
        for path, cause in files.stops:
            yield Objection(Risk.REFUSED, f"it breaks {quoted(path)}: {cause}"), None, None
        name = quoted(done.target.name)
        reason = f"{name} gives it to a subchart, template or function that cannot be followed"
        inputs = object() if files.diagnostics.crashes else tuple(_words_in(files.untraced))
        yield unproved(reason), inputs, None

    def _is_bystander(self, document: Document) -> bool:
        """Not so an installer in which the edited text stands: what it installs is compared."""
        if document.group in KARPENTER_GROUPS or document.root.get("kind").absent:
            return False
        homes = (document.root.span.path, *(one.span.path for one in document.shaped_by))
        is_edited = document.made_by is Maker.YAML and any(one in self._paths for one in homes)
        is_in_sight = document.is_of(KINDS["release"]) or not self._is_partial
        return not (is_edited and is_in_sight and document.kind in INSTALLER_KINDS)


def _words_in(values: Iterable[Value]) -> Iterator[Hashable]:
    """A template's map may hold itself."""
    pending, seen = list(values), set[Value]()
    while pending:
        if (node := pending.pop()) not in seen:
            seen.add(node)
            pending += node.children
            yield meaning_of(node), tuple(name for name, _ in node.pairs())
