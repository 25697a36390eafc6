"""Flux Kustomizations and Argo CD Applications: objects that apply a folder of the repository."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress

from nodevet.catalogue import KINDS, POOLS_AND_CLASSES
from nodevet.core.globs import glob_matcher
from nodevet.core.records import NamedTuple
from nodevet.core.values import Mapping, Value
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.discover.project import Project
from nodevet.expand.chart_layout import is_chart_template
from nodevet.expand.gitops.build import Build
from nodevet.expand.gitops.inputs import kustomization_in
from nodevet.expand.gitops.loader import KustomizationLoader
from nodevet.expand.gitops.resources import literal
from nodevet.expand.model import Document
from nodevet.expand.references import ARGO_OVERRIDES
from nodevet.expand.releases.application_sets import applications_of
from nodevet.expand.releases.argo_sources import Tool, sources_of
from nodevet.expand.releases.charts import in_repository
from nodevet.expand.releases.claims import BOOTSTRAP
from nodevet.expand.releases.gone import gone_folder, is_in_doubt
from nodevet.expand.releases.neighbours import Neighbours
from nodevet.expand.releases.repositories import Origin, argo_origin, flux_origin
from nodevet.expand.targets import Files

_NOT_RENDERED = "+argocd:skip-file-rendering"
_COMMON_FIELDS = ("namePrefix", "nameSuffix", "patches", "components", "ignoreMissingComponents")
_FLUX_FIELDS = (*_COMMON_FIELDS, "patchesStrategicMerge", "patchesJson6902")
_ARGO_FIELDS = (*_COMMON_FIELDS, "namespace", "commonLabels", "commonAnnotations", "replicas")


class Applier(NamedTuple):
    root: Value
    source: Value  # holds `path`
    is_flux: bool
    folder: str | None  # the project's of that name, whichever repository is meant
    is_listing: bool = False  # it takes the files of the folder, although there is a kustomization
    overrides: tuple[str, ...] = ()  # the files that changed `source`
    is_tentative: bool = False  # it may not exist, or not as it is seen

    @property
    def name(self) -> Value:
        return self.root.get("metadata", "name")

    def origin(self, project: Project, around: Neighbours) -> Origin:
        if not self.is_flux:
            return argo_origin(project, self.source)
        return flux_origin(project, self.source.get("sourceRef"), around, self.source.get("path"))

    def refuse_if_gone(self, files: Files, around: Neighbours, *, has_our_patches: bool) -> bool:
        """Report a path of nodes that this repository no longer has."""
        name = literal(self.name)
        gone = None if self.is_tentative else gone_folder(files, self.source.get("path"))
        is_of_nodes = gone and (has_our_patches or gone.is_of_nodes(name))
        if not (gone and is_of_nodes and gone.is_missed(self.origin(files, around))):
            return False
        kind = "Flux Kustomization" if self.is_flux else "Application"
        gone.refuse(files, f"The {kind} {quoted(name)}", "path")
        return True


def appliers_in(files: Files, document: Document) -> Iterator[Applier]:
    if document.patch or not document.is_of(KINDS["applier"]):
        return
    if document.kind == "Kustomization":
        spec = document.root.get("spec")
        if spec.get("sourceRef").present or spec.get("path").present:
            is_idle = is_in_doubt(document, spec) or spec.get("suspend").boolean is True
            yield Applier(
                document.root, spec, True, _flux_folder(files, spec), is_tentative=is_idle
            )
        return
    for application in applications_of(files, document):
        for fields, folder, tool, overrides in sources_of(files, application.root):
            if fields.get("path").present and tool is not Tool.HELM:
                is_listing, is_idle = tool is Tool.DIRECTORY, is_in_doubt(application, fields)
                yield Applier(
                    application.root, fields, False, folder or None, is_listing, overrides, is_idle
                )


def _flux_folder(project: Project, spec: Value) -> str | None:
    written = spec.get("path")
    path = "" if written.absent else in_repository(project, written)
    # Every repository has a root, so only Flux's own source is taken to mean this one.
    is_own = spec.get("sourceRef", "name").string == BOOTSTRAP
    return path if path is not None and project.is_folder(path) and (path or is_own) else None


def build_for(loader: KustomizationLoader, applier: Applier, folder: str) -> Build:
    extras = _extras(applier)
    if kustomization_in(loader.files, folder) and not applier.is_listing:
        return loader.customized(folder, extras) if extras.entries else loader.build_of(folder)
    build = loader.new_build(applier.name.span)
    if applier.is_flux:
        loader.include(build, _flux_resources(loader, folder))
        loader.follow(build, folder, extras)
    else:
        loader.include(build, _argo_files(loader, folder, applier.source.get("directory")))
    return build


def patches_alone(loader: KustomizationLoader, applier: Applier) -> Build | None:
    """Build its patches without the folder that they are for, if they name a kind of ours."""
    extras = _extras(applier)
    patches = {name: one for name, one in extras.entries.items() if name.startswith("patches")}
    words = (literal(node) for one in patches.values() for node in one.walk())
    if not any(kind in word for word in words for kind in POOLS_AND_CLASSES):
        return None
    build = loader.new_build(applier.name.span)
    loader.follow(build, "", extras.with_entries(patches))
    return build


def changes_of(applier: Applier) -> tuple[Value, ...]:
    """Return what it writes into the objects of its folder."""
    return (_extras(applier), applier.source.get("postBuild"))


def _extras(applier: Applier) -> Mapping:
    """Return what the controller adds to the kustomization, in Kustomize's words."""
    source = applier.source
    if applier.is_flux:
        entries = {field: source.get(field) for field in _FLUX_FIELDS}
        entries["namespace"] = source.get("targetNamespace")
        entries["commonAnnotations"] = source.get("commonMetadata", "annotations")
    else:
        entries = {field: source.get("kustomize", field) for field in _ARGO_FIELDS}
    given = {field: value for field, value in entries.items() if value.present}
    return Mapping(given, source.source, source.start, source.end)


def _flux_resources(loader: KustomizationLoader, top: str) -> Iterator[str | Build]:
    """Flux takes every YAML file, but stops at a folder that has a kustomization."""
    project, bases = loader.files, set()
    for path in project.files_in(top, recursive=True):
        below = names.folder_of(path).removeprefix(top).strip("/").split("/")
        folders = (posixpath.join(top, *below[:depth]) for depth in range(1, len(below) + 1))
        base = next((one for one in folders if kustomization_in(project, one)), None)
        if base is None and _is_manifest(loader, path, (".yaml", ".yml")):
            yield path
        elif base is not None and base not in bases:
            bases.add(base)
            yield loader.build_of(base)


def _argo_files(loader: KustomizationLoader, folder: str, options: Value) -> Iterator[str]:
    recursive = options.get("recurse").boolean is True
    include, exclude = (literal(options.get(field)) for field in ("include", "exclude"))
    for path in loader.files.files_in(folder, recursive=recursive):
        below, is_chosen = path.removeprefix(f"{folder}/"), True
        with suppress(ValueError):  # a glob past the limit hides nothing
            is_chosen = not include or glob_matcher(include, "argo")(below)
            is_chosen = is_chosen and not (exclude and glob_matcher(exclude, "argo")(below))
        if is_chosen and _is_manifest(loader, path, (".yaml", ".yml", ".json")):
            is_read = not (ARGO_OVERRIDES in below or loader.files.holding([_NOT_RENDERED], [path]))
            yield from [path] * is_read


def _is_manifest(loader: KustomizationLoader, path: str, suffixes: tuple[str, ...]) -> bool:
    return path.endswith(suffixes) and not is_chart_template(loader.files, path)
