"""Terraform roots that make pools and classes, and what OpenTofu makes of them."""

from tools.oracles.tofu.projects import generate
from tools.oracles.tofu.running import build

__all__ = ["build", "generate"]
