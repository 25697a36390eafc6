"""A pool's disruption budgets, laid out over the week."""

import math
from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache, reduce
from itertools import pairwise
from operator import or_

from nodevet.core.limits import BATCH
from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.units import duration_seconds
from nodevet.core.values import Mapping, Sequence, Value
from nodevet.resolve.capacity.table import set_bits
from nodevet.resolve.disruption.cron import WEEK, YEAR, ScheduleError, parse_schedule
from nodevet.resolve.disruption.windows import ALWAYS, WHOLE_WEEK, Window, all_minutes, window_of
from nodevet.resolve.pools import Pool

_AMOUNT = regex(r"([0-9]{1,18})(%?)")


class Reason(StrEnum):
    DRIFTED = "Drifted"
    UNDERUTILIZED = "Underutilized"
    EMPTY = "Empty"


_REASONS = {reason.value: reason for reason in Reason}


class Amount(NamedTuple):
    """A number of nodes, or a share of the pool."""

    number: int
    percent: bool = False

    def __str__(self) -> str:
        return f"{self.number}%" if self.percent else str(self.number)

    def of(self, pool_size: int) -> int:
        return math.ceil(self.number * pool_size / 100) if self.percent else self.number


_DEFAULT_AMOUNT = Amount(10, percent=True)


class Budget(NamedTuple):
    """Each part is None if it is unknown or malformed."""

    node: Value  # absent for the default budget
    amount: Amount | None = None
    reasons: frozenset[Reason] | None = None
    window: Window | None = None
    fault: ScheduleError | None = None

    @property
    def schedule(self) -> Value:
        return self.node.get("schedule")

    @property
    def is_zero(self) -> bool:
        return self.amount is not None and self.amount.number == 0

    @property
    def is_opening(self) -> bool:
        """Whether it allows some nodes on a schedule, as if that were a permission."""
        return bool(self.amount and self.amount.number and self.schedule.present)

    def covers(self, reason: Reason) -> bool:
        return self.reasons is not None and reason in self.reasons


class Allowance(NamedTuple):
    """How many nodes may be disrupted at once: the least of `limits`; any number without one."""

    limits: tuple[Amount, ...]  # at most one number and one percentage
    certain: bool = True  # False: a dated or unknown budget may lower it

    def of(self, pool_size: int) -> int:
        return min([pool_size, *(limit.of(pool_size) for limit in self.limits)])


class Timetable(NamedTuple):
    """Sets of minutes are bit masks over the week, in which bit 0 is Sunday 00:00 UTC."""

    node: Value  # `budgets`; absent if the default applies
    budgets: list[Budget]

    @property
    def broken(self) -> bool:
        """Whether a schedule does not parse, which makes Karpenter allow nothing at all."""
        return any(budget.fault for budget in self.budgets)

    @property
    def stretches(self) -> list[tuple[int, int]]:
        """The week, cut wherever a budget starts or ends."""
        weeks = (budget.window.week for budget in self.budgets if budget.window)
        edges = 1 | 1 << WEEK | _union(week ^ week << 1 for week in weeks)
        return list(pairwise(set_bits(edges)))

    def allowance(self, reason: Reason, minute: int) -> Allowance:
        if self.broken or self.blocked(reason) >> minute & 1:
            return Allowance((Amount(0),))
        amounts, certain = [], True
        for budget in self._bearing_on(reason):
            window = budget.window
            if window is None or window.dated:
                certain = False
            elif window.week >> minute & 1:
                if budget.amount and budget.reasons:
                    amounts.append(budget.amount)
                else:
                    certain = False
        least = {amount.percent: amount for amount in sorted(amounts, reverse=True)}
        return Allowance(tuple(least[percent] for percent in sorted(least)), certain)

    def zeros(self, reason: Reason) -> list[Budget]:
        return [budget for budget in self.budgets if budget.is_zero and budget.covers(reason)]

    def blocked(self, reason: Reason) -> int:
        """The minutes of every week during which a budget of zero is certainly active."""
        return _union(budget.window.week for budget in self.zeros(reason) if budget.window)

    def unlimited(self, reason: Reason) -> int:
        """The minutes with no active budget, other than a dated one. Unknown budgets leave none."""
        windows = [budget.window or ALWAYS for budget in self._bearing_on(reason)]
        gap = WHOLE_WEEK & ~_union(window.week for window in windows)
        is_seasonal = gap and any(window.dated for window in windows)
        if is_seasonal and _union(window.year for window in windows) == all_minutes(YEAR):
            return 0
        return gap

    def overrules(self, budget: Budget) -> bool:
        """Whether zeros are active during every minute of a budget, for all its reasons."""
        if budget.window is None:
            return False
        minutes = WHOLE_WEEK if budget.window.dated else budget.window.week
        reasons = budget.reasons or Reason
        return bool(minutes) and not any(minutes & ~self.blocked(reason) for reason in reasons)

    def _bearing_on(self, reason: Reason) -> list[Budget]:
        return [one for one in self.budgets if one.reasons is None or reason in one.reasons]


@lru_cache(maxsize=BATCH)
def timetable_of(pool: Pool) -> Timetable:
    written = pool.spec.get("disruption", "budgets")
    if pool.is_provisioner:
        return Timetable(written, [])
    if written.absent:
        has_budgets = pool.karpenter is None or pool.karpenter.minor >= (0, 34)
        default = Budget(written, _DEFAULT_AMOUNT, frozenset(Reason), ALWAYS)
        return Timetable(written, [default] if has_budgets else [])
    budgets = [_budget(item) for item in written.items]
    if not isinstance(written, Sequence) or written.open:
        budgets.append(Budget(written))
    return Timetable(written, budgets)


def reasons_in_use(pool: Pool) -> list[Reason]:
    """The reasons for which a NodePool's settings certainly let Karpenter disrupt nodes."""
    disruption = pool.spec.get("disruption")
    policy, delay = disruption.get("consolidationPolicy"), disruption.get("consolidateAfter")
    if not pool.spec.get("replicas").absent or delay.unknown or delay.string == "Never":
        return [Reason.DRIFTED]
    if policy.unknown or policy.string == "WhenEmpty":
        return [Reason.DRIFTED, Reason.EMPTY]
    return list(Reason)


def _budget(node: Value) -> Budget:
    if not isinstance(node, Mapping):
        return Budget(node)
    budget = Budget(node, _amount(node.get("nodes")), _reasons(node.get("reasons")))
    try:
        return budget._replace(window=_window(budget.schedule, node.get("duration")))
    except ScheduleError as error:
        return budget._replace(fault=error)


def _amount(node: Value) -> Amount | None:
    if node.absent:
        return _DEFAULT_AMOUNT
    match = _AMOUNT.fullmatch(node.string or "")
    return Amount(int(match[1]), percent=bool(match[2])) if match else None


def _reasons(node: Value) -> frozenset[Reason] | None:
    if node.absent:
        return frozenset(Reason)
    # An empty list means none to the controller, but all once a client has dropped it.
    names = [item.string or "" for item in node.items]
    if not names or not node.known or not all(name in _REASONS for name in names):
        return None
    return frozenset(_REASONS[name] for name in names)


def _window(schedule: Value, duration: Value) -> Window | None:
    if schedule.string is None:
        return ALWAYS if schedule.absent and duration.absent else None
    seconds = duration_seconds(duration.string)
    if seconds is None or seconds < 0:
        parse_schedule(schedule.string)  # its own faults count all the same
        return None
    return window_of(schedule.string, math.ceil(seconds / 60))


def _union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)
