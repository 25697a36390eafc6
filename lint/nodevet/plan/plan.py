"""What a scan knows of its targets: their deployments, their reads, and more objects on demand."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, cached_property, lru_cache

from nodevet.catalogue import NODES, Kind
from nodevet.core.diagnostics import Diagnostics
from nodevet.discover import names
from nodevet.discover.index import Index
from nodevet.expand.chart_layout import is_chart_template
from nodevet.expand.model import Document, Expansion, TargetKind
from nodevet.expand.targets import Context, Files
from nodevet.plan.damage import report_damage
from nodevet.plan.evaluation import Evaluation
from nodevet.plan.joining import joined
from nodevet.plan.overrides import unchecked_overrides
from nodevet.plan.planner import Given, Planner, Run
from nodevet.plan.unreached import list_unreached


class Plan:
    def __init__(
        self, index: Index, given: Given | None = None, unlisted: Diagnostics | None = None
    ) -> None:
        given = given or Given()
        self.planner = Planner(index, given)
        versions = given.stated(()).versions
        # For the stages that follow. Nothing is pruned by what it reads.
        self.files = Files(index, Context(NODES, (), {}, versions, given.values_files))
        self.diagnostics = self.files.diagnostics
        self.run = Run([], {})
        self.deployments: list[Expansion] = []
        self._is_expanded = False
        self._unlisted = index.store.paths
        self._listing = self.files.apart()  # what rules skip depends on which of them run
        self._listing.diagnostics.add(unlisted or Diagnostics())
        self._sources: dict[Expansion, list[Evaluation]] = {}
        self._answers = cache(self._answer)
        self._users = lru_cache(maxsize=1)(self._users_by_path)

    def expand_nodes(self, among: Callable[[str], bool] = lambda _: True) -> None:
        """Build all node objects, as references cross targets."""
        if not self._is_expanded:
            self._expand_nodes()
        self.list_unreached(among)

    def _expand_nodes(self) -> None:
        self._is_expanded = True
        self.run = self.planner.run(NODES)
        sources = {one: done for done in self.run.evaluations for one in done.expansions}
        for deployment, parts in joined(list(sources)).items():
            self._sources[deployment] = [sources[part] for part in parts]
        self.deployments = list(self._sources)
        for done in self.run.evaluations:
            self._listing.diagnostics.add(done.diagnostics)
        with self.diagnostics.surviving("looking for conflicts and encodings"):
            report_damage(self._listing, self.planner.choice(NODES).seeds, self.run.evaluations)
        with self.diagnostics.surviving("looking for values that pipelines give"):
            for one in self.deployments:
                lines = sorted(unchecked_overrides(self.files.index, one))
                self.diagnostics.skipped |= dict.fromkeys(lines)

    def list_unreached(self, among: Callable[[str], bool] = lambda _: True) -> None:
        paths = {*filter(among, self._unlisted)}
        self._unlisted = [one for one in self._unlisted if one not in paths]
        with self.diagnostics.surviving("listing what is out of reach"):
            list_unreached(self._listing, self.run, sorted(paths), self.planner.given.is_exhaustive)
        self.diagnostics.add(self._listing.diagnostics)

    @cached_property
    def unread_paths(self) -> list[str]:
        """Some part of each may hold more objects, whether or not the user asked about it."""
        self.list_unreached()
        return sorted(self._listing.diagnostics.unread_paths)

    @property
    def opaque_paths(self) -> set[str]:
        """The files that may bear on nodes, and whose content is out of sight."""
        opaque = self.files.index.opaque
        return opaque and opaque & self._listing.diagnostics.unread_paths

    def leads_to_nodes(self, paths: Collection[str]) -> bool:
        """Whether any of some files takes part in a node, by the targets that may read it."""
        if not set(self.planner.choice(NODES).seeds).isdisjoint(paths):
            return True
        near = self.planner.run(NODES, paths).evaluations
        return any(done.bears_on_nodes for done in self.reading(paths, near))

    def deployments_reading(self, paths: Collection[str]) -> set[Expansion]:
        readers = set(self.reading(paths, self.run.evaluations))
        folders = set(map(names.folder_of, paths))
        return {
            one
            for one, sources in self._sources.items()
            if not readers.isdisjoint(sources)
            or (one.kind is TargetKind.FOLDER and names.folder_of(one.span.path) in folders)
        }

    @cached_property
    def inputs(self) -> set[str]:
        """All that the deployments looked at."""
        sources = (done for sources in self._sources.values() for done in sources)
        return set().union(*(one.files.reads for done in sources for one in done.lineage))

    def objects(self, query: Kind, near: frozenset[str] | None = None) -> list[Document]:
        """Return objects of other kinds, as all their users build them.

        With `near`, only those of the targets that read any of these files.
        """
        return self._answers(query, near)

    def objects_of(self, deployment: Expansion, query: Kind) -> list[Document]:
        """Return what a deployment holds of other kinds."""
        if deployment.kind is TargetKind.FOLDER:
            return self.written(query, self.files.files_in(names.folder_of(deployment.span.path)))
        found = []
        for done in self._sources[deployment]:
            target, reach = done.target, self.planner.choice(query).reach
            is_named = reach is None or (done.parent is None and target.entry in reach.paths)
            if is_named or (reach and reach.is_in_bound_of(target)) or target.answers(query):
                again = self.planner.evaluate(target, done.parent, query, self.run.uses)
                same = (one for one in again.expansions if one.span == deployment.span)
                found += self._documents(query, [again], same)
        return found

    def written(self, query: Kind, among: Iterable[str]) -> list[Document]:
        """Return objects as some plain files have them."""
        files, kinds = self.files, self.files.index.kinds
        paths = (path for path in among if not {*query.names}.isdisjoint(kinds.get(path, ())))
        plain = (
            one for one in files.holding(query.words, paths) if not is_chart_template(files, one)
        )
        return [one for path in plain for one in files.documents(path) if one.is_of(query)]

    def _answer(self, query: Kind, near: frozenset[str] | None) -> list[Document]:
        evaluations = self.planner.run(query, near).evaluations
        chosen = evaluations if near is None else self.reading(near, evaluations)
        return self._documents(query, evaluations, (e for done in chosen for e in done.expansions))

    def _documents(
        self, query: Kind, evaluations: Iterable[Evaluation], expansions: Iterable[Expansion]
    ) -> list[Document]:
        for done in evaluations:
            self.diagnostics.add(done.files.diagnostics.only_crashes())
        documents = (one for expansion in expansions for one in expansion.documents)
        return list({one.root: one for one in documents if one.is_of(query)}.values())

    def anchors_around(self, path: str) -> Collection[Sequence[str]]:
        """Return the anchors of the targets that failed on a file, else of those that use it."""
        return self._users(len(self.planner.history)).get(path) or [(path,)]

    def _users_by_path(self, _count: int) -> dict[str, set[tuple[str, ...]]]:
        users: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        failed: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        for done in self.planner.history:
            for path in done.files.uses:
                users[path].add(done.anchors)
        for done in self.run.evaluations:
            for path in done.diagnostics.unread_paths:
                failed[path].add(done.anchors)
        return users | failed

    def reading(self, paths: Iterable[str], among: Iterable[Evaluation]) -> list[Evaluation]:
        """Answer "who reads these files?"."""
        scopes = {scope for path in paths for scope in self.files.index.scopes_of(path)}
        return [done for done in among if done.read_any(scopes)]
