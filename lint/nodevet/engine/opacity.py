"""What to say of files whose content is out of sight: encrypted, not fetched, or in LFS."""

from collections.abc import Iterable, Iterator, Set

from nodevet.catalogue import sounds_like_secrets
from nodevet.check.subjects import builder_of, owners_in
from nodevet.core.diagnostics import Skipped
from nodevet.core.groups import grouped
from nodevet.discover import names
from nodevet.discover.revisions import RevisionStore
from nodevet.plan.plan import Plan
from nodevet.resolve.scan import Scan


def condensed(skipped: Iterable[Skipped], scan: Scan) -> Iterator[Skipped]:
    """Leave out secrets that no node depends on, and name a folder in place of all its files."""
    index = scan.project.index
    by_sort = grouped(skipped, lambda one: one.path in index.opaque and one.path in index.refused)
    yield from by_sort[False]
    if not by_sort[True]:
        return
    idle = (
        ()
        if _misses_a_class(scan)
        else {*filter(sounds_like_secrets, index.opaque)} - scan.plan.inputs
    )
    shown = (one for one in by_sort[True] if one.path not in idle)
    # Git reads its own files before any filter runs, so they are never encrypted.
    legible = (p for p in index.paths if p not in index.opaque and "/.git" not in f"/{p}")
    in_sight = {"", *(up for path in legible for up in names.folders_above(path))}

    def place(one: Skipped) -> Skipped:
        above = [up for up in names.folders_above(one.path) if up not in in_sight]
        return one._replace(path=above[-1]) if above else one

    for folder, same in grouped(shown, place).items():
        yield folder if len(same) > 1 else same[0]


def note_gaps(revision: RevisionStore, then: Plan, now: Scan, places: Iterable[str]) -> None:
    """Say which changed files that may bear on nodes, or are `places`, could not be compared."""
    old, new = then.files.index, now.project.index
    if not (unread := old.opaque & revision.changed):
        return
    # Any of them may have held a class that is missed now; a deleted one, anything.
    suspects = then.opaque_paths - (set() if _misses_a_class(now) else new.listed)
    secrets = {*filter(sounds_like_secrets, unread & new.listed)} - _shapers(now)
    bearing = unread & ((now.plan.inputs | suspects) - secrets).union(places)
    revision.require(bearing)
    for path in bearing - new.opaque:
        cause = old.refused.get(path, "Git LFS has not fetched it")
        reason = f"old findings may count as new, as its old content is unknown: {cause}"
        now.diagnostics.skip(path, reason)


def misjudged(then: Scan, now: Scan, changed: Set[str]) -> set[str]:
    """Name the deployments whose old findings a file that cannot be read may have mended."""
    if not (unread := then.project.index.opaque & changed):
        return set()
    harmless = {*filter(sounds_like_secrets, unread)} - _shapers(now)
    harmless.update(one.span.path for one in owners_in(now))  # these define, and mend nothing
    reading = then.plan.deployments_reading(unread - harmless)
    return {one.name for one in then.deployments if one.expansion in reading and builder_of(one)}


def _shapers(scan: Scan) -> set[str]:
    """The files that define, patch or give values to a pool or class."""
    objects = [one.document for one in (*scan.pools, *scan.classes)]
    shapers = {shaper.span.path for one in objects for shaper in one.shaped_by}
    return shapers.union(one.root.span.path for one in objects)


def _misses_a_class(scan: Scan) -> bool:
    return any(pool.node_class is None for pool in scan.pools)
