"""What rules about images, packages and advisories use.

Most scans need only a part of it, so each name is imported on first use: write `inventory.Pin`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nodevet.resolve.images import takes_default_image
    from nodevet.resolve.inventory.lifecycle import (
        al2_end,
        al2_last_minor,
        containerd_end,
        kubernetes_support_ended,
        today_of,
    )
    from nodevet.resolve.inventory.matching import Hit
    from nodevet.resolve.inventory.model import Inventory, PinnedImage, karpenter_hits
    from nodevet.resolve.inventory.ordering import Packager
    from nodevet.resolve.inventory.packages.downloads import Download
    from nodevet.resolve.inventory.packages.effects import Upgrade, package_effects
    from nodevet.resolve.inventory.packages.specs import RUNTIME
    from nodevet.resolve.inventory.pins import Pin
    from nodevet.resolve.inventory.triggers import triggering_workloads
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(name)
        globals()[name] = getattr(import_module(f"nodevet.resolve.{_HOMES[name]}"), name)
        return globals()[name]


_HOMES = {
    "RUNTIME": "inventory.packages.specs",
    "Download": "inventory.packages.downloads",
    "Hit": "inventory.matching",
    "Inventory": "inventory.model",
    "Packager": "inventory.ordering",
    "Pin": "inventory.pins",
    "PinnedImage": "inventory.model",
    "Upgrade": "inventory.packages.effects",
    "al2_end": "inventory.lifecycle",
    "al2_last_minor": "inventory.lifecycle",
    "containerd_end": "inventory.lifecycle",
    "karpenter_hits": "inventory.model",
    "kubernetes_support_ended": "inventory.lifecycle",
    "package_effects": "inventory.packages.effects",
    "takes_default_image": "images",
    "today_of": "inventory.lifecycle",
    "triggering_workloads": "inventory.triggers",
}

__all__ = [
    "RUNTIME",
    "Download",
    "Hit",
    "Inventory",
    "Packager",
    "Pin",
    "PinnedImage",
    "Upgrade",
    "al2_end",
    "al2_last_minor",
    "containerd_end",
    "karpenter_hits",
    "kubernetes_support_ended",
    "package_effects",
    "takes_default_image",
    "today_of",
    "triggering_workloads",
]
