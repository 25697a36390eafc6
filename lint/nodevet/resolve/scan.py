"""Everything that one run sees."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import cached_property

from nodevet.core.records import NamedTuple
from nodevet.core.source import SourceFile
from nodevet.core.versions import Versions
from nodevet.expand.context import Shared
from nodevet.expand.model import Document
from nodevet.resolve.classes import NodeClass
from nodevet.resolve.deployment import Deployment
from nodevet.resolve.pools import Pool


class ScanOptions(NamedTuple):
    """What the user says about a scan, by flag or in the settings."""

    versions: Callable[[Sequence[str]], Versions]  # for some paths, of which the last counts most
    today: date | None = None  # None: the date of the bundled data
    crd_files: Sequence[SourceFile] = ()
    advisory_files: Sequence[SourceFile] = ()


class Scan:
    def __init__(self, expansion: Shared, options: ScanOptions) -> None:
        self.options = options
        self.given_versions = options.versions
        self.diagnostics = expansion.diagnostics
        self.project = expansion.project
        self._expansion = expansion
        self._kind_files: dict[tuple[str, ...], frozenset[str]] = {}
        self._mentions: dict[str, bool] = {}
        self.deployments: list[Deployment] = []
        for bundle in expansion.bundles:
            with self.diagnostics.surviving(f"resolving {bundle.name}"):
                self.deployments.append(Deployment(bundle, self))
        self.objects = [one for each in self.deployments for one in each.objects]
        self.pools = [one for each in self.deployments for one in each.pools]
        self.classes = [one for each in self.deployments for one in each.classes]
        self.controllers = [one for each in self.deployments for one in each.controllers]
        self.launch_configs = [one for each in self.deployments for one in each.launch_configs]

    def manifests(
        self, *kinds: str, mentioning: str | None = None, among: Iterable[str] | None = None
    ) -> list[Document]:
        """Read objects of other kinds as their files have them. `mentioning` spares most files."""
        return self._written(self._paths_of(kinds, mentioning, among), kinds)

    def deployed(
        self, *kinds: str, mentioning: str | None = None, among: Iterable[str] | None = None
    ) -> list[Document]:
        """Like `manifests`, but as overlays and charts make them, and so perhaps with others."""
        paths = self._paths_of(kinds, mentioning, among)
        as_built = self._expansion.as_built
        built, used = as_built(paths, kinds, mentioning) if as_built else ([], set())
        held = (one for kind in kinds for one in self._bundled_by_kind.get(kind, ()))
        rendered = [one for one in held if one.root.span.path not in used]
        done = used.union(one.root.span.path for one in rendered)
        return built + rendered + self._written([one for one in paths if one not in done], kinds)

    def _paths_of(
        self, kinds: tuple[str, ...], mentioning: str | None, among: Iterable[str] | None
    ) -> list[str]:
        if kinds not in self._kind_files:
            found = frozenset(self.project.of_kind(*kinds))
            self._kind_files[kinds] = found - self._expansion.chart_templates
        files = self._kind_files[kinds]
        paths = sorted(files if among is None else files.intersection(among))
        return self.project.mentioning(mentioning, paths) if mentioning else paths

    def _written(self, paths: list[str], kinds: tuple[str, ...]) -> list[Document]:
        documents = (one for path in paths for one in self._expansion.manifests.documents(path))
        return [one for one in documents if one.kind in kinds]

    @cached_property
    def _bundled_by_kind(self) -> dict[str, list[Document]]:
        index = defaultdict(list)
        for deployment in self.deployments:
            for document in deployment.bundle.documents:
                index[document.kind].append(document)
        return index

    @cached_property
    def unnamed_classes(self) -> list[NodeClass]:
        """The classes whose names are not known."""
        return [one for one in self.classes if one.name is None and not one.patch]

    @cached_property
    def unread_files(self) -> list[str]:
        """The files of which some part could not be read, and may hold more objects."""
        return sorted(self.diagnostics.unread_paths)

    def mentions(self, pattern: str) -> bool:
        """Whether any scanned file holds a match. This reads all of them, so ask last."""
        if pattern not in self._mentions:
            search = re.compile(pattern.encode()).search
            contents = map(self.project.searchable, self.project.paths)
            self._mentions[pattern] = any(map(search, contents))
        return self._mentions[pattern]

    @cached_property
    def classes_by_name(self) -> dict[tuple[str, str], list[NodeClass]]:
        index: dict[tuple[str, str], list[NodeClass]] = defaultdict(list)
        for deployment in self.deployments:
            for key, classes in deployment.classes_by_name.items():
                index[key] += classes
        return index

    @cached_property
    def pools_by_class(self) -> dict[NodeClass, list[Pool]]:
        index = defaultdict(list)
        for pool in self.pools:
            if pool.node_class:
                index[pool.node_class].append(pool)
        return index
