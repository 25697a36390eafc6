"""Reads kustomizations into builds. Each base is planned once, and no resource is parsed yet."""

import posixpath
from collections.abc import Iterable
from typing import TypeGuard

from nodevet.core.diagnostics import Skipped
from nodevet.core.limits import MAX_DEPTH
from nodevet.core.source import SourceFile, Span
from nodevet.core.values import Mapping, Sequence, Value
from nodevet.core.wording import quoted
from nodevet.discover.index import Index
from nodevet.expand.gitops.build import Build, Moment, ResourceFilters, Step
from nodevet.expand.gitops.flaws import Flaw, StepError, syntax_flaw
from nodevet.expand.gitops.forms import FormReader
from nodevet.expand.gitops.gathering import Source, gathering, without_twins
from nodevet.expand.gitops.generators import Generator
from nodevet.expand.gitops.inputs import (
    kustomization_in,
    missing_flaw,
    parse_fault,
    why_not_found,
)
from nodevet.expand.gitops.renames import follow_renames
from nodevet.expand.gitops.resources import Resource, literal, with_text_in
from nodevet.expand.gitops.scalars import as_read, printed
from nodevet.expand.gitops.transformers import Transformers, doubting_all, is_inline
from nodevet.expand.model import Document
from nodevet.expand.references import KUSTOMIZATION_NAMES
from nodevet.expand.targets import Files

