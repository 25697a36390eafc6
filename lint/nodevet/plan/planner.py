"""The work list. One target can declare another, so they cannot all be listed beforehand."""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial

from nodevet.catalogue import KARPENTER, NODES, Kind, holds
from nodevet.core.records import NamedTuple
from nodevet.core.source import SourceFile
from nodevet.core.versions import Versions
from nodevet.discover.index import Index
from nodevet.expand import cloudformation, folders, packer, scripts, standalone, terraform
from nodevet.expand.chart_layout import DESCRIPTION
from nodevet.expand.gitops import finding as gitops
from nodevet.expand.targets import Context, Files, Rank, Target, Use
from nodevet.plan.evaluation import Evaluation, anchors_of
from nodevet.plan.graph import Graph, Reach
from nodevet.plan.joining import Pins

_APPLIED = (Rank.OVERLAY, Rank.LOOSE)
_MOST_LEVELS = 24
_MOST_DECLARED = 20_000  # by one target and all below it


class Stated(NamedTuple):
    """What flags and the settings that govern it say of one deployment."""

    versions: Callable[[Sequence[str]], Versions] = lambda _: Versions()
    variables: Mapping[str, str] = {}  # what CI would supply
    advisory_files: Sequence[SourceFile] = ()


class Given(NamedTuple):
    """What the user says, by flag or in the settings."""

    stated: Callable[[Sequence[str]], Stated] = lambda _: Stated()  # by a deployment's anchors
    values_files: Sequence[SourceFile] = ()
    is_exhaustive: bool = False  # prune nothing, which has to give the same answers
    former: frozenset[str] = frozenset()  # what led to nodes before the change that is judged


class Run(NamedTuple):
    evaluations: list[Evaluation]
    uses: dict[str, set[Use]]


class Choice(NamedTuple):
    """The targets for one query, before any is expanded."""

    seeds: list[str]  # the files that hold its words
    graph: Graph
    targets: dict[str, list[tuple[int, Target]]]  # by entry, each with its place in the order
    reach: Reach | None  # None: all is wanted


