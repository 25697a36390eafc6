"""Reads kustomizations into builds. Each base is planned once, and no resource is parsed yet."""

from collections.abc import Iterable

from nodevet.core.diagnostics import Skipped
from nodevet.core.limits import MAX_DEPTH
from nodevet.core.source import SourceFile, Span
from nodevet.core.values import Mapping, Sequence, Value
from nodevet.core.wording import quoted
from nodevet.expand.gitops.build import Build, Moment, ResourceFilters, Step
from nodevet.expand.gitops.generators import ConfigMapGenerator
from nodevet.expand.gitops.inputs import kustomization_in, parse_fault, why_not_found
from nodevet.expand.gitops.metadata import follow_renames
from nodevet.expand.gitops.resources import Resource, literal
from nodevet.expand.gitops.transformers import Transformers
from nodevet.expand.model import Document
from nodevet.expand.targets import Files

# Bases that each list the next one twice would otherwise double the work at every level.
MAX_OBJECTS = 20_000
MAX_COMPONENTS = 1_000


class KustomizationLoader:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.wants = ResourceFilters(files)
        self._builds: dict[str, Build] = {}
        self._open: list[str] = []  # the folders that are being planned
        self._components_left = MAX_COMPONENTS

    def new_build(self, entry: Span) -> Build:
        return Build(self.files, self.wants, entry)

    def build_of(self, folder: str) -> Build:
        """Return the build of a folder that has a kustomization."""
        if folder not in self._builds:
            self._builds[folder] = self.customized(folder, None)
        return self._builds[folder]

    def customized(self, folder: str, extras: Mapping | None) -> Build:
        """Plan a kustomization with more fields, as Flux and Argo CD write them into it."""
        path = kustomization_in(self.files, folder) or folder
        build = self.new_build(Span(self.files.read(path) or SourceFile(path, ""), 0, 0))
        if spec := self._read(build, folder):
            build.is_component = spec.get("kind").string == "Component"
            self.follow(build, folder, _extended(spec, extras) if extras else spec)
        return build

    def finished(self, base: Build, entry: Span | None = None) -> Build:
        """Return a build as it is applied, with what Kustomize does only at the very end."""
        build = self.new_build(entry or base.entry)
        self.include(build, [base])
        build.steps += (follow_renames, _without_local_config)
        return build

    def include(self, build: Build, sources: Iterable[str | Build]) -> None:
        """Add files and bases."""
        listed = list(sources)
        for source in listed:
            if isinstance(source, Build):
                build.build_on(source)
            else:
                build.resources.append(source)
        build.steps.append(_including(listed))

    def follow(self, build: Build, folder: str, spec: Value) -> None:
        """Add the steps of a kustomization, or of a component, to a build."""
        if not self._open:
            self._components_left = MAX_COMPONENTS
        self._open.append(folder)
        try:
            transformers = Transformers(build, folder)
            listed = [*self._listed(build, spec, "resources"), *self._listed(build, spec, "bases")]
            self.include(build, filter(None, (self._source(build, folder, one) for one in listed)))
            for reference in spec.get("configurations").items:
                build.configurations |= dict.fromkeys(transformers.read(reference).documents or ())
            build.custom_schema |= spec.get("openapi", "path").present
            self._add_generators(build, folder, spec, transformers)
            for reference in self._listed(build, spec, "components"):
                self._add_component(build, folder, reference)
            build.steps += transformers.of_kustomization(spec)
            for reference in spec.get("transformers").items:
                for plugin in self._plugins(build, folder, reference, transformers):
                    build.steps += transformers.of_plugin(plugin)
        finally:
            self._open.pop()

    def _read(self, build: Build, folder: str) -> Mapping | None:
        listed = kustomization_in(self.files, folder) or folder
        path = self.files.find("", listed) or listed
        build.inputs += {listed, path}
        stream = self.files.stream(path)
        if stream and not stream.failures and isinstance(stream.first, Mapping):
            return stream.first
        if stream is None or stream.failures or stream.documents:
            build.gaps.append(Skipped(path, f"it {parse_fault(stream) or 'is not a map'}"))
        return None

    def _listed(self, build: Build, spec: Value, field: str) -> list[Value]:
        listed = spec.get(field)
        if listed.present and (not isinstance(listed, Sequence) or listed.open):
            build.note_gap(listed.key or listed, f"`{field}` is not a plain list")
        return list(listed.items)

    def _source(self, build: Build, folder: str, reference: Value) -> str | Build | None:
        path = self._found(build, folder, reference, "resource")
        if path is None or self.files.is_file(path):
            return path
        return self.build_of(path) if self._can_enter(build, path, reference) else None

    def _found(self, build: Build, folder: str, reference: Value, noun: str) -> str | None:
        path = self.files.find(folder, literal(reference))
        if path is None:
            cause = why_not_found(self.files, folder, literal(reference))
            build.note_gap(reference, f"the {noun} {cause}")
        return path

    def _can_enter(self, build: Build, folder: str, reference: Value) -> bool:
        if kustomization_in(self.files, folder) is None:
            fault = "has no kustomization file"
        elif folder in self._open:
            fault = "builds on itself"
        elif len(self._open) >= MAX_DEPTH:
            fault = f"is more than {MAX_DEPTH} bases deep (the limit)"
        else:
            return True
        build.note_gap(reference, f"the folder {quoted(literal(reference))} {fault}")
        return False

    def _add_component(self, build: Build, folder: str, reference: Value) -> None:
        path = self._found(build, folder, reference, "component")
        self._components_left -= 1
        if self._components_left < 0:
            reason = f"it uses more than {MAX_COMPONENTS:,} components (the limit)"
            build.note_gap(reference, reason)
        elif path is not None and self._can_enter(build, path, reference):
            spec = self._read(build, path)
            if spec is not None:
                self.follow(build, path, spec)
                return
        build.steps.append(_doubting_all)

    def _add_generators(
        self, build: Build, folder: str, spec: Value, transformers: Transformers
    ) -> None:
        entries = list(spec.get("configMapGenerator").items)
        for reference in spec.get("generators").items:
            for plugin in self._plugins(build, folder, reference, transformers):
                kind = literal(plugin.get("kind"))
                if kind == "ConfigMapGenerator" and isinstance(plugin, Mapping):
                    entries.append(_extended(plugin, plugin.get("metadata")))
                elif kind not in ("SecretGenerator", "ksops"):
                    build.note_gap(reference, f"the generator {quoted(kind)} is not run")
        build.steps += (ConfigMapGenerator(self.files, entry, folder) for entry in entries)
        for entry in spec.get("helmCharts").items:
            build.charts.append((spec, entry, folder))
            build.steps.append(_inflating(entry))

    def _plugins(
        self, build: Build, folder: str, reference: Value, transformers: Transformers
    ) -> list[Value]:
        """Read the configurations of plugins, which a kustomization may build too."""
        written = transformers.read(reference)
        if written.path is not None and self.files.is_folder(written.path):
            if self._can_enter(build, written.path, reference):
                plugins = self.build_of(written.path)
                build.inputs += (p for one in plugins.tree for p in one.resources + one.inputs)
                return [one.root for one in plugins.objects(self.wants.of_kind(""))]
        elif written.documents is not None:
            return written.documents
        else:
            build.note_gap(reference, f"the plugin {written.fault}")
        build.steps.append(_doubting_all)
        return []