MAX_COMPONENTS = 1_000
_CHART_FIELDS = ("helmCharts", "helmChartInflationGenerator")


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
        if spec := self._read(build, folder, build.slips):
            build.is_component = spec.get("kind").string == "Component"
            self.follow(build, folder, _extended(spec, extras) if extras else spec)
        return build

    def finished(self, base: Build, entry: Span | None = None) -> Build:
        """Return a build as it is applied, with what Kustomize does only at the very end."""
        build = self.new_build(entry or base.entry)
        self._include(build, [Source(base, None)])
        if build.is_kustomized:
            build.steps += (follow_renames, without_twins, _without_local_config, _printing)
        return build

    def include(self, build: Build, sources: Iterable[str | Build]) -> None:
        """Add files and bases that no kustomization lists."""
        build.may_lose_files = True
        self._include(build, [Source(one, None) for one in sources])

    def _include(self, build: Build, sources: list[Source]) -> None:
        for source, _ in sources:
            if isinstance(source, Build):
                build.build_on(source)
            else:
                build.resources.append(source)
        build.steps.append(gathering(sources))

    def follow(self, build: Build, folder: str, spec: Value) -> None:
        """Add the steps of a kustomization, or of a component, to a build."""
        if not self._open:
            self._components_left = MAX_COMPONENTS
        self._open.append(folder)
        build.is_kustomized = True
        try:
            transformers = Transformers(build, folder)
            listed = [*self._listed(build, spec, "resources"), *self._listed(build, spec, "bases")]
            found = ((self._source(build, folder, one), one) for one in listed)
            self._include(build, [Source(source, one) for source, one in found if source])
            for reference in spec.get("configurations").items:
                written = transformers.read(reference, "configuration")
                build.flaws += filter(None, [written.flaw("configuration")])
                build.configurations |= dict.fromkeys(written.documents or ())
            for reference in (*spec.get("crds").items, spec.get("openapi", "path")):
                transformers.read(reference, "schema")
            build.variables += spec.get("vars").items
            build.custom_schema |= spec.get("openapi", "path").present
            self._add_generators(build, folder, spec, transformers)
            for reference in self._listed(build, spec, "components"):
                is_optional = spec.get("ignoreMissingComponents").boolean  # of Flux and Argo CD
                if not is_optional or self.files.find(folder, literal(reference)):
                    self._add_component(build, folder, reference)
            build.steps += transformers.of_kustomization(spec)
            for reference in _inline_first(spec.get("transformers")):
                for plugin in self._plugins(build, folder, reference, transformers):
                    build.steps += transformers.of_plugin(plugin)
        finally:
            self._open.pop()

    def _read(self, build: Build, folder: str, slips: list[Flaw]) -> Mapping | None:
        listed = kustomization_in(self.files, folder) or folder
        path = self.files.find("", listed) or listed
        build.inputs += {listed, path}
        stream = self.files.stream(path)
        if stream is None:
            build.gaps.append(Skipped(path, f"it {parse_fault(stream)}"))
            build.is_partial = True
            return None
        start, first = Span(build.entry.file, 0, 0), stream.first
        others = (posixpath.join(folder, name) for name in KUSTOMIZATION_NAMES)
        for other in (one for one in others if one != listed and self.files.is_file(one)):
            cause = f"{quoted(other)} is a second kustomization file in its folder"
            build.flaws.append(Flaw(first.span if first.present else start, cause, "Remove one."))
        build.is_template |= stream.conditional
        build.is_guessed |= stream.conditional or first.open
        # Kustomize reads the first document and no further.
        if isinstance(first, Mapping) and all(
            one.span.start > first.end for one in stream.failures
        ):
            spec, reader = self.files.index.once(_read_form, first)
            slips += reader.slips
            build.flaws += reader.flaws
            build.is_misread |= bool(reader.flaws)
            return spec if isinstance(spec, Mapping) else None
        build.is_misread = True
        if flaw := syntax_flaw(stream, "the kustomization"):
            build.note_loss(flaw)
        elif stream.failures or first.unknown:
            build.gaps.append(Skipped(path, f"it {parse_fault(stream) or 'is not a map'}"))
            build.is_partial = True
        elif stream.documents:
            build.note_loss(Flaw(first.span, "the kustomization is not a map", "Write a map."))
        return None

    def _listed(self, build: Build, spec: Value, field: str) -> list[Value]:
        listed = spec.get(field)
        if listed.present and (listed.unknown or listed.open):
            build.note_gap(listed.key or listed, f"`{field}` is not a plain list")
        elif listed.present and not isinstance(listed, Sequence):
            build.note_loss(Flaw(listed.span, f"`{field}` is not a list", "Write a list."))
        return list(listed.items)

    def _source(self, build: Build, folder: str, reference: Value) -> str | Build | None:
        path = self._found(build, folder, reference, "resource")
        if path is None or self.files.is_file(path):
            return path
        if not self._can_enter(build, path, reference):
            return None
        base = self.build_of(path)
        if base.is_component:
            cause = f"the component {quoted(literal(reference))} is listed as a resource"
            build.flaws.append(Flaw(reference.span, cause, "List it under `components`."))
        return base

    def _found(self, build: Build, folder: str, reference: Value, noun: str) -> str | None:
        path = self.files.find(folder, literal(reference))
        if path is None and (flaw := missing_flaw(self.files, folder, reference, noun)):
            build.note_loss(flaw)
        elif path is None:
            cause = why_not_found(self.files, folder, literal(reference))
            build.note_gap(reference, f"the {noun} {cause}")
        return path

    def _can_enter(self, build: Build, folder: str, reference: Value) -> bool:
        span, named = reference.span, f"the folder {quoted(literal(reference))}"
        kustomization = kustomization_in(self.files, folder)
        if self.files.is_file(folder):
            cause = f"the component {quoted(literal(reference))} is a file"
            build.note_loss(Flaw(span, cause, "Name its folder."))
        elif kustomization is None:
            cause, remedy = f"{named} has no kustomization file", "Add one, or list its files."
            missing = posixpath.join(folder, KUSTOMIZATION_NAMES[0])
            build.note_loss(Flaw(span, cause, remedy, missing=missing))
        elif folder in self._open:
            build.note_loss(Flaw(span, f"{named} builds on itself", "Remove the entry."))
        elif len(self._open) >= MAX_DEPTH:
            build.note_gap(reference, f"{named} is more than {MAX_DEPTH} bases deep (the limit)")
        else:
            if self._open[-1].startswith(f"{folder}/" if folder else ""):
                cause = f"{named} holds the overlay, which Kustomize takes for a cycle"
                build.flaws.append(Flaw(span, cause, "Move the base into a folder of its own."))
            return True
        return False

    def _add_component(self, build: Build, folder: str, reference: Value) -> None:
        path = self._found(build, folder, reference, "component")
        self._components_left -= 1
        if self._components_left < 0:
            reason = f"it uses more than {MAX_COMPONENTS:,} components (the limit)"
            build.note_gap(reference, reason)
        elif path is not None and self._can_enter(build, path, reference):
            spec = self._read(build, path, build.flaws)
            if spec is not None:
                if spec.get("kind").known and spec.get("kind").string != "Component":
                    cause = f"{quoted(literal(reference))} is listed as a component, and is none"
                    build.flaws.append(Flaw(reference.span, cause, "Give it `kind: Component`."))
                self.follow(build, path, spec)
                return
        build.steps.append(doubting_all)

    def _add_generators(
        self, build: Build, folder: str, spec: Value, transformers: Transformers
    ) -> None:
        entries = [("ConfigMap", one) for one in spec.get("configMapGenerator").items]
        entries += [("Secret", one) for one in spec.get("secretGenerator").items]
        for reference in _inline_first(spec.get("generators")):
            for plugin in self._plugins(build, folder, reference, transformers):
                kind = literal(plugin.get("kind"))
                if kind in ("ConfigMapGenerator", "SecretGenerator") and _is_built_in(plugin):
                    named = _extended(plugin, plugin.get("metadata"))
                    entries.append((kind.removesuffix("Generator"), named))
                elif kind in ("SecretGenerator", "ksops"):
                    build.hides = True
                else:
                    build.note_gap(reference, f"the generator {quoted(kind)} is not run")
        build.steps += (Generator(build, kind, entry, folder) for kind, entry in entries)
        build.hides |= any(spec.get(one).present for one in _CHART_FIELDS)
        for entry in spec.get("helmCharts").items:
            build.charts.append((spec, entry, folder))
            build.steps.append(_inflating(entry))

    def _plugins(
        self, build: Build, folder: str, reference: Value, transformers: Transformers
    ) -> list[Value]:
        """Read the configurations of plugins, which a kustomization may build too."""
        written = transformers.read(reference, "plugin")
        if written.path is not None and self.files.is_folder(written.path):
            if self._can_enter(build, written.path, reference):
                plugins = self.build_of(written.path)
                build.inputs += (p for one in plugins.tree for p in one.resources + one.inputs)
                return [one.root for one in plugins.objects(self.wants.of_kind(""))]
        elif written.documents is not None:
            try:
                return [printed(as_read(one)) for one in written.documents]
            except StepError as error:
                build.note_loss(Flaw(error.span or reference.span, str(error), error.remedy))
        elif flaw := written.flaw("plugin"):
            build.note_loss(flaw)
        else:
            build.note_gap(reference, f"the plugin {written.fault}")
        build.steps.append(doubting_all)
        return []


