"""Installations of Karpenter itself."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from nodevet.core.trees import opened
from nodevet.core.values import Node
from nodevet.core.versions import Version
from nodevet.core.wording import quoted
from nodevet.expand.model import Release

if TYPE_CHECKING:
    from nodevet.resolve.deployment import Deployment

CHART = "karpenter"


class Controller:
    """A release of the `karpenter` chart."""

    def __init__(self, release: Release, deployment: Deployment) -> None:
        self.release = release
        self.deployment = deployment
        self.span = release.span
        self.label = f"Karpenter release {quoted(release.name)}"
        self.kubernetes, around = deployment.versions_at(release.span.path)
        pinned = Version.pinned_by(release.version)
        # The chart version is what gets installed, so for this release it is no guess.
        self.pinned = Version(pinned.numbers) if pinned and len(pinned.numbers) == 3 else None
        self.karpenter = self.pinned or around

    @cached_property
    def partial(self) -> bool:
        """Whether more values are set elsewhere, as a missing cluster name shows."""
        settings = self.release.values.get("settings")
        names = (settings.get("clusterName"), settings.get("aws", "clusterName"))
        return self.release.partial or not any(name.present for name in names)

    @cached_property
    def values(self) -> Node:
        """Its values, in which no key is missing for certain if it is partial."""
        return opened(self.release.values) if self.partial else self.release.values
