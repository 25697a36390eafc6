"""Manifests in here-documents that are piped to kubectl."""

from __future__ import annotations

from nodevet.expand.context import Expansion


def expand_scripts(expansion: Expansion) -> None:
    """Not built yet."""
