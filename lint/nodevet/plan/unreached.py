"""Lists the Karpenter objects that can be seen but not checked, lest they pass as clean."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from collections.abc import Mapping as MappingOf

from nodevet.catalogue import KARPENTER_GROUPS, NODE_OBJECTS
from nodevet.core.values import Mapping, Value
from nodevet.discover import names
from nodevet.discover.project import Project
from nodevet.expand.chart_layout import holds_node_object, is_chart_template
from nodevet.expand.manifests import is_evidently_ours
from nodevet.expand.model import Document, Expansion
from nodevet.expand.targets import Files, Use

_CARRIER_KINDS = (
    *("ConfigMap", "Secret", "HelmRelease", "Application", "ApplicationSet", "ResourceSet"),
    *("Object", "Composition", "ResourceGraphDefinition", "ClusterPolicy", "ManifestWork"),
)
_CONFIGURATION_LANGUAGES = (".jsonnet", ".libsonnet", ".cue", ".k", ".pkl", ".dhall", ".nix")
_PROGRAM_LANGUAGES = (".ts", ".js", ".py", ".go", ".java", ".cs")
_PROGRAM_MARKERS = ("Pulumi.yaml", "Pulumi.yml", "cdk8s.yaml", "cdk.json")
_REMEDY = "pipe what it generates into `nodevet check -`"


def list_unreached(
    files: Files,
    uses: MappingOf[str, Collection[Use]],
    deployments: Iterable[Expansion],
    seeds: Iterable[str],
    among: Callable[[str], bool],
) -> None:
    index, skip = files.index, files.diagnostics.skip
    for path in (one for one in index.paths if one in index.refused or one in index.oversized):
        if path in index.refused or names.may_hold_yaml(path):
            files.read(path)  # the refusal is recorded, unless it has been
    for path in _generators(files, among):
        skip(path, f"it is code that names Karpenter's API; {_REMEDY}")
    documents = (document for deployment in deployments for document in deployment.documents)
    checked = defaultdict(list)
    for span in (document.root.get("kind").span for document in documents):
        checked[span.path].append(span)
    for path in files.holding(NODE_OBJECTS.words, filter(among, seeds)):
        if is_chart_template(files, path):
            file = files.read(path)
            if file and holds_node_object(file) and Use.RENDERED not in uses.get(path, ()):
                skip(
                    path, "it renders no node object with the values at hand; `--values` adds more"
                )
        elif not {*index.kinds.get(path, ())}.isdisjoint(_CARRIER_KINDS):
            for carrier in files.documents(path):
                for span in (inner.span for inner in _objects_inside(carrier)):
                    if not any(map(span.contains, checked[path])):
                        reason = f"a Karpenter object inside this {carrier.kind} is not checked"
                        files.diagnostics.skip_at(span, reason)


def _generators(project: Project, among: Callable[[str], bool]) -> list[str]:
    """Program code is opened only where something hints at infrastructure."""
    programs = tuple(
        path.removesuffix(names.name_of(path)) for path in project.named(*_PROGRAM_MARKERS)
    )
    languages = (*_CONFIGURATION_LANGUAGES, *_PROGRAM_LANGUAGES)
    candidates = [
        path
        for path in project.index.store.paths
        if path.endswith(languages) and among(path) and not project.index.is_excluded(path)
        if path.endswith(_CONFIGURATION_LANGUAGES)
        or path.startswith(programs)
        or "karpenter" in path.lower()
    ]
    found = project.holding([f"{one}/v1" for one in KARPENTER_GROUPS], candidates)
    return sorted(path for path in found if "test" not in names.name_of(path).lower())


def _objects_inside(carrier: Document) -> Iterator[Value]:
    if carrier.kind not in _CARRIER_KINDS:
        return
    for node in carrier.root.walk():
        if isinstance(node, Mapping):
            if Document(node).configures_nodes and node.get("spec").present:
                yield node
            continue
        is_patch = node.key is not None and node.key.string == "patch"
        if (
            node.text
            and not is_patch
            and is_evidently_ours(node.text.value.encode(errors="replace"))
        ):
            yield node
