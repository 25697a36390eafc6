"""What `KarpenterObject.violations` holds."""

from nodevet.resolve.validation.violation import Move, Remove, Rename, Replace, Violation, named
