"""NodePools and Provisioners, with their fields under the names that v1 gives them."""

from __future__ import annotations

from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING

from nodevet.catalogue import AUTO_MODE_GROUP, KINDS
from nodevet.core.source import Span
from nodevet.core.values import Unseen, Value
from nodevet.resolve.capacity.labels import AUTO_MODE_PREFIX, EC2_PREFIX
from nodevet.resolve.capacity.pool import Capacity
from nodevet.resolve.objects import KarpenterObject

if TYPE_CHECKING:
    from nodevet.resolve.classes import NodeClass


_CLASS_GROUPS = KINDS["class"].groups


class Provider(Enum):
    EC2 = auto()
    AUTO_MODE = auto()
    FOREIGN = auto()
    UNKNOWN = auto()


_LABEL_PREFIXES = {Provider.EC2: EC2_PREFIX, Provider.AUTO_MODE: AUTO_MODE_PREFIX}


class Pool(KarpenterObject):
    @cached_property
    def is_provisioner(self) -> bool:
        return self.kind == "Provisioner"

    @cached_property
    def node_spec(self) -> Value:
        """Holds `requirements`, `taints` and `startupTaints`."""
        return self.spec if self.is_provisioner else self.spec.get("template", "spec")

    @property
    def node_metadata(self) -> Value:
        """Holds the `labels` and `annotations` of its nodes."""
        return self.spec if self.is_provisioner else self.spec.get("template", "metadata")

    @property
    def class_ref(self) -> Value:
        return self.node_spec.get("providerRef" if self.is_provisioner else "nodeClassRef")

    @property
    def expire_after(self) -> Value:
        """A duration or `Never`; for a Provisioner, seconds."""
        if self.is_provisioner:
            return self.spec.get("ttlSecondsUntilExpired")
        holder = self.spec.get("disruption") if self.version == "v1beta1" else self.node_spec
        return holder.get("expireAfter")

    @property
    def limits(self) -> Value:
        limits = self.spec.get("limits")
        return limits.get("resources") if self.is_provisioner else limits

    @property
    def kubelet(self) -> Value:
        """The kubelet settings of its nodes. Since v1 they are the class's."""
        if self.is_provisioner:
            return self.spec.get("kubeletConfiguration")
        if self.version == "v1beta1":
            return self.node_spec.get("kubelet")
        if self.node_class:
            return self.node_class.kubelet
        return Unseen(self.class_ref.source, self.class_ref.start, self.class_ref.end)

    @property
    def has_own_kubelet(self) -> bool:
        return self.is_provisioner or self.version == "v1beta1"

    @cached_property
    def capacity(self) -> Capacity:
        """What it can launch."""
        return Capacity(self, _LABEL_PREFIXES.get(self.provider))

    @cached_property
    def provider(self) -> Provider:
        kind, group = self.class_ref.get("kind"), self.class_ref.get("group").string
        if kind.string in _CLASS_GROUPS:
            return Provider.EC2
        if kind.string == "NodeClass" and group == AUTO_MODE_GROUP:
            return Provider.AUTO_MODE
        if kind.string is not None:
            return Provider.FOREIGN
        is_older_api = self.version in ("v1beta1", "v1alpha5")
        is_ec2 = group in _CLASS_GROUPS.values() or (is_older_api and kind.absent)
        return Provider.EC2 if is_ec2 else Provider.UNKNOWN

    @property
    def class_kind(self) -> str:
        return "AWSNodeTemplate" if self.is_provisioner else "EC2NodeClass"

    @cached_property
    def node_class(self) -> NodeClass | None:
        """The class that it launches with, if that can be told."""
        return self.deployment.class_of(self) if self.provider is Provider.EC2 else None

    def may_never_meet(self, *parts: Value) -> bool:
        """Whether several of these depend on undecided conditions, which may exclude each other.

        Such conditions are also tried all true, so what clashes only then proves nothing.
        """
        if len(parts) < 2 or not self.document.conditional:
            return False
        optional: set[Span] = set()
        places = {part.span for part in parts}
        for other in self.deployment.scan.pools:
            if other.document.conditional and other._identity == self._identity:
                optional |= places.difference(node.span for node in other.spec.walk())
        return len(optional) > 1

    @cached_property
    def _identity(self) -> tuple[Span, str | None]:
        """What the alternatives of one pool have in common, unlike the pools of one loop."""
        return self.written.get("kind").span, self.name

    def _essentials(self) -> list[Value]:
        spec = self.written.get("spec")
        if self.is_provisioner:
            inline = spec.get("provider")
            return [inline if inline.present else spec.get("providerRef")]
        node_spec = spec.get("template", "spec")
        return [node_spec.get("nodeClassRef"), node_spec.get("requirements")]

    def _hallmarks(self) -> list[Value]:
        # `requirements` is a Provisioner's own, and a sign of a half-migrated NodePool.
        return [*self._essentials(), self.written.get("spec", "requirements")]
