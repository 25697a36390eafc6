"""The releases of a helmfile."""

from collections.abc import Iterable, Iterator
from functools import partial

from nodevet.core.trees import with_leaves
from nodevet.core.values import Mapping, Scalar, Sequence, Unknown, Value
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.discover.absence import is_lost
from nodevet.expand.model import Release
from nodevet.expand.releases.charts import local_chart, remote_chart
from nodevet.expand.releases.dotted import listed_setting
from nodevet.expand.releases.environments import Environment, environments_of, parts_of
from nodevet.expand.releases.layers import Layers
from nodevet.expand.releases.patterns import filled
from nodevet.expand.targets import Files
from nodevet.read.yaml import YamlStream

_MOST_TEMPLATES = 4  # that inherit from each other
_ESCAPED = ",{}"
_SWITCHES = ("condition", "installedTemplate")
_UNSEEN = ("secrets", "jsonPatches", "strategicMergePatches", "transformers", "postRenderer")


def helmfile_releases(files: Files, path: str) -> list[Release]:
    stream = files.stream(path)
    if stream is None:
        return []
    environments = environments_of(files, path, stream.documents)
    if not environments:
        return list(_releases(files, path, stream, None))
    # Beside others, `default` is often declared only because helmfile asks for it.
    idle = "default" if len(environments) > 1 else None
    return [
        release._replace(
            variant=", ".join(filter(None, (one.name, release.variant))),
            tentative=release.tentative or one.name == idle,
        )
        for one in environments
        for release in _releases(files, path, one.rendered(path) or stream, one)
    ]


def _releases(
    files: Files, path: str, stream: YamlStream, environment: Environment | None
) -> Iterator[Release]:
    for problem in stream.failures if stream.failures and files.leads_to_nodes(path) else ():
        files.diagnostics.skip(path, f"line {problem.span.line} does not parse ({problem.cause})")
    folder = names.folder_of(path)
    parts = parts_of(files, folder, stream.documents)
    # A hook may make a chart or a values file, and a base that is out of sight may have one.
    is_whole = not stream.conditional and all(
        one.get("hooks").absent and not one.open for one in parts
    )
    for root in stream.documents:
        for entry in root.get("releases").items:
            whole = _inherited(entry, parts, _last(parts, "defaultInherit"))
            if whole.get("missingFileHandler").absent and isinstance(whole, Mapping):
                handler = {"missingFileHandler": _last(parts, "missingFileHandler")}
                whole = whole.with_entries(whole.entries | handler)
            yield from _release(files, whole, folder, environment, is_whole=is_whole)


def _last(parts: list[Value], *path: str) -> Value:
    found = [one.get(*path) for one in parts]
    return next((one for one in reversed(found) if not one.absent), found[0])


def _inherited(entry: Value, parts: list[Value], usual: Value, depth: int = 0) -> Value:
    """Lists are joined, a template's first. Of other fields, the first that is set counts."""
    own = {one.get("template").string: one for one in entry.get("inherit").items}
    defaults = [one.string for one in usual.items or [usual] if one.string and depth == 0]
    entries: dict[str, Value] = {}
    if not isinstance(entry, Mapping) or not (own or defaults):
        return entry
    is_open = depth >= _MOST_TEMPLATES
    for name in [*(one for one in defaults if one not in own), *own] * (not is_open):
        template = _inherited(_last(parts, "templates", name or ""), parts, usual, depth + 1)
        is_open = is_open or not isinstance(template, Mapping) or template.open
        left_out = {one.string for one in own[name].get("except").items} if name in own else ()
        _join(entries, (pair for pair in template.pairs() if pair[0] not in left_out))
    _join(entries, entry.pairs())
    return entry.with_entries(entries, open=is_open)


def _join(entries: dict[str, Value], more: Iterable[tuple[str, Value]]) -> None:
    for name, value in more:
        old = entries.setdefault(name, value)
        if isinstance(old, Sequence) and old is not value:
            entries[name] = old.with_items(
                [*old.items, *value.items], open=value.unknown or value.open
            )


def _release(
    files: Files, entry: Value, folder: str, environment: Environment | None, *, is_whole: bool
) -> Iterator[Release]:
    written, name = entry.get("chart"), entry.get("name")
    if entry.get("installed").boolean is False or not written.present:
        return
    path = written.string and files.resolve(folder, written.string)
    chart = local_chart(files, path, written)
    chart = chart or remote_chart(written.string, entry.get("version"))
    is_on = entry.get("installed").known and all(entry.get(one).absent for one in _SWITCHES)
    is_certain = is_whole and is_on and entry.get("hooks").absent
    fill = partial(_add_values, entry, folder, environment, is_certain)
    namespace, shown = entry.get("namespace").string, name.text.value if name.text else ""
    for layers in Layers.for_each_match(files, name, chart, fill):
        is_path = (written.string or "").startswith(("./", "../")) and _is_written_out(written)
        if path and is_path and is_lost(files, path):
            layers.refuse_lost(written.span, f"the chart {quoted(written.string)}", path)
        yield from layers.release(shown, chart, namespace)


def _is_written_out(path: Value) -> bool:
    """An environment need not have the files of a release that is never installed there."""
    return path.text is not None and path.text.verbatim


def _add_values(
    entry: Value, folder: str, environment: Environment | None, is_certain: bool, layers: Layers
) -> None:
    layers.is_tentative = not is_certain
    known = {f"Release.{key.title()}": one.string for key, one in entry.pairs() if one.string}
    if environment:
        known["Environment.Name"] = environment.name
        layers.read = partial(environment.values_in, release=entry)
        for file in environment.files:
            layers.note_file(file)
    handler, prefix = entry.get("missingFileHandler"), entry.get("valuesPathPrefix").string or ""
    optional = handler.string in ("Warn", "Info", "Debug")
    for layer in layers.each(entry.get("valuesTemplate")) + layers.each(entry.get("values")):
        if isinstance(layer, Mapping):
            layers.add(layer)
            continue
        name = layer.text and layer.text.becomes(prefix + filled(layer.text.value, known))
        if name and name.value.startswith("/"):
            layers.add_file(None, layer)
            continue
        here = handler.known and layer.known and _is_written_out(layer)
        for one in layers.matching(folder, Scalar.of(name) if name else layer):
            layers.add_file(folder, one, optional=optional, here=here)
    if any(entry.get(one).present for one in _UNSEEN):
        layers.lose_sight()
    for field in ("setTemplate", "set", "setString"):
        for setting in layers.each(entry.get(field)):
            _set(layers, setting, as_string=field == "setString")
    layers.add(with_leaves(layers.take(), _looked_up))
    for unseen in environment.unseen if environment else ():
        layers.note_missing(unseen, f"line {unseen.span.line}: these values cannot be read")


def _set(layers: Layers, setting: Value, *, as_string: bool) -> None:
    """helmfile escapes commas and braces, and passes no empty value."""
    value, listed = setting.get("value"), setting.get("values")
    if isinstance(listed, Sequence) and listed.items and not value.plain():
        value = listed_setting(listed, as_string=as_string, escaped=_ESCAPED)
    elif value.absent or value.string == "":
        if setting.get("file").absent and listed.known:
            return
        value = Unknown(setting.source, setting.start, setting.end)
    layers.set(setting.get("name"), value, as_string=as_string, escaped=_ESCAPED)


def _looked_up(leaf: Value) -> Value:
    """helmfile fetches what `ref+vault://…` and the like name."""
    is_reference = "ref+" in (leaf.string or "") and "://" in (leaf.string or "")
    return Unknown(leaf.source, leaf.start, leaf.end) if is_reference else leaf
