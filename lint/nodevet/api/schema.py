"""What `KarpenterObject.violations` holds."""

from nodevet.resolve.validation.violation import Mend, Move, Rename, Replace, Violation

__all__ = ["Mend", "Move", "Rename", "Replace", "Violation"]
