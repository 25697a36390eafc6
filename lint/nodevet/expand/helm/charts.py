"""The charts of a project, and how they depend on each other."""

from __future__ import annotations

import posixpath
from functools import cached_property

from nodevet.catalogue import KARPENTER
from nodevet.core.records import NamedTuple
from nodevet.core.source import Related, SourceFile, Span
from nodevet.core.text import Text
from nodevet.core.trees import merged, merged_documents
from nodevet.core.values import Absent, Mapping, Value
from nodevet.discover import names
from nodevet.discover.index import Index
from nodevet.discover.project import Project
from nodevet.evaluate.gotemplate.functions.semver import is_in_range
from nodevet.expand.chart_layout import (
    DEFAULTS,
    DESCRIPTION,
    REQUIREMENTS,
    has_upstream_settings,
    is_chart,
    template_paths,
    within,
)
from nodevet.expand.helm.ignoring import not_ignored
from nodevet.expand.model import Expansion, Release
from nodevet.read.yaml import YamlStream, read_template, read_yaml

_LOCAL = "file://"


class Dependency(NamedTuple):
    name: str
    key: str  # of its values: the alias, else the name
    declared: Value  # its entry in Chart.yaml
    chart: Chart | None  # None: it is remote or packed
    is_matched: bool = True  # else the chart in `charts/` has another version, and gets no alias


class Chart:
    """All targets share it. Each gets it from `chart_at`, which hands on its reads and skips."""

    def __init__(self, project: Project, folder: str, file: SourceFile, top: str) -> None:
        """`top` is the folder of the outermost chart that holds it in `charts/`, or its own."""
        self.project = project
        self._top = top
        self.folder = folder
        self.span = Span(file, 0, 0)
        self.description_stream = read_yaml(Text.of(file))
        self.description = self.description_stream.first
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
            return values_file(self.project, self.defaults_file).values
        is_refused = self.project.is_file(posixpath.join(self.folder, DEFAULTS))
        return Mapping({}, Text.at("", self.span), open=is_refused)

    @property
    def is_karpenter(self) -> bool:
        """Whether it is a copy of upstream's."""
        return self.name == KARPENTER and has_upstream_settings(self.defaults)

    @cached_property
    def templates(self) -> dict[str, SourceFile]:
        """By their names in the chart: `templates/pool.yaml`."""
        files = {name: self.read(self.project, name) for name in self._template_names}
        return {name: file for name, file in files.items() if file}

    @cached_property
    def _template_names(self) -> list[str]:
        found = self._not_ignored(*template_paths(self.project, self.folder))
        return [name for name in found if "/." not in name]

    @cached_property
    def hides_templates(self) -> bool:
        """Whether it has some that cannot be read, or that are packed."""
        held = self.project.files_in(posixpath.join(self.folder, "charts"))
        is_packed = any(path.endswith(".tgz") for path in held)
        return is_packed or len(self.templates) < len(self._template_names)

    @cached_property
    def ignore_file(self) -> SourceFile | None:
        return self.project.read(posixpath.join(self._top, ".helmignore"))

    def file_names(self, project: Project) -> list[str]:
        """What `.Files` holds."""
        own = self._not_ignored(*project.files_in(self.folder, recursive=True))
        taken = ("templates/", "charts/", DESCRIPTION, DEFAULTS)
        return [name for name in own if not name.startswith(taken)]

    def _not_ignored(self, *paths: str) -> list[str]:
        rules, prefix = self.ignore_file, within(self._top, f"{self.folder}/").lstrip("/")
        found = (within(self.folder, path) for path in paths)
        return not_ignored(rules, prefix, *found) if rules else list(found)

    @cached_property
    def dependencies(self) -> list[Dependency]:
        """Those declared, and any other chart that lies unpacked in `charts/`."""
        vendored = {chart.name: chart for chart in self._vendored()}
        found = []
        for entry in self._declarations().items:
            if name := entry.get("name").string:
                chart = vendored.get(name) or self._referred_to(entry.get("repository").string)
                key, is_matched = (
                    entry.get("alias").string or name,
                    _matches(entry, vendored.get(name)),
                )
                found.append(Dependency(name, key, entry, chart, is_matched))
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
        shown = (entry for entry in entries if entry[0] not in "_.")
        loaded = (one for one in shown if self._not_ignored(f"{holder}/{one}/{DESCRIPTION}"))
        folders = [at for entry in loaded if (at := project.resolve(holder, entry)) is not None]
        found = (
            _described(project, at, self._top if at.startswith(holder) else at) for at in folders
        )
        return list(filter(None, found))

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
    values_files: tuple[SourceFile, ...] = ()  # if there is no release


def chart_at(project: Project, folder: str) -> Chart | None:
    chart = _described(project, folder)
    for one in chart.family if chart else ():
        _ = one.defaults, one.templates, one.hides_templates
        project.reads |= one.project.reads
        project.diagnostics.add(one.project.diagnostics)
    return chart


def subcharts_in(index: Index) -> set[str]:
    """Return the folders of the charts that another depends on, or has set aside."""
    project, found = Project(index), set[str]()
    for folder in map(names.folder_of, project.named(DESCRIPTION)):
        listings = (posixpath.join(folder, name) for name in (DESCRIPTION, REQUIREMENTS))
        is_vendoring = project.is_folder(posixpath.join(folder, "charts"))
        if is_vendoring or project.holding([_LOCAL], listings):
            chart = _described(project, folder)
            family = chart.family if chart else ()
            found.update(one.folder for one in family if chart not in one.family)
        holder, name = posixpath.split(folder)
        if (
            names.name_of(holder) == "charts"
            and name[0] in "_."
            and is_chart(project, names.folder_of(holder))
        ):
            found.add(folder)
    return found


class ValuesFile(NamedTuple):
    values: Mapping  # if the file is broken, they may be anything
    stream: YamlStream
    misfit: Value | None  # what it holds in place of a map


def values_file(project: Project, file: SourceFile) -> ValuesFile:
    return project.index.once(_read_values, file)


def _matches(entry: Value, vendored: Chart | None) -> bool:
    """A `file://` dependency is packed anew before it is installed."""
    if vendored is None or (entry.get("repository").string or "").startswith(_LOCAL):
        return True
    wanted, version = entry.get("version"), vendored.description.get("version")
    texts = ["" if one.text is None else one.text.value for one in (wanted, version)]
    return wanted.unknown or version.unknown or is_in_range(*texts)


def _described(project: Project, folder: str, top: str | None = None) -> Chart | None:
    file = project.read(posixpath.join(folder, DESCRIPTION))
    return (
        project.index.once(_chart, folder, file, folder if top is None else top) if file else None
    )


def _chart(index: Index, folder: str, file: SourceFile, top: str) -> Chart:
    return Chart(Project(index), folder, file, top)


def _read_values(_: Index, file: SourceFile) -> ValuesFile:
    # Plain YAML comes first, since its strings may hold directives that are meant for `tpl`.
    stream = read_yaml(text := Text.of(file))
    if stream.failures:
        stream = read_template(text)
    nothing = Mapping({}, text[:0], open=bool(stream.failures) or stream.conditional)
    documents = stream.documents[:1] if stream.conditional else stream.documents
    values = merged(nothing, merged_documents(documents)) if documents else nothing
    if isinstance(values, Mapping):
        return ValuesFile(values, stream, None)
    return ValuesFile(Mapping({}, text[:0], open=True), stream, values)
