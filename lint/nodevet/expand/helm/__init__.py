"""Helm charts, rendered as their users install them."""

from __future__ import annotations

from nodevet.discover import names
from nodevet.expand.context import Shared
from nodevet.expand.helm.layout import fetched_manifests, template_paths, values_paths
from nodevet.expand.helm.unseen import inferred_documents
from nodevet.expand.releases.charts import KARPENTER
from nodevet.expand.releases.relevance import node_charts

_CHARTS_WITHOUT_NODES = (KARPENTER, f"{KARPENTER}-crd")


def claim_charts(expansion: Shared) -> None:
    """Keep what only a chart gives meaning to from being read as plain manifests."""
    project = expansion.project
    for description in project.named("Chart.yaml"):
        folder = names.folder_of(description)
        templates = template_paths(project, folder)
        expansion.chart_templates.update(templates)
        expansion.claimed.update(templates, values_paths(project, folder))
        expansion.claimed.update(fetched_manifests(project, folder, templates))


def render_charts(expansion: Shared) -> None:
    """Add a bundle for each installation of a local chart that bears on nodes."""
    if _may_render(expansion):
        from nodevet.expand.helm.installing import Installer

        Installer(expansion).install_all()
    for bundle in expansion.bundles:
        for release in bundle.releases:
            if release.local_chart is None and release.chart not in _CHARTS_WITHOUT_NODES:
                with expansion.diagnostics.surviving(f"reading the values of {release.name}"):
                    bundle.documents += inferred_documents(release, expansion.diagnostics)


def _may_render(expansion: Shared) -> bool:
    project = expansion.project
    if any(one.local_chart is not None for bundle in expansion.bundles for one in bundle.releases):
        return True
    if not project.named("Chart.yaml"):
        return False
    return bool(expansion.values_files or project.mentioning(KARPENTER) or node_charts(project))
