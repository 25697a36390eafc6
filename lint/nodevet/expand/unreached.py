"""Lists the Karpenter objects that can be seen but not checked, lest they pass as clean."""

from __future__ import annotations

from collections.abc import Iterator

from nodevet.core.values import Mapping, Value
from nodevet.discover import names
from nodevet.discover.project import Project
from nodevet.expand.context import Shared
from nodevet.expand.folders import node_files
from nodevet.expand.manifests import is_evidently_ours
from nodevet.expand.model import KARPENTER_GROUPS, Document

_CARRIER_KINDS = (
    *("ConfigMap", "Secret", "HelmRelease", "Application", "ApplicationSet", "ResourceSet"),
    *("Object", "Composition", "ResourceGraphDefinition", "ClusterPolicy", "ManifestWork"),
)
_CONFIGURATION_LANGUAGES = (".jsonnet", ".libsonnet", ".cue", ".k", ".pkl", ".dhall", ".nix")
_PROGRAM_LANGUAGES = (".ts", ".js", ".py", ".go", ".java", ".cs")
_PROGRAM_MARKERS = ("Pulumi.yaml", "Pulumi.yml", "cdk8s.yaml", "cdk.json")
_REMEDY = "pipe what it generates into `nodevet check -`"


def list_unreached(expansion: Shared) -> None:
    project = expansion.project
    for path in sorted(filter(names.may_hold_yaml, project.oversized)):
        project.read(path)  # the refusal is recorded, unless it has been
    for path in _generators(project):
        expansion.diagnostics.skip(path, f"it is code that names Karpenter's API; {_REMEDY}")
    carriers = node_files(project).intersection(project.of_kind(*_CARRIER_KINDS))
    if not (carriers := carriers - expansion.chart_templates):
        return
    checked = [
        place
        for bundle in expansion.bundles
        for document in bundle.documents
        if document.configures_nodes and (place := document.root.get("kind").span).path in carriers
    ]
    for path in sorted(carriers):
        for carrier in expansion.manifests.documents(path):
            for span in (inner.span for inner in _objects_inside(carrier)):
                if not any(map(span.contains, checked)):
                    reason = f"a Karpenter object inside this {carrier.kind} is not checked"
                    expansion.diagnostics.skip(path, f"line {span.line}: {reason}")


def _generators(project: Project) -> list[str]:
    """Program code is opened only where something hints at infrastructure."""
    programs = tuple(
        path.removesuffix(names.name_of(path)) for path in project.named(*_PROGRAM_MARKERS)
    )
    candidates = [
        path
        for path in project.unscanned(*_CONFIGURATION_LANGUAGES, *_PROGRAM_LANGUAGES)
        if path.endswith(_CONFIGURATION_LANGUAGES)
        or path.startswith(programs)
        or "karpenter" in path.lower()
    ]
    found = {
        path for one in KARPENTER_GROUPS for path in project.mentioning(f"{one}/v1", candidates)
    }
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
