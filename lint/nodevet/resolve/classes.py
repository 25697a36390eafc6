"""EC2NodeClasses and AWSNodeTemplates."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING

from nodevet.core.platforms import OS
from nodevet.core.text import HOLE
from nodevet.core.values import Sequence, Value
from nodevet.read.placeholders import with_holes
from nodevet.resolve.images import Image, images_of_class
from nodevet.resolve.launch_configs import LaunchConfig
from nodevet.resolve.objects import KarpenterObject, is_named_patch
from nodevet.resolve.volumes import Volumes

if TYPE_CHECKING:
    from nodevet.resolve.pools import Pool

_MAY_OPEN_WITH_PLACEHOLDER = rf"(?m)^[ \t]*[$%{{<_{HOLE}]"


class NodeClass(KarpenterObject):
    @property
    def is_template(self) -> bool:
        return self.kind == "AWSNodeTemplate"

    @property
    def ami_selector(self) -> Value:
        """A list of terms; for an AWSNodeTemplate, a map."""
        return self.spec.get("amiSelector" if self.is_template else "amiSelectorTerms")

    @property
    def kubelet(self) -> Value:
        return self.spec.get("kubelet")

    @cached_property
    def volumes(self) -> Volumes:
        return Volumes(self.spec.get("blockDeviceMappings"), partial=self.fragment or self.patch)

    @cached_property
    def images(self) -> list[Image]:
        return images_of_class(self.ami_selector)

    @cached_property
    def alias(self) -> Image | None:
        return next((image for image in self.images if image.form == "alias"), None)

    @property
    def named_images(self) -> list[Image]:
        """Its images if every one is visible and selected by name or SSM path; otherwise none."""
        selector = self.ami_selector
        is_whole = not selector.open if isinstance(selector, Sequence) else selector.known
        are_named = all(image.form in ("name", "ssm") for image in self.images)
        return self.images if is_whole and are_named else []

    @property
    def takes_default_image(self) -> bool:
        """Whether it selects nothing, for which the APIs before v1 take the family's newest AMI."""
        selector = self.ami_selector
        is_empty = selector.absent or (selector.known and selector.plain() in ([], {}))
        is_older = self.version in ("v1beta1", "v1alpha1")
        return is_older and is_empty and self.spec.get("launchTemplate").absent

    @property
    def architectures(self) -> list[str]:
        """The only ones that its images can boot; empty if nothing shows such a limit."""
        if self.family is OS.WINDOWS:
            return ["amd64"]
        named = [image.arch or "" for image in self.named_images]
        return sorted(set(named)) if all(named) else []

    def user_data_may_mention(self, pattern: str, *, lowered: bool = False) -> bool:
        """Whether its user data holds a match, or has whole lines that are out of sight.

        `lowered` searches it in lower case, which is much quicker than a pattern with `(?i)`.
        """
        written = self.spec.get("userData")
        text = written.text if written.present else None
        if text is None:
            return written.unknown
        if re.search(pattern, text.value.lower() if lowered else text.value):
            return True
        if not written.unknown or not re.search(_MAY_OPEN_WITH_PLACEHOLDER, text.value):
            return False
        return any(set(line.strip()) == {HOLE} for line in with_holes(text).value.split("\n"))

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

    @property
    def kubelet_family(self) -> OS | None:
        """The family for which Karpenter passes kubelet settings on; None if it does not."""
        return self.family if self.spec.get("launchTemplate").absent else None

    @cached_property
    def launch(self) -> LaunchConfig:
        return LaunchConfig.of_class(self)

    @property
    def pools(self) -> list[Pool]:
        """The pools that are known to launch with it."""
        return self.deployment.scan.pools_by_class.get(self, [])

    def _essentials(self) -> list[Value]:
        if not is_named_patch(self.span.path):
            return self._hallmarks()[:1]
        spec = self.written.get("spec")
        role = spec.get("role") if spec.get("role").present else spec.get("instanceProfile")
        required = {
            "v1beta1": [role, spec.get("amiFamily")],
            "v1": [role, spec.get("amiSelectorTerms")],
        }
        return [*self._hallmarks(), *required.get(self.version or "", ())]

    def _hallmarks(self) -> list[Value]:
        suffix = "" if self.is_template else "Terms"
        spec = self.written.get("spec")
        return [spec.get(f"{subject}Selector{suffix}") for subject in ("subnet", "securityGroup")]
