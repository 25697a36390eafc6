"""Values files that no visible release uses: Karpenter's own, and those with pools or classes."""

import posixpath

from nodevet.catalogue import KARPENTER
from nodevet.core.values import Absent, Value
from nodevet.discover import names
from nodevet.expand.chart_layout import DEFAULTS, DESCRIPTION, belongs_to_chart, is_chart
from nodevet.expand.model import Release
from nodevet.expand.releases.unseen import specs_in
from nodevet.expand.targets import Files
from nodevet.read.yaml import YamlStream


def bare_releases(files: Files, path: str) -> list[Release]:
    is_free = not (files.earlier_uses(path) or belongs_to_chart(files, path))
    stream = files.stream(path) if is_free else None
    if stream is None or any(one.kind or one.group for one in files.documents(path)[:1]):
        return []
    return [*_of_pools(files, path, stream), *_of_controller(files, path, stream)]


def _of_pools(files: Files, path: str, stream: YamlStream) -> list[Release]:
    """A pipeline may give a file that is named as values to a chart that is not in the project."""
    root = stream.first
    if not any(len(fields) > 1 for _, fields in specs_in(root, path, set())):
        return []
    is_in_chart = any(is_chart(files, folder) for folder in names.folders_above(path))
    if "values" in path.lower() and not (is_in_chart or stream.conditional):
        nowhere = Absent(root.source, root.start, root.start)
        return [Release(names.name_of(path).partition(".")[0], root.span, root, nowhere)]
    reason = "it holds the settings of pools or classes, but no chart is seen to read it"
    files.diagnostics.skip(path, f"{reason}; if one does, name it with `--values`")
    return []


def _of_controller(files: Files, path: str, stream: YamlStream) -> list[Release]:
    description = files.stream(posixpath.join(names.folder_of(path), DESCRIPTION))
    values = stream.first.get(KARPENTER)
    if _cluster_name(values) is None:
        is_chart_default = description is not None and names.name_of(path) == DEFAULTS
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
            partial=cluster.string == ""
            or stream.conditional
            or _may_be_layer(files, path, values),
        )
    ]


def _may_be_layer(files: Files, path: str, values: Value) -> bool:
    """Whether the project has other values of Karpenter that this file may be laid over."""
    folder = names.folder_of(path)
    if values.key and _has_wrapper(files):
        return True
    near = {*files.files_in(folder), *files.files_in(names.folder_of(folder))} - {path}
    for other in files.holding(["settings"], sorted(filter(names.may_hold_yaml, near))):
        stream = files.stream(other) if values.key or KARPENTER in other.lower() else None
        shared = stream and (stream.first.get(KARPENTER) if values.key else stream.first)
        if shared and shared.get("settings").present and _cluster_name(shared) is None:
            return True
    return False


def _has_wrapper(files: Files) -> bool:
    charts = map(files.stream, files.holding([KARPENTER], files.named(DESCRIPTION)))
    return any(chart and _dependency_version(chart.first) for chart in charts)


def _cluster_name(values: Value) -> Value | None:
    settings = values.get("settings")
    places = (settings.get("clusterName"), settings.get("aws", "clusterName"))
    return next((place for place in places if place.present), None)


def _dependency_version(description: Value) -> Value | None:
    wanted = (d for d in description.get("dependencies").items if d.get("name").string == KARPENTER)
    return next((dependency.get("version") for dependency in wanted), None)
