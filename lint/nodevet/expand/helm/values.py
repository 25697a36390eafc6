"""Coalesces the values of a chart and its subcharts, as Helm does.

Helm 3 and 4 treat nulls differently. Where they give different values, the result is unknown.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from nodevet.core.limits import StepLimit
from nodevet.core.records import NamedTuple
from nodevet.core.trees import common_ground, merged, nested
from nodevet.core.values import Mapping, Scalar, Value
from nodevet.expand.chart_layout import DEFAULTS
from nodevet.expand.helm.charts import Chart, Dependency

_Path: TypeAlias = tuple[str, ...]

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
    clashes: tuple[Value, ...] = ()  # of the top: what stands where a subchart needs a map

    def walk(self) -> Iterator[Member]:
        yield self
        for subchart in self.subcharts:
            yield from subchart.walk()


@dataclass
class _Loaded:
    """Helm changes its charts as it goes: they get their aliases, and then what they import."""

    chart: Chart
    name: str
    defaults: Mapping
    subcharts: list[_Loaded]
    dependencies: list[Dependency]
    doubtful: bool = False
    has_aliases: bool = False  # Helm applies none below a chart that declares no dependency


def coalesced(
    chart: Chart,
    given: Value,
    *,
    keeps_nulls: bool = True,
    forced: Callable[[Dependency], bool] | None = None,
) -> Member:
    """Raises `UnreadableError` if aliases multiply its subcharts beyond reason.

    Helm 3 `keeps_nulls` that are defaults, and Helm 4 drops them. `forced` picks the dependencies
    that are switched on whatever the values say.
    """
    step_limit = StepLimit(f"loading the subcharts and each {DEFAULTS}", _MOST_SUBCHARTS)
    top, values = _loaded(chart, (), step_limit), _as_map(given, chart.defaults)
    older = newer = _Coalescer(drops_nulls=False)
    if any(_without_nulls(one.defaults) is not one.defaults for one in chart.family):
        newer = _Coalescer(drops_nulls=True)
    _Switcher(older, newer, step_limit, forced).switch(top, values, ())
    older.import_values(top)
    one = older.coalesce(top, values)
    other = one if newer is older else newer.coalesce(top, values)
    both = common_ground(one, other) if keeps_nulls else common_ground(other, one)
    clashes = tuple(clash for clash in older.clashes if clash in newer.clashes)
    return _member(top, (), both)._replace(clashes=clashes)


def _loaded(chart: Chart, above: tuple[Chart, ...], step_limit: StepLimit) -> _Loaded:
    step_limit.spend()
    lineage = (*above, chart)
    local = dict.fromkeys(one.chart for one in chart.dependencies)
    subcharts = [_loaded(one, lineage, step_limit) for one in local if one and one not in lineage]
    return _Loaded(chart, chart.name, chart.defaults, subcharts, chart.dependencies)


def _member(loaded: _Loaded, keys: tuple[str, ...], values: Value) -> Member:
    inner = (_member(one, (*keys, one.name), values.get(one.name)) for one in loaded.subcharts)
    absent = tuple(one for one in loaded.dependencies if one.chart is None)
    own = _as_map(values, loaded.defaults)
    return Member(loaded.chart, keys, own, tuple(inner), absent, loaded.doubtful)


class _Switcher(NamedTuple):
    older: _Coalescer
    newer: _Coalescer
    step_limit: StepLimit
    forced: Callable[[Dependency], bool] | None

    def switch(self, loaded: _Loaded, given: Mapping, keys: tuple[str, ...]) -> None:
        """A subchart's defaults are laid under the top chart's values, so its `tags` count."""
        if not any(one.declared.present for one in loaded.dependencies):
            return
        loaded.has_aliases = True
        by_chart = {one.chart: one for one in loaded.subcharts}
        local = ((one, one.chart) for one in loaded.dependencies if one.is_matched)
        names = {one.key: chart for one, chart in local if chart in by_chart}
        names |= {chart.name: chart for chart in by_chart if chart not in names.values()}
        loaded.subcharts = [
            self._renamed(by_chart[chart], name) for name, chart in names.items() if chart
        ]
        older = self.older.coalesce(loaded, given)
        newer = older if self.newer is self.older else self.newer.coalesce(loaded, given)
        values = _as_map(common_ground(newer, older), given)
        switches = {one.key: self._is_on(one, values, keys) for one in loaded.dependencies}
        loaded.dependencies = [one for one in loaded.dependencies if switches[one.key] is not False]
        loaded.subcharts = [one for one in loaded.subcharts if switches.get(one.name) is not False]
        for inner in loaded.subcharts:
            inner.doubtful = loaded.doubtful or switches.get(inner.name, True) is None
            self.switch(inner, values, (*keys, inner.name))

    def _renamed(self, loaded: _Loaded, name: str) -> _Loaded:
        self.step_limit.spend()
        inner = [self._renamed(one, one.name) for one in loaded.subcharts]
        return _Loaded(loaded.chart, name, loaded.defaults, inner, loaded.dependencies)

    def _is_on(self, dependency: Dependency, values: Value, keys: tuple[str, ...]) -> bool | None:
        """The first condition that is set decides, else any tag that is on. None: unknown."""
        if self.forced and self.forced(dependency):
            return True
        for path in (dependency.declared.get("condition").string or "").strip().split(","):
            flag = values.get(*keys, *path.split("."))
            if flag.boolean is not None or (flag.unknown and flag.present):
                return flag.boolean
        flags = [
            values.get("tags", tag.string or "") for tag in dependency.declared.get("tags").items
        ]
        settings = {flag.boolean for flag in flags}
        if True not in settings and any(flag.unknown and flag.present for flag in flags):
            return None
        return True in settings or False not in settings


class _Coalescer:
    def __init__(self, *, drops_nulls: bool) -> None:
        self._drops_nulls = drops_nulls
        self.clashes: dict[Value, None] = {}

    def coalesce(self, loaded: _Loaded, given: Mapping, *, deletes: bool = True) -> Mapping:
        """If it `deletes`, a null that is given takes a default away."""
        values = self._over_defaults(loaded, given) if deletes else merged(loaded.defaults, given)
        values = _as_map(values, given)
        entries = dict(values.entries)
        for inner in loaded.subcharts:
            own = entries.get(inner.name)
            if not (own is None or own.unknown or isinstance(own, Mapping)):
                self.clashes[own] = None
            passed = _with_globals(_as_map(values.get(inner.name), values), values)
            made = self.coalesce(inner, passed, deletes=deletes)
            entries[inner.name] = made.under(own.key if own else None)
        return values.with_entries(entries)

    def _over_defaults(self, loaded: _Loaded, given: Mapping) -> Value:
        """Nulls for a subchart are left for it to apply."""
        defaults = loaded.defaults
        inner = {one.name for one in loaded.subcharts}
        passed = {k: v for k, v in given.entries.items() if k in inner and isinstance(v, Mapping)}
        base = _without_nulls(defaults) if self._drops_nulls else defaults
        base = base.with_entries(
            base.entries | {k: defaults.entries[k] for k in passed if k in defaults.entries}
        )
        whole = _as_map(merged(base, given), given)
        entries = _with_deletions(whole, base, given).entries | {
            k: whole.entries[k] for k in passed
        }
        deleted = {
            k for k, value in given.entries.items() if value.absent and k in defaults.entries
        }
        return whole.with_entries({k: value for k, value in entries.items() if k not in deleted})

    def import_values(self, loaded: _Loaded) -> None:
        """Only defaults are imported. The parent's own win, and then the first import."""
        for inner in loaded.subcharts:
            self.import_values(inner)
        declared = [one for one in loaded.dependencies if one.declared.present]
        if not declared:
            return
        own = self.coalesce(loaded, loaded.defaults.with_entries({}), deletes=False)
        imports: Value = own.with_entries({})
        shared: list[tuple[_Path, _Path]] = []
        for dependency in declared:
            name = dependency.key if loaded.has_aliases else dependency.name
            for entry in dependency.declared.get("import-values").items:
                is_export = isinstance(entry, Scalar)
                child = f"exports.{entry.string}" if is_export else entry.get("child").string
                source = (name, *(child or "").split("."))
                target = tuple(filter(None, (entry.get("parent").string or "").split(".")))
                if isinstance(imported := own.get(*source), Mapping):
                    shared += _shared_maps(imported, source, target, imports)
                    imports = merged(nested(target, imported, entry.place), imports)
        values: Value = own
        for source, target in shared:
            values = merged(nested(source, imports.get(*target), own.place), values)
        whole = _as_map(merged(imports, values), own)
        loaded.defaults = loaded.defaults.with_entries(whole.entries, open=whole.open)


