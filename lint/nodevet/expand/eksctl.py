"""Node groups of eksctl ClusterConfigs."""

from __future__ import annotations

from nodevet.expand.context import Expansion


def expand_eksctl(expansion: Expansion) -> None:
    """Not built yet."""
