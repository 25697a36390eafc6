"""Installations of Karpenter itself."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from nodevet.core.trees import opened
from nodevet.core.values import Sequence, Unseen, Value
from nodevet.core.versions import Version
from nodevet.core.wording import quoted
from nodevet.expand.model import Release

if TYPE_CHECKING:
    from nodevet.resolve.deployment import Deployment
    from nodevet.resolve.scan import Scan


_FIRST_WITHOUT_AWS_SETTINGS = (0, 33)


class Controller:
    """A release of the `karpenter` chart."""

    def __init__(self, release: Release, deployment: Deployment) -> None:
        self.release = release
        self.deployment = deployment
        self.span = release.span
        self.label = f"Karpenter release {quoted(release.name)}"
        self.kubernetes, around = deployment.versions_at(release.span.path)
        pinned = Version.of_chart(release.version)
        # The chart version is what gets installed, so for this release it is no guess.
        self.pinned = Version(pinned.numbers) if pinned and len(pinned.numbers) == 3 else None
        is_given = around is not None and around.inferred_from is None
        self.karpenter = self.pinned or (around if is_given else pinned or around)

    @cached_property
    def partial(self) -> bool:
        """Whether more values are set elsewhere, as a missing cluster name shows."""
        settings = self.release.values.get("settings")
        names = (settings.get("clusterName"), settings.get("aws", "clusterName"))
        return self.release.partial or not any(map(is_set, names))

    @cached_property
    def values(self) -> Value:
        """Its values, in which no key is missing for certain if it is partial."""
        return opened(self.release.values) if self.partial else self.release.values

    @property
    def reads_aws_settings(self) -> bool:
        """Whether its chart is old enough to read `settings.aws`."""
        if self.karpenter:
            return self.karpenter.minor < _FIRST_WITHOUT_AWS_SETTINGS
        # A later chart would refuse to render without `settings.clusterName`.
        settings = self.release.values.get("settings")
        return is_set(settings.get("aws", "clusterName")) and settings.get("clusterName").absent

    def environment(self, name: str) -> Value | None:
        """The value that `controller.env` visibly gives a variable; unknown if it may give one."""
        entries = self.release.values.get("controller", "env")
        is_open = isinstance(entries, Sequence) and entries.open
        if is_open or (entries.unknown and entries.present):
            return Unseen(entries.source, entries.start, entries.end)
        for entry in reversed(entries.items):
            if entry.get("name").string == name and not entry.get("valueFrom").present:
                return entry.get("value")
            if entry.get("name").string == name or entry.get("name").unknown:
                return Unseen(entry.source, entry.start, entry.end)
        return None


def is_set(value: Value) -> bool:
    """Whether a Helm value is written and not blank. A placeholder counts."""
    return value.present and value.string != ""


def karpenters_around(scan: Scan, path: str) -> list[Version]:
    """The versions that may manage a workload: the given one, else those of all installations."""
    given = [scan.stated(one).versions([path]).karpenter for one in scan.plan.anchors_around(path)]
    if all(given):
        return sorted({one for one in given if one}, key=str)
    pins = [Version.of_chart(one.release.version) or one.karpenter for one in scan.controllers]
    return [pin for pin in pins if pin] if all(pins) else []
