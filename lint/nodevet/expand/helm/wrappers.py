"""The charts that a chart installs without holding them: Karpenter's own, and remote ones."""

from functools import partial

from nodevet.core.source import Related, SourceFile, Span
from nodevet.core.trees import with_leaves
from nodevet.core.values import Mapping, Unseen, Value
from nodevet.expand.helm.charts import Dependency
from nodevet.expand.helm.rendering import Renderer
from nodevet.expand.helm.values import Member
from nodevet.expand.model import Release


def dependency_releases(renderer: Renderer, top: Member) -> list[Release]:
    releases = []
    for member in top.walk():
        copies = {inner.keys[-1] for inner in member.subcharts if inner.chart.is_karpenter}
        vendored = [one for one in member.chart.dependencies if one.key in copies]
        releases += [_release(renderer, member, one) for one in (*member.absent, *vendored)]
    return releases


def naming(dependency: Dependency) -> Value:
    """Return what gives its name and version."""
    return dependency.chart.description if dependency.chart else dependency.declared


def _release(renderer: Renderer, member: Member, dependency: Dependency) -> Release:
    user, named = renderer.user, naming(dependency)
    values = member.values.get(dependency.key)
    if not isinstance(values, Mapping):
        place = named.get("name")
        values = Mapping({}, place.source, place.start, place.end, open=values.unknown)
    file = member.chart.defaults_file
    if file and not user.release:
        values = with_leaves(values, partial(_unknown_if_blank, file))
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


def _unknown_if_blank(defaults: SourceFile, leaf: Value) -> Value:
    """A chart leaves it for its installer."""
    is_blank = (leaf.absent or leaf.string == "") and leaf.span.path == defaults.path
    return Unseen(leaf.source, leaf.start, leaf.end) if is_blank else leaf


def _names_cluster(values: Value) -> bool:
    """Karpenter does not start without this, so if it is blank, the installer sets more."""
    settings = values.get("settings")
    return any(holder.get("clusterName").text for holder in (settings, settings.get("aws")))
