import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodevet.resolve.disruption.cron import DAY, WEEK, WEEKDAYS, ScheduleError
from nodevet.resolve.disruption.windows import ALWAYS, window_of


@st.composite
def items(draw, most, names):
    """One item of a field, with the values that it stands for."""
    low = draw(st.integers(0, most))
    high = draw(st.integers(low, most))
    step = draw(st.integers(1, most + 2))
    spell = draw(st.sampled_from([str, *([lambda n: names[n].title()] if names else [])]))
    forms = [
        ("*", 0, most, 1),
        (f"?/{step}", 0, most, step),
        (spell(low), low, low, 1),
        (f"{spell(low)}/{step}", low, most, step),
        (f"{spell(low)}-{spell(high)}", low, high, 1),
        (f"{spell(low)}-{spell(high)}/{step}", low, high, step),
    ]
    text, first, last, every = draw(st.sampled_from(forms))
    return text, {n for n in range(most + 1) if first <= n <= last and (n - first) % every == 0}


def fields(most, names=()):
    return st.lists(items(most, names), min_size=1, max_size=3).map(
        lambda drawn: (",".join(text for text, _ in drawn), set().union(*(v for _, v in drawn)))
    )


@given(fields(59), fields(23), fields(6, WEEKDAYS), st.integers(0, 90) | st.integers(0, WEEK + 99))
def test_a_window_agrees_with_a_clock_that_runs_for_two_weeks(minutes, hours, weekdays, length):
    active, ends_at = [], 0
    for now in range(2 * WEEK):
        if now % 60 in minutes[1] and now // 60 % 24 in hours[1] and now // DAY % 7 in weekdays[1]:
            ends_at = now + length
        active.append("1" if now < ends_at else "0")
    week = window_of(f"{minutes[0]} {hours[0]} * * {weekdays[0]}", length).week
    assert week == int("".join(reversed(active[WEEK:])), 2)


@given(
    st.lists(st.text("*?/-,+0179L#sunat@=٣ ", max_size=6) | st.just("*"), min_size=4, max_size=6)
)
def test_any_text_parses_or_is_refused_at_the_part_at_fault(words):
    written = " ".join(words)
    try:
        is_sound = window_of(written, 1).year > 0
    except ScheduleError as error:
        is_sound = written.startswith(error.part, error.offset)
    assert is_sound


@pytest.mark.parametrize(
    ("written", "same_as"),
    [
        ("@weekly", "0 0 * * sun"),
        (" @midnight ", "0 0 * * *"),
        ("+5 007 * * 1,,2", "5 7 * * 1,2"),
        ("0 0 1-31 1-12 *", "0 0 * * *"),
        ("0 0 1-31 * mon", "0 0 * * *"),  # two restricted day fields are alternatives
        ("0 0 */1 * mon", "0 0 * * mon"),
    ],
)
def test_spellings_of_one_schedule(written, same_as):
    assert window_of(written, 60).week == window_of(same_as, 60).week != 0


def test_a_dated_schedule_marks_its_days_of_the_year_and_no_week():
    window = window_of("@monthly", 60)
    assert (window.dated, window.week, window.year.bit_count()) == (True, 0, 12 * 60)


def test_only_a_date_that_never_comes_is_always_active():
    assert window_of("0 0 30 feb *", 1) == ALWAYS != window_of("0 0 29 feb *", 1)
