"""Everything in a project that builds on some files, from the top down."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from nodevet.core.values import Value
from nodevet.discover import names
from nodevet.expand.context import Built, Shared
from nodevet.expand.gitops.appliers import (
    Applier,
    appliers_in,
    build_for,
    destination_of,
    may_be_foreign,
    patches_alone,
)
from nodevet.expand.gitops.build import Build, Moment
from nodevet.expand.gitops.inputs import kustomization_in, why_not_found
from nodevet.expand.gitops.loader import KustomizationLoader, note_gap
from nodevet.expand.gitops.metadata import LABELS, add_pairs
from nodevet.expand.gitops.resources import Resource, ResourceFilter, literal, sounds_like_nodes
from nodevet.expand.gitops.substitution import Substitution
from nodevet.expand.gitops.users import Users
from nodevet.expand.model import Document, Doubt, TargetKind
from nodevet.expand.releases.neighbours import Neighbours

APPLIER_KINDS = ("Kustomization", "Application", "ApplicationSet")
_MOST_NESTED_APPLIERS = 20
_MOST_DEPLOYMENTS = 20_000


class Destination(NamedTuple):
    """Deployments that start from one folder and have one destination share a cluster."""

    top: str
    destination: str | None = None

    def reached_by(self, applier: Value) -> Destination:
        return Destination(self.top, destination_of(applier) or self.destination)


class Deployed(NamedTuple):
    name: str
    kind: TargetKind
    build: Build
    cluster: Destination
    around: Neighbours  # its own objects, then those of what applies it


class Overlays:
    def __init__(self, expansion: Shared, kustomizations: list[str], appliers: list[str]) -> None:
        self.expansion = expansion
        self.loader = KustomizationLoader(expansion)
        self.kustomizations = frozenset(kustomizations)
        self.appliers = frozenset(appliers)

    @cached_property
    def users(self) -> Users:
        return Users(self.expansion.project, sorted(self.kustomizations), sorted(self.appliers))

    def as_built(self, paths: list[str], kinds: tuple[str, ...], word: str | None) -> Built:
        """Return objects of other kinds as the users of their files build them."""
        instructions = sorted(self.kustomizations | self.appliers)
        patching = self.expansion.project.mentioning(word, instructions) if word else []
        walk = Walk(self, [*paths, *patching])
        found = (one for each in walk.deployments for one in each.build.documents(kinds, word))
        return Built(list({one.root: one for one in found}.values()), walk.used)


class Walk:
    """The deployments that hold any of some files. A base is one only if nothing builds on it."""

    def __init__(self, site: Overlays, seeds: Iterable[str]) -> None:
        self._site = site
        self._project = site.expansion.project
        self.deployments: list[Deployed] = []
        self.used: set[str] = set()
        self._walked: set[Build] = set()
        self._applied: set[tuple[object, ...]] = set()
        wanted = set(seeds)
        order = site.users.above([*wanted, *site.users.with_computed_paths] if wanted else ())
        self._reached = frozenset(order)
        self._folders = {folder for path in order for folder in names.folders_above(path)}
        appliers = self._reached & site.appliers
        self._want = ResourceFilter(
            appliers.__contains__, lambda document: document.kind in APPLIER_KINDS
        )
        # A path that is patched or computed shows what it uses only once it is built.
        first = set(site.users.above(appliers))
        for path in sorted(order, key=lambda path: path not in first):
            if path not in self.used:
                with site.expansion.diagnostics.surviving(f"building {path}"):
                    self._start_at(path)

    def _start_at(self, path: str) -> None:
        site, folder = self._site, names.folder_of(path)
        cluster = Destination(folder.removesuffix("/flux-system") or ".")
        if path in site.kustomizations and path == kustomization_in(self._project, folder):
            build = site.loader.finished(site.loader.build_of(folder))
            around = Neighbours(site.expansion).behind(build.named)
            self._add(Deployed(folder or ".", TargetKind.KUSTOMIZATION, build, cluster, around), 0)
        elif path in site.appliers and path not in site.expansion.claimed:
            documents = site.expansion.manifests.documents(path)
            around = Neighbours.among(site.expansion, documents, self._project.files_in(folder))
            self._follow(documents, cluster, around, 0)

    def _add(self, deployed: Deployed, depth: int) -> None:
        self.deployments.append(deployed)
        for build in deployed.build.tree:
            if build not in self._walked:
                self._walked.add(build)
                self.used.update(build.files, build.inputs)
        documents = [one.document for one in deployed.build.objects(self._want)]
        self._follow(documents, deployed.cluster, deployed.around, depth + 1)

    def _follow(
        self, documents: list[Document], cluster: Destination, around: Neighbours, depth: int
    ) -> None:
        for applier, folder in self._new_appliers(documents, cluster):
            if depth > _MOST_NESTED_APPLIERS or len(self.deployments) > _MOST_DEPLOYMENTS:
                self._skip(applier, "it is not followed: there are too many deployments above it")
                continue
            base = self._base_of(applier, folder)
            if base is None:
                continue
            build = self._site.loader.finished(base, applier.name.span)
            has_overlays = folder is not None and self._site.users.builds_on(folder)
            if folder is not None and may_be_foreign(applier, around, has_overlays=has_overlays):
                build.steps.append(_perhaps_not_applied)
            if applier.is_flux:
                if applier.source.get("postBuild").present:
                    build.steps.append(Substitution(applier.root, around))
                build.steps.append(
                    add_pairs(applier.source.get("commonMetadata", "labels"), LABELS)
                )
            is_listed = applier.is_flux or folder is None or kustomization_in(self._project, folder)
            kind = TargetKind.KUSTOMIZATION if is_listed else TargetKind.APPLICATION
            name = f"{cluster.top}:{literal(applier.name)}".removeprefix(".:")
            there = cluster.reached_by(applier.root)
            self._add(Deployed(name, kind, build, there, around.behind(build.named)), depth)

    def _base_of(self, applier: Applier, folder: str | None) -> Build | None:
        if folder is not None:
            return build_for(self._site.loader, applier, folder)
        written = applier.source.get("path")
        path, build = literal(written), patches_alone(self._site.loader, applier)
        if build or sounds_like_nodes(path):
            fault = why_not_found(self._project, "", path.lstrip("/"))
            is_root = not path.strip("./")
            reason = "its source may be another repository" if is_root else f"the path {fault}"
            self._skip(applier, reason)
            if build:
                note_gap(build, written, reason)
        return build

    def _new_appliers(
        self, documents: list[Document], cluster: Destination
    ) -> Iterator[tuple[Applier, str | None]]:
        """Flux's own Kustomization applies the folder that it is in, so each is followed once."""
        for applier in (
            one for each in documents for one in appliers_in(self._site.expansion, each)
        ):
            folder, name = applier.folder(self._project), applier.name
            place = (
                applier.source.span,
                literal(name),
                literal(applier.root.get("metadata", "namespace")),
            )
            key = (cluster.reached_by(applier.root), folder, *place)
            if (folder is None or self._may_reach(applier, folder)) and key not in self._applied:
                self._applied.add(key)
                yield applier, folder

    def _may_reach(self, applier: Applier, folder: str) -> bool:
        if not applier.is_flux and self._project.is_file(posixpath.join(folder, "Chart.yaml")):
            return False
        kustomization = kustomization_in(self._project, folder)
        if kustomization is None or applier.source.get("components").items:
            return folder in self._folders or bool(applier.source.get("components").items)
        return kustomization in self._reached

    def _skip(self, applier: Applier, reason: str) -> None:
        self._site.expansion.diagnostics.skip_at(applier.source.get("path").span, reason)


def _perhaps_not_applied(resources: list[Resource], _: Moment) -> list[Resource]:
    reason = "the Flux source may be another repository"
    return [one.in_doubt().doubted(Doubt(reason, (one.root,), True)) for one in resources]