def _shared_maps(
    imported: Value, source: _Path, target: _Path, earlier: Value
) -> Iterator[tuple[_Path, _Path]]:
    """Helm imports a map without copying it, so a later import to that place fills it too."""
    if target and earlier.get(*target).absent:
        yield source, target
    elif isinstance(earlier.get(*target), Mapping):
        for name, inner in imported.pairs():
            if isinstance(inner, Mapping):
                yield from _shared_maps(inner, (*source, name), (*target, name), earlier)


def _as_map(node: Value, place: Value) -> Mapping:
    if isinstance(node, Mapping):
        return node
    return Mapping({}, place.source, place.start, place.start, open=node.unknown)


@lru_cache(maxsize=1024)  # releases share a chart's defaults
def _without_nulls(node: Mapping) -> Mapping:
    kept = ((name, value) for name, value in node.entries.items() if not value.absent)
    entries = {k: _without_nulls(v) if isinstance(v, Mapping) else v for k, v in kept}
    return node if entries == node.entries else node.with_entries(entries)


def _with_deletions(whole: Mapping, defaults: Mapping, given: Mapping) -> Mapping:
    """A null for which there is no default stays."""
    entries = dict(whole.entries)
    for name in given.entries.keys() & defaults.entries.keys():
        made, default, value = entries[name], defaults.entries[name], given.entries[name]
        if value.absent:
            del entries[name]
        elif (
            isinstance(made, Mapping)
            and isinstance(default, Mapping)
            and isinstance(value, Mapping)
        ):
            entries[name] = _with_deletions(made, default, value)
    return whole.with_entries(entries)


def _with_globals(passed: Mapping, values: Mapping) -> Mapping:
    """The globals of the parent win, unless only one of the two is a map."""
    own, shared = passed.entries.get(_GLOBAL), values.entries.get(_GLOBAL)
    if any(not (one is None or one.unknown or isinstance(one, Mapping)) for one in (own, shared)):
        return passed
    before, given = _as_map(passed.get(_GLOBAL), values), _as_map(values.get(_GLOBAL), values)
    fitting = {
        name: value
        for name, value in given.entries.items()
        if isinstance(before.entries.get(name, value), Mapping) == isinstance(value, Mapping)
        or value.unknown
    }
    where = values.source[values.start : values.start]
    return _as_map(merged(passed, nested([_GLOBAL], given.with_entries(fitting), where)), passed)
