"""Helm charts, rendered as their users install them."""

from __future__ import annotations

from nodevet.expand.context import Expansion


def claim_charts(expansion: Expansion) -> None:
    """Not built yet."""


def render_charts(expansion: Expansion) -> None:
    """Not built yet."""
