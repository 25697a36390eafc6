"""All else that the readers of some files deploy, which a safe fix leaves as it is."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator

from nodevet.catalogue import EVERY_OBJECT, KARPENTER_GROUPS
from nodevet.core.records import NamedTuple
from nodevet.core.values import Value
from nodevet.core.wording import quoted
from nodevet.expand.chart_layout import DESCRIPTION
from nodevet.expand.model import Document, Maker
from nodevet.expand.releases.claims import INSTALLER_KINDS
from nodevet.fix.intent import fields_of, meaning_of
from nodevet.plan.evaluation import Evaluation
from nodevet.plan.plan import Plan


class Bystander(NamedTuple):
    reason: str  # for not making a fix that changes it
    target: str
    content: Hashable


class Bystanders:
    def __init__(self, plan: Plan, paths: Collection[str]) -> None:
        self._paths = paths
        is_given = any(file.path in paths for file in plan.planner.given.values_files)
        near = {*paths, *(plan.files.named(DESCRIPTION) if is_given else ())}
        readers = plan.reading(near, plan.planner.run(EVERY_OBJECT, near).evaluations)
        self.crashes = [crash for done in readers for crash in done.files.diagnostics.crashes]
        self._is_partial = any(one.incomplete for done in readers for one in done.expansions)
        self._readers: dict[Bystander, Evaluation] = {}
        self._counts = Counter[Bystander]()
        for done in readers:
            for reason, content in self._deployed_by(done):
                self._readers[one := Bystander(reason, done.target.name, content)] = done
                self._counts[one] += 1

    def changed_in(self, other: "Bystanders") -> Iterator[tuple[str, Evaluation]]:
        """Yield the reason that each difference gives, with the target that has it."""
        for side, rest in ((self, other), (other, self)):
            yield from ((one.reason, side._readers[one]) for one in side._counts - rest._counts)

    def _deployed_by(self, done: Evaluation) -> Iterator[tuple[str, Hashable]]:
        for expansion in done.expansions:
            for one in (a for a in expansion.documents if a.root.get("kind").present):
                if one.group not in KARPENTER_GROUPS and not self._only_hands_on(one):
                    name = quoted("/".join(filter(None, (one.kind, one.name))))
                    yield f"it also changes {name}", frozenset(fields_of(one.root).items())
            for release in (one for one in expansion.releases if one.local_chart is None):
                reason = f"the chart that gets the values of {quoted(release.name)} is out of sight"
                yield reason, frozenset(fields_of(release.values).items())
        reason = f"{quoted(done.target.name)} computes something from it that cannot be followed"
        yield reason, tuple(_words_in(done.files.untraced))

    def _only_hands_on(self, document: Document) -> bool:
        """Whether it holds the edited text for what it installs, all of which is in sight."""
        is_edited = document.made_by is Maker.YAML and document.root.span.path in self._paths
        return is_edited and document.kind in INSTALLER_KINDS and not self._is_partial


def _words_in(values: Iterable[Value]) -> Iterator[Hashable]:
    """A template's map may hold itself."""
    pending, seen = list(values), set[Value]()
    while pending:
        if (node := pending.pop()) not in seen:
            seen.add(node)
            pending += node.children
            yield meaning_of(node), tuple(name for name, _ in node.pairs())
