"""Kustomize overlays, and the Flux and Argo CD objects that apply them."""

from __future__ import annotations

from nodevet.expand.context import Expansion


def expand_gitops(expansion: Expansion) -> None:
    """Not built yet."""
