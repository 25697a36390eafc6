"""What is applied together, which is as far as references reach."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

from nodevet.catalogue import KARPENTER, KARPENTER_GROUPS, KINDS, Kind
from nodevet.core.text import HOLE
from nodevet.core.versions import Versions
from nodevet.expand.model import Document, Expansion, Maker, TargetKind
from nodevet.plan.joining import karpenter_pinned_by
from nodevet.read.placeholders import with_holes
from nodevet.resolve.classes import NodeClass
from nodevet.resolve.controllers import Controller
from nodevet.resolve.launch_configs import LaunchConfig
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.pools import Pool

if TYPE_CHECKING:
    from nodevet.resolve.scan import Scan

_MODELS: dict[str, type[KarpenterObject]] = {
    **dict.fromkeys(KINDS["pool"].match, Pool),
    **dict.fromkeys(KINDS["class"].match, NodeClass),
}


class Deployment:
    def __init__(self, expansion: Expansion, scan: Scan) -> None:
        self.expansion = expansion
        self.scan = scan
        self.name = expansion.name
        self.kind = expansion.kind
        self.span = expansion.span
        self.anchors = expansion.anchors
        self.stated = scan.stated(self.anchors)
        self._inferred = _inferred_versions(expansion)
        self.objects = [
            _MODELS.get(f"{document.group}/{document.kind}", KarpenterObject)(document, self)
            for document in expansion.documents
            if document.group in KARPENTER_GROUPS
        ]
        self.pools = [one for one in self.objects if isinstance(one, Pool)]
        self.classes = [one for one in self.objects if isinstance(one, NodeClass)]
        releases = (one for one in expansion.releases if one.chart == KARPENTER)
        self.controllers = [Controller(one, self) for one in releases]
        groups = [LaunchConfig.of_group(group, self) for group in expansion.node_groups]
        self.launch_configs = [node_class.launch for node_class in self.classes] + groups

    def versions_at(self, path: str) -> Versions:
        """What the user gave for this deployment, else for the file, else what it pins."""
        given = self.stated.versions
        if self.kind is TargetKind.FOLDER:
            return given([path]).falling_back_on(self._inferred)
        return given([path, self.span.path]).falling_back_on(self._inferred)

    @cached_property
    def home(self) -> Hashable:
        """What it is part of: a Flux or Argo CD cluster, else the topmost deployment."""
        lineage = self.expansion.lineage
        return next(filter(None, (one.cluster for one in lineage)), lineage[-1])

    def manifests(self, kind: Kind) -> list[Document]:
        """Its objects of another kind, which are built only now."""
        return self.scan.plan.objects_of(self.expansion, kind)

    def class_of(self, pool: Pool) -> NodeClass | None:
        """Find the class in the pool's file, else here, else the only one in the scan."""
        name = pool.class_ref.get("name").text
        if name is None:
            return None
        key = (pool.class_kind, name.value)
        here = self.classes_by_name.get(key, [])
        if len(here) > 1:
            here = [one for one in here if one.span.path == pool.span.path]
        elif not here and pool.class_ref.get("name").known and not self.lacks_class_of(pool):
            unnamed = (one for one in self.classes if one.name is None and not one.patch)
            if not any(_may_be(one, *key) for one in unnamed):
                here = self.scan.classes_by_name.get(key, [])
        return here[0] if len(here) == 1 else None

    def lacks_class_of(self, pool: Pool) -> bool:
        """Whether it has classes, and the one that the pool names is certainly not deployed."""
        name = pool.class_ref.get("name").string
        names = self._class_names.get(pool.class_kind)
        if name is None or not names or name in names or None in names:
            return False
        return not (self._is_partial(pool) or self._may_come_from_elsewhere(pool.class_kind, name))

    def class_lost_by(self, pool: Pool) -> NodeClass | None:
        """The class that a pool had in the base, if the change leaves it none of that name."""
        kind, name = pool.class_kind, pool.class_ref.get("name").string
        if name is None or (kind, name) in self.classes_by_name or self._is_partial(pool):
            return None
        scan, earlier = self.scan, self.scan.earlier
        classes = (one.node_class for one in _forerunners(pool, earlier)) if earlier else ()
        had = next((one for one in classes if one and (one.kind, one.name) == (kind, name)), None)
        if not (earlier and had):
            return None
        namesakes = scan.classes_by_name.get((kind, name), [])
        dropped = [one for one in namesakes if self._has_dropped(had, one)]
        if self._unread_with(kind, name) - {one.span.path for one in dropped}:
            return None
        if scan.plan.opaque_paths & earlier.options.changed:  # it may have moved there
            return None
        if scan.project.index.is_excluded(had.span.path) and scan.project.is_file(had.span.path):
            return None
        # A class that was there before, beside pools of its own, is another cluster's.
        others = earlier.classes_by_name[kind, name] + earlier.unnamed_classes
        theirs = {_whereabouts(one) for one in others if one.deployment.pools and one is not had}
        unnamed = (one for one in scan.unnamed_classes if _may_be(one, kind, name))
        left = (_whereabouts(one) for one in chain(namesakes, unnamed) if one not in dropped)
        return had if all(one in theirs and one[0] != self.name for one in left) else None

    def _has_dropped(self, had: NodeClass, left: NodeClass) -> bool:
        """Whether a class of its own is still written, but no longer listed or switched on."""
        if had.deployment.kind is not self.kind or _whereabouts(had) != (self.name, left.span.path):
            return False
        if self.kind is TargetKind.KUSTOMIZATION:
            return left.deployment.kind is TargetKind.FOLDER
        # A default that switches it off decides nothing.
        is_release = self.kind is TargetKind.CHART and self.name != (self.expansion.chart or ".")
        return is_release and left.deployment.expansion.incomplete

    def _is_partial(self, pool: Pool) -> bool:
        if self.expansion.incomplete or self.kind is TargetKind.STDIN:
            return True
        return bool(pool.patch or pool.document.inferred or pool.spec.get("provider").present)

    def _unread_with(self, kind: str, name: str) -> set[str]:
        project, unread = self.scan.project, self.scan.plan.unread_paths
        return {*project.holding([kind], project.holding([name], unread))}

    def _may_come_from_elsewhere(self, kind: str, name: str) -> bool:
        scan = self.scan
        if scan.plan.opaque_paths or self._unread_with(kind, name):
            return True
        unnamed = (one for one in scan.unnamed_classes if _may_be(one, kind, name))
        # A kustomization says which plain manifests it deploys.
        return any(
            self.kind is not TargetKind.KUSTOMIZATION or _is_template(one)
            for one in chain(scan.classes_by_name.get((kind, name), ()), unnamed)
        )

    @cached_property
    def classes_by_name(self) -> dict[tuple[str, str], list[NodeClass]]:
        """Its classes by kind and written name, without patches."""
        index = defaultdict(list)
        for one in self.classes:
            name = one.written.get("metadata", "name").text
            if name and not one.patch:
                index[one.kind, name.value].append(one)
        return index

    @cached_property
    def _class_names(self) -> dict[str, set[str | None]]:
        names = defaultdict(set)
        for one in self.classes:
            if not one.patch:
                names[one.kind].add(one.name)
        return names


