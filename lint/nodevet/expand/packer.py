"""Scripts that Packer runs while it bakes an image."""

from __future__ import annotations

from nodevet.expand.context import Expansion


def note_image_builds(expansion: Expansion) -> None:
    """Not built yet."""
