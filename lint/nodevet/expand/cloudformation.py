"""Node groups of CloudFormation templates."""

from __future__ import annotations

from nodevet.expand.context import Expansion


def expand_cloudformation(expansion: Expansion) -> None:
    """Not built yet."""