def _whereabouts(one: KarpenterObject) -> tuple[str, str]:
    return one.deployment.name, one.span.path


def _forerunners(pool: Pool, earlier: Scan) -> list[Pool]:
    """The same pool in the base, else those that it may be after a move or a rename."""
    own = _whereabouts(pool)
    if same := [one for one in earlier.pools if (_whereabouts(one), one.name) == (own, pool.name)]:
        return same
    alike = [one for one in earlier.pools if one.name == pool.name or _whereabouts(one) == own]
    kept = {(_whereabouts(one), one.name) for one in pool.deployment.scan.pools} if alike else ()
    return [one for one in alike if (_whereabouts(one), one.name) not in kept]


def _is_template(node_class: NodeClass) -> bool:
    """A loose manifest with placeholders is one too: something like `envsubst` applies it."""
    document = node_class.document
    is_loose = node_class.deployment.kind is TargetKind.FOLDER
    if document.made_by is not Maker.YAML:
        return True
    user_data = document.root.get("spec", "userData")  # its `$name` is the shell's
    return is_loose and any(one.unknown and one is not user_data for one in document.root.walk())


def _may_be(unnamed: NodeClass, kind: str, name: str) -> bool:
    """Whether a name fits the letters before and after a class's placeholders."""
    written = unnamed.written.get("metadata", "name").text
    parts = with_holes(written).value.split(HOLE) if written else []
    fits = len(parts) < 2 or (name.startswith(parts[0]) and name.endswith(parts[-1]))
    return unnamed.kind == kind and fits


def _inferred_versions(expansion: Expansion) -> Versions:
    pinned = Versions(karpenter=karpenter_pinned_by(expansion.releases))
    versions = expansion.versions.falling_back_on(pinned)
    parent = expansion.parent
    return versions.falling_back_on(_inferred_versions(parent)) if parent else versions