def post_rendered(files: Files, renderers: Value, rendered: list[Document]) -> list[Document]:
    """Apply Flux's `postRenderers`: Kustomize patches for what a chart renders."""
    loader = KustomizationLoader(files)
    build = loader.new_build(renderers.span)
    build.steps.append(_inflating(renderers))
    for renderer in renderers.items:
        loader.follow(build, "", renderer.get("kustomize"))
    return build.with_output(renderers, rendered)


def _extended(spec: Mapping, extras: Value) -> Mapping:
    entries = dict(spec.entries)
    for name, extra in extras.pairs():
        old = spec.get(name)
        if isinstance(old, Sequence):
            extra = old.with_items([*old.items, *extra.items])
        elif isinstance(old, Mapping):
            extra = old.with_entries(old.entries | dict(extra.pairs()))
        entries[name] = extra
    return spec.with_entries(entries)


def _without_local_config(resources: list[Resource], _: Moment) -> list[Resource]:
    mark = ("metadata", "annotations", "config.kubernetes.io/local-config")
    return [one for one in resources if literal(one.root.get(*mark)) in ("", "false")]


def _doubting_all(resources: list[Resource], _: Moment) -> list[Resource]:
    return [one.in_doubt() for one in resources]


def _inflating(entry: Value) -> Step:
    def step(resources: list[Resource], moment: Moment) -> list[Resource]:
        chart, documents = moment.want.rendered or (None, [])
        return [*resources, *map(Resource, documents)] if chart is entry else resources

    return step


def _including(sources: list[str | Build]) -> Step:
    def step(resources: list[Resource], moment: Moment) -> list[Resource]:
        build, want, found = moment.build, moment.want, list(resources)
        for source in sources:
            if isinstance(source, Build):
                found += source.objects(want)
            elif want.may_be_in(source):
                documents = filter(want.accepts, build.files.documents(source))
                found += (Resource(one._replace(patch=False)) for one in documents)
            if len(found) > MAX_OBJECTS:
                reason = f"it builds more than {MAX_OBJECTS:,} objects (the limit)"
                build.files.diagnostics.skip(build.entry.path, reason)
                build.gaps.append(Skipped(build.entry.path, reason))
                return []
        return list(dict.fromkeys(found))

    return step
