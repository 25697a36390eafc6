"""The pools and classes of one revision, and what it could not read."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Set
from functools import cached_property
from typing import Generic

from nodevet.catalogue import KINDS, sounds_like_nodes, sounds_like_secrets
from nodevet.core.groups import grouped
from nodevet.describe.diff.stored import Object, Stored
from nodevet.discover import names
from nodevet.expand.model import TargetKind
from nodevet.resolve.classes import NodeClass
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.pools import Pool, Provider
from nodevet.resolve.scan import Scan


class Subject(Generic[Object]):
    """One object of a deployment, in each form that undecided conditions give it."""

    def __init__(self, forms: list[Stored[Object]]) -> None:
        self.forms = forms
        self.object = forms[0].object
        self.name = forms[0].name
        self.file = forms[0].file
        self.deployment = self.object.deployment

    @cached_property
    def key(self) -> Hashable:
        return frozenset(form.key for form in self.forms)

    @cached_property
    def paths(self) -> frozenset[str]:
        return frozenset().union(*(form.paths for form in self.forms))


class Side:
    def __init__(
        self, scan: Scan, name: str, changed: Set[str], inexact: Set[str] = frozenset()
    ) -> None:
        self.name = name  # as a sentence calls it
        self.scan = scan
        self.unread = set(scan.plan.unread_paths)
        # These changed out of sight, even if neither side can read them.
        self._concealed = (scan.project.index.opaque & changed) | inexact
        self.may_hide = {
            one for one in scan.plan.opaque_paths & changed if not sounds_like_secrets(one)
        }
        self._stored = {one: Stored(one) for one in scan.classes}
        self.pools = _subjects(map(Stored, scan.pools))
        self.classes = _subjects(self._stored.values())

    def classes_of(self, pool: Subject[Pool]) -> list[Stored[NodeClass]]:
        """Those that it may launch with."""
        found = (one for form in pool.forms for one in _possible_classes(form.object))
        return [self._stored[one] for one in dict.fromkeys(found)]

    def paths_of(self, pool: Subject[Pool]) -> frozenset[str]:
        """The files that make it and its class."""
        own = (one.paths for one in self.classes_of(pool))
        return pool.paths.union(*own, *(a.paths for a in self.auto_mode_classes_of(pool.object)))

    def auto_mode_classes_of(self, pool: Pool) -> list[Stored[KarpenterObject]]:
        if pool.provider is not Provider.AUTO_MODE:
            return []
        name = pool.class_ref.get("name").string
        named = [one for one in self._auto_mode_classes if one.object.name == name]
        near = [one for one in named if one.object.deployment is pool.deployment]
        return [one for one in near if one.file == pool.span.path] or near or named

    @cached_property
    def _auto_mode_classes(self) -> list[Stored[KarpenterObject]]:
        return [
            Stored(KarpenterObject(document, deployment))
            for deployment in self.scan.deployments
            for document in deployment.expansion.documents
            if document.is_of(KINDS["auto-mode-class"])
        ]

    def unread_inputs(self, forms: Iterable[Stored[KarpenterObject]], other: Side) -> set[str]:
        """The files that take part in these objects, and that only this side cannot read."""
        unread, found = (self.unread - other.unread) | self._concealed, set()
        for form in forms if unread else ():
            found |= (unread & form.inputs) | (self._concealed & form.paths)
            deployment = form.object.deployment
            if deployment.kind is TargetKind.TERRAFORM:
                folders = {names.folder_of(path) for path in form.paths}
                beside = (path for path in unread if names.folder_of(path) in folders)
                found.update(filter(names.is_hcl, beside))
        return found

    def hiding_place(self, missing: Subject[Object], other: Side) -> str | None:
        """A file that may hold an object which only the other side shows."""
        project = self.scan.project
        found = self.unread_inputs(missing.forms, other) | (missing.paths & self._broken)
        newly_unread = sorted(self.unread - other.unread)
        found.update(missing.paths.intersection(newly_unread))
        naming_it = project.holding([missing.name], newly_unread)
        found.update(project.holding([missing.object.kind], naming_it))
        is_excluded = missing.file in other._scanned and missing.file not in self._scanned
        if is_excluded and project.is_file(missing.file):
            found.add(missing.file)
        return min(found | (missing.paths & self._concealed) or self.may_hide, default=None)

    def lost_in(self, later: Side) -> list[str]:
        """The deleted files out of sight that are named for nodes, or lay beside some."""
        if later.may_hide:  # what they held may have moved there
            return []
        folders = {names.folder_of(one.file) for one in (*self.pools, *self.classes)}
        gone = sorted(self.may_hide - later.scan.project.index.listed)
        return [one for one in gone if sounds_like_nodes(one) or names.folder_of(one) in folders]

    @cached_property
    def _broken(self) -> set[str]:
        return self.unread & {problem.span.path for problem in self.scan.diagnostics.problems}

    @cached_property
    def _scanned(self) -> set[str]:
        return set(self.scan.project.index.paths)


def _subjects(forms: Iterable[Stored[Object]]) -> list[Subject[Object]]:
    groups = grouped(forms, lambda a: (a.object.deployment, a.name, a.file, a.object.patch))
    return [Subject(group) for group in groups.values()]


def _possible_classes(pool: Pool) -> list[NodeClass]:
    if pool.node_class:
        return [pool.node_class]
    if pool.provider in (Provider.AUTO_MODE, Provider.FOREIGN) or pool.document.inferred:
        return []
    deployment, name = pool.deployment, pool.class_ref.get("name")
    if name.absent or deployment.lacks_class_of(pool):
        return []
    key = (pool.class_kind, name.text.value if name.text else "")
    here = deployment.classes_by_name.get(key, [])
    whole = (one for one in deployment.classes if not one.patch and one.kind == pool.class_kind)
    unnamed = [one for one in whole if name.unknown or one.name is None]
    beside = [one for one in here if one.span.path == pool.span.path]
    return beside or here or unnamed or deployment.scan.classes_by_name.get(key, [])
