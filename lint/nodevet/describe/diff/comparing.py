"""Compares a workspace with a revision, for the paths that the user asked about."""

from nodevet.core.diagnostics import Crash
from nodevet.describe.diff.effects import blast_radius, in_order, rank
from nodevet.describe.diff.model import BlastRadius, Impact
from nodevet.engine.coverage import Coverage
from nodevet.engine.workspace import Workspace
from nodevet.resolve.pools import Pool


def compare(workspace: Workspace, revision: str) -> tuple[BlastRadius, list[Crash]]:
    earlier = workspace.at_revision(revision)
    old, new = earlier.scan(), workspace.scan()
    assert earlier.revision
    earlier.revision.require(old.diagnostics.unread_paths)
    pools, classes, unread, lost = blast_radius(old, new, earlier.revision)
    if earlier.settings.has_excludes or workspace.settings.has_excludes:
        pools = _with_excluded_classes(pools, earlier, workspace)
    coverage = Coverage(workspace, new)
    is_chosen = coverage.has_path
    radius = BlastRadius(
        [one for one in pools if any(map(is_chosen, one.paths))],
        [one for one in classes if any(map(is_chosen, one.paths))],
        [one for one in (*unread, *earlier.unseen.skipped) if coverage.touches(one.path)],
        list(filter(coverage.touches, lost)),
    )
    return radius, old.diagnostics.crashes + new.diagnostics.crashes


def _with_excluded_classes(pools: list[Impact], earlier: Workspace, now: Workspace) -> list[Impact]:
    """Judge again the pools without a class at hand: an excluded one replaces nodes too."""
    lacking = {_key(one) for one in pools if not _has_class_at_hand(one)}
    if not lacking:
        return pools
    assert earlier.revision
    old, new = earlier.without_excludes().scan(), now.without_excludes().scan()
    whole = blast_radius(old, new, earlier.revision).pools
    again = {_key(one): one for one in whole if _key(one) in lacking}
    return in_order(min(again.get(_key(one), one), one, key=rank) for one in pools)


def _has_class_at_hand(effect: Impact) -> bool:
    node_class = effect.object.node_class if isinstance(effect.object, Pool) else None
    return node_class is not None and node_class.deployment is effect.object.deployment


def _key(effect: Impact) -> tuple[str, str, str]:
    return effect.object.deployment.name, effect.object.span.path, effect.name
