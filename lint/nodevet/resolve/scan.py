"""Everything that one run sees."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from functools import cached_property

from nodevet.core.records import NamedTuple
from nodevet.core.source import SourceFile
from nodevet.plan.plan import Plan
from nodevet.resolve.classes import NodeClass
from nodevet.resolve.deployment import Deployment
from nodevet.resolve.pools import Pool


class ScanOptions(NamedTuple):
    """What the user says about a scan, by flag or in the settings."""

    today: date | None = None  # None: the date of the bundled data
    crd_files: Sequence[SourceFile] = ()
    advisory_files: Sequence[SourceFile] = ()


class Scan:
    def __init__(self, plan: Plan, options: ScanOptions) -> None:
        self.plan = plan
        self.options = options
        self.given_versions = plan.planner.given.versions
        self.diagnostics = plan.diagnostics
        self.project = plan.files
        self.unread_files = plan.unread_paths
        # If set, only findings that rest on these files are wanted of workloads.
        self.near: frozenset[str] | None = None
        self._mentions: dict[str, bool] = {}
        self.deployments: list[Deployment] = []
        for expansion in plan.deployments:
            with self.diagnostics.surviving(f"resolving {expansion.name}"):
                self.deployments.append(Deployment(expansion, self))
        self.objects = [one for each in self.deployments for one in each.objects]
        self.pools = [one for each in self.deployments for one in each.pools]
        self.classes = [one for each in self.deployments for one in each.classes]
        self.controllers = [one for each in self.deployments for one in each.controllers]
        self.launch_configs = [one for each in self.deployments for one in each.launch_configs]

    @cached_property
    def unnamed_classes(self) -> list[NodeClass]:
        """The classes whose names are not known."""
        return [one for one in self.classes if one.name is None and not one.patch]

    def mentions(self, pattern: str) -> bool:
        """Whether any scanned file holds a match. This reads all of them, so ask last."""
        if pattern not in self._mentions:
            search = re.compile(pattern.encode()).search
            contents = map(self.project.searchable, self.project.index.paths)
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
