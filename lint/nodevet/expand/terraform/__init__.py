"""Terraform and OpenTofu, evaluated as far as the files allow."""

from __future__ import annotations

from nodevet.expand.context import Expansion


def expand_terraform(expansion: Expansion) -> None:
    """Not built yet."""
