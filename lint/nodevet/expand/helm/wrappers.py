"""The charts that a chart installs without holding them: Karpenter's own, and remote ones."""

from nodevet.core.source import Related, Span
from nodevet.core.values import Mapping, Value
from nodevet.expand.helm.charts import Dependency
from nodevet.expand.helm.rendering import Renderer
from nodevet.expand.helm.values import Member
from nodevet.expand.model import Release


def dependency_releases(renderer: Renderer) -> list[Release]:
    releases = []
    for member in renderer.top.walk():
        copies = {inner.keys[-1] for inner in member.subcharts if inner.chart.is_karpenter}
        vendored = [one for one in member.chart.dependencies if one.key in copies]
        releases += [_release(renderer, member, one) for one in (*member.absent, *vendored)]
    return releases


def _release(renderer: Renderer, member: Member, dependency: Dependency) -> Release:
    user, chart = renderer.user, dependency.chart
    named = chart.description if chart else dependency.declared
    values = member.values.get(dependency.key)
    if not isinstance(values, Mapping):
        place = named.get("name")
        values = Mapping({}, place.source, place.start, place.end, open=values.unknown)
    file = member.chart.defaults_file
    defaults = (Related(Span(file, 0, 0), "defaults of the chart"),) if file else ()
    return Release(
        dependency.key,
        named.get("name").span,
        values,
        named.get("version"),
        dependency.name,
        namespace=user.release.namespace if user.release else None,
        partial=renderer.is_partial or not (user.release or _names_cluster(values)),
        shaped_by=(*user.shaped_by, *defaults),
    )


def _names_cluster(values: Value) -> bool:
    """Karpenter does not start without this, so if it is blank, the installer sets more."""
    settings = values.get("settings")
    return any(holder.get("clusterName").text for holder in (settings, settings.get("aws")))
