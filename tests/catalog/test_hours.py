from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from placescout_catalog.hours import Week, minute_of_week
from placescout_common.place import DAY_MINUTES, WEEK_MINUTES, WEEKDAYS, Opening
from tests.places import hours

BERLIN = ZoneInfo("Europe/Berlin")


def state(intervals, moment):
    is_open, *times = Week.of(hours(*intervals)).state(BERLIN, datetime.fromisoformat(moment))
    return is_open, *(time and time.isoformat(timespec="minutes") for time in times)


@pytest.mark.parametrize(
    ("interval", "moment", "closes"),
    [
        ("fr 18:00 sa 03:00", "2027-03-06T01:30+01:00", "2027-03-06T03:00+01:00"),
        ("sa 18:00 su 03:00", "2027-03-07T01:30+01:00", "2027-03-07T03:00+01:00"),
        ("su 18:00 mo 03:00", "2027-03-08T01:30+01:00", "2027-03-08T03:00+01:00"),
        ("sa 18:00 su 04:00", "2027-03-28T01:30+01:00", "2027-03-28T04:00+02:00"),
        ("sa 18:00 su 02:30", "2027-03-28T01:30+01:00", "2027-03-28T03:00+02:00"),
        ("sa 18:00 su 03:00", "2027-10-31T01:30+02:00", "2027-10-31T03:00+01:00"),
        ("sa 18:00 su 02:45", "2027-10-31T02:30+01:00", "2027-10-31T02:45+01:00"),
    ],
)
def test_a_night_is_open_past_midnight_and_across_a_clock_change(interval, moment, closes):
    assert state([interval], moment) == (True, closes, None)


def test_a_split_day_is_closed_in_between_and_says_when_it_opens():
    split = ["mo 11:00 mo 14:00", "mo 17:00 mo 22:00"]
    assert state(split, "2027-03-01T15:00+01:00") == (False, None, "2027-03-01T17:00+01:00")
    assert state(split, "2027-03-01T22:00+01:00") == (False, None, "2027-03-08T11:00+01:00")


def test_seven_whole_days_have_no_closing_time():
    days = [day[:2] for day in WEEKDAYS]
    whole_days = [f"{day} 00:00 {day} 24:00" for day in days]
    assert state(whole_days, "2027-03-07T23:59+01:00") == (True, None, None)
    assert state([], "2027-03-07T23:59+01:00") == (False, None, None)


def test_the_timetable_counts_a_night_to_the_day_on_which_it_begins():
    week = Week.of(hours("su 18:00 mo 00:00", "mo 00:00 mo 02:00", "tu 09:00 th 05:00"))
    assert {day: times for day, times in week.timetable().items() if times} == {
        "tuesday": [("09:00", "24:00")],
        "wednesday": [("00:00", "24:00")],
        "thursday": [("00:00", "05:00")],
        "sunday": [("18:00", "02:00")],
    }


def opening(start, length):
    def edge(minute):
        return WEEKDAYS[
            minute // DAY_MINUTES % 7
        ], f"{minute % DAY_MINUTES // 60:02}:{minute % 60:02}"

    (open_day, open_time), (close_day, close_time) = edge(start), edge(start + length)
    return Opening(
        open_day=open_day, open_time=open_time, close_day=close_day, close_time=close_time
    )


@given(
    st.lists(
        st.tuples(st.integers(0, WEEK_MINUTES - 1), st.integers(1, 4 * DAY_MINUTES)), max_size=8
    ),
    st.integers(0, 365 * DAY_MINUTES),
)
def test_state_and_spans_agree_with_the_intervals_as_given(intervals, minutes):
    def is_open(moment):
        minute = minute_of_week(moment.astimezone(BERLIN))
        return any((minute - start) % WEEK_MINUTES < length for start, length in intervals)

    week = Week.of(opening(*interval) for interval in intervals)
    now = datetime(2027, 1, 1, tzinfo=UTC) + timedelta(minutes=minutes)
    found = week.state(BERLIN, now)
    minute = minute_of_week(now.astimezone(BERLIN))
    assert found.is_open == is_open(now) == any(a <= minute < b for a, b in week.by_day())
    if edge := found.closes_at or found.opens_at:
        assert edge > now
        assert (
            is_open(edge) != found.is_open == is_open(edge.astimezone(UTC) - timedelta(minutes=1))
        )
