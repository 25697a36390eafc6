"""Helm releases: `helm_release`, and the modules that wrap it."""

from collections.abc import Iterator

from nodevet.catalogue import KARPENTER, KINDS
from nodevet.core.facts import bundled_json
from nodevet.core.source import Related, SourceFile, Span
from nodevet.core.text import Text
from nodevet.core.values import Scalar, Sequence, Unknown, Value
from nodevet.core.wording import quoted
from nodevet.discover.absence import is_lost
from nodevet.discover.names import CONFIGURATION_SUFFIXES
from nodevet.evaluate.hcl.bodies import repetitions
from nodevet.evaluate.hcl.conversion import as_string
from nodevet.evaluate.hcl.scope import WorkingFolder
from nodevet.evaluate.hcl.values import Blank, is_blank, is_set, outline
from nodevet.expand.model import Release
from nodevet.expand.releases.charts import Chart, local_chart, remote_chart
from nodevet.expand.releases.dotted import listed_setting
from nodevet.expand.releases.layers import Layers
from nodevet.expand.terraform.modules import Inputs, Instance
from nodevet.expand.terraform.sources.calls import ModuleCall
from nodevet.expand.terraform.sources.root import Root

_ADDONS_MODULE = "aws-ia/eks-blueprints-addons"
# In the order in which the provider applies them.
_SETTINGS = ("set", "set_list", "set_sensitive", "set_wo")
_FILE_MAKERS = ("local-exec", "local_file", 'data "external"')
_SECRET_SETTINGS = ("set_sensitive", "set_wo")


def helm_release(instance: Instance, root: Root) -> list[Release]:
    get, at = instance.argument, instance.block.header
    chart = _chart(root, get("chart"), get("version"), get("repository"), instance.scope.files)
    if chart.name is None and chart.folder is None and KARPENTER in instance.block.labels[1]:
        root.unread(at, "the chart of this release is not known")
    is_supposed, lost = instance.is_supposed, _lost_chart(instance, root)
    return _release(root, get, instance.short_name, at, chart, is_supposed=is_supposed, lost=lost)


def _lost_chart(instance: Instance, root: Root) -> tuple[Value, str] | None:
    """Return a reference with its chart's folder, if that is not there and nothing makes it."""
    reference, working, files = instance.argument("chart"), instance.scope.files, root.files
    written = reference.string or ""
    if not written.startswith(("./", "../")) or written.endswith(".tgz"):
        return None
    path = working.resolve(written) if instance.argument("repository").absent else None
    if path is None or reference.text is None or not is_lost(files, path):
        return None
    beside = [
        *files.files_in(working.folder),
        *files.files_in(instance.module.configuration.folder),
    ]
    # Without `path.module`, the path counts from a root, which this folder may not be.
    is_placed = not reference.text.verbatim or files.holding(['provider "helm"'], beside)
    return (reference, path) if is_placed and not files.holding(_FILE_MAKERS, beside) else None


def addon_pools(call: ModuleCall, root: Root) -> Iterator[Release]:
    (switch,) = KINDS["data-addons-module"].fields
    if call.is_on(root, switch) and (root.is_trial or _is_on(call.get(switch))):
        for key, config in repetitions(call.get("karpenter_resources_helm_config")):
            chart = remote_chart("karpenter-resources", _version(config.get))
            yield from _release(root, config.get, key.string or call.name, key.place, chart)


def addon_controller(call: ModuleCall, root: Root) -> Iterator[Release]:
    if not _is_on(call.get("enable_karpenter")):
        return
    config = call.get("karpenter_helm_config" if call.has("karpenter_helm_config") else KARPENTER)
    version = _default_karpenter(call, config) or _version(config.get)
    chart = remote_chart(config.get("chart").string or KARPENTER, version)
    at = config.key.place if config.key else call.at
    for release in _release(root, config.get, KARPENTER, at, chart):
        yield release._replace(partial=True)  # the module adds settings of its own


