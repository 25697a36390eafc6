"""Pins for which the tables prove that AWS published no image."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from nodevet.core.platforms import OS
from nodevet.core.records import NamedTuple
from nodevet.core.versions import Version
from nodevet.resolve.images import Image
from nodevet.resolve.inventory.lifecycle import al2_last_minor
from nodevet.resolve.inventory.pins import Pin
from nodevet.resolve.inventory.releases import sort_key

if TYPE_CHECKING:
    from nodevet.resolve.launch_configs import LaunchConfig


class Gap(NamedTuple):
    """A release outside the stretch in which its system has images for a Kubernetes minor."""

    pin: Pin
    kubernetes: Version | None  # None: it has no image for any minor
    first: str | None  # of that stretch; None if the tables have no such image at all
    last: str | None
    may_be_own: bool = False  # a team's build of that day could have the same name

    @property
    def is_too_old(self) -> bool:
        return bool(self.first) and sort_key(self.pin.release or "") < sort_key(self.first or "")

    @property
    def is_certain(self) -> bool:
        return not self.may_be_own and not (self.kubernetes and self.kubernetes.inferred_from)


def gap_of(launch: LaunchConfig, image: Image) -> Gap | None:
    if not image.release or not image.is_public or not image.can_name_release:
        return None
    pin = Pin(Pin.of(launch, image).os, image.release)
    # A name or path finds the minor that it spells, whatever the cluster runs.
    cluster = launch.kubernetes if image.form in ("alias", "release") else None
    version = Version(image.minor) if image.minor else cluster
    if pin.os is OS.AL2 and version and version.minor > al2_last_minor():
        return None  # the rules on the end of AL2 say so, whatever the release
    gaps = [gap for one in (version, None) if (gap := _gap(pin, one))]
    gap = max(gaps, key=lambda one: one.is_certain, default=None)
    if gap and image.form == "name" and not gap.is_too_old:
        # Teams go on building an image after AWS has stopped, under the same name.
        is_release = image.release in pin.table.releases
        return gap._replace(may_be_own=not image.is_from_aws) if is_release else None
    return gap


def _gap(pin: Pin, kubernetes: Version | None) -> Gap | None:
    minor = ".".join(map(str, kubernetes.minor)) if kubernetes else None
    stretch = _stretch_without(pin._replace(minor=minor, fips=None))
    return Gap(pin, kubernetes, *stretch) if stretch else None


@cache
def _stretch_without(pin: Pin) -> tuple[str | None, str | None] | None:
    """Return the first and last release with this image, if the pin's certainly lacks it.

    A release that is only known to exist may have what either listed neighbour has.
    """
    table, key = pin.table, sort_key(pin.release or "")
    if any(pin.rows()) or key > sort_key(table.last_with_rows):
        return None
    earlier = (one for one in reversed(table.releases) if sort_key(one) <= key)
    later = (one for one in table.releases if sort_key(one) >= key)
    before, after = (next(filter(table.has_rows, side), None) for side in (earlier, later))

    def has_image(release: str | None) -> bool:
        return any(pin._replace(release=release).rows())

    if has_image(before) or has_image(after):
        return None
    having = list(filter(has_image, table.releases))
    if not having:
        return (None, None) if before else None
    is_inside = sort_key(having[0]) < key < sort_key(having[-1])
    return None if is_inside else (having[0], having[-1])
