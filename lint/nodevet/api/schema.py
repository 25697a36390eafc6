"""What `KarpenterObject.violations` holds."""

from nodevet.resolve.validation.releases import newest_minor
from nodevet.resolve.validation.violation import Move, Remove, Rename, Replace, Violation, named
