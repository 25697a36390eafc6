"""The charts of a project, and how they depend on each other."""

from __future__ import annotations

import posixpath
import re
from functools import cached_property, lru_cache

from nodevet.catalogue import KARPENTER
from nodevet.core.records import NamedTuple
from nodevet.core.source import Related, SourceFile, Span
from nodevet.core.text import Text
from nodevet.core.trees import merged
from nodevet.core.values import Absent, Mapping, Value
from nodevet.discover import names
from nodevet.discover.index import Index
from nodevet.discover.project import Project
from nodevet.expand.chart_layout import (
    DEFAULTS,
    DESCRIPTION,
    REQUIREMENTS,
    has_upstream_settings,
    template_paths,
    within,
)
from nodevet.expand.model import Expansion, Release
from nodevet.read.yaml import read_template, read_yaml

_LOCAL = "file://"


class Dependency(NamedTuple):
    name: str
    key: str  # of its values: the alias, else the name
    declared: Value  # its entry in Chart.yaml
    chart: Chart | None  # None: it is remote or packed


class Chart:
    """All targets share it. Each gets it from `chart_at`, which hands on its reads and skips."""

    def __init__(self, project: Project, folder: str, file: SourceFile) -> None:
        self.project = project
        self.folder = folder
        self.span = Span(file, 0, 0)
        self.description = read_yaml(Text.of(file)).first
        self.name = self.description.get("name").string or names.name_of(folder)
        self.is_library = self.description.get("type").string == "library"

    def read(self, project: Project, name: str) -> SourceFile | None:
        """Return a file of the chart by its name there."""
        path = project.resolve(self.folder, name)
        return None if path is None else project.read(path)

    @cached_property
    def defaults_file(self) -> SourceFile | None:
        return self.read(self.project, DEFAULTS)

    @cached_property
    def defaults(self) -> Mapping:
        if self.defaults_file:
            return values_in(self.project, self.defaults_file)
        is_refused = self.project.is_file(posixpath.join(self.folder, DEFAULTS))
        return Mapping({}, Text.at("", self.span), open=is_refused)

    @property
    def is_karpenter(self) -> bool:
        """Whether it is a copy of upstream's."""
        return self.name == KARPENTER and has_upstream_settings(self.defaults)

    @cached_property
    def templates(self) -> dict[str, SourceFile]:
        """By their names in the chart: `templates/pool.yaml`."""
        found = self._not_ignored(*template_paths(self.project, self.folder))
        shown = [name for name in found if names.name_of(name)[0] != "."]
        files = {n: self.read(self.project, n) for n in shown if not n.endswith("/NOTES.txt")}
        return {name: file for name, file in files.items() if file}

    def file_names(self, project: Project) -> list[str]:
        """What `.Files` holds."""
        own = self._not_ignored(*project.files_in(self.folder, recursive=True))
        taken = ("templates/", "charts/", DESCRIPTION, DEFAULTS)
        return [name for name in own if not name.startswith(taken)]

    def _not_ignored(self, *paths: str) -> list[str]:
        rules = self.read(self.project, ".helmignore")
        found = (within(self.folder, path) for path in paths)
        return _not_ignored(rules.content, *found) if rules else list(found)

    @cached_property
    def dependencies(self) -> list[Dependency]:
        """Those declared, and any other chart that lies unpacked in `charts/`."""
        vendored = {chart.name: chart for chart in self._vendored()}
        found = []
        for entry in self._declarations().items:
            if name := entry.get("name").string:
                chart = vendored.get(name) or self._referred_to(entry.get("repository").string)
                found.append(Dependency(name, entry.get("alias").string or name, entry, chart))
        declared = {dependency.name for dependency in found}
        nowhere = Absent(self.description.source, 0, 0)
        others = (Dependency(name, name, nowhere, chart) for name, chart in vendored.items())
        return found + [other for other in others if other.name not in declared]

    def _declarations(self) -> Value:
        declared = self.description.get("dependencies")
        older = None if declared.present else self.read(self.project, REQUIREMENTS)
        return read_yaml(Text.of(older)).first.get("dependencies") if older else declared

    def _referred_to(self, repository: str | None) -> Chart | None:
        if repository is None or not repository.startswith(_LOCAL):
            return None
        folder = self.project.resolve(self.folder, repository.removeprefix(_LOCAL))
        return None if folder is None else _described(self.project, folder)

    def _vendored(self) -> list[Chart]:
        project, holder = self.project, posixpath.join(self.folder, "charts")
        paths = project.files_in(holder, recursive=True)
        entries = dict.fromkeys(within(holder, path).partition("/")[0] for path in paths)
        folders = (project.resolve(holder, entry) for entry in entries)
        return [one for at in folders if at is not None and (one := _described(project, at))]

    @cached_property
    def family(self) -> list[Chart]:
        """Itself and its local subcharts at any depth."""
        found = [self]
        for chart in found:
            subcharts = dict.fromkeys(one.chart for one in chart.dependencies)
            found += [subchart for subchart in subcharts if subchart and subchart not in found]
        return found


