"""What every source of node configuration expands into."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from nodevet.core.platforms import OS, Launcher
from nodevet.core.source import Related, Span
from nodevet.core.text import Text
from nodevet.core.values import Scalar, Value
from nodevet.core.versions import Version, Versions
from nodevet.evaluate.userdata.payloads import UserData as UserData

KARPENTER_GROUPS = ("karpenter.sh", "karpenter.k8s.aws")
AUTO_MODE_GROUP = "eks.amazonaws.com"
POOLS_AND_CLASSES = {  # each kind with its API group
    "NodePool": "karpenter.sh",
    "Provisioner": "karpenter.sh",
    "EC2NodeClass": "karpenter.k8s.aws",
    "AWSNodeTemplate": "karpenter.k8s.aws",
}


class Maker(Enum):
    YAML = auto()  # a plain manifest, be it patched by Kustomize
    TEMPLATE = auto()
    HELM = auto()
    TERRAFORM = auto()
    SCRIPT = auto()


class Unquoted(Scalar):
    """A number or boolean that a Flux variable became, be it written in quotes."""

    __slots__ = ()


class Doubt(NamedTuple):
    """Values that went into an object, and that something out of sight may override."""

    reason: str  # a clause: "a ConfigMap that is out of sight may set the variable"
    values: tuple[Value, ...]
    steers: bool = False  # they may also decide which parts of a template are rendered


class Document(NamedTuple):
    """One Kubernetes object, as it would be applied."""

    root: Value
    made_by: Maker = Maker.YAML
    patch: bool | None = None  # None: nothing says, so it is judged by its looks
    conditional: bool = False  # it comes from one arm of an undecided condition
    inferred: bool = False  # pieced together from the values of an unseen chart: no schema applies
    label: str | None = None  # what messages call it, if not its kind and name
    shaped_by: tuple[Related, ...] = ()  # the patches and values files that took part
    doubts: tuple[Doubt, ...] = ()

    @property
    def kind(self) -> str:
        return self.root.get("kind").string or ""

    @property
    def group(self) -> str:
        """The API group, which may be known although the version is not."""
        written = self.root.get("apiVersion").text
        return written.value.rpartition("/")[0] if written else ""

    @property
    def configures_nodes(self) -> bool:
        group = self.group
        return group in KARPENTER_GROUPS or (group, self.kind) == (AUTO_MODE_GROUP, "NodeClass")

    @property
    def version(self) -> str | None:
        api_version = self.root.get("apiVersion").string
        return api_version.rpartition("/")[2] if api_version else None

    @property
    def name(self) -> str | None:
        return self.root.get("metadata", "name").string


class Release(NamedTuple):
    """An installation of a Helm chart, by Flux, Argo CD, helmfile, Terraform or a values file."""

    name: str
    span: Span
    values: Value  # the user's, merged in Helm's order; nulls are kept
    version: Value  # of the chart
    chart: str | None = None  # its bare name: `karpenter`
    local_chart: str | None = None  # its folder, if it is in the project
    namespace: str | None = None
    partial: bool = False  # more values are set out of sight
    shaped_by: tuple[Related, ...] = ()
    post_render: Callable[[list[Document]], list[Document]] | None = None  # patches its output
    post_renderers: Value | None = None  # Flux's, which patch it too
    overridable: Value | None = None  # of its values, those below a layer that is out of sight
    variant: str = ""  # tells apart the releases that one entry makes: an environment's name

    def doubt_on(self, *defaults: Value) -> Doubt:
        """What to attach to its objects if it is `partial`."""
        values = (*defaults, *filter(None, [self.overridable]))
        return Doubt("values of the release that are out of sight may change this", values, True)


class NodeGroup(NamedTuple):
    """Nodes that Karpenter does not launch, or boot code whose nodes are out of sight."""

    name: str
    label: str  # opens a sentence: "Node group `web`"
    launcher: Launcher
    span: Span
    os: OS | None = None
    user_data: tuple[UserData, ...] = ()  # in the order in which they run
    files: tuple[Text, ...] = ()  # standalone units, drop-ins, sysctl and containerd files
    images: tuple[Value, ...] = ()  # AMI names, ids, SSM paths and release versions
    ami_type: str | None = None  # `AL2023_ARM_64_STANDARD`
    kubernetes: Version | None = None
    instance_types: tuple[Value, ...] = ()
    launcher_bootstraps: bool = False  # it appends its own bootstrap call or NodeConfig


class TargetKind(StrEnum):
    FOLDER = "folder"
    STDIN = "standard input"
    KUSTOMIZATION = "kustomization"
    APPLICATION = "Argo CD application"  # of a plain folder
    CHART = "chart release"
    TERRAFORM = "Terraform root"
    FILE = "file"  # an eksctl configuration, a CloudFormation template or a standalone file


@dataclass(eq=False)
class Expansion:
    """What is applied together."""

    name: str  # short, and the same in every revision: usually its folder
    kind: TargetKind
    span: Span  # its entry file, by whose path settings are looked up
    documents: list[Document] = field(default_factory=list)
    releases: list[Release] = field(default_factory=list)
    node_groups: list[NodeGroup] = field(default_factory=list)
    other_files: list[str] = field(default_factory=list)  # its manifests that are read on demand
    # Builds those on demand, given their kinds and perhaps a word that they have to hold.
    built: Callable[[tuple[str, ...], str | None], list[Document]] | None = None
    incomplete: bool = False  # some of its resources are remote or missing
    versions: Versions = field(default_factory=Versions)  # inferred from what it pins
    parent: Expansion | None = None  # the bundle whose release this is
