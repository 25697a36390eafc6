"""Compares a workspace with a revision, for the paths that the user asked about."""

from __future__ import annotations

from nodevet.core.diagnostics import Crash
from nodevet.describe.diff.effects import blast_radius, in_order, pool_effects, rank
from nodevet.describe.diff.model import BlastRadius, PoolEffect
from nodevet.engine.coverage import Coverage
from nodevet.engine.workspace import Workspace


def compare(workspace: Workspace, revision: str) -> tuple[BlastRadius, list[Crash]]:
    earlier = workspace.at_revision(revision)
    old, new = earlier.scan(), workspace.scan()
    pools, classes, unread = blast_radius(old, new)
    if earlier.settings.exclude or workspace.settings.exclude:
        pools = _with_excluded_classes(pools, earlier, workspace)
    coverage = Coverage(workspace, new)
    is_chosen = coverage.has_path
    radius = BlastRadius(
        [one for one in pools if any(map(is_chosen, one.paths))],
        [one for one in classes if any(map(is_chosen, one.paths))],
        [one for one in (*unread, *earlier.unseen.skipped) if coverage.touches(one.path)],
    )
    return radius, old.diagnostics.crashes + new.diagnostics.crashes


def _with_excluded_classes(
    pools: list[PoolEffect], earlier: Workspace, now: Workspace
) -> list[PoolEffect]:
    """Judge again the pools without a class at hand: an excluded one replaces nodes too."""
    lacking = {_key(one) for one in pools if not _has_class_at_hand(one)}
    if not lacking:
        return pools
    whole = pool_effects(earlier.without_excludes().scan(), now.without_excludes().scan())
    again = {_key(one): one for one in whole if _key(one) in lacking}
    return in_order(min(again.get(_key(one), one), one, key=rank) for one in pools)


def _has_class_at_hand(effect: PoolEffect) -> bool:
    node_class = effect.pool.node_class
    return node_class is not None and node_class.deployment is effect.pool.deployment


def _key(effect: PoolEffect) -> tuple[str, str, str]:
    return effect.pool.deployment.name, effect.pool.span.path, effect.name
