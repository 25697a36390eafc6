"""EC2NodeClasses and AWSNodeTemplates."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from nodevet.core.platforms import OS
from nodevet.core.values import Node
from nodevet.resolve.images import Image, images_of_class
from nodevet.resolve.machines import Machine
from nodevet.resolve.objects import KarpenterObject

if TYPE_CHECKING:
    from nodevet.resolve.pools import Pool


class NodeClass(KarpenterObject):
    @property
    def is_template(self) -> bool:
        return self.kind == "AWSNodeTemplate"

    @property
    def ami_selector(self) -> Node:
        """A list of terms; for an AWSNodeTemplate, a map."""
        return self.spec.get("amiSelector" if self.is_template else "amiSelectorTerms")

    @property
    def kubelet(self) -> Node:
        return self.spec.get("kubelet")

    @cached_property
    def images(self) -> list[Image]:
        return images_of_class(self.ami_selector)

    @property
    def alias(self) -> Image | None:
        return next((image for image in self.images if image.form == "alias"), None)

    @property
    def is_custom(self) -> bool:
        return self.spec.get("amiFamily").string == "Custom"

    @cached_property
    def family(self) -> OS | None:
        """Whose bootstrap format Karpenter writes. None for family Custom, and if unknown."""
        written = self.spec.get("amiFamily")
        if written.present:
            return OS.named(written.string or "")
        if self.alias:
            return self.alias.os
        return OS.AL2 if self.is_template and written.absent else None

    @cached_property
    def machine(self) -> Machine:
        return Machine.of_class(self)

    @property
    def pools(self) -> list[Pool]:
        """The pools that are known to launch with it."""
        return self.deployment.scan.pools_by_class.get(self, [])

    def _essentials(self) -> list[Node]:
        return self._hallmarks()[:1]

    def _hallmarks(self) -> list[Node]:
        suffix = "" if self.is_template else "Terms"
        spec = self.written.get("spec")
        return [spec.get(f"{subject}Selector{suffix}") for subject in ("subnet", "securityGroup")]
