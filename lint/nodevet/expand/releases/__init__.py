"""Helm releases that Flux, Argo CD, helmfile or a values file describe."""

from __future__ import annotations

from nodevet.expand.context import Expansion


def collect_releases(expansion: Expansion) -> None:
    """Not built yet."""
