"""Argo CD Applications that install a chart."""

from functools import partial

from nodevet.catalogue import KARPENTER
from nodevet.core.values import Scalar, Unknown, Value
from nodevet.expand.model import Release
from nodevet.expand.releases.charts import Chart, in_repository, local_chart, remote_chart
from nodevet.expand.releases.layers import Layers
from nodevet.expand.targets import Files
from nodevet.read.placeholders import has_placeholder


def sources_of(application: Value) -> list[Value]:
    spec = application.get("spec")
    return list(spec.get("sources").items) or [spec.get("source")]


def argo_releases(files: Files, application: Value) -> list[Release]:
    own_name = application.get("metadata", "name")
    namespace = application.get("spec", "destination", "namespace").string
    releases = []
    for source in sources_of(application):
        chart = _chart(files, source)
        if chart is None:
            continue
        name = source.get("helm", "releaseName").text or own_name.text
        fill = partial(_add_values, files, source, chart)
        for layers in Layers.for_each_match(files, own_name, chart, fill):
            releases += layers.release(name.value if name else "", chart, namespace)
    return releases


def _chart(files: Files, source: Value) -> Chart | None:
    version, path, url = source.get("targetRevision"), source.get("path"), source.get("repoURL")
    if source.get("chart").present:
        return remote_chart(source.get("chart").string, version)
    if (url.string or "").startswith("oci://"):
        return remote_chart(url.string, version)
    found = local_chart(files, in_repository(files, path), path)
    if found or not source.get("helm").present:
        return found
    is_upstream = f"aws/{KARPENTER}" in (url.string or "")
    return remote_chart(path.string if is_upstream else None, version)


def _add_values(files: Files, source: Value, chart: Chart, layers: Layers) -> None:
    helm, plugin = source.get("helm"), source.get("plugin")
    if plugin.present:
        reason = "what the Argo CD plugin passes to the chart is out of sight"
        layers.note_missing(plugin.key or plugin, reason)
    optional = helm.get("ignoreMissingValueFiles").boolean is True
    for file in layers.each(helm.get("valueFiles")):
        written = file.text
        if written is None or not written.value.startswith("$"):
            layers.add_file(chart.folder, file, optional=optional)
            continue
        # `$values/a.yaml` counts from the root of another source, which may be this repository.
        rest = written.partition("/")[1]
        if rest and has_placeholder(rest.value):
            layers.add_file("", Scalar.of(rest), optional=optional)
            continue
        path = rest and in_repository(files, Scalar.of(rest))
        layers.add_file("" if path else None, Scalar(path or None, written))
    # Argo CD ignores `values` when there is a `valuesObject`.
    if helm.get("valuesObject").present:
        layers.add(helm.get("valuesObject"))
    else:
        layers.add_text(helm.get("values"))
    for parameter in layers.each(helm.get("parameters")):
        as_string = parameter.get("forceString").boolean is True
        layers.set(parameter.get("name"), parameter.get("value"), as_string=as_string)
    for parameter in layers.each(helm.get("fileParameters")):
        layers.set(parameter.get("name"), Unknown(parameter.source, parameter.start, parameter.end))