class Planner:
    def __init__(self, index: Index, given: Given) -> None:
        self.index = index
        self.given = given
        self.choice = cache(self._choose)
        self._done: dict[Hashable, list[Evaluation]] = defaultdict(list)
        self._pins = Pins()
        self.history: dict[Evaluation, None] = {}  # of all queries, in order

    def reuse(self, other: Planner, changed: Collection[str]) -> None:
        """Take over the evaluations of another state of the files that read no changed one."""
        indexes = (self.index, other.index)
        if any(index.leads_through_link(path) for index in indexes for path in changed):
            return  # reads name where a link leads, not the link
        scopes = {one for index in indexes for path in changed for one in index.scopes_of(path)}
        scopes |= self.index.folders.keys() ^ other.index.folders.keys()
        self.index.loaded |= other.index.loaded  # their ignore comments still count
        for key, evaluations in other._done.items():
            # What declares targets lends them its files, so they would read the other state.
            kept = (one for one in evaluations if not (one.children or one.parent))
            self._done[key] = [one for one in kept if not one.read_any(scopes)]

    def run(self, query: Kind, near: Collection[str] | None = None) -> Run:
        """Expand the targets that may answer a query; with `near`, if they may read such a file."""
        around = None if near is None else self.choice(query).graph.above(near)
        used: set[Target] = set()
        # Bounds cannot order targets whose paths are computed. A second pass reuses the first.
        while more := set(_used_later((run := self._run(query, around, used)).evaluations)) - used:
            used |= more
        return run

    def _run(self, query: Kind, around: Reach | None, used: Collection[Target]) -> Run:
        choice, run = self.choice(query), Run([], defaultdict(set))
        pins = self._pins = Pins() if query is NODES else self._pins
        entries = choice.targets if around is None else around.paths
        pending: list[tuple[int, tuple[int, ...], Target, Evaluation | None]] = sorted(
            (target.rank, (position,), target, None)
            for entry in entries
            for position, target in choice.targets.get(entry, ())
            if target not in used
        )
        keys: set[Hashable] = set()
        declared: Counter[int] = Counter()
        while pending:
            _, position, target, parent = heapq.heappop(pending)
            is_default = not (parent or target.even_if_used)
            if is_default and Use.INPUT in run.uses.get(target.entry, ()):
                continue
            if target.key is not None and target.key in keys:
                continue
            keys.add(target.key)
            done = self.evaluate(target, parent, query, run.uses)
            run.evaluations.append(done)
            pins.add(done.expansions if query is NODES else ())
            for path, roles in done.files.uses.items():
                run.uses[path] |= roles
            children = _wanted_children(done, partial(self._answers, query), choice.reach, around)
            for nth, child in enumerate(children):
                declared[position[0]] += 1
                if len(position) < _MOST_LEVELS and declared[position[0]] <= _MOST_DECLARED:
                    heapq.heappush(pending, (child.rank, (*position, nth), child, done))
                else:
                    reason = "it is not followed: there are too many deployments above it"
                    done.files.diagnostics.skip(child.entry, f"{reason} (the limit)")
        return run

    def evaluate(
        self, target: Target, parent: Evaluation | None, query: Kind, uses: dict[str, set[Use]]
    ) -> Evaluation:
        """A target is expanded again only if it would be told something else than last time."""
        anchors = anchors_of(target, parent)
        context = self._context(query, self.choice(query).reach, uses, parent, anchors)
        key = target if parent else (target.expand.func, target.expand.args)
        earlier = (one for one in self._done[key] if one.files.would_hear_the_same(context))
        if (done := next(earlier, None)) is None:
            self._done[key].append(done := Evaluation(target, parent, self.index, context))
        self.history[done] = None
        return done

    def _context(
        self,
        query: Kind,
        reach: Reach | None,
        uses: dict[str, set[Use]],
        parent: Evaluation | None = None,
        anchors: Sequence[str] = (),
    ) -> Context:
        given, stated = self.given, self.given.stated(anchors)
        wanted, versions = reach and reach.paths, partial(self._versions, stated, parent)
        return Context(
            query, wanted, uses, versions, given.values_files, stated.variables, given.former
        )

    def _answers(self, query: Kind, target: Target) -> bool:
        return target.answers(query) or (query is NODES and target.entry in self.given.former)

    def _versions(
        self, stated: Stated, parent: Evaluation | None, paths: Sequence[str]
    ) -> Versions:
        versions = stated.versions(paths)
        for above in parent.expansions[-1].lineage if parent and parent.expansions else ():
            versions = versions.falling_back_on(self._pins.versions_of(above))
        return versions

    def _choose(self, query: Kind) -> Choice:
        index, is_exhaustive = self.index, self.given.is_exhaustive
        seeds = [path for path in index.paths if holds(index.searchable(path), query.words)]
        if query.sign:
            seeds = [
                one for one in seeds if query.is_shown_by(index.searchable(one).decode("latin-1"))
            ]
        seeds += sorted(index.opaque.intersection(index.paths)) if query is NODES else ()
        if not (seeds or is_exhaustive or query is NODES or self.given.values_files):
            return Choice([], Graph(index, []), {}, Reach(set(), set()))
        files = Files(index, self._context(query, None, {}))
        found = list(_targets(files, index.paths if is_exhaustive else seeds))
        graph = Graph(index, found)
        seeds += files.holding(query.words, graph.referred_to())
        evident = [one.entry for one in found if self._answers(query, one)]
        # Values that only name Karpenter make no release matter that may look them up.
        values = {*files.of_kind("", "ConfigMap")}.intersection(seeds)
        idle = values.difference(files.holding({*query.words} - {KARPENTER}, values))
        reach = None if is_exhaustive else graph.above({*seeds} - idle, [*idle, *evident])
        chosen = defaultdict(list)
        for position, target in enumerate(graph.in_order()):
            if reach is None or target.entry in reach.paths:
                chosen[target.entry].append((position, target))
        return Choice(seeds, graph, chosen, reach)


def _targets(files: Files, seeds: Sequence[str]) -> Iterator[Target]:
    for tool in (terraform, cloudformation, packer, scripts, gitops, folders, standalone):
        yield from tool.find(files, seeds)
    if files.named(DESCRIPTION):
        from nodevet.expand.helm import finding as helm  # loads the evaluator

        yield from helm.find(files, seeds)


def _used_later(evaluations: Iterable[Evaluation]) -> Iterator[Target]:
    """Yield the targets that were expanded by themselves, and then turned out to have a user."""
    earlier: dict[tuple[Rank, str], Evaluation] = {}
    for done in evaluations:
        top = done.lineage[-1]
        # A chart may apply a folder, although overlays and loose files come before it.
        ranks = {top.target.rank, *(_APPLIED if done.target.rank is Rank.OVERLAY else ())}
        for path, roles in done.files.uses.items():
            others = (earlier.get((rank, path), top) for rank in ranks if Use.INPUT in roles)
            yield from (other.target for other in others if other is not top)
        if done is top and not top.target.even_if_used:
            earlier[top.target.rank, top.target.entry] = top


def _wanted_children(
    parent: Evaluation, answers: Callable[[Target], bool], reach: Reach | None, around: Reach | None
) -> Iterator[Target]:
    is_near = around is None or parent.read_any(around.seed_scopes)
    for child in parent.children:
        is_wanted = reach is None or reach.is_in_bound_of(child) or answers(child)
        if is_wanted and (is_near or (around and around.is_in_bound_of(child))):
            yield child
