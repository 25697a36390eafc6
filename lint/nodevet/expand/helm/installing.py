"""Installs each chart as its users do, and by itself only if it has none."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator

from nodevet.core.limits import Budgets, UnreadableError
from nodevet.core.source import SourceFile
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.expand.context import Shared
from nodevet.expand.helm import signs, users
from nodevet.expand.helm.charts import Chart, Charts
from nodevet.expand.helm.documents import Collector
from nodevet.expand.helm.relevance import Relevance
from nodevet.expand.helm.rendering import Renderer
from nodevet.expand.helm.wrappers import dependency_releases
from nodevet.expand.model import Expansion, TargetKind
from nodevet.expand.releases import releases_in

_MOST_LEVELS = 4  # of charts that install charts
_MOST_NESTED_RELEASES = 2000


class Installer:
    def __init__(self, expansion: Shared) -> None:
        self._expansion = expansion
        self._diagnostics = expansion.diagnostics
        self._charts = Charts(expansion.project)
        self._relevance = Relevance(expansion, self._charts)
        self._used: dict[Chart, None] = {}
        self._used_files: set[str] = set()
        self._accounted: set[str] = set()
        self._runaways: Counter[str] = Counter()
        self._budgets = Budgets()
        self._nested_releases = 0

    def install_all(self) -> None:
        for bundle in list(self._expansion.bundles):
            self._follow_releases(bundle, ())
        relevant = self._in_order([chart for chart in self._charts if self._relevance.of(chart)])
        subcharts = {one for chart in relevant for one in chart.family if chart not in one.family}
        for chart in relevant:
            for user in self._by_files(chart):
                self._install(user, ())
            if not (chart in self._used or chart in subcharts or chart.is_library):
                self._install(users.by_itself(chart), ())
        for chart in list(self._used):
            if paths := self._unrendered(*chart.family):
                self._install(users.by_itself(chart), (), paths)
        for chart in dict.fromkeys([*relevant, *self._used]):
            for path in self._unrendered(chart):
                reason = "it renders no node object with the values at hand; `--values` adds more"
                self._diagnostics.skip(path, reason)

    def _in_order(self, charts: list[Chart]) -> list[Chart]:
        """Put first the charts that may install others, since those then have a user."""
        installers = [chart for chart in charts if self._relevance.installs_charts(chart)]
        installers.sort(key=lambda one: sum(self._relevance.mentions(c, one) for c in charts))
        return list(dict.fromkeys([*installers, *charts]))

    def _by_files(self, chart: Chart) -> Iterator[users.Installation]:
        if chart.is_library:
            return
        given = users.given_files(self._expansion, chart)
        if given:
            yield users.by_files(self._charts, chart, given)
        for file in users.values_files_of(self._expansion, chart):
            if file.path not in self._used_files and all(file.path != one.path for one in given):
                self._expansion.claimed.add(file.path)
                yield users.by_files(self._charts, chart, [file])

    def _follow_releases(self, bundle: Expansion, above: tuple[users.Installation, ...]) -> None:
        for release in bundle.releases:
            self._used_files.update(related.span.path for related in release.shaped_by)
            chart = None if release.local_chart is None else self._charts.at(release.local_chart)
            if chart is None or not self._relevance.of(chart, release.values):
                continue
            if any(one.chart is chart and one.span == release.span for one in above):
                continue  # an application that manages itself
            self._nested_releases += bool(above)
            if len(above) < _MOST_LEVELS and self._nested_releases <= _MOST_NESTED_RELEASES:
                self._install(users.by_release(chart, release, bundle), above)
            else:
                reason = f"charts install {quoted(chart.name)} too deeply or too often (the limit)"
                self._diagnostics.skip(release.span.path, reason)

    def _install(
        self,
        user: users.Installation,
        above: tuple[users.Installation, ...],
        switching_on: Collection[str] = (),
    ) -> None:
        self._used[user.chart] = None
        with self._diagnostics.surviving(f"rendering {user.name}"):
            try:
                renderer = Renderer(self._expansion, user, self._budgets)
            except UnreadableError as error:
                self._diagnostics.skip(user.chart.span.path, f"it cannot be rendered: {error}")
                return
            collector = Collector(renderer, self._diagnostics, self._runaways)
            bundle = Expansion(user.name, TargetKind.CHART, user.span, parent=user.parent)
            bundle.documents = (
                collector.switched_on(switching_on) if switching_on else collector.documents()
            )
            bundle.incomplete = collector.incomplete
            if switching_on:
                bundle.name += " (switched on)"
                bundle.incomplete = True
            else:
                bundle.releases = dependency_releases(renderer)
                bundle.releases += releases_in(self._expansion, bundle.documents)
            self._accounted |= collector.accounted
            self._expansion.bundles.append(bundle)
            self._follow_releases(bundle, (*above, user))

    def _unrendered(self, *charts: Chart) -> list[str]:
        return [
            file.path
            for chart in charts
            for file in chart.templates.values()
            if file.path not in self._accounted and _holds_object(file)
        ]


def _holds_object(file: SourceFile) -> bool:
    # A helper that writes a `nodeClassRef` names a kind too, but no API version.
    is_part = names.name_of(file.path)[0] == "_" and "apiVersion" not in file.content
    return not is_part and signs.NODE_OBJECT.search(file.content) is not None
