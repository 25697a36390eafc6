"""The releases of a helmfile."""

from collections.abc import Iterator
from functools import partial

from nodevet.core.trees import merged
from nodevet.core.values import Mapping, Scalar, Unknown, Value
from nodevet.discover import names
from nodevet.expand.model import Release
from nodevet.expand.releases.charts import local_chart, remote_chart
from nodevet.expand.releases.environments import Environment, environments_of
from nodevet.expand.releases.layers import Layers
from nodevet.expand.releases.patterns import filled
from nodevet.expand.targets import Files
from nodevet.read.yaml import YamlStream


def helmfile_releases(files: Files, path: str) -> list[Release]:
    stream = files.stream(path)
    if stream is None:
        return []
    environments = environments_of(files, path, stream.documents)
    if not environments:
        return list(_releases(files, path, stream, None))
    return [
        release._replace(variant=", ".join(filter(None, (one.name, release.variant))))
        for one in environments
        for release in _releases(files, path, one.rendered(path) or stream, one)
    ]


def _releases(
    files: Files, path: str, stream: YamlStream, environment: Environment | None
) -> Iterator[Release]:
    for problem in stream.failures if stream.failures and files.leads_to_nodes(path) else ():
        files.diagnostics.skip(path, f"line {problem.span.line} does not parse ({problem.cause})")
    for root in stream.documents:
        for entry in root.get("releases").items:
            yield from _release(files, _inherited(entry, root), names.folder_of(path), environment)


def _inherited(entry: Value, root: Value) -> Value:
    for parent in entry.get("inherit").items:
        template = root.get("templates", parent.get("template").string or "")
        if isinstance(template, Mapping):
            left_out = {name.string for name in parent.get("except").items}
            kept = {name: value for name, value in template.pairs() if name not in left_out}
            entry = merged(template.with_entries(kept), entry)
    return entry


def _release(
    files: Files, entry: Value, folder: str, environment: Environment | None
) -> Iterator[Release]:
    written, name = entry.get("chart"), entry.get("name")
    if entry.get("installed").boolean is False or not written.present:
        return
    path = written.string and files.resolve(folder, written.string)
    chart = local_chart(files, path, written)
    chart = chart or remote_chart(written.string, entry.get("version"))
    fill = partial(_add_values, entry, folder, environment)
    namespace = entry.get("namespace").string
    for layers in Layers.for_each_match(files, name, chart, fill):
        yield from layers.release(name.text.value if name.text else "", chart, namespace)


def _add_values(entry: Value, folder: str, environment: Environment | None, layers: Layers) -> None:
    known = {f"Release.{key.title()}": one.string for key, one in entry.pairs() if one.string}
    if environment:
        known["Environment.Name"] = environment.name
        layers.read = partial(environment.values_in, release=entry)
        for file in environment.files:
            layers.note_file(file)
    optional = entry.get("missingFileHandler").string in ("Warn", "Info", "Debug")
    for layer in layers.each(entry.get("valuesTemplate")) + layers.each(entry.get("values")):
        if isinstance(layer, Mapping):
            layers.add(layer)
        else:
            name = layer.text and layer.text.becomes(filled(layer.text.value, known))
            layers.add_file(folder, Scalar.of(name) if name else layer, optional=optional)
    if entry.get("secrets").present:
        layers.lose_sight()
    for field in ("setTemplate", "set", "setString"):
        for setting in layers.each(entry.get(field)):
            layers.set(setting.get("name"), _value_of(setting), as_string=field == "setString")
    for unseen in environment.unseen if environment else ():
        layers.note_missing(unseen, f"line {unseen.span.line}: these values cannot be read")


def _value_of(setting: Value) -> Value:
    given = (setting.get(field) for field in ("value", "values") if setting.get(field).present)
    return next(given, Unknown(setting.source, setting.start, setting.end))
