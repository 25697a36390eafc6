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
    releases = {(bundle, one.span): one for bundle in expansion.bundles for one in bundle.releases}
    for bundle in expansion.bundles:
        release = releases.get((bundle.parent, bundle.span)) if bundle.parent else None
        if release and release.post_render:
            bundle.documents = release.post_render(bundle.documents)
        elif release and release.post_renderers:
            from nodevet.expand.gitops.post_render import post_rendered

            bundle.documents = post_rendered(expansion, release.post_renderers, bundle.documents)
