"""Helm releases that Flux, Argo CD, helmfile or a values file describe."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from nodevet.discover.names import folder_of
from nodevet.expand.context import Shared
from nodevet.expand.folders import FolderBundles, node_files
from nodevet.expand.model import Document, Release
from nodevet.expand.releases.application_sets import applications_of
from nodevet.expand.releases.argo import argo_releases
from nodevet.expand.releases.bare import bare_releases, values_files
from nodevet.expand.releases.dotted import typed_setting, with_setting
from nodevet.expand.releases.flux import flux_releases
from nodevet.expand.releases.helmfile import helmfile_releases, helmfiles
from nodevet.expand.releases.neighbours import Neighbours
from nodevet.expand.releases.relevance import RELEASE_KINDS, may_hold_releases

__all__ = [
    "collect_bare_releases",
    "collect_releases",
    "releases_in",
    "releases_of",
    "typed_setting",
    "with_setting",
]


def releases_in(
    expansion: Shared, documents: Sequence[Document], other_files: Sequence[str] = ()
) -> list[Release]:
    """Return the releases that bear on nodes among objects that are deployed together.

    The values files that they use are claimed.
    """
    around = Neighbours.among(expansion, documents, other_files)
    return [one for document in documents for one in releases_of(expansion, document, around)]


def releases_of(expansion: Shared, document: Document, around: Neighbours) -> list[Release]:
    if document.kind not in RELEASE_KINDS or document.patch:
        return []
    if document.group == "helm.toolkit.fluxcd.io":
        releases = flux_releases(expansion, document.root, around)
    else:
        applications = applications_of(expansion, document)
        releases = [one for each in applications for one in argo_releases(expansion, each)]
    return [one._replace(shaped_by=(*document.shaped_by, *one.shaped_by)) for one in releases]


def collect_releases(expansion: Shared) -> None:
    """Add releases to the bundles that hold them, and loose ones to the bundle of their folder."""
    project, diagnostics = expansion.project, expansion.diagnostics
    for bundle in expansion.bundles:
        with diagnostics.surviving(f"finding the releases of {bundle.name}"):
            bundle.releases += releases_in(expansion, bundle.documents, bundle.other_files)
    manifests = may_hold_releases(project, project.of_kind(*RELEASE_KINDS))
    bundled = node_files(project) if manifests else set()
    for paths, read in (
        ([path for path in manifests if path not in bundled], _loose_releases),
        (may_hold_releases(project, helmfiles(project)), helmfile_releases),
    ):
        _add_to_folders(expansion, paths, read)


def collect_bare_releases(expansion: Shared) -> None:
    """Add the values of Karpenter that neither a release nor a chart has claimed."""
    _add_to_folders(expansion, values_files(expansion.project), bare_releases)


def _add_to_folders(
    expansion: Shared, paths: list[str], read: Callable[[Shared, str], list[Release]]
) -> None:
    folders = FolderBundles(expansion)
    for path in paths:
        with expansion.diagnostics.surviving(f"reading {path}"):
            if path not in expansion.claimed and (releases := read(expansion, path)):
                folders.holding(path).releases += releases


def _loose_releases(expansion: Shared, path: str) -> list[Release]:
    beside = expansion.project.files_in(folder_of(path))
    return releases_in(expansion, expansion.manifests.documents(path), beside)
