"""Which charts are charts of nodes, and so must not fail in silence."""

from nodevet.catalogue import KARPENTER
from nodevet.core.source import SourceFile
from nodevet.core.values import Mapping
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.discover.absence import is_lost
from nodevet.expand.chart_layout import (
    DESCRIPTION,
    REQUIREMENTS,
    holds_node_object,
)
from nodevet.expand.helm.charts import (
    Chart,
    Dependency,
    values_file,
)
from nodevet.expand.helm.documents import Collector
from nodevet.expand.helm.rendering import Renderer
from nodevet.expand.manifests import is_evidently_ours, report_failures_of_values
from nodevet.expand.model import Document, Release
from nodevet.expand.targets import Files, Use


def is_karpenter(dependency: Dependency) -> bool:
    chart = dependency.chart
    return chart.is_karpenter if chart else dependency.name == KARPENTER


def bears_on_nodes(dependency: Dependency) -> bool:
    return is_karpenter(dependency) or bool(dependency.chart and is_of_nodes(dependency.chart))


def is_of_nodes(chart: Chart) -> bool:
    return any(
        any(map(is_karpenter, one.dependencies))
        or any(map(holds_node_object, one.templates.values()))
        for one in chart.family
    )


def account(
    files: Files,
    renderer: Renderer,
    collector: Collector,
    documents: list[Document],
    releases: list[Release],
    *,
    forced: bool,
) -> None:
    """Faults are errors in a chart of nodes. Any other chart may fail."""
    user = renderer.user
    makes_controller = any(release.chart == KARPENTER for release in releases)
    is_ours = (
        makes_controller
        or any(one.configures_nodes for one in documents)
        or is_of_nodes(user.chart)
    )
    _refuse_lost_subcharts(files, user.chart)
    defaults = filter(None, (one.defaults_file for one in user.chart.family))
    for file in (*defaults, *user.values_files):
        _check_values(files, user.chart, file, is_ours=is_ours)
    pins = (
        one
        for one in releases
        if one.chart == KARPENTER and names.name_of(one.span.path) in (DESCRIPTION, REQUIREMENTS)
    )
    files.use((pin.span.path for pin in pins), Use.RENDERED)
    if not (forced or renderer.is_settled):
        files.use([user.chart.span.path], Use.UNSETTLED)
    # If every release is in sight, what none of them switches on stops nothing.
    if is_ours and not (forced and Use.UNSETTLED not in files.earlier_uses(user.chart.span.path)):
        collector.judge(forced=forced)
    else:
        collector.list_skips(collector.dormant_faults() if is_ours else ())


def _refuse_lost_subcharts(files: Files, top: Chart) -> None:
    for chart, dependency in ((a, b) for a in top.family for b in a.dependencies if not b.chart):
        repository = dependency.declared.get("repository")
        written = (repository.string or "").removeprefix("file://") or f"charts/{dependency.name}"
        folder = None if "://" in written else files.resolve(chart.folder, written)
        if folder and files.led_to_nodes(folder) and is_lost(files, folder):
            span = (repository if repository.string else dependency.declared.get("name")).span
            cause = f"the subchart's folder {quoted(folder)} does not exist"
            remedy = "Correct the path, or restore the folder."
            files.diagnostics.refuse(span, f"The chart {quoted(top.name)}", cause, remedy)


def _check_values(files: Files, chart: Chart, file: SourceFile, *, is_ours: bool) -> None:
    _, stream, misfit = values_file(files, file)
    if not (stream.failures or misfit):
        return
    if not (is_ours or is_evidently_ours(file.content.encode(errors="replace"))):
        files.diagnostics.skip(file.path, "these values cannot be read")
    elif stream.failures or misfit is None:
        report_failures_of_values(stream, files.diagnostics)
    elif misfit.unknown or isinstance(misfit, Mapping):
        files.diagnostics.skip(file.path, "these values are not a map")
    else:
        subject, remedy = f"The chart {quoted(chart.name)}", "Write them as `key: value`."
        files.diagnostics.refuse(misfit.span, subject, "these values are not a map", remedy)
