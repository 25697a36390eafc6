"""Which charts are worth rendering."""

from __future__ import annotations

from functools import cached_property

from nodevet.core.values import Value
from nodevet.discover import names
from nodevet.expand.context import Shared
from nodevet.expand.helm import signs
from nodevet.expand.helm.charts import Chart, Charts
from nodevet.expand.helm.layout import fetched_manifests, template_paths, values_paths
from nodevet.expand.helm.users import given_files, namesakes
from nodevet.expand.releases.charts import KARPENTER
from nodevet.expand.releases.relevance import NODE_KEYS, may_block_drains


class Relevance:
    def __init__(self, expansion: Shared, charts: Charts) -> None:
        self._expansion = expansion
        self._charts = charts
        self._verdicts: dict[Chart, bool] = {}
        self._own_texts: dict[Chart, str] = {}

    def of(self, chart: Chart, values: Value | None = None) -> bool:
        """Whether it may render node objects, or install a chart that bears on nodes."""
        if chart not in self._verdicts:
            self._verdicts[chart] = self._matters(chart, self._text(chart))
        if self._verdicts[chart] or values is None:
            return self._verdicts[chart]
        return self._matters(chart, self._text(chart) + _words_in(values))

    def _matters(self, chart: Chart, text: str) -> bool:
        if self._bears_on_nodes(chart, text):
            return True
        if not self.installs_charts(chart):
            return False
        return any(word in text for word in (KARPENTER, *self._node_chart_names))

    def installs_charts(self, chart: Chart) -> bool:
        return signs.RELEASE_OBJECT.search(self._text(chart)) is not None

    def mentions(self, chart: Chart, other: Chart) -> bool:
        return chart is not other and names.name_of(other.folder) in self._text(chart)

    def _bears_on_nodes(self, chart: Chart, text: str) -> bool:
        dependencies = [one for member in chart.family for one in member.dependencies]
        if any(dependency.name == KARPENTER for dependency in dependencies):
            return True
        if any(key in text for key in NODE_KEYS) and (
            self.installs_charts(chart) or any(one.chart is None for one in dependencies)
        ):
            return True
        if "karpenter.sh/do-not-" in text or (self._has_karpenter and may_block_drains(text)):
            return True
        return KARPENTER in text and signs.NODE_API.search(text) is not None

    @cached_property
    def _has_karpenter(self) -> bool:
        return bool(self._expansion.project.mentioning(KARPENTER))

    @cached_property
    def _node_chart_names(self) -> set[str]:
        found = (chart for chart in self._charts if self._bears_on_nodes(chart, self._text(chart)))
        return {names.name_of(chart.folder) for chart in found}

    def _text(self, chart: Chart) -> str:
        return "\n".join(map(self._own_text, chart.family))

    def _own_text(self, chart: Chart) -> str:
        """All that a chart's output can be made of, without a release."""
        if chart not in self._own_texts:
            project = self._expansion.project
            paths = template_paths(project, chart.folder)
            paths = [*paths, *fetched_manifests(project, chart.folder, paths)]
            paths += [*values_paths(project, chart.folder), *namesakes(self._expansion, chart)]
            texts = [project.searchable(path).decode("latin-1") for path in paths]
            texts += [file.content for file in given_files(self._expansion, chart)]
            self._own_texts[chart] = "\n".join(texts)
        return self._own_texts[chart]


def _words_in(values: Value) -> str:
    partly_known = (node.text.value for node in values.walk() if node.unknown and node.text)
    return "\n".join([repr(values.plain()), *partly_known])
