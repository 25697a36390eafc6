"""What runs on the nodes. Its files far outnumber ours, so each is read only when asked for."""

from __future__ import annotations

from functools import cached_property

from nodevet.catalogue import KINDS
from nodevet.core.source import Span
from nodevet.core.trees import opened
from nodevet.core.values import Mapping, Value
from nodevet.core.wording import quoted
from nodevet.expand.model import Document

_GROUPS = KINDS["workload"].groups
_PROBES = ("livenessProbe", "readinessProbe", "startupProbe")


class Manifest:
    """A Kubernetes object that is not Karpenter's."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.kind = document.kind
        self.name = document.name

    @cached_property
    def root(self) -> Value:
        """The object, in which nothing is absent if it may be a patch."""
        return opened(self.document.root) if self.patch else self.document.root

    @property
    def patch(self) -> bool:
        return bool(self.document.patch) or any(part.absent for part in self._essentials())

    @cached_property
    def span(self) -> Span:
        name = self.document.root.get("metadata", "name")
        return (name if name.present else self.document.root.get("kind")).span

    @property
    def path(self) -> str:
        return self.document.root.span.path

    def may_share_namespace(self, other: Manifest) -> bool:
        """An object without a namespace gets one when it is applied."""
        names = {one.root.get("metadata", "namespace").string for one in (self, other)}
        return len(names - {None}) < 2

    @property
    def label(self) -> str:
        """What messages call it. It can open a sentence."""
        name = self.document.root.get("metadata", "name").text
        return f"{self.kind} {quoted(name.value)}" if name else f"This {self.kind}"

    def _essentials(self) -> list[Value]:
        """The fields that a whole object has."""
        return []


class Workload(Manifest):
    """A pod, or an object that makes pods from a template."""

    @property
    def pod(self) -> Value:
        """Holds the `metadata` and `spec` of its pods."""
        return self._pod_in(self.root)

    @property
    def outer_metadata(self) -> list[Value]:
        """The `metadata` maps that its pods do not inherit."""
        if self.kind == "Pod":
            return []
        return [self.root.get("metadata"), self.root.get("spec", "jobTemplate", "metadata")]

    @property
    def containers(self) -> list[Value]:
        spec = self.pod.get("spec")
        return [*spec.get("initContainers").items, *spec.get("containers").items]

    @property
    def exec_probes(self) -> list[Value]:
        probes = (one.get(probe, "exec") for one in self.containers for probe in _PROBES)
        return [probe for probe in probes if isinstance(probe, Mapping)]

    @property
    def gpu_requests(self) -> list[Value]:
        """The numbers of NVIDIA GPUs that its containers ask for, other than zero."""
        amounts = (
            container.get("resources", side, "nvidia.com/gpu")
            for container in self.containers
            for side in ("limits", "requests")
        )
        return [amount for amount in amounts if amount.present and amount.plain() not in (0, "0")]

    def _pod_in(self, root: Value) -> Value:
        if self.kind == "Pod":
            return root
        owner = root.get("spec", "jobTemplate") if self.kind == "CronJob" else root
        return owner.get("spec", "template")

    def _essentials(self) -> list[Value]:
        root = self.document.root
        containers = self._pod_in(root).get("spec", "containers")
        selector = [root.get("spec", "selector")] if _GROUPS[self.kind] == "apps" else []
        return [containers, *selector, *(one.get("image") for one in containers.items)]
