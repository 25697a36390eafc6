"""Reads the blocks of one deployment, each in all its alternatives."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from nodevet.catalogue import KARPENTER, KINDS, NODES
from nodevet.core.choices import Choices, explore
from nodevet.core.limits import UnreadableError
from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.core.text import Text
from nodevet.core.versions import Version, Versions
from nodevet.core.wording import quoted
from nodevet.evaluate.hcl.run import Run
from nodevet.evaluate.hcl.values import outline
from nodevet.expand.model import Document, Expansion, NodeGroup, Release, TargetKind
from nodevet.expand.releases.neighbours import Neighbours
from nodevet.expand.releases.objects import releases_in
from nodevet.expand.targets import Expander, Files, Rank, Target, Use, is_for_nodes, never
from nodevet.expand.terraform.refusals import Refusals
from nodevet.expand.terraform.sources import Stage
from nodevet.expand.terraform.sources.root import Failed, Found, Off, Root


class Task(NamedTuple):
    stage: Stage
    at: Text
    read: Callable[[Root], Iterable[Found]]


@dataclass
class RootEvaluator:
    name: str
    span: Span
    bound: Collection[str]
    shows_nodes: bool
    tasks: Callable[[Files, Run], Iterable[Task]]
    refusals: Callable[[Files], Refusals]

    def expand(self, files: Files) -> Iterator[Expansion | Target]:
        root = Root(files, Use.RENDERED, self.shows_nodes)
        found = dict(self._read(root, Run()))
        whole = self._expansion(root, found.values())
        self._refuse(root, whole)
        # A node root never asks, so that one evaluation of it serves every query.
        if not (self.shows_nodes or whole.releases or _has_nodes(whole)):
            whole = replace(whole, documents=[d for d in whole.documents if d.is_of(files.query)])
        yield whole
        # Whether another deployment has it switched on is known only after all of them.
        name, answers = f"{self.name} (switched on)", is_for_nodes if self.shows_nodes else never
        later: dict[Rank, Expander] = {
            Rank.SWITCHED_ON_ROOT: partial(self._switch_on, name, whole, root.off)
        }
        later[Rank.SWITCHED_ON] = partial(self._list, root.off)
        for rank, expand in later.items() if root.off else ():
            yield Target(whole.kind, name, self.span.path, rank, self.bound, expand, answers)

    def _switch_on(
        self, name: str, whole: Expansion, off: Iterable[Off], files: Files
    ) -> Iterator[Expansion]:
        """Read what only defaults switch off, taking these for unknown. One may hide another."""
        off, undecided = [*off] * (files.query is NODES), frozenset[str]()
        while True:
            off = [one for one in off if Use.RENDERED not in files.earlier_uses(one.key)]
            more = {label for one in off if one.key not in files.uses for label in one.defaults}
            if more <= undecided:
                break
            root, undecided = Root(files, Use.SWITCHED_ON, self.shows_nodes), undecided | more
            found = self._read(root, Run(undecided), [one for one in off if one.defaults])
            part = self._expansion(root, dict(found).values())
            off += root.off
        if not undecided:
            return
        self._refuse(root, part)
        if not (part.releases or _has_nodes(part)):  # so that no other deployment tries again
            files.use([one.key for one in off if one.key in files.uses], Use.RENDERED)
        known = {(one.span, one.name) for one in whole.node_groups}
        documents = [one._replace(conditional=True) for one in part.documents if one.is_of(NODES)]
        # Its pools may use the classes and the controller that are there anyway.
        classes = [one for one in whole.documents if documents and one.is_of(KINDS["class"])]
        own = [one for one in whole.releases if documents and one.chart == KARPENTER]
        yield replace(
            whole,
            name=name,
            documents=[*documents, *classes],
            releases=[*part.releases, *(one for one in own if not one.local_chart)],
            node_groups=[one for one in part.node_groups if (one.span, one.name) not in known],
            incomplete=True,
            versions=whole.versions.falling_back_on(part.versions),
        )

    def _refuse(self, root: Root, made: Expansion) -> None:
        self.refusals(root.files).report(root.failed, _has_nodes(made) or root.incomplete)

    def _list(self, off: Iterable[Off], files: Files) -> list[Expansion]:
        """List what is off everywhere, if a trial shows that it would define nodes."""
        off = {one for one in off if not files.earlier_uses(one.key) and files.query is NODES}
        trial = files.apart()
        root = Root(trial, None, self.shows_nodes)
        for nth, found in self._read(root, Run(), off) if off else ():
            is_node = _has_nodes(self._expansion(root, [found])) or root.incomplete
            keys, root.incomplete = {one.key for one in off if one.task == nth}, False
            for one in (one for one in root.off if is_node and one.key in keys):
                reason = f"{one.label} is not checked: it is switched off in every deployment"
                files.diagnostics.skip_at(one.span, reason)
        files.reads |= trial.reads
        others = (path for path, uses in trial.uses.items() if Use.OTHER_HOST in uses)
        files.use(others, Use.OTHER_HOST)
        return []

    def _read(
        self, root: Root, run: Run, only: Iterable[Off] = ()
    ) -> Iterator[tuple[int, list[Found]]]:
        try:
            tasks = sorted(self.tasks(root.files, run), key=lambda task: task.stage)
        except UnreadableError as error:
            root.files.diagnostics.skip(self.span.path, f"it is not checked: {error}")
            return
        sorts: set[type] = set()
        for root.task in sorted({one.task for one in only}) or range(len(tasks)):
            # Beside node groups alone, a lookup that none of them uses is a spare.
            is_spare = NodeGroup in sorts and sorts.isdisjoint((Document, Release))
            if (task := tasks[root.task]).stage is not Stage.LOOKUPS or not (is_spare or only):
                yield root.task, (found := _explore(task, root, run))
                sorts.update(map(type, found if task.stage is not Stage.LOOKUPS else ()))

    def _expansion(self, root: Root, results: Iterable[list[Found]]) -> Expansion:
        found = [one for result in results for one in result]
        documents = [one for one in found if isinstance(one, Document)]
        releases = [one for one in found if isinstance(one, Release)]
        groups = [one for one in found if isinstance(one, NodeGroup)]
        versions = [one for one in found if isinstance(one, Version)]
        agreed = Versions(versions[0] if len({one.minor for one in versions}) == 1 else None)
        releases += releases_in(root.files, documents, Neighbours.among(root.files, documents))
        kind, incomplete = TargetKind.TERRAFORM, root.incomplete
        made = Expansion(
            self.name, kind, self.span, documents, releases, groups, incomplete, agreed
        )
        return replace(made, appliers=[one for one in documents if one.is_of(KINDS["applier"])])


def _has_nodes(expansion: Expansion) -> bool:
    documents = [one for one in expansion.documents if one.configures_nodes]
    return replace(expansion, documents=documents).bears_on_nodes


def _explore(task: Task, root: Root, run: Run) -> list[Found]:
    def alternative(choices: Choices) -> dict[Hashable, Found]:
        run.choose(choices)
        return {_signature(found): found for found in task.read(root)}

    run.begin()
    root.bears_on_nodes, diagnostics = False, root.files.diagnostics
    earlier = len(diagnostics.skipped)
    try:
        with run.tracing() as trail:
            alternatives = explore(alternative, partial(run.note, task.at))
    except UnreadableError as error:
        root.unread(task.at, f"{quoted(task.at.value)} is not checked: {error}")
        return []
    for trouble in run.troubles if root.bears_on_nodes else ():
        diagnostics.skip(*trouble)
    if trail.failures:
        is_due = root.bears_on_nodes and len(alternatives) == 1 and not run.undecided
        skipped = [*diagnostics.skipped][earlier:]
        root.failed.append(Failed(task.at, trail.failures, skipped, is_due))
    everything = {key: found for one in alternatives for key, found in one.items()}
    return [
        found._replace(conditional=True)
        if isinstance(found, Document) and not all(key in one for one in alternatives)
        else found
        for key, found in everything.items()
    ]


def _signature(found: Found) -> Hashable:
    """Return what is equal for the same result of two alternatives."""
    if isinstance(found, Document):
        return outline(found.root)
    if isinstance(found, Release):
        return found.name, found.chart, outline(found.version), outline(found.values)
    if isinstance(found, NodeGroup):
        texts = tuple(piece.text.value for piece in found.user_data)
        nodes = tuple(outline(node) for node in (*found.images, *found.instance_types))
        return found.name, found.launcher, found.os, found.ami_type, found.kubernetes, texts, nodes
    return found.numbers
