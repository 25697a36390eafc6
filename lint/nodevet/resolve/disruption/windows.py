"""The minutes during which a schedule with a duration is active, as bit masks."""

from functools import lru_cache

from nodevet.core.records import NamedTuple
from nodevet.resolve.disruption.cron import WEEK, YEAR, Schedule, parse_schedule


def all_minutes(period: int) -> int:
    return (1 << period) - 1


WHOLE_WEEK = all_minutes(WEEK)


class Window(NamedTuple):
    week: int  # the minutes that are active in every week
    schedule: Schedule | None = None
    length: int = 0  # in minutes
    dated: bool = False  # it depends on the day of month or the month, and so marks no `week`

    @property
    def year(self) -> int:
        """The minutes that are active in a sample year."""
        if self.schedule is None:
            return all_minutes(YEAR)
        return _spread(self.schedule.starts(YEAR), self.length, YEAR)


ALWAYS = Window(WHOLE_WEEK)


@lru_cache(maxsize=256)
def window_of(written: str, length: int) -> Window:
    """Raise ScheduleError if the schedule does not parse."""
    schedule = parse_schedule(written)
    starts = schedule.starts(WEEK if schedule.weekly else YEAR)
    if not starts:  # such as 30 February: Karpenter takes "no next start" for one in the past
        return ALWAYS
    if schedule.weekly:
        return Window(_spread(starts, length, WEEK), schedule, length)
    return Window(0, schedule, length, dated=True)


def _spread(starts: int, length: int, period: int) -> int:
    """Mark `length` minutes from each start, wrapping round at the end of the period."""
    length = min(length, period)
    marked, done = (starts if length else 0), 1
    while done < length:
        step = min(done, length - done)
        marked |= marked << step
        done += step
    return (marked | marked >> period) & all_minutes(period)
