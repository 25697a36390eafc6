"""Argo CD Applications that install a chart."""

from functools import partial

from nodevet.catalogue import KARPENTER
from nodevet.core.text import Text
from nodevet.core.values import Scalar, Unknown, Value
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.expand.model import Document, Release
from nodevet.expand.releases.argo_sources import Source, Tool, listed_sources, sources_of
from nodevet.expand.releases.charts import Chart, local_chart, remote_chart
from nodevet.expand.releases.gone import gone_folder
from nodevet.expand.releases.layers import Layers
from nodevet.expand.releases.repositories import Origin, argo_origin, referenced_by
from nodevet.expand.targets import Files


def argo_releases(files: Files, application: Document) -> list[Release]:
    root, releases = application.root, []
    own_name = root.get("metadata", "name")
    for source in (one for one in sources_of(files, root) if one.tool is Tool.HELM):
        fields, helm = source.fields, source.fields.get("helm")
        name = (helm.get("releaseName").text or own_name.text or own_name.hole[:0]).value
        namespace = (
            helm.get("namespace").string or root.get("spec", "destination", "namespace").string
        )
        chart = _chart(files, source)
        fill = partial(_add_values, files, application, source, chart)
        for layers in Layers.for_each_match(files, own_name, chart, fill):
            gone = source.folder is None and gone_folder(files, fields.get("path"))
            is_certain = not layers.is_tentative and fields.get("chart").absent
            is_of_nodes = gone and (gone.is_of_nodes(name) or layers.has_node_settings)
            if gone and is_of_nodes and is_certain and argo_origin(files, fields) is Origin.HERE:
                gone.refuse(files, f"The Application {quoted(name)}", "chart")
            releases += layers.release(name, chart, namespace)
    return releases


def _chart(files: Files, source: Source) -> Chart:
    fields = source.fields
    version, path, url = fields.get("targetRevision"), fields.get("path"), fields.get("repoURL")
    if fields.get("chart").present:
        return remote_chart(fields.get("chart").string, version)
    if (url.string or "").startswith("oci://"):
        return remote_chart(url.string, version)
    found = local_chart(files, source.folder, path)
    if found and argo_origin(files, fields) < Origin.ELSEWHERE:
        return found
    is_upstream = f"aws/{KARPENTER}" in (url.string or "")
    return remote_chart(path.string if is_upstream else None, version)


def _add_values(
    files: Files, application: Document, source: Source, chart: Chart, layers: Layers
) -> None:
    fields = source.fields
    helm, plugin = fields.get("helm"), fields.get("plugin")
    layers.is_tentative = application.conditional or fields.open
    origin = Origin.ELSEWHERE if chart.folder is None else argo_origin(files, fields)
    if origin is Origin.PINNED:
        layers.lose_sight()
    if plugin.present:
        reason = "what the Argo CD plugin passes to the chart is out of sight"
        layers.note_missing(plugin.key or plugin, reason)
    for path in source.overrides if chart.folder is not None else ():
        if file := files.read(path):
            layers.note_file(file)
    _add_files(files, application.root, helm, (chart.folder, origin), layers)
    # Argo CD ignores `values` when there is a `valuesObject`.
    if helm.get("valuesObject").present:
        layers.add(helm.get("valuesObject"))
    else:
        layers.add_text(helm.get("values"))
    _add_parameters(helm, layers)


def _add_files(
    files: Files, root: Value, helm: Value, home: tuple[str | None, Origin], layers: Layers
) -> None:
    """A file counts once: where it is first named, or else where a glob first matches it."""
    entries: list[tuple[str | None, Value, Origin, bool]] = []
    for file in layers.each(helm.get("valueFiles")):
        (folder, origin), reference = home, file
        if named := referenced_by(file, listed_sources(root)):
            reference = named[1]
            origin = argo_origin(files, named[0])
            folder = None if origin is Origin.ELSEWHERE else _root_for(files, reference, origin)
        entries += (
            (folder, one, origin, one is reference) for one in layers.matching(folder, reference)
        )
    taken = {layers.path_of(folder, one) for folder, one, _, is_named in entries if is_named}
    seen, optional = set(), helm.get("ignoreMissingValueFiles").boolean is not False
    optional = optional and helm.get("ignoreMissingValueFiles").present
    for folder, one, origin, is_named in entries:
        path = layers.path_of(folder, one)
        if path is None or not (path in seen or (path in taken and not is_named)):
            seen.add(path)
            layers.add_file(folder, one, optional=optional, here=origin is Origin.HERE)
            if origin is Origin.PINNED:
                layers.lose_sight()


def _root_for(files: Files, reference: Value, origin: Origin) -> str | None:
    """Return the root of the repository that `$values/` stands for, if that may be this one."""
    written = reference.string or ""
    for root in reversed([*names.folders_above(reference.span.path)]):
        if files.find(root, written.lstrip("/")) is not None:
            return root
    is_computed = reference.unknown or any(mark in written for mark in "*?[")
    return "" if origin is Origin.HERE or is_computed else None


def _add_parameters(helm: Value, layers: Layers) -> None:
    """Helm applies every `--set` before any `--set-string`."""
    parameters = layers.each(helm.get("parameters"))
    for parameter in sorted(parameters, key=lambda one: one.get("forceString").boolean is True):
        value = parameter.get("value")
        if value.absent:
            value = Scalar.of(Text.at("", parameter.span))
        written = value.text.value if value.text else ""
        is_list = written.startswith("{") and written.endswith("}")
        as_string = parameter.get("forceString").boolean is True
        layers.set(
            parameter.get("name"), value, as_string=as_string, escaped="" if is_list else ","
        )
    for parameter in layers.each(helm.get("fileParameters")):
        layers.set(parameter.get("name"), Unknown(parameter.source, parameter.start, parameter.end))
