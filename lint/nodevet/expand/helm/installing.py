"""Installs each chart as its users do, and by itself only if it has none."""

import re
from collections.abc import Collection, Iterator, Sequence
from copy import copy
from functools import reduce
from itertools import chain

from nodevet.catalogue import KARPENTER, KINDS, NODES
from nodevet.core.limits import UnreadableError
from nodevet.core.source import Related, SourceFile, Span
from nodevet.core.text import Text
from nodevet.core.trees import merged
from nodevet.core.values import Mapping, Value
from nodevet.core.wording import quoted
from nodevet.expand.chart_layout import (
    DESCRIPTION,
    holds_node_object,
    is_values_name,
    within,
)
from nodevet.expand.helm.accounting import account, bears_on_nodes, is_karpenter, is_of_nodes
from nodevet.expand.helm.charts import (
    Chart,
    Installation,
    chart_at,
    subcharts_in,
    values_file,
)
from nodevet.expand.helm.documents import Collector
from nodevet.expand.helm.outlines import outline
from nodevet.expand.helm.rendering import Renderer
from nodevet.expand.helm.wrappers import dependency_releases, naming
from nodevet.expand.model import Expansion, Release, TargetKind
from nodevet.expand.releases.neighbours import Neighbours
from nodevet.expand.releases.objects import releases_in
from nodevet.expand.targets import Files, Use
from nodevet.read.yaml import read_yaml

_TOP_KEY = re.compile(r"^([\w-]+):", re.MULTILINE)
_MOST_LEVELS = 4  # of charts that install charts


def by_release(
    folder: str, release: Release, parent: Expansion, files: Files
) -> Iterator[Expansion]:
    chart = chart_at(files, folder)
    above = [one for one in parent.lineage if one.kind is TargetKind.CHART]
    if chart is None or any(one.chart == folder and one.span == release.span for one in above):
        return  # an application may manage itself
    if len(above) >= _MOST_LEVELS:
        reason = f"charts install {quoted(chart.name)} too deeply (the limit)"
        files.diagnostics.skip(release.span.path, reason)
        return
    name = f"{parent.name}:{release.name or chart.name}".removeprefix(".:")
    name += f" ({release.variant})" if release.variant else ""
    if isinstance(release.defaults, Mapping):
        chart = copy(chart)
        chart.defaults = release.defaults
    user = Installation(chart, name, release.span, release.values, release.shaped_by)
    made = list(_install(files, user._replace(release=release, parent=parent)))
    if release.unread:
        if any(one.bears_on_nodes for one in made) or is_of_nodes(chart):
            files.diagnostics.add(release.unread)
        else:  # it may yet install a chart of nodes
            files.diagnostics.skipped |= release.unread.skipped | dict.fromkeys(
                release.unread.failures
            )
    yield from made


def by_flag(folder: str, files: Files) -> Iterator[Expansion]:
    """Use the `--values` files that set something which the chart has a default for, or reads."""
    chart = chart_at(files, folder)
    if chart and (given := [file for file in files.values_files if _fits(chart, file)]):
        files.use(file.path for file in given)
        yield from _with_values(files, chart, given)


def by_values_file(folder: str, path: str, files: Files) -> Iterator[Expansion]:
    chart, file = chart_at(files, folder), files.read(path)
    is_own = path.startswith(folder) and is_values_name(within(folder, path))
    if chart and file and (is_own or _fits(chart, file)):
        if not chart.is_karpenter:  # else they are also judged as the controller's
            files.use([path], Use.VALUES)
        yield from _with_values(files, chart, [file])


def past_the_limit(folder: str, path: str, files: Files) -> Iterator[Expansion]:
    files.files_in(folder, recursive=True)  # any of them moves the limit
    chart, file = chart_at(files, folder), files.read(path)
    if chart and file and is_of_nodes(chart) and _fits(chart, file):
        reason = "the chart is too large to be rendered with all its values files (the limit)"
        files.diagnostics.skip(path, f"{reason}; name this one with `--values`")
    yield from ()


def by_itself(folder: str, files: Files) -> Iterator[Expansion]:
    chart = chart_at(files, folder)
    files.named(DESCRIPTION)  # any of them may make it a subchart
    if chart and not chart.is_library and folder not in files.index.once(subcharts_in):
        yield from _install(files, _without_values(chart))


