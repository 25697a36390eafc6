"""Budget schedules, in the dialect of robfig/cron 3.0.1 with which Karpenter reads them.

A set of minutes is an integer whose bit 0 stands for Sunday 00:00 UTC.
"""

import re
from datetime import date, timedelta

from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.wording import counted, listed, quoted

DAY = 24 * 60
WEEK = 7 * DAY
YEAR = 366 * DAY
WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_FIRST_DAY = date(2012, 1, 1)  # a Sunday, in a year that has every date
_MACROS = {
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
    "@monthly": "0 0 1 * *",
    "@weekly": "0 0 * * 0",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@hourly": "0 * * * *",
}
_NUMBER = regex(r"\+?0*([0-9]{1,18})")
_FIVE_FIELDS = "Write five fields: minute, hour, day of month, month and weekday."


class ScheduleError(Exception):
    """`cause` is a clause about `part`, the characters at fault, which begin at `offset`."""

    def __init__(self, cause: str, remedy: str, part: str = "", offset: int = 0) -> None:
        super().__init__(cause)
        self.cause = cause
        self.remedy = remedy
        self.part = part
        self.offset = offset


class _Field(NamedTuple):
    name: str
    least: int
    most: int
    names: tuple[str, ...] = ()

    @property
    def advice(self) -> str:
        names = f" or `{self.names[0]}` to `{self.names[-1]}`" if self.names else ""
        return f"For the {self.name}, use {self.least} to {self.most}{names}."


_WEEKDAY = _Field("weekday", 0, 6, WEEKDAYS)
_FIELDS = (
    _Field("minute", 0, 59),
    _Field("hour", 0, 23),
    _Field("day of month", 1, 31),
    _Field("month", 1, 12, _MONTHS),
    _WEEKDAY,
)


class _Choice(NamedTuple):
    values: frozenset[int]
    starred: bool  # written as `*` or `?`, which is not the same as naming every value


class Schedule(NamedTuple):
    minutes: _Choice
    hours: _Choice
    days: _Choice
    months: _Choice
    weekdays: _Choice

    @property
    def weekly(self) -> bool:
        """Whether it is the same in every week."""
        return len(self.days.values) == 31 and len(self.months.values) == 12

    def starts(self, period: int) -> int:
        """Return the minutes that it matches in a WEEK (if it is weekly) or a YEAR."""
        hour = sum(1 << minute for minute in self.minutes.values)
        day = sum(hour << 60 * number for number in self.hours.values).to_bytes(DAY // 8, "little")
        dates = (_FIRST_DAY + timedelta(number) for number in range(period // DAY))
        days = (day if self._matches(one) else bytes(len(day)) for one in dates)
        return int.from_bytes(b"".join(days), "little")

    def _matches(self, day: date) -> bool:
        matches = (day.day in self.days.values, day.isoweekday() % 7 in self.weekdays.values)
        combine = all if self.days.starred or self.weekdays.starred else any
        return day.month in self.months.values and combine(matches)


def parse_schedule(written: str) -> Schedule:
    """Raise ScheduleError for what Karpenter cannot parse."""
    whole = written.strip()
    if whole.startswith("@") and whole not in _MACROS:
        macros = listed(map(quoted, _MACROS), "or")
        raise ScheduleError("it is no known macro", f"Use five fields, or {macros}.")
    words = list(re.finditer(r"\S+", _MACROS.get(whole, written)))
    if whole.startswith(("TZ=", "CRON_TZ=")):
        remedy = "Drop the zone and convert the times to UTC."
        raise ScheduleError("a time zone is not supported", remedy, words[0][0], words[0].start())
    if len(words) != len(_FIELDS):
        raise ScheduleError(f"it has {counted(len(words), 'field')}", _FIVE_FIELDS)
    return Schedule(*map(_choice, words, _FIELDS))


def passes_the_crd(written: str) -> bool:
    """Whether the API server's loose pattern lets a schedule through to the controller."""
    return written.startswith(tuple(_MACROS)) or len(written.split()) >= len(_FIELDS)


def _choice(word: re.Match[str], field: _Field) -> _Choice:
    values: set[int] = set()
    starred = False
    for item in re.finditer("[^,]+", word[0]):
        try:
            chosen = _range(item[0], field)
        except ScheduleError as error:
            error.part, error.offset = item[0], word.start() + item.start()
            raise
        values.update(chosen)
        starred |= item[0][0] in "*?" and chosen.step == 1
    return _Choice(frozenset(values), starred)


def _range(item: str, field: _Field) -> range:
    bounds, slash, written_step = item.partition("/")
    step = _number(written_step) if slash else 1
    if not step:
        raise ScheduleError(f"{quoted(item)} has no valid step", "Use a step of 1 or more.")
    low, dash, high = bounds.partition("-")
    if low in ("*", "?"):
        return range(field.least, field.most + 1, step)
    first = _value(low, field)
    last = _value(high, field) if dash else field.most if slash else first
    if first > last:
        halves = ((first, field.most), (field.least, last))
        split = ",".join(_spelled(half, field, by_name=low.isalpha()) for half in halves)
        remedy = "Split it into two ranges." if slash else f"Write `{split}`."
        raise ScheduleError(f"the range {quoted(bounds)} runs backwards", remedy)
    return range(first, last + 1, step)


def _value(written: str, field: _Field) -> int:
    if written.lower() in field.names:
        return field.least + field.names.index(written.lower())
    number = _number(written)
    if number is not None and field.least <= number <= field.most:
        return number
    remedy = "Write 0 for Sunday." if (field, number) == (_WEEKDAY, 7) else field.advice
    cause = f"{quoted(written)} is no {field.name}" if written else "a range lacks an end"
    raise ScheduleError(cause, remedy)


def _number(written: str) -> int | None:
    match = _NUMBER.fullmatch(written)
    return int(match[1]) if match else None


def _spelled(bounds: tuple[int, int], field: _Field, *, by_name: bool) -> str:
    ends = dict.fromkeys(bounds)
    return "-".join(field.names[end - field.least] if by_name else str(end) for end in ends)
