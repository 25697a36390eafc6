"""The releases that Flux and Argo CD objects install."""

from collections.abc import Iterable

from nodevet.catalogue import KINDS
from nodevet.expand.model import Destination, Document, Release
from nodevet.expand.releases.application_sets import applications_of
from nodevet.expand.releases.argo import argo_releases
from nodevet.expand.releases.flux import flux_releases
from nodevet.expand.releases.neighbours import Neighbours, reached_by
from nodevet.expand.targets import Files


def releases_in(
    files: Files, documents: Iterable[Document], around: Neighbours, top: Destination | None = None
) -> list[Release]:
    """Return the releases that may bear on nodes, among objects that are applied to `top`."""
    return [
        release._replace(
            shaped_by=(*document.shaped_by, *release.shaped_by),
            cluster=top and reached_by(top, document.root),
        )
        for document in documents
        if document.is_of(KINDS["release"]) and not document.patch
        for release in _releases_of(files, document, around)
    ]


def _releases_of(files: Files, document: Document, around: Neighbours) -> list[Release]:
    if document.kind == "HelmRelease":
        return flux_releases(files, document, around)
    return [one for each in applications_of(files, document) for one in argo_releases(files, each)]