class Installation(NamedTuple):
    chart: Chart
    name: str
    span: Span
    values: Value
    shaped_by: tuple[Related, ...] = ()
    release: Release | None = None  # None: only values files are known, or not even those
    parent: Expansion | None = None


def chart_at(project: Project, folder: str) -> Chart | None:
    chart = _described(project, folder)
    for one in chart.family if chart else ():
        _ = one.defaults, one.templates
        project.reads |= one.project.reads
        project.diagnostics.add(one.project.diagnostics)
    return chart


def subcharts_in(index: Index) -> set[str]:
    """Return the folders of the charts that another depends on."""
    project, found = Project(index), set[str]()
    for folder in map(names.folder_of, project.named(DESCRIPTION)):
        listings = (posixpath.join(folder, name) for name in (DESCRIPTION, REQUIREMENTS))
        is_vendoring = project.is_folder(posixpath.join(folder, "charts"))
        if is_vendoring or project.holding([_LOCAL], listings):
            chart = _described(project, folder)
            family = chart.family if chart else ()
            found.update(one.folder for one in family if chart not in one.family)
    return found


def values_in(project: Project, file: SourceFile) -> Mapping:
    """Read a values file. If that fails, it may set anything, and is listed as skipped."""
    values, reasons = project.index.once(_read_values, file)
    for reason in reasons:
        project.diagnostics.skip(file.path, reason)
    return values


def _described(project: Project, folder: str) -> Chart | None:
    file = project.read(posixpath.join(folder, DESCRIPTION))
    return project.index.once(_chart, folder, file) if file else None


def _chart(index: Index, folder: str, file: SourceFile) -> Chart:
    return Chart(Project(index), folder, file)


def _read_values(_: Index, file: SourceFile) -> tuple[Mapping, list[str]]:
    # Plain YAML comes first, since its strings may hold directives that are meant for `tpl`.
    stream = read_yaml(text := Text.of(file))
    if stream.failures:
        stream = read_template(text)
    values: Value = Mapping({}, text[:0], open=bool(stream.failures) or stream.conditional)
    for document in stream.documents[:1] if stream.conditional else stream.documents:
        values = merged(values, document)
    reasons = [
        f"line {failure.span.line} of these values cannot be read ({failure.cause})"
        for failure in stream.failures
    ]
    if isinstance(values, Mapping):
        return values, reasons
    return Mapping({}, text[:0], open=True), [*reasons, "these values are not a map"]


@lru_cache(maxsize=256)
def _not_ignored(rules: str, *file_names: str) -> list[str]:
    from pathspec import GitIgnoreSpec

    try:
        ignored = GitIgnoreSpec.from_lines(rules.split("\n"))
    except (ValueError, re.error):
        return list(file_names)
    return [name for name in file_names if not ignored.match_file(name)]
