"""Rewrites a reference to the newest AMI as one to a release."""

from __future__ import annotations

import re

from nodevet.api import OS, Image, NodeClass, inventory
from nodevet.api.fixes import Fix, ReplaceText

_OPEN_RELEASE = re.compile(r"(?<=-)v?\*$")
_SSM_STEP = re.compile(r"(?<=/)(?:recommended|latest)(?=/image_id$)")


def pinned(node_class: NodeClass, image: Image) -> Fix | None:
    if image.node.unknown:
        return None
    pin = inventory.Inventory(node_class.launch).newest_sound(image)
    if pin is None or pin.release is None:
        return None
    edit = _edit(image, pin, pin.release)
    return Fix(f"Pin {pin}", [edit]) if edit else None


def _edit(image: Image, pin: inventory.Pin, release: str) -> ReplaceText | None:
    text, is_bottlerocket = image.text, pin.os is OS.BOTTLEROCKET
    if image.alias_version:
        return ReplaceText(image.alias_version, release)
    if image.form == "name":
        star = _OPEN_RELEASE.search(text.value)
        # With a wildcard anywhere else, it is not known which images the release must have.
        if not star or {*"*?"} & {*text.value[: star.start()]} or not (image.minor and image.arch):
            return None
        return ReplaceText(text.group(star), f"{release}-*" if is_bottlerocket else release)
    step = _SSM_STEP.search(text.value)
    name = release.removeprefix("v") if is_bottlerocket else _name_of(image, pin)
    return ReplaceText(text.group(step), name) if step and name else None


def _name_of(image: Image, pin: inventory.Pin) -> str | None:
    """The name of an Amazon Linux AMI, which takes the place of `recommended`."""
    if not (image.minor and image.arch and image.variant):
        return None
    ending = f"{pin.minor}-{pin.release}"
    if pin.os is OS.AL2023:
        arch = "x86_64" if image.arch == "amd64" else image.arch
        return f"amazon-eks-node-al2023-{arch}-{image.variant}-{ending}"
    kind = "gpu-" if image.variant == "gpu" else "arm64-" if image.arch == "arm64" else ""
    return f"amazon-eks-{kind}node-{ending}"
