"""The charts that a kustomization inflates with `helmCharts`."""

import posixpath

from nodevet.core.values import Value
from nodevet.core.wording import quoted
from nodevet.discover.absence import is_lost
from nodevet.expand.model import Release
from nodevet.expand.releases.charts import local_chart, remote_chart
from nodevet.expand.releases.layers import Layers
from nodevet.expand.targets import Files


def inflated_release(
    files: Files, kustomization: Value, entry: Value, folder: str
) -> list[Release]:
    home, name = kustomization.get("helmGlobals", "chartHome").string or "charts", entry.get("name")
    path = name.string and files.resolve(folder, posixpath.join(home, name.string))
    chart = local_chart(files, path, name) or remote_chart(name.string, entry.get("version"))
    layers = Layers(files, name)
    if path and entry.get("repo").absent and files.led_to_nodes(path) and is_lost(files, path):
        layers.refuse_lost(name.span, f"the chart {quoted(path)}", path)
    _add_values(layers, entry, folder, home)
    release_name = entry.get("releaseName").string or "release-name"
    return layers.release(release_name, chart, entry.get("namespace").string)


def _add_values(layers: Layers, entry: Value, folder: str, home: str) -> None:
    def add_file(file: Value) -> None:
        # Kustomize unpacks remote charts into their home, with any values files that they have.
        is_pulled = posixpath.normpath(file.string or "").startswith(
            (f"{posixpath.normpath(home)}/", "/")
        )
        layers.add_file(folder, file, here=not is_pulled)

    file, inline, how = entry.get("valuesFile"), entry.get("valuesInline"), entry.get("valuesMerge")
    if how.string == "merge":
        layers.add(inline)
    if file.present and not (how.string == "replace" and inline.present):
        add_file(file)
    if how.string != "merge":
        layers.add(inline)
    for more in layers.each(entry.get("additionalValuesFiles")):
        add_file(more)
