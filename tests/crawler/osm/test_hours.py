"""The tag `opening_hours` as a weekly table."""

import csv
import re
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from opening_hours import OpeningHours, validate

from placescout_common.place import WEEKDAYS
from placescout_crawler.osm.hours import weekly_hours

MONDAY = datetime(2027, 3, 8)  # noqa: DTZ001 - local time


def table(text):
    hours = weekly_hours(text, 2027)
    return hours and ", ".join(
        f"{o.open_day[:2]} {o.open_time} {o.close_day[:2]} {o.close_time}"
        if o.close_day
        else "always"
        for o in hours
    )


def is_open(hours, day, time):
    def key(name, at):
        return WEEKDAYS.index(name), at

    def holds(o):
        start, end, now = key(o.open_day, o.open_time), key(o.close_day, o.close_time), (day, time)
        return start <= now < end if start < end else not end <= now < start

    return any(o.close_day is None or holds(o) for o in hours)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("24/7", "always"),
        ("Mo-Su,PH 00:00-24:00", "always"),
        ("24/7; Su off", "mo 00:00 su 00:00"),
        ("Mo 11:00-14:00, 17:00-24:00", "mo 11:00 mo 14:00, mo 17:00 tu 00:00"),
        ("Sa 10:00-03:00; Su 12:00-22:00", "sa 10:00 su 03:00, su 12:00 su 22:00"),
        ("Su 18:00-26:00; Mo off", "su 18:00 mo 02:00"),
        ("Su 20:00-24:00; Mo 00:00-04:00", "su 20:00 mo 04:00"),
        ("Su-Mo 10:00-20:00; Su 12:00-18:00", "mo 10:00 mo 20:00, su 12:00 su 18:00"),
        ("Mo 10:00-12:00, Mo 14:00-18:00", "mo 10:00 mo 12:00, mo 14:00 mo 18:00"),
        ("Mo 10:00-18:00; Mo 12:00-13:00 off", "mo 10:00 mo 12:00, mo 13:00 mo 18:00"),
        ("mo, We 9:00 – 18:00;", "mo 09:00 mo 18:00, we 09:00 we 18:00"),
        ("Fr 17:00-22:00+", "fr 17:00 fr 22:00"),
    ],
)
def test_hours_become_the_intervals_of_a_week(text, expected):
    assert table(text) == expected


@pytest.mark.parametrize(
    "addition",
    [
        "; PH off",
        ", PH 12:00-14:00",
        "; Su,PH off",
        "; PH -1 day 10:00-23:00",
        ' "ring; or knock, 8:00-9:00"',
        '; "call first"',
        '; Sa "by appointment"',
        ' || "by appointment"',
        "; Dec 24-26,Dec 31 off",
        "; Dec 24 10:00-12:00; easter off",
        "; 2020 Mar-Jun off",
    ],
)
def test_holidays_and_comments_leave_the_ordinary_week(addition):
    assert table(f"Mo 10:00-18:00{addition}") == "mo 10:00 mo 18:00"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Apr-Oct Mo-Su 10:00-20:00",
        "Mo-Su 10:00-20:00; Nov-Feb off",
        "Mo-Fr 10:00-20:00; SH off",
        "Mo-Fr 10:00-20:00; Mo[1,3] off",
        "week 01-53/2 Mo 10:00-12:00",
        "Mo-Su 10:00-sunset",
        "Mo-Fr 10:00-20:00; Sa 17:00+",
        "Mo-Fr",
        "Mo-Fr 10:00-20:00 unknown",
        '"on request"',
        "Mo-Fr 10:00-20:00; Sa-So 12:00-20:00",
        "Mo-Fr 11:00-14:00; Mo-Fr 17:00-22:00",
        "Mo-Fr 11:30-10:00",
        "Mo 25:00-26:00",
        "täglich ab 11 Uhr",
    ],
)
def test_hours_that_no_week_holds_stay_unknown(text):
    assert table(text) is None


@given(st.text('MoTuSaPHDecfnuk0123456789:-+,;"|/[] ', max_size=40) | st.text(max_size=300))
def test_any_text_gives_hours_or_none(text):
    assert weekly_hours(text, 2027) != ()


def test_real_hours_are_mostly_read_and_agree_with_the_library_by_day(sample_data):
    with (sample_data / "points" / "germany_kebab.csv").open(encoding="utf-8") as file:
        texts = [row["opening_hours"] for row in csv.DictReader(file) if row["opening_hours"]]
    assert sum(weekly_hours(text, 2027) is not None for text in texts) > 0.95 * len(texts)
    for text in set(texts):
        # The library takes `Mo, We` for two rules, and a comment for open.
        strict, hours = re.sub(r"(?<=[A-Z]\w) ?, ", ",", text), weekly_hours(text, 2027)
        if hours and validate(strict) and '"' not in text:
            library = OpeningHours(strict)
            for day, hour in ((day, hour) for day in range(7) for hour in (12, 16, 22)):
                expected = library.is_open(MONDAY + timedelta(days=day, hours=hour))
                assert is_open(hours, day, f"{hour}:00") == expected, text
