"""Builds the deployments that hold pools, classes or releases that bear on nodes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from nodevet.core.versions import Versions
from nodevet.discover import names
from nodevet.expand.folders import node_files
from nodevet.expand.gitops.overlays import Deployed, Destination, Overlays, Walk
from nodevet.expand.gitops.resources import ResourceFilter, sounds_like_nodes
from nodevet.expand.model import POOLS_AND_CLASSES, Document, Expansion, Release
from nodevet.expand.releases import releases_of
from nodevet.expand.releases.charts import karpenter_pinned_by
from nodevet.expand.releases.inflated import inflated_release
from nodevet.expand.releases.neighbours import Neighbours
from nodevet.expand.releases.relevance import RELEASE_KINDS, may_hold_releases, with_node_keys

_API_VERSIONS = (b"karpenter.sh/v1", b"karpenter.k8s.aws/v1")


class Bundler:
    def __init__(self, site: Overlays) -> None:
        self._site = site
        self._expansion = site.expansion
        self._project = project = site.expansion.project
        self._node_files = node_files(project)
        self._release_files = set(may_hold_releases(project, project.of_kind(*RELEASE_KINDS)))
        self._nodes = ResourceFilter(self._may_hold_nodes, lambda one: one.configures_nodes)
        self._releases = ResourceFilter(
            self._release_files.__contains__, lambda one: one.kind in RELEASE_KINDS
        )
        self._pins: dict[Destination, list[Release]] = defaultdict(list)

    def add_bundles(self) -> None:
        walk = Walk(self._site, [*self._node_files, *self._release_files, *self._hinting()])
        clusters: dict[Destination, list[Expansion]] = defaultdict(list)
        for deployed in walk.deployments:
            with self._expansion.diagnostics.surviving(f"building {deployed.name}"):
                if bundle := self._bundle(deployed):
                    clusters[deployed.cluster].append(bundle)
                    self._expansion.bundles.append(bundle)
        self._expansion.claimed |= walk.used
        self._note_loose_pins({cluster.top for cluster in clusters})
        for cluster, bundles in clusters.items():
            _share_version(bundles, self._pins[cluster])
            _note_shared_classes(bundles)
        _make_names_distinct([bundle for bundles in clusters.values() for bundle in bundles])

    def _hinting(self) -> Iterator[str]:
        """Yield the instructions that may bear on nodes although no file that they list does."""
        instructions = sorted(self._site.kustomizations | self._site.appliers)
        yield from may_hold_releases(self._project, instructions)
        yield from filter(sounds_like_nodes, instructions)
        for kind in POOLS_AND_CLASSES:
            yield from self._project.mentioning(kind, instructions)

    def _may_hold_nodes(self, path: str) -> bool:
        """An excluded file counts too, as a kustomization names it."""
        content = self._project.searchable(path)
        return path in self._node_files or any(api in content for api in _API_VERSIONS)

    def _is_broken(self, path: str) -> bool:
        """A kustomization that does not parse shows no objects, yet it names a file of ours."""
        stream = self._expansion.manifests.stream(path)
        return stream is None or bool(stream.failures)

    def _bundle(self, deployed: Deployed) -> Expansion | None:
        build = deployed.build
        documents = [one.document for one in build.objects(self._nodes)]
        releases = list(self._releases_of(deployed))
        gaps = [gap for one in build.tree for gap in one.gaps]
        for gap in gaps:
            if documents or self._is_broken(gap.path) or sounds_like_nodes(" ".join(gap)):
                self._expansion.diagnostics.skip(*gap)
        if not documents and not releases:
            return None
        return Expansion(
            deployed.name,
            deployed.kind,
            build.entry,
            documents,
            releases,
            other_files=sorted({p for one in build.tree for p in one.files} - self._node_files),
            incomplete=bool(gaps),
            built=build.documents,
        )

    def _releases_of(self, deployed: Deployed) -> Iterator[Release]:
        build, want = deployed.build, self._releases
        if with_node_keys(self._project, build.instructions):  # a patch may make any release matter
            want = build.wants.of_kind(*RELEASE_KINDS)
        for resource in build.objects(want):
            yield from self._pinning(resource.document, deployed.cluster, deployed.around)
        for kustomization, entry, folder in (chart for one in build.tree for chart in one.charts):
            for release in inflated_release(self._expansion, kustomization, entry, folder):
                self._pins[deployed.cluster].append(release)
                yield release._replace(post_render=partial(build.with_output, entry))

    def _pinning(
        self, document: Document, cluster: Destination, around: Neighbours
    ) -> list[Release]:
        releases = releases_of(self._expansion, document, around)
        self._pins[cluster.reached_by(document.root)] += releases
        return releases

    def _note_loose_pins(self, tops: set[str]) -> None:
        """Karpenter may be installed by a file beside the ones that apply the pools."""
        for path in sorted(self._release_files - self._expansion.claimed):
            folder = names.folder_of(path)
            if (folder or ".") in tops:
                documents = self._expansion.manifests.documents(path)
                around = Neighbours.among(
                    self._expansion, documents, self._project.files_in(folder)
                )
                for document in documents:
                    self._pinning(document, Destination(folder or "."), around)


def _share_version(bundles: list[Expansion], releases: list[Release]) -> None:
    if version := karpenter_pinned_by(releases):
        for bundle in bundles:
            bundle.versions = Versions(karpenter=version)


def _note_shared_classes(bundles: list[Expansion]) -> None:
    """A pool may use a class that another part of its cluster's configuration applies."""
    classes = {
        bundle: {one.name for one in bundle.documents if _is_class(one)} for bundle in bundles
    }
    everywhere = set().union(*classes.values())
    for bundle in bundles:
        used = {_class_used_by(one) for one in bundle.documents} - {None}
        bundle.incomplete |= bool((used - classes[bundle]) & everywhere)


def _is_class(document: Document) -> bool:
    return document.group == "karpenter.k8s.aws" and not document.patch


def _class_used_by(document: Document) -> str | None:
    spec = document.root.get("spec")
    reference = spec.get("template", "spec", "nodeClassRef", "name")
    return reference.string or spec.get("providerRef", "name").string


def _make_names_distinct(bundles: list[Expansion]) -> None:
    seen: dict[str, int] = defaultdict(int)
    for bundle in bundles:
        seen[bundle.name] += 1
        if seen[bundle.name] > 1:
            bundle.name += f" ({seen[bundle.name]})"
