"""How long a pool's nodes live, and when in the week they may be disrupted."""

from itertools import groupby

from nodevet.core.records import NamedTuple
from nodevet.core.values import Plain
from nodevet.resolve.disruption import budgets
from nodevet.resolve.disruption.budgets import Allowance, Reason, reasons_in_use, timetable_of
from nodevet.resolve.disruption.cron import DAY, WEEK, WEEKDAYS
from nodevet.resolve.disruption.lifetime import Origin, TimeLimit
from nodevet.resolve.nodes.facts import Fact, Source
from nodevet.resolve.pools import Pool

_SWITCHES = ("replicas", "disruption.consolidateAfter", "disruption.consolidationPolicy")


class Period(NamedTuple):
    """Minutes from Sunday 00:00 UTC."""

    start: int
    end: int
    allowance: Allowance

    @property
    def is_blocked(self) -> bool:
        return self.allowance.of(100) == 0

    @property
    def nodes(self) -> str:
        """How many may be disrupted at once."""
        limits = " and ".join(map(str, self.allowance.limits))
        if self.is_blocked or not limits:
            return "0" if limits else "all"
        return f"the lesser of {limits}" if len(self.allowance.limits) > 1 else limits


class Week(NamedTuple):
    hours: Fact  # during which some node may be disrupted
    windows: Fact


class Disruption(NamedTuple):
    drifted: Week
    underutilized: Week
    empty: Week


def time_limit(limit: TimeLimit) -> Fact:
    if limit.seconds is None:
        return Fact.unknown("a placeholder, out of sight or malformed", limit.node.span)
    seconds = limit.seconds if limit.endless else round(limit.seconds)
    days, rest = divmod(0 if limit.endless else seconds, DAY * 60)
    text = "unlimited" if limit.endless else str(limit)
    text += f" ({days} days)" if days > 1 and not rest else ""
    if limit.origin is Origin.DEFAULT:
        return Fact(seconds, Source.DEFAULT, None, text)
    note = "capped by EKS Auto Mode" if limit.origin is Origin.CAPPED else ""
    return Fact(seconds, Source.FILE, limit.node.span, text, note)


def disruption_of(pool: Pool) -> Disruption:
    return Disruption(*(_week(pool, reason) for reason in Reason))


def periods_of(pool: Pool, reason: Reason) -> list[Period]:
    """Cut the week wherever the allowance changes."""
    if _is_off(pool, reason):
        return [Period(0, WEEK, Allowance((budgets.Amount(0),)))]
    timetable = timetable_of(pool)
    stretches = groupby(timetable.stretches, lambda at: timetable.allowance(reason, at[0]))
    joined = ((list(pieces), allowance) for allowance, pieces in stretches)
    return [Period(pieces[0][0], pieces[-1][1], allowance) for pieces, allowance in joined]


def _is_undecided(pool: Pool, reason: Reason) -> bool:
    unknown = any(pool.spec.get(*path.split(".")).unknown for path in _SWITCHES)
    return unknown and reason not in reasons_in_use(pool)


def _is_off(pool: Pool, reason: Reason) -> bool:
    return reason not in reasons_in_use(pool) and not _is_undecided(pool, reason)


def _week(pool: Pool, reason: Reason) -> Week:
    timetable, periods = timetable_of(pool), periods_of(pool, reason)
    written, note = timetable.node, "a schedule does not parse" if timetable.broken else ""
    if _is_off(pool, reason):
        switches = (pool.spec.get(*path.split(".")) for path in _SWITCHES)
        culprits = (one for one in switches if one.integer is not None or one.string == "Never")
        written = next(culprits, pool.spec.get("disruption", "consolidationPolicy"))
        note = "switched off"
    source, span = (Source.DEFAULT, None) if written.absent else (Source.FILE, written.key_span)
    minutes = sum(one.end - one.start for one in periods if not one.is_blocked)
    windows: list[Plain] = [
        {"from": _clock(one.start), "to": _clock(one.end), "nodes": one.nodes} for one in periods
    ]
    week = Week(
        Fact(minutes / 60 if minutes % 60 else minutes // 60, source, span, note=note),
        Fact(windows, source, span, note=note),
    )
    if not all(one.allowance.certain for one in periods):
        doubt = "a dated or unknown budget may allow less"
    elif _is_undecided(pool, reason):
        doubt = "consolidation may be off"
    else:
        return week
    return Week(week.hours.doubted(doubt), Fact.unknown(doubt, span))


def _clock(minute: int) -> str:
    day, rest = (6, DAY) if minute == WEEK else divmod(minute, DAY)
    return f"{WEEKDAYS[day].title()} {rest // 60:02}:{rest % 60:02}"
