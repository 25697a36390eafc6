"""Values files of Karpenter itself that no visible release uses."""

from __future__ import annotations

import posixpath

from nodevet.core.values import Absent, Node
from nodevet.discover import names
from nodevet.discover.project import Project
from nodevet.expand.context import Expansion
from nodevet.expand.model import Release
from nodevet.expand.releases.charts import KARPENTER


def values_files(project: Project) -> list[str]:
    named = [path for path in project.paths if KARPENTER in path.lower()]
    candidates = filter(names.may_hold_yaml, {*named, *project.mentioning(KARPENTER)})
    return project.mentioning("settings", project.mentioning("clusterName", sorted(candidates)))


def bare_releases(expansion: Expansion, path: str) -> list[Release]:
    stream = expansion.manifests.stream(path)
    if stream is None or stream.first.get("kind").present:
        return []
    description = expansion.manifests.stream(posixpath.join(names.folder_of(path), "Chart.yaml"))
    values = stream.first.get(KARPENTER)
    if _cluster_name(values) is None:
        is_chart_default = description is not None and names.name_of(path) == "values.yaml"
        if is_chart_default or KARPENTER not in path.lower():
            return []
        values = stream.first
    cluster = _cluster_name(values)
    if cluster is None:
        return []
    version = _dependency_version(description.first) if description else None
    return [
        Release(
            KARPENTER,
            (values if values.key else values.get("settings")).key_span,
            values,
            version or Absent(values.source, values.start, values.start),
            KARPENTER,
            partial=cluster.string == "" or stream.conditional,
        )
    ]


def _cluster_name(values: Node) -> Node | None:
    settings = values.get("settings")
    places = (settings.get("clusterName"), settings.get("aws", "clusterName"))
    return next((place for place in places if place.present), None)


def _dependency_version(description: Node) -> Node | None:
    wanted = (d for d in description.get("dependencies").items if d.get("name").string == KARPENTER)
    return next((dependency.get("version") for dependency in wanted), None)