def post_rendered(files: Files, renderers: Value, rendered: list[Document]) -> list[Document]:
    """Apply Flux's `postRenderers`: Kustomize patches for what a chart renders."""
    loader = KustomizationLoader(files)
    build = loader.new_build(renderers.span)
    build.steps.append(_inflating(renderers))
    for renderer in renderers.items:
        loader.follow(build, "", renderer.get("kustomize"))
    build.steps += [_printing] * build.is_kustomized
    return build.with_output(renderers, rendered)


def _read_form(_: Index, written: Value) -> tuple[Value, FormReader]:
    reader = FormReader()
    return reader.kustomization(written), reader


def _inline_first(plugins: Value) -> list[Value]:
    """Kustomize runs the plugins that are written in place before those in files."""
    return sorted(plugins.items, key=lambda one: not is_inline(one))


def _is_built_in(plugin: Value) -> TypeGuard[Mapping]:
    return plugin.get("apiVersion").string == "builtin"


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
    def is_kept(one: Resource) -> bool:
        mark = one.root.get("metadata", "annotations", "config.kubernetes.io/local-config")
        return literal(mark) == "false" or (
            (mark.unknown or mark.key is None) and not literal(mark)
        )

    return list(filter(is_kept, resources))


def _printing(resources: list[Resource], moment: Moment) -> list[Resource]:
    def as_printed(one: Resource) -> Resource:
        try:
            return one.becomes(printed(with_text_in(one.root, "annotations")))
        except StepError as error:
            return moment.failed(one, one.root, "a replacement", error)

    return list(map(as_printed, resources))


def _inflating(entry: Value) -> Step:
    def step(resources: list[Resource], moment: Moment) -> list[Resource]:
        chart, documents = moment.want.rendered or (None, [])
        return [*resources, *map(Resource, documents)] if chart is entry else resources

    return step
