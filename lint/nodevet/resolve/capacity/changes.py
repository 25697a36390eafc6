"""Whether changed requirements exclude nodes that were allowed, which then drift."""

from enum import IntEnum

from nodevet.core.records import NamedTuple
from nodevet.resolve.capacity import labels
from nodevet.resolve.capacity.allowed import Allowed
from nodevet.resolve.capacity.pool import Capacity
from nodevet.resolve.capacity.requirements import Requirement, Term
from nodevet.resolve.capacity.solver import types_with
from nodevet.resolve.capacity.table import InstanceSet


class Extent(IntEnum):
    NONE = 0
    UNKNOWN = 1
    SOME = 2
    ALL = 3


class Exclusion(NamedTuple):
    extent: Extent
    causes: list[Requirement]  # of the new pool; none if what cannot be told has no known key


def excluded_nodes(old: Capacity, new: Capacity) -> Exclusion:
    """Tell how many of the nodes that `old` allowed fail `new`.

    A placeholder that is written alike in both is taken to have kept its value.
    """
    terms = {one.term for one in old.requirements}
    changed = dict.fromkeys(one.term.key for one in new.requirements if one.term not in terms)
    extents = {key: _extent_on(key, old, new) for key in changed}
    worst = max(extents.values(), default=Extent.NONE)
    if worst is Extent.NONE:
        return Exclusion(Extent.NONE if new.unread <= old.unread else Extent.UNKNOWN, [])
    causes = [one for one in new.requirements if extents.get(one.term.key) is worst]
    # Several requirements can each exclude some types, and together all.
    none_stays = old.exact and old.launchable and not old.launchable & new.candidates
    return Exclusion(Extent.ALL if none_stays else worst, causes)


def _extent_on(key: str, old: Capacity, new: Capacity) -> Extent:
    was, now = {one.term for one in old.on(key)}, {one.term for one in new.on(key)}
    column = labels.column_of(key, new.prefix)
    if column:
        extent = _lost_types(column, old, old.allowed(key), new.allowed(key))
        is_sure = not old.narrowable
    else:
        extent = _lost_values(_node_values(key, old), new.allowed(key))
        is_sure = True
    if extent is Extent.NONE:
        is_hidden = any(term.allowed is None and not _widens(term, was) for term in now)
        return Extent.UNKNOWN if is_hidden else extent
    is_sure = is_sure and old.all_keys_known and all(term.allowed is not None for term in was)
    return extent if is_sure else Extent.UNKNOWN


def _widens(term: Term, was: set[Term]) -> bool:
    """Whether it is an old term, or an old `In` list with more values."""
    return term in was or any(
        term.operator == old.operator == "In"
        and set(old.values) <= set(term.values)
        and set(old.unknowns) <= set(term.unknowns)
        for old in was
    )


def _lost_types(column: str, old: Capacity, was: Allowed, now: Allowed) -> Extent:
    kept = types_with(column, now, now.admits_absence)
    if old.bounded:
        return _share(lost=bool(old.launchable - kept), kept=bool(old.launchable & kept))
    if was and not was & now:
        return Extent.ALL
    if old.launchable - kept:
        return Extent.SOME
    if was <= now:
        return Extent.NONE
    dropped = [value for value in was.only or () if value not in now]
    is_named = any(not InstanceSet.everything().having(column, value) for value in dropped)
    return Extent.SOME if is_named else Extent.UNKNOWN


def _node_values(key: str, old: Capacity) -> Allowed | None:
    """Return the values that its nodes may have for a label; None if we cannot say."""
    if key == labels.CAPACITY_TYPE:
        return Allowed.of(*old.capacity_types)
    if key == labels.NODE_OS:
        return Allowed.of(*old.operating_systems)
    if key in (*labels.PLACEMENT, labels.ARCH, labels.INSTANCE_TYPE) or old.on(key):
        return old.allowed(key)
    is_providers = key.startswith(("karpenter.", "eks.amazonaws.com/", "node.kubernetes.io/"))
    return None if is_providers else Allowed.of()


def _lost_values(was: Allowed | None, now: Allowed) -> Extent:
    if was is None:
        return Extent.UNKNOWN
    if not was:  # the nodes lack the label
        return Extent.NONE if now.admits_absence else Extent.ALL
    return _share(lost=not was <= now, kept=bool(was & now))


def _share(*, lost: bool, kept: bool) -> Extent:
    if not lost:
        return Extent.NONE
    return Extent.SOME if kept else Extent.ALL
