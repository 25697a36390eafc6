"""Joins what the targets gave into deployments."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from nodevet.catalogue import KARPENTER, KINDS
from nodevet.core.groups import grouped
from nodevet.core.versions import Version, Versions
from nodevet.expand.model import Destination, Document, Expansion, Release, TargetKind


def karpenter_pinned_by(releases: Iterable[Release]) -> Version | None:
    """The version on which all releases of Karpenter's own chart agree."""
    own = (one for one in releases if one.chart == KARPENTER)
    return Version.agreed([Version.of_chart(one.version) for one in own])


class Pins:
    """The releases of Karpenter in each cluster. Its overlays share their version."""

    def __init__(self) -> None:
        self._releases: dict[Destination | None, list[Release]] = defaultdict(list)

    def add(self, expansions: Iterable[Expansion]) -> None:
        for release in (one for expansion in expansions for one in expansion.releases):
            if release.cluster and release.chart == KARPENTER:
                self._releases[release.cluster].append(release)

    def versions_of(self, expansion: Expansion) -> Versions:
        version = karpenter_pinned_by(self._releases.get(expansion.cluster, ()))
        return Versions(karpenter=version) if version else expansion.versions


def joined(expansions: Sequence[Expansion]) -> dict[Expansion, list[Expansion]]:
    """Return each deployment that bears on nodes, with its parts. Parents come first."""
    groups = grouped(expansions, lambda one: one.name if one.kind is TargetKind.FOLDER else one)
    needed = {above for one in expansions if one.bears_on_nodes for above in one.lineage}
    pins, classes = Pins(), _classes_by_cluster(expansions)
    pins.add(expansions)
    whole: dict[Expansion | None, Expansion] = {}
    found, names = {}, Counter[str]()
    for parts in ([one for one in group if one in needed] for group in groups.values()):
        if not parts:
            continue
        first, name = parts[0], parts[0].name
        names[name] += first.cluster is not None
        if first.parent and name.startswith(f"{first.parent.name}:"):
            name = whole[first.parent].name + name.removeprefix(first.parent.name)
        found[
            deployment := replace(
                first,
                name=f"{name} ({names[name]})" if first.cluster and names[name] > 1 else name,
                documents=[one for part in parts for one in part.documents],
                releases=[one for part in parts for one in part.releases],
                incomplete=first.incomplete or _borrows_a_class(first, classes[first.cluster]),
                versions=pins.versions_of(first),
                parent=whole.get(first.parent),
            )
        ] = parts
        whole |= dict.fromkeys(parts, deployment)
    return found


def _classes_by_cluster(expansions: Iterable[Expansion]) -> dict[Hashable, set[str | None]]:
    classes: dict[Hashable, set[str | None]] = defaultdict(set)
    for expansion in (one for one in expansions if one.cluster):
        classes[expansion.cluster] |= _class_names(expansion)
    return classes


def _class_names(expansion: Expansion) -> set[str | None]:
    return {one.name for one in expansion.documents if one.is_of(KINDS["class"]) and not one.patch}


def _borrows_a_class(expansion: Expansion, in_cluster: set[str | None]) -> bool:
    """A pool may use a class that another part of its cluster's configuration applies."""
    used = set(map(_class_used_by, expansion.documents if in_cluster else ())) - {None}
    return bool((used - _class_names(expansion)) & in_cluster)


def _class_used_by(document: Document) -> str | None:
    spec = document.root.get("spec")
    reference = spec.get("template", "spec", "nodeClassRef", "name")
    return reference.string or spec.get("providerRef", "name").string
