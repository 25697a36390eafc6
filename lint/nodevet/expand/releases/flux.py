"""Flux HelmReleases."""

from nodevet.catalogue import KARPENTER
from nodevet.core.values import Scalar, Value
from nodevet.expand.model import Release
from nodevet.expand.releases.charts import Chart, in_repository, local_chart, remote_chart
from nodevet.expand.releases.layers import Layers
from nodevet.expand.releases.neighbours import Neighbours, data_of
from nodevet.expand.targets import Files


def flux_releases(files: Files, root: Value, around: Neighbours) -> list[Release]:
    spec, own_name = root.get("spec"), root.get("metadata", "name")
    namespace = root.get("metadata", "namespace").string
    layers = Layers(files, own_name)
    chart = _chart(files, spec, around, namespace, layers)
    references = layers.each(spec.get("valuesFrom"))
    # A value for a `targetPath` wins over the inline values, which win over all the others.
    for reference in references:
        if reference.get("targetPath").absent:
            _add_reference(layers, reference, around, namespace)
    layers.add(spec.get("values"))
    for reference in references:
        if not reference.get("targetPath").absent:
            _add_reference(layers, reference, around, namespace)
    target = spec.get("targetNamespace").string
    name = "-".join(filter(None, (target, own_name.text.value if own_name.text else None)))
    releases = layers.release(spec.get("releaseName").string or name, chart, target or namespace)
    renderers = spec.get("postRenderers") if spec.get("postRenderers").items else None
    return [one._replace(post_renderers=renderers) for one in releases]


def _chart(
    files: Files, spec: Value, around: Neighbours, namespace: str | None, layers: Layers
) -> Chart:
    reference, template = spec.get("chartRef"), spec.get("chart", "spec")
    if reference.present:
        source = around.find(reference, namespace, anywhere=True)
        if source is None:
            return remote_chart(reference.get("name").string, reference.get("version"))
        template = source.get("spec")
        if source.get("kind").string == "OCIRepository":
            pins = template.get("ref")
            version = pins.get("semver" if pins.get("semver").present else "tag")
            url = template.get("url").text
            return remote_chart(url.value if url else None, version)
    chart = _chart_of_template(files, template)
    for file in layers.each(template.get("valuesFiles")):
        path = None if chart.folder is None else in_repository(files, file)
        if path is not None:
            layers.add_file("", Scalar(path, file.source, file.start, file.end))
        elif chart.folder is None or not template.get("ignoreMissingValuesFiles").boolean:
            layers.add_file(None if chart.folder is None else "", file)
    return chart


def _chart_of_template(files: Files, template: Value) -> Chart:
    written, version = template.get("chart"), template.get("version")
    source = template.get("sourceRef")
    if source.get("kind").string not in ("GitRepository", "Bucket"):
        return remote_chart(written.string, version)
    found = local_chart(files, in_repository(files, written), written)
    is_upstream = KARPENTER in (source.get("name").string or "")
    return found or remote_chart(written.string if is_upstream else None, version)


def _add_reference(
    layers: Layers, reference: Value, around: Neighbours, namespace: str | None
) -> None:
    data = data_of(around.find(reference, namespace))
    key = reference.get("valuesKey")
    value = data.get("values.yaml" if key.absent else key.string or "")
    if value is None:
        layers.lose_sight()
    elif reference.get("targetPath").absent:
        layers.add_text(value)
    else:
        layers.set(reference.get("targetPath"), value)
