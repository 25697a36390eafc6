"""What `KarpenterObject.violations` holds."""

from nodevet.resolve.validation.violation import (
    Move,
    Remove,
    Rename,
    Replace,
    Suggestion,
    Violation,
    named,
)

__all__ = ["Move", "Remove", "Rename", "Replace", "Suggestion", "Violation", "named"]
