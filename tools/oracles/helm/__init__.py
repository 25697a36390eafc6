"""Charts of nodes that one Argo CD Application installs, and what Helm makes of them."""

from tools.oracles.helm.projects import generate
from tools.oracles.helm.running import build

__all__ = ["build", "generate"]
