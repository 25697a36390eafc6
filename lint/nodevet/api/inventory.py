"""What rules about images, packages and advisories use."""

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
from nodevet.resolve.inventory.packages.effects import Install, Upgrade, package_effects
from nodevet.resolve.inventory.packages.specs import RUNTIME
from nodevet.resolve.inventory.pins import Pin
from nodevet.resolve.inventory.triggers import triggering_workloads

__all__ = [
    "RUNTIME",
    "Download",
    "Hit",
    "Install",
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
