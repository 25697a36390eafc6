"""Generated overlays of pools and classes, and what `kustomize build` makes of them."""

from tools.oracles.kustomize.building import build
from tools.oracles.kustomize.overlays import generate

__all__ = ["build", "generate"]
