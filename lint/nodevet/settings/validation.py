"""Checks settings against the published schema."""

from __future__ import annotations

from nodevet.core.values import Node
from nodevet.read.validation import fault_at, validate_against

__all__ = ["SCHEMA", "fault_at", "validate"]

SCHEMA = "settings.schema.json"


def validate(root: Node) -> None:
    validate_against(SCHEMA, root, "setting")
