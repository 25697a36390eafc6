"""All else that the readers of some files deploy, which a safe fix leaves as it is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator
from functools import partial
from itertools import pairwise, product

from nodevet.catalogue import EVERY_OBJECT, KARPENTER_GROUPS
from nodevet.core.fixes import Objection, Risk
from nodevet.core.records import NamedTuple
from nodevet.core.values import Value
from nodevet.core.wording import quoted
from nodevet.expand.chart_layout import DESCRIPTION
from nodevet.expand.model import Document, Maker, Release
from nodevet.expand.releases.claims import INSTALLER_KINDS
from nodevet.fix.intent import fields_of, meaning_of
from nodevet.plan.evaluation import Evaluation
from nodevet.plan.plan import Plan

# The last two steps to the fields that an installer hands on.
_VALUES = {("spec", "values"), *product(["helm"], ["values", "valuesObject", "parameters"])}
_CHANGES = {("postBuild", "substitute"), *product(["spec", "kustomize"], ["patches"])}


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
        self._is_partial = any(map(_is_partial, readers))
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
        for expansion in done.expansions:
            for one in expansion.documents:
                if one.group not in KARPENTER_GROUPS and one.root.get("kind").present:
                    name = quoted("/".join(filter(None, (one.kind, one.name))))
                    fields = self._own_fields(one, expansion.releases)
                    yield unproved(f"it also changes {name}"), fields, one.root
            for release in (one for one in expansion.releases if one.local_chart is None):
                reason = f"the chart that gets the values of {quoted(release.name)} is out of sight"
                yield unproved(reason), frozenset(fields_of(release.values).items()), release.values
        for path, cause in files.stops:
            yield Objection(Risk.REFUSED, f"it breaks {quoted(path)}: {cause}"), None, None
        name = quoted(done.target.name)
        reason = f"{name} gives it to a subchart, template or function that cannot be followed"
        inputs = object() if files.diagnostics.crashes else tuple(_words_in(files.untraced))
        yield unproved(reason), inputs, None

    def _own_fields(self, document: Document, releases: Iterable[Release]) -> Hashable:
        """What an installer only hands on is compared where it arrives, if that is in sight."""
        handed_on: set[tuple[str, str]] = set()
        if document.kind in INSTALLER_KINDS:
            places = {one.span for one in document.root.walk()}
            if any(one.span in places for one in releases):
                handed_on |= _VALUES
            is_edited = document.made_by is Maker.YAML and document.root.span.path in self._paths
            if is_edited and not self._is_partial:
                handed_on |= _CHANGES
        fields = fields_of(document.root).items()
        return frozenset(one for one in fields if handed_on.isdisjoint(pairwise(one[0])))


def _is_partial(done: Evaluation) -> bool:
    """A target that is declared and gives nothing lies in another repository."""
    is_elsewhere = done.parent is not None and not done.expansions
    return is_elsewhere or any(one.incomplete for one in done.expansions)


def _words_in(values: Iterable[Value]) -> Iterator[Hashable]:
    """A template's map may hold itself."""
    pending, seen = list(values), set[Value]()
    while pending:
        if (node := pending.pop()) not in seen:
            seen.add(node)
            pending += node.children
            yield meaning_of(node), tuple(name for name, _ in node.pairs())
