"""Flux HelmReleases."""

from itertools import pairwise

from nodevet.catalogue import KARPENTER
from nodevet.core.text import Text
from nodevet.core.values import Mapping, Scalar, Sequence, Unknown, Value
from nodevet.core.wording import quoted
from nodevet.expand.chart_layout import DEFAULTS
from nodevet.expand.model import Document, Release
from nodevet.expand.releases.charts import Chart, in_repository, local_chart, remote_chart
from nodevet.expand.releases.dotted import Setting
from nodevet.expand.releases.gone import (
    gone_folder,
    is_in_doubt,
    lacks_description,
    refuse_description,
)
from nodevet.expand.releases.layers import Layers
from nodevet.expand.releases.neighbours import Neighbours, data_of
from nodevet.expand.releases.repositories import Origin, flux_origin
from nodevet.expand.targets import Files
from nodevet.read.placeholders import string_node

_QUOTES = "'\""


def flux_releases(files: Files, document: Document, around: Neighbours) -> list[Release]:
    root = document.root
    spec, own_name = root.get("spec"), root.get("metadata", "name")
    namespace, target = root.get("metadata", "namespace").string, spec.get("targetNamespace").string
    name = "-".join(filter(None, (target, own_name.text.value if own_name.text else None)))
    name = spec.get("releaseName").string or name
    layers = Layers(files, own_name)
    layers.is_tentative = is_in_doubt(document, spec) or spec.get("suspend").boolean is True
    template = spec.get("chart", "spec")
    if (reference := spec.get("chartRef")).present:
        source = around.find(reference, namespace, anywhere=True)
        template = source.get("spec") if source else template
    chart, origin = _chart(files, spec, template, around)
    defaults = _defaults(files, template, chart, origin, layers)
    _add_values(layers, spec, around, namespace)
    if chart.folder is None and not layers.is_tentative:
        _refuse_if_gone(files, template, around, name, layers)
    releases = layers.release(name, chart, target or namespace)
    renderers = spec.get("postRenderers") if spec.get("postRenderers").items else None
    is_unproved = origin is not Origin.HERE
    return [
        one._replace(post_renderers=renderers, defaults=defaults, is_unproved=is_unproved)
        for one in releases
    ]


def _refuse_if_gone(
    files: Files, template: Value, around: Neighbours, name: str, layers: Layers
) -> None:
    written, subject = template.get("chart"), f"The release {quoted(name)}"
    if template.get("sourceRef", "kind").string != "GitRepository":
        return
    gone = gone_folder(files, written)
    if gone and (gone.is_of_nodes(name) or layers.has_node_settings):
        if gone.is_missed(_origin(files, template, around)):
            gone.refuse(files, subject, "chart")
    elif (
        lacks_description(files, in_repository(files, written))
        and _origin(files, template, around) is Origin.HERE
    ):
        refuse_description(files, written, subject)


def _origin(files: Files, template: Value, around: Neighbours) -> Origin:
    return flux_origin(files, template.get("sourceRef"), around, template.get("chart"))


def _chart(files: Files, spec: Value, template: Value, around: Neighbours) -> tuple[Chart, Origin]:
    """`template` is the `spec` of the chart, or of what `chartRef` names."""
    reference, written, source = (
        spec.get("chartRef"),
        template.get("chart"),
        template.get("sourceRef"),
    )
    name, version = written.string, template.get("version")
    if url := template.get("url").text:
        pins = template.get("ref")
        name, version = url.value, pins.get("semver" if pins.get("semver").present else "tag")
    elif reference.present and not written.present:
        name, version = reference.get("name").string, reference.get("version")
    elif source.get("kind").string in ("GitRepository", "Bucket"):
        found = local_chart(files, in_repository(files, written), written)
        if found and (origin := _origin(files, template, around)) < Origin.ELSEWHERE:
            return found, origin
        name = name if KARPENTER in (source.get("name").string or "") else None
    return remote_chart(name, version), Origin.ELSEWHERE


def _defaults(
    files: Files, template: Value, chart: Chart, origin: Origin, layers: Layers
) -> Value | None:
    """Return what `valuesFiles` put in place of the chart's own values, if anything."""
    if origin is Origin.PINNED:
        layers.lose_sight()
    older = template.get("valuesFile")
    listed = [older] * older.present + layers.each(template.get("valuesFiles"))
    if [(one.string or "").removeprefix("./") for one in listed] in ([], [DEFAULTS]):
        return None
    optional = template.get("ignoreMissingValuesFiles").boolean is True
    for file in listed:
        path = None if chart.folder is None else in_repository(files, file)
        reference = file if path is None else Scalar(path, file.source, file.start, file.end)
        folder = None if chart.folder is None else ""
        layers.add_file(folder, reference, optional=optional, here=origin is Origin.HERE)
    return None if chart.folder is None or chart.name == KARPENTER else layers.take()


def _add_values(layers: Layers, spec: Value, around: Neighbours, namespace: str | None) -> None:
    """Flux merges the inline values before each `targetPath`, and once more at the end."""
    inline = spec.get("values")
    for reference in layers.each(spec.get("valuesFrom")):
        data, key = data_of(around.find(reference, namespace)), reference.get("valuesKey")
        value = data.get("values.yaml" if key.absent else key.string or "")
        if value is None and data and key.known and reference.get("optional").boolean:
            continue
        if reference.get("targetPath").absent:
            layers.add_text(value or Unknown(reference.source, reference.start, reference.end))
            continue
        before = layers.values
        layers.add(inline)
        for setting in _set(layers, reference, value):
            if _reaches_inline(setting, before, inline):
                inline = setting.over(inline)
    layers.add(inline)


def _set(layers: Layers, reference: Value, value: Value | None) -> list[Setting]:
    path = reference.get("targetPath")
    if value is None or value.text is None:
        return layers.set(path, Unknown(reference.source, reference.start, reference.end))
    text = value.text
    if reference.get("literal").boolean:
        doubled = text.spliced((at, at, "\\") for at, one in enumerate(text.value) if one == "\\")
        return layers.set(path, string_node(doubled), as_string=True, escaped=",{}")
    if any(text.value.startswith(one) and text.value.endswith(one) for one in _QUOTES):
        return layers.set(path, string_node(text.strip(_QUOTES)), as_string=True)
    return layers.set(path, value)


def _reaches_inline(setting: Setting, before: Value, inline: Value) -> bool:
    """Whether it lands in a part of the inline values that the merge took over without a copy.

    Only then does it outlast the last merge.
    """
    for step, following in pairwise(setting.steps):
        if not isinstance(step, Text):
            break
        before, inline = before.get(step.value), inline.get(step.value)
        if isinstance(inline, Sequence):
            return isinstance(following, int) and following < len(inline.items)
        if not (isinstance(before, Mapping) and isinstance(inline, Mapping)):
            return isinstance(inline, Mapping)
    return False
