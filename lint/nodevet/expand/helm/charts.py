"""The charts of a project, and how they depend on each other."""

from __future__ import annotations

import posixpath
import re
from functools import cached_property
from typing import NamedTuple

from nodevet.core.source import Related, SourceFile, Span
from nodevet.core.text import Text
from nodevet.core.trees import merged
from nodevet.core.values import Absent, Mapping, Value
from nodevet.discover import names
from nodevet.discover.project import Project
from nodevet.expand.chart_layout import DEFAULTS, DESCRIPTION, template_paths, within
from nodevet.expand.model import Expansion, Release
from nodevet.read.yaml import read_template, read_yaml

_LOCAL = "file://"


class Dependency(NamedTuple):
    name: str
    key: str  # of its values: the alias, else the name
    declared: Value  # its entry in Chart.yaml
    chart: Chart | None  # None: it is remote or packed


class Chart:
    def __init__(self, charts: Charts, folder: str, file: SourceFile) -> None:
        self._charts = charts
        self._project = charts.project
        self.folder = folder
        self.span = Span(file, 0, 0)
        self.description = read_yaml(Text.of(file)).first
        self.name = self.description.get("name").string or names.name_of(folder)
        self.is_library = self.description.get("type").string == "library"

    def read(self, name: str) -> SourceFile | None:
        """Return a file of the chart by its name there."""
        path = self._project.resolve(self.folder, name)
        return None if path is None else self._project.read(path)

    @cached_property
    def defaults_file(self) -> SourceFile | None:
        return self.read(DEFAULTS)

    @cached_property
    def defaults(self) -> Mapping:
        if self.defaults_file:
            return self._charts.values_in(self.defaults_file)
        is_refused = self._project.is_file(posixpath.join(self.folder, DEFAULTS))
        return Mapping({}, Text.at("", self.span), open=is_refused)

    @cached_property
    def templates(self) -> dict[str, SourceFile]:
        """By their names in the chart: `templates/pool.yaml`."""
        found = [within(self.folder, path) for path in template_paths(self._project, self.folder)]
        shown = [name for name in self._not_ignored(found) if names.name_of(name)[0] != "."]
        files = {name: self.read(name) for name in shown if not name.endswith("/NOTES.txt")}
        return {name: file for name, file in files.items() if file}

    @cached_property
    def file_names(self) -> list[str]:
        """What `.Files` holds."""
        found = self._project.files_in(self.folder, recursive=True)
        own = self._not_ignored([within(self.folder, path) for path in found])
        taken = ("templates/", "charts/", "Chart.yaml", DEFAULTS)
        return [name for name in own if not name.startswith(taken)]

    def _not_ignored(self, file_names: list[str]) -> list[str]:
        rules = self.read(".helmignore")
        if rules is None:
            return file_names
        from pathspec import GitIgnoreSpec

        try:
            ignored = GitIgnoreSpec.from_lines(rules.content.split("\n"))
        except (ValueError, re.error):
            return file_names
        return [name for name in file_names if not ignored.match_file(name)]

    @cached_property
    def dependencies(self) -> list[Dependency]:
        """Those declared, and any other chart that lies unpacked in `charts/`."""
        vendored = {chart.name: chart for chart in self._charts.vendored_in(self.folder)}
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
        older = None if declared.present else self.read("requirements.yaml")
        return read_yaml(Text.of(older)).first.get("dependencies") if older else declared

    def _referred_to(self, repository: str | None) -> Chart | None:
        if repository is None or not repository.startswith(_LOCAL):
            return None
        folder = self._project.resolve(self.folder, repository.removeprefix(_LOCAL))
        return None if folder is None else self._charts.at(folder)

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


class Charts:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._charts: dict[str, Chart | None] = {}
        self._values: dict[SourceFile, Mapping] = {}

    def may_have_subcharts(self, folder: str) -> bool:
        listings = (posixpath.join(folder, name) for name in (DESCRIPTION, "requirements.yaml"))
        is_vendoring = self.project.is_folder(posixpath.join(folder, "charts"))
        return is_vendoring or bool(self.project.holding([_LOCAL], listings))

    def at(self, folder: str) -> Chart | None:
        if folder not in self._charts:
            file = self.project.read(posixpath.join(folder, DESCRIPTION))
            self._charts[folder] = Chart(self, folder, file) if file else None
        return self._charts[folder]

    def vendored_in(self, folder: str) -> list[Chart]:
        holder = posixpath.join(folder, "charts")
        paths = self.project.files_in(holder, recursive=True)
        entries = dict.fromkeys(within(holder, path).partition("/")[0] for path in paths)
        folders = (self.project.resolve(holder, entry) for entry in entries)
        return [chart for folder in folders if folder is not None and (chart := self.at(folder))]

    def values_in(self, file: SourceFile) -> Mapping:
        """Read a values file. If that fails, it may set anything, and is listed as skipped."""
        if file not in self._values:
            self._values[file] = self._read_values(Text.of(file), file.path)
        return self._values[file]

    def _read_values(self, text: Text, path: str) -> Mapping:
        # Plain YAML comes first, since its strings may hold directives that are meant for `tpl`.
        stream = read_yaml(text)
        if stream.failures:
            stream = read_template(text)
        values: Value = Mapping({}, text[:0], open=bool(stream.failures) or stream.conditional)
        for document in stream.documents[:1] if stream.conditional else stream.documents:
            values = merged(values, document)
        for failure in stream.failures:
            reason = f"line {failure.span.line} of these values cannot be read ({failure.cause})"
            self.project.diagnostics.skip(path, reason)
        if isinstance(values, Mapping):
            return values
        self.project.diagnostics.skip(path, "these values are not a map")
        return Mapping({}, text[:0], open=True)
