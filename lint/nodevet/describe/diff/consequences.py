"""How fast the nodes go, and what those that replace them have."""

from collections import Counter

from nodevet.core.units import go_duration
from nodevet.core.wording import counted, listed
from nodevet.describe.diff.model import Pace, Package, Software
from nodevet.resolve.classes import NodeClass
from nodevet.resolve.disruption.budgets import Allowance, Reason, timetable_of
from nodevet.resolve.disruption.windows import WHOLE_WEEK
from nodevet.resolve.inventory.advisories import COMPONENTS
from nodevet.resolve.inventory.model import Inventory
from nodevet.resolve.pools import Pool

UNBUDGETED = Pace("all at once: budgets do not hold back the nodes of a deleted pool", {})


def pace_of(pools: list[Pool]) -> Pace:
    """Drift obeys the budgets that the change brings with it."""
    paces = [_pace(pool) for pool in pools]
    if len({pace.summary for pace in paces}) > 1:
        return Pace("it depends on conditions that cannot be decided", {}, paces[0].span)
    return paces[0]


def _pace(pool: Pool) -> Pace:
    if pool.is_provisioner:
        return Pace("no budget applies; drift counts only where its feature gate is on", {})
    timetable = timetable_of(pool)
    span = timetable.node.key_span if timetable.node.present else None
    if timetable.broken:
        return Pace("none can go: a budget's schedule does not parse", {}, span)
    minutes: Counter[Allowance] = Counter()
    for start, end in timetable.stretches:
        minutes[timetable.allowance(Reason.DRIFTED, start)] += end - start
    if len(minutes) > 1:
        longest_first = minutes.most_common()
        parts = (f"{_rate(one)} for {go_duration(n * 60)} a week" for one, n in longest_first)
        return Pace("; ".join(parts), minutes, span)
    summary = _rate(next(iter(minutes)))
    if timetable.blocked(Reason.DRIFTED) == WHOLE_WEEK:
        summary = "none, at any time: nodes are marked as drifted, and stay"
    return Pace(summary + " (the default budget)" * timetable.node.absent, minutes, span)


def _rate(allowance: Allowance) -> str:
    limits = allowance.limits
    if any(limit.number == 0 for limit in limits):
        return "none"
    if not limits:
        return "all at once" if allowance.certain else "as a dated or unknown budget allows"
    amounts = [
        f"{limit} of the nodes" if limit.percent else counted(limit.number, "node")
        for limit in limits
    ]
    rate = amounts[0] if len(amounts) == 1 else f"the lesser of {listed(amounts)}"
    return f"{'' if allowance.certain else 'at most '}{rate} at a time"


def software_change(old: NodeClass, new: NodeClass) -> Software | None:
    was, now = Inventory(old.launch), Inventory(new.launch)
    before, after = _versions(was), _versions(now)
    packages = [Package(name, before[name], after[name]) for name in COMPONENTS]
    packages = [one for one in packages if one.before != one.after]
    had, has = ({hit.advisory.id: hit for hit in one.hits} for one in (was, now))
    gained = [hit for name, hit in has.items() if name not in had]
    # An advisory is lost only if what takes its component's place is known.
    gone = (hit for name, hit in had.items() if name not in has)
    lost = [hit for hit in gone if after.get(hit.advisory.subject, _is_listed(now))]
    if not (packages or gained or lost):
        return None
    return Software(packages, gained, lost, _is_listed(was) and _is_listed(now))


def _versions(inventory: Inventory) -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = dict.fromkeys(COMPONENTS, ())
    for one in inventory.components:
        found[one.name] = tuple(dict.fromkeys((*found[one.name], *one.versions)))
    return found


def _is_listed(inventory: Inventory) -> bool:
    return bool(inventory.images) and not any(one.pin.why_unlisted() for one in inventory.images)


def type_changes(old: Pool, new: Pool) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the instance types gained and lost; none if a placeholder may decide."""
    was, now = old.capacity, new.capacity
    if not (was.prefix and now.prefix) or was.narrowable or now.narrowable:
        return (), ()
    before, after = was.launchable, now.launchable
    return tuple((after - before).names), tuple((before - after).names)