def switched_on(folder: str, files: Files) -> Iterator[Expansion]:
    """Judge the templates of node objects that no installation rendered."""
    chart = chart_at(files, folder)
    if chart and Use.INPUT in files.earlier_uses(chart.span.path):
        templates = (file for member in chart.family for file in member.templates.values())
        ours = (file.path for file in templates if holds_node_object(file))
        pins = (one for member in chart.family for one in member.dependencies if is_karpenter(one))
        wanted = [*ours, *(naming(pin).span.path for pin in pins)]
        if paths := [path for path in wanted if Use.RENDERED not in files.earlier_uses(path)]:
            yield from _install(files, _without_values(chart), paths)


def _fits(chart: Chart, file: SourceFile) -> bool:
    """Whether a file has no `kind`, and sets a top-level key that the chart has or reads."""
    stream = read_yaml(Text.of(file))
    is_damaged = stream.failures and is_of_nodes(chart)
    written = _TOP_KEY.findall(file.content) if is_damaged else dict(stream.first.pairs())
    reads = (path for one in chart.templates.values() for path in outline(one.content).reads)
    keys = chain(chart.defaults.entries, (one.key for one in chart.dependencies))
    given = set() if "kind" in written else set(written)
    return bool(given) and not given.isdisjoint(chain(keys, (one[0] for one in reads if one)))


def _without_values(chart: Chart) -> Installation:
    nothing = Mapping({}, Text.at("", chart.span))
    return Installation(chart, chart.folder or ".", chart.span, nothing)


def _with_values(files: Files, chart: Chart, given: Sequence[SourceFile]) -> Iterator[Expansion]:
    """Later files win, as with `helm --values`."""
    if not chart.is_library:
        layers: list[Value] = [values_file(files, file).values for file in given]
        shaped_by = tuple(Related(Span(file, 0, 0), "values of the release") for file in given)
        values, span = reduce(merged, layers), shaped_by[-1].span
        user = Installation(chart, span.path, span, values, shaped_by, values_files=tuple(given))
        yield from _install(files, user)


def _install(
    files: Files, user: Installation, switching_on: Collection[str] = ()
) -> Iterator[Expansion]:
    files.use([user.chart.span.path])
    try:
        renderer = Renderer(files, user, forced=bears_on_nodes if switching_on else None)
    except UnreadableError as error:
        files.diagnostics.skip(user.chart.span.path, f"it cannot be rendered: {error}")
        return
    collector, name, releases, appliers = Collector(renderer, files), user.name, [], []
    if switching_on:
        documents, name = collector.switched_on(switching_on), f"{name} (switched on)"
        releases = _controllers_off_by_default(renderer, switching_on)
    else:
        documents = collector.documents(files.query)
        releases = dependency_releases(renderer, renderer.top)
        # Its installer may give other paths and values than these.
        guessed = (one._replace(conditional=True) for one in documents)
        installers = documents if renderer.is_settled else [*guessed]
        releases += releases_in(files, installers, Neighbours(files, collector.named))
        appliers = [one for one in installers if one.is_of(KINDS["applier"])]
    if switching_on and not (documents or releases or collector.incomplete):
        return
    if files.query is NODES:
        account(files, renderer, collector, documents, releases, forced=bool(switching_on))
    if user.release and user.release.post_renderers:
        from nodevet.expand.gitops.loader import post_rendered

        documents = post_rendered(files, user.release.post_renderers, documents)
    if user.release and user.release.post_render:
        documents = user.release.post_render(documents)
    yield Expansion(
        name,
        TargetKind.CHART,
        user.span,
        [one for one in documents if one.is_of(files.query)],
        releases,
        incomplete=collector.incomplete or bool(switching_on),
        chart=user.chart.folder,
        parent=user.parent,
        appliers=appliers,
    )


def _controllers_off_by_default(renderer: Renderer, paths: Collection[str]) -> list[Release]:
    """One that is on by default, and that every user switches off, is dead."""
    on = {one.span for one in dependency_releases(renderer, renderer.unforced)}
    found = (one for one in dependency_releases(renderer, renderer.top) if one.span not in on)
    return [one for one in found if one.chart == KARPENTER and one.span.path in paths]
