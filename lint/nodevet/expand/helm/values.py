"""Coalesces the values of a chart and its subcharts, as Helm does."""

from __future__ import annotations

from collections.abc import Iterator

from nodevet.core.limits import StepLimit
from nodevet.core.records import NamedTuple
from nodevet.core.trees import merged, nested
from nodevet.core.values import Mapping, Scalar, Value
from nodevet.expand.chart_layout import DEFAULTS
from nodevet.expand.helm.charts import Chart, Dependency

_GLOBAL = "global"
_MOST_SUBCHARTS = 1000


class Member(NamedTuple):
    """A chart as it takes part in one installation."""

    chart: Chart
    keys: tuple[str, ...]  # lead from the top chart's values to its own
    values: Mapping
    subcharts: tuple[Member, ...]  # those that are switched on
    absent: tuple[Dependency, ...]  # switched on, but not in the project
    doubtful: bool = False  # its switch is unknown

    def walk(self) -> Iterator[Member]:
        yield self
        for subchart in self.subcharts:
            yield from subchart.walk()


def coalesced(chart: Chart, given: Value) -> Member:
    """Raises `UnreadableError` if aliases multiply its subcharts beyond reason."""
    step_limit = StepLimit(f"loading the subcharts and each {DEFAULTS}", _MOST_SUBCHARTS)
    tags = merged(chart.defaults, _as_map(given, chart.defaults)).get("tags")
    return _Coalescer(tags, step_limit).member(chart, given, (), ())


class _Coalescer(NamedTuple):
    tags: Value
    step_limit: StepLimit

    def member(
        self, chart: Chart, given: Value, keys: tuple[str, ...], above: tuple[Chart, ...]
    ) -> Member:
        self.step_limit.spend()
        given = _as_map(given, chart.defaults)
        values = _as_map(merged(chart.defaults, given, drop_nulls=True), given)
        with_nulls = merged(chart.defaults, given)  # a null also deletes a subchart's default
        subcharts, absent, lineage = [], [], (*above, chart)
        for dependency in chart.dependencies:
            if dependency.chart is None:
                absent += [dependency] * (self._switch(dependency, values) is not False)
            elif dependency.chart not in lineage:
                passed = _passed_down(with_nulls, dependency.key, values)
                inner = self.member(dependency.chart, passed, (*keys, dependency.key), lineage)
                own = inner.values.under(values.get(dependency.key).key)
                joined = values.with_entries(values.entries | {dependency.key: own})
                switch = self._switch(dependency, joined)
                if switch is not False:
                    values = _with_imports(joined, dependency, inner.values)
                    subcharts.append(inner._replace(doubtful=switch is None))
        return Member(chart, keys, values, tuple(subcharts), tuple(absent))

    def _switch(self, dependency: Dependency, values: Value) -> bool | None:
        """The first condition that is set decides, else any tag that is on. None: unknown."""
        for path in (dependency.declared.get("condition").string or "").split(","):
            flag = values.get(*path.strip().split("."))
            if flag.boolean is not None or (flag.unknown and flag.present):
                return flag.boolean
        tags = dependency.declared.get("tags").items
        flags = {self.tags.get(tag.string or "").boolean for tag in tags}
        return True in flags or False not in flags


def _as_map(node: Value, place: Value) -> Mapping:
    if isinstance(node, Mapping):
        return node
    return Mapping({}, place.source, place.start, place.start, open=node.unknown)


def _passed_down(with_nulls: Value, key: str, values: Mapping) -> Value:
    """Return what a subchart is given. The globals of its parent win over its own."""
    passed = _as_map(with_nulls.get(key), values)
    shared = _as_map(values.get(_GLOBAL), values)
    return merged(passed, nested([_GLOBAL], shared, values.source[values.start : values.start]))


def _with_imports(values: Mapping, dependency: Dependency, inner: Mapping) -> Mapping:
    """Apply `import-values`. The parent's own values win."""
    for entry in dependency.declared.get("import-values").items:
        is_export = isinstance(entry, Scalar)
        child = f"exports.{entry.string}" if is_export else entry.get("child").string
        imported = inner.get(*(child or "").split("."))
        if isinstance(imported, Mapping):
            target = [key for key in (entry.get("parent").string or "").split(".") if key]
            below = nested(target, imported, entry.place)
            values = _as_map(merged(below, values), values)
    return values
