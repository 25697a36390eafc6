"""The sources of an Argo CD Application, as its repository server sees them."""

import posixpath
from collections.abc import Iterator
from enum import Enum, auto

from nodevet.core.records import NamedTuple
from nodevet.core.trees import merged, opened
from nodevet.core.values import Mapping, Value
from nodevet.discover import names
from nodevet.expand.chart_layout import is_chart
from nodevet.expand.gitops.inputs import kustomization_in
from nodevet.expand.references import ARGO_OVERRIDES
from nodevet.expand.releases.charts import in_repository
from nodevet.expand.targets import Files

_FIXED = ("repoURL", "targetRevision", "path", "chart")  # no file can override these


class Tool(Enum):
    HELM = auto()
    KUSTOMIZE = auto()
    DIRECTORY = auto()


class Source(NamedTuple):
    fields: Value
    folder: str | None  # the one of that name in the project, whichever repository is meant
    tool: Tool
    overrides: tuple[str, ...] = ()  # the files that changed its fields


def listed_sources(application: Value) -> list[Value]:
    spec = application.get("spec")
    return list(spec.get("sources").items) or [spec.get("source")]


def sources_of(files: Files, application: Value) -> Iterator[Source]:
    for fields in listed_sources(application):
        path = fields.get("path")
        folder = None if fields.get("chart").present else in_repository(files, path)
        folder = folder if folder is not None and files.is_folder(folder) else None
        source = Source(fields, folder, Tool.DIRECTORY)
        if folder is not None:
            source = _overridden(files, source, folder, application.get("metadata"))
        yield source._replace(tool=_tool(files, source))


def _overridden(files: Files, source: Source, folder: str, metadata: Value) -> Source:
    """Apply `.argocd-source.yaml`, and then `.argocd-source-<application>.yaml`."""
    name, namespace = metadata.get("name").string, metadata.get("namespace").string
    fields, used = source.fields, []
    # Outside Argo CD's own namespace, an Application goes by both.
    for ending in ("", f"-{name}", f"-{namespace}_{name}") if name else ("",):
        path = posixpath.join(folder, f"{ARGO_OVERRIDES}{ending}.yaml")
        if files.is_file(path):
            used.append(path)
            stream = files.stream(files.resolve("", path) or path)
            if stream is None or stream.failures or stream.conditional:
                files.diagnostics.skip(path, "what it changes in the Application cannot be read")
                fields = opened(fields)
            elif isinstance(patch := stream.first, Mapping):
                changes = {key: one for key, one in patch.entries.items() if key not in _FIXED}
                fields = merged(fields, patch.with_entries(changes), drop_nulls=True)
    others = map(names.name_of, files.files_in(folder)) if name is None else ()
    if any(one.startswith(f"{ARGO_OVERRIDES}-") for one in others):
        fields = opened(fields)
    return source._replace(fields=fields, overrides=tuple(used))


def _tool(files: Files, source: Source) -> Tool:
    """Options choose the tool, unless they are all empty. Else a kustomization beats a chart."""
    fields, folder = source.fields, source.folder
    if fields.get("chart").present:
        return Tool.HELM
    for tool in Tool:
        options = fields.get(tool.name.lower()).walk()
        if any(one.text and (one.unknown or one.plain()) for one in options):
            return tool
    if folder is None:
        is_packed = (fields.get("repoURL").string or "").startswith("oci://")
        return Tool.HELM if is_packed or fields.get("helm").present else Tool.DIRECTORY
    if kustomization_in(files, folder):
        return Tool.KUSTOMIZE
    return Tool.HELM if is_chart(files, folder) else Tool.DIRECTORY