def _default_karpenter(call: ModuleCall, config: Value) -> Value | None:
    """Return the chart version that AWS's add-ons module installs unless it is given one."""
    if call.address.path != _ADDONS_MODULE:
        return None
    if not all(config.get(name).absent for name in ("chart", "chart_version", "repository")):
        return None
    facts = bundled_json("facts/addons-module.json")
    newest, release = _numbers(facts["newest"]), call.release
    if release is None:
        is_open = call.major in (None, newest[0]) and not {*"?<"} & {*call.source, *call.version}
        default = [*facts["karpenter_since"].values()][-1].rpartition(".")[0]
        # A later release of the module may bring another, so the minor is only our guess.
        return Scalar.of(call.at.becomes(default)) if is_open else None
    listed = facts["karpenter_since"].items()
    reached = [one for since, one in listed if _numbers(since)[: len(release)] <= release]
    return Scalar.of(call.at.becomes(reached[-1])) if reached and release <= newest else None


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def single_chart(call: ModuleCall, root: Root) -> Iterator[Release]:
    if call.get("create_release").boolean is False:
        return
    reference, version = call.get("chart"), call.get("chart_version")
    if not call.has("chart"):
        reference, version = call.get("app").get("chart"), call.get("app").get("version")
    chart = _chart(root, reference, version, call.get("repository"), call.scope.files)
    for release in _release(root, call.get, call.name, call.at, chart):
        yield release._replace(partial=True)


def _is_on(switch: Value) -> bool:
    return switch.tentative if isinstance(switch, Blank) else is_set(switch)


def _version(get: Inputs) -> Value:
    return get("chart_version") if get("chart_version").present else get("version")


def _chart(
    root: Root, reference: Value, version: Value, repository: Value, working: WorkingFolder
) -> Chart:
    written = reference.text.value if reference.text else None
    if written and "://" not in written:
        place = repository.text.value if repository.text and not is_blank(repository) else "."
        folder = working.resolve(written if written.startswith("/") else f"{place}/{written}")
        if found := local_chart(root.files, folder, reference):
            return found
    chart = remote_chart(written, version)
    return chart if WorkingFolder.is_known(chart.name or "") else Chart(version)


def _release(
    root: Root,
    get: Inputs,
    name: str,
    at: Text,
    chart: Chart,
    *,
    is_supposed: bool = True,
    lost: tuple[Value, str] | None = None,
) -> list[Release]:
    """A module that wraps the resource `is_supposed` to pass its inputs on as they are."""
    is_named = KARPENTER in f"{name} {chart.name}" or (lost and root.files.led_to_nodes(lost[1]))
    if chart.name != KARPENTER and chart.folder is None and not is_named:
        written = "".join(outline(get(field)) for field in ("values", *_SETTINGS))
        if not any(key in written for key in KINDS["node-settings"].match):
            return []
    layers = Layers(root.files, Scalar.of(at))
    layers.is_tentative = is_supposed or root.is_trial
    if lost:
        layers.refuse_lost(lost[0].span, f"the chart {quoted(lost[0].string)}", lost[1])
    values = get("values")
    listed = [values] if values.text and not values.absent else layers.each(values)
    for layer in listed:
        layers.add_text(layer)
    for field in _SETTINGS:
        for setting in layers.each(get(field)):
            _set(layers, setting, field)
    releases = layers.release(get("name").string or name, chart, get("namespace").string)
    if not releases:
        return []
    texts = [layer.text for layer in listed if layer.text]
    root.claim(texts)
    files = sorted({path for text in texts for path in text.paths})
    shaped_by = tuple(
        Related(Span(SourceFile(path, ""), 0, 0), "values of the release")
        for path in files
        if not path.endswith(CONFIGURATION_SUFFIXES)
    )
    return [release._replace(shaped_by=shaped_by) for release in releases]


def _set(layers: Layers, setting: Value, field: str) -> None:
    value = setting.get("value")
    if field in _SECRET_SETTINGS:
        value = Unknown(value.source, value.start, value.end)
    elif isinstance(value, Scalar) and not value.absent:
        value = as_string(value)
    elif isinstance(value, Sequence):
        value = listed_setting(value)
    kind = setting.get("type")
    if kind.string == "literal" or kind.unknown:  # the provider reads a literal as YAML
        value = Unknown(value.source, value.start, value.end)
    layers.set(setting.get("name"), value, as_string=kind.string == "string")
