"""Who installs a chart, and with which values."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from nodevet.core.source import Related, SourceFile, Span
from nodevet.core.text import Text
from nodevet.core.trees import merged
from nodevet.core.values import Mapping, Value
from nodevet.discover import names
from nodevet.expand.context import Shared
from nodevet.expand.helm.charts import Chart, Charts
from nodevet.expand.helm.layout import DEFAULTS, values_paths
from nodevet.expand.model import Expansion, Release
from nodevet.read.yaml import read_yaml


class Installation(NamedTuple):
    chart: Chart
    name: str
    span: Span
    values: Value
    shaped_by: tuple[Related, ...] = ()
    release: Release | None = None  # None: only values files are known, or not even those
    parent: Expansion | None = None


def by_itself(chart: Chart) -> Installation:
    return Installation(
        chart, chart.folder or ".", chart.span, Mapping({}, Text.at("", chart.span))
    )


def by_release(chart: Chart, release: Release, parent: Expansion) -> Installation:
    name = f"{parent.name}:{release.name or chart.name}".removeprefix(".:")
    name += f" ({release.variant})" if release.variant else ""
    return Installation(
        chart, name, release.span, release.values, release.shaped_by, release, parent
    )


def by_files(charts: Charts, chart: Chart, files: Sequence[SourceFile]) -> Installation:
    """Later files win, as with `helm --values`."""
    layers: list[Value] = [charts.values_in(file) for file in files]
    shaped_by = tuple(Related(Span(file, 0, 0), "values of the release") for file in files)
    return Installation(
        chart, files[-1].path, shaped_by[-1].span, reduce(merged, layers), shaped_by
    )


def values_files_of(expansion: Shared, chart: Chart) -> Iterator[SourceFile]:
    """Yield its other `values*.yaml`, and each `<chart name>.yaml` that fits it."""
    project = expansion.project
    scanned = set(project.named(*map(names.name_of, values_paths(project, chart.folder))))
    for path in values_paths(project, chart.folder):
        is_other = path in scanned and names.name_of(path) != DEFAULTS
        if is_other and (file := project.read(path)):
            yield file
    for path in namesakes(expansion, chart):
        if (file := project.read(path)) and fits(chart, file):
            yield file


def namesakes(expansion: Shared, chart: Chart) -> list[str]:
    found = expansion.project.named(f"{chart.name}.yaml", f"{chart.name}.yml")
    return [p for p in found if p not in expansion.chart_templates and ".github/" not in p]


def fits(chart: Chart, file: SourceFile) -> bool:
    """Whether a file has no `kind`, and shares a top-level key with the chart's defaults."""
    top = read_yaml(Text.of(file)).first
    keys = {*chart.defaults.entries, *(dependency.key for dependency in chart.dependencies)}
    return not top.get("kind").present and any(name in keys for name, _ in top.pairs())


def given_files(expansion: Shared, chart: Chart) -> list[SourceFile]:
    """Pick the `--values` files that set something which the chart has a default for, or reads."""

    def is_read(file: SourceFile) -> bool:
        keys = [name for name, _ in read_yaml(Text.of(file)).first.pairs()]
        uses = [use for key in keys for use in (f".Values.{key}", f'.Values "{key}"')]
        return any(use in one.content for one in chart.templates.values() for use in uses)

    return [file for file in expansion.values_files if fits(chart, file) or is_read(file)]
