"""User data and unit files that nothing visibly uses."""

from __future__ import annotations

from nodevet.expand.context import Expansion


def expand_standalone(expansion: Expansion) -> None:
    """Not built yet."""
