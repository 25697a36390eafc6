"""What `KarpenterObject.violations` holds."""

from nodevet.resolve.validation.violation import (
    Mend,
    Move,
    Remove,
    Rename,
    Replace,
    Violation,
    named,
)

__all__ = ["Mend", "Move", "Remove", "Rename", "Replace", "Violation", "named"]
