"""Kustomize overlays, and the Flux and Argo CD objects that apply them."""

from __future__ import annotations

from nodevet.discover.names import STDIN_PATH
from nodevet.expand.context import Shared
from nodevet.expand.gitops.inputs import KUSTOMIZATION_NAMES


def expand_gitops(expansion: Shared) -> None:
    project, templates = expansion.project, expansion.chart_templates
    kustomizations = [one for one in project.named(*KUSTOMIZATION_NAMES) if one not in templates]
    flux = project.mentioning("kustomize.toolkit.fluxcd.io/v", project.of_kind("Kustomization"))
    argo = project.mentioning("argoproj.io/v", project.of_kind("Application", "ApplicationSet"))
    appliers = sorted({*flux, *argo} - templates - {STDIN_PATH})
    if kustomizations or appliers:
        from nodevet.expand.gitops.bundles import Bundler
        from nodevet.expand.gitops.overlays import Overlays

        site = Overlays(expansion, kustomizations, appliers)
        expansion.as_built = site.as_built
        Bundler(site).add_bundles()


def patch_rendered_charts(expansion: Shared) -> None:
    """Apply what a kustomization or a HelmRelease does to a chart's output."""
    patching = {
        (bundle, release.span): release.post_render
        for bundle in expansion.bundles
        for release in bundle.releases
        if release.post_render
    }
    for bundle in expansion.bundles:
        if bundle.parent and (post_render := patching.get((bundle.parent, bundle.span))):
            bundle.documents = post_render(bundle.documents)
