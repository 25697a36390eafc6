"""Argo CD Applications that install a chart."""

from functools import partial

from nodevet.catalogue import KARPENTER
from nodevet.core.records import NamedTuple
from nodevet.core.text import Text
from nodevet.core.values import Scalar, Unknown, Value
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.expand.model import Document, Doubt, Maker, Release
from nodevet.expand.releases.argo_sources import Source, Tool, listed_sources, sources_of
from nodevet.expand.releases.charts import Chart, local_chart, remote_chart
from nodevet.expand.releases.claims import as_written, referenced_by
from nodevet.expand.releases.gone import (
    gone_folder,
    is_in_doubt,
    lacks_description,
    refuse_description,
    was_here,
)
from nodevet.expand.releases.layers import Layers
from nodevet.expand.releases.repositories import FOREIGN, Origin, argo_origin
from nodevet.expand.targets import Files


class _ValuesFile(NamedTuple):
    reference: Value
    folder: str | None  # from which it counts
    origin: Origin
    is_named: bool  # else a glob matches it


def argo_releases(files: Files, application: Document) -> list[Release]:
    root, releases = application.root, list[Release]()
    own_name = root.get("metadata", "name")
    for source in sources_of(files, root):
        if source.tool is not Tool.HELM:
            # No target follows the folders of Applications that a chart or Terraform makes.
            if application.made_by in (Maker.HELM, Maker.TERRAFORM):
                _refuse_if_gone(files, application, source, None)
            continue
        helm, chart = source.fields.get("helm"), _chart(files, source)
        name = as_written(helm.get("releaseName")) or as_written(own_name)
        places = (helm.get("namespace"), root.get("spec", "destination", "namespace"))
        fill = partial(_add_values, files, application, source, chart)
        for layers in Layers.for_each_match(files, own_name, chart, fill):
            _refuse_if_gone(files, application, source, layers)
            made = layers.release(name, chart, places[0].string or places[1].string)
            releases += (_weighed(files, one, source.fields) for one in made)
    return releases


def _weighed(files: Files, release: Release, source: Value) -> Release:
    if release.local_chart is None or source.get("repoURL").absent:
        return release
    origin = argo_origin(files, source)
    doubts = (Doubt(FOREIGN, (release.values,)),) if origin is Origin.UNSURE else ()
    return release._replace(is_unproved=origin is not Origin.HERE, doubts=doubts)


def _refuse_if_gone(
    files: Files, application: Document, source: Source, layers: Layers | None
) -> None:
    fields, name = source.fields, as_written(application.root.get("metadata", "name"))
    if fields.get("chart").present or is_in_doubt(application, fields):
        return
    if (
        layers
        and lacks_description(files, source.folder)
        and argo_origin(files, fields) is Origin.HERE
    ):
        refuse_description(files, fields.get("path"), f"The Application {quoted(name)}")
    gone = gone_folder(files, fields.get("path")) if source.folder is None else None
    if gone is None:
        return
    if application.made_by in (Maker.HELM, Maker.TERRAFORM):  # only such words get it rendered
        is_of_nodes = gone.led_to_nodes or KARPENTER in f"{gone.path} {name}"
        gone = gone._replace(successor=None)
    else:
        is_of_nodes = gone.is_of_nodes(name)
    is_of_nodes |= bool(layers and layers.has_node_settings)
    if is_of_nodes and gone.is_missed(argo_origin(files, fields)):
        gone.refuse(files, f"The Application {quoted(name)}", "chart" if layers else "path")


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
    layers.is_tentative = is_in_doubt(application, fields)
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
    entries: list[_ValuesFile] = []
    for file in layers.each(helm.get("valueFiles")):
        (folder, origin), reference = home, file
        if named := referenced_by(file, listed_sources(root)):
            reference, origin = named[1], argo_origin(files, named[0])
            origin = Origin.HERE if was_here(files, reference) else origin
            folder = None if origin is Origin.ELSEWHERE else _root_for(files, reference, origin)
        matches = layers.matching(folder, reference)
        entries += (_ValuesFile(one, folder, origin, one is reference) for one in matches)
    named_paths = {layers.path_of(one.folder, one.reference) for one in entries if one.is_named}
    ignoring, seen = helm.get("ignoreMissingValueFiles"), set()
    optional = ignoring.boolean or ignoring.unknown
    for reference, folder, origin, is_named in entries:
        path = layers.path_of(folder, reference)
        if path is None or (path not in seen and (is_named or path not in named_paths)):
            seen.add(path)
            layers.add_file(folder, reference, optional=optional, here=origin is Origin.HERE)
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
