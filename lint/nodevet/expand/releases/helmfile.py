"""The releases of a helmfile."""

from __future__ import annotations

from nodevet.core.trees import merged
from nodevet.core.values import Mapping, Node, Unknown
from nodevet.discover import names
from nodevet.discover.project import Project
from nodevet.expand.context import Expansion
from nodevet.expand.model import Release
from nodevet.expand.releases.charts import local_chart, remote_chart
from nodevet.expand.releases.layers import Layers


def helmfiles(project: Project) -> list[str]:
    yaml = (path for path in project.paths if "helmfile" in path and names.may_hold_yaml(path))
    return project.mentioning("releases:", yaml)


def helmfile_releases(expansion: Expansion, path: str) -> list[Release]:
    stream = expansion.manifests.stream(path)
    if stream is None:
        return []
    for problem in stream.failures:
        expansion.journal.skip(path, f"line {problem.span.line} does not parse ({problem.cause})")
    return [
        release
        for root in stream.documents
        for entry in root.get("releases").items
        for release in _release(expansion, _inherited(entry, root), names.folder_of(path))
    ]


def _inherited(entry: Node, root: Node) -> Node:
    for parent in entry.get("inherit").items:
        template = root.get("templates", parent.get("template").string or "")
        if isinstance(template, Mapping):
            left_out = {name.string for name in parent.get("except").items}
            kept = {name: value for name, value in template.pairs() if name not in left_out}
            entry = merged(template.with_entries(kept), entry)
    return entry


def _release(expansion: Expansion, entry: Node, folder: str) -> list[Release]:
    written, name = entry.get("chart"), entry.get("name")
    if entry.get("installed").boolean is False or not written.present:
        return []
    path = written.string and expansion.project.resolve(folder, written.string)
    chart = local_chart(expansion, path, written)
    layers = Layers(expansion, name)
    for layer in layers.each(entry.get("valuesTemplate")) + layers.each(entry.get("values")):
        if isinstance(layer, Mapping):
            layers.add(layer)
        else:
            layers.add_file(folder, layer)
    layers.partial |= entry.get("secrets").present
    for field in ("setTemplate", "set", "setString"):
        for setting in layers.each(entry.get(field)):
            layers.set(setting.get("name"), _value_of(setting), as_string=field == "setString")
    return layers.release(
        name.text.value if name.text else "",
        chart or remote_chart(written.string, entry.get("version")),
        entry.get("namespace").string,
    )


def _value_of(setting: Node) -> Node:
    given = (setting.get(field) for field in ("value", "values") if setting.get(field).present)
    return next(given, Unknown(setting.source, setting.start, setting.end))
