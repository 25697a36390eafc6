"""What a change does to the nodes that are running."""

from nodevet.describe.diff.effects import blast_radius, pool_effects
from nodevet.describe.diff.model import BlastRadius, Cause, Effect, PoolEffect

__all__ = ["BlastRadius", "Cause", "Effect", "PoolEffect", "blast_radius", "pool_effects"]
