"""Stored opening hours in OpenStreetMap's notation, such as `Mo 11:00-14:00,17:00-22:00`."""

import json
from functools import lru_cache
from typing import Any

from placescout_catalog.hours import ALWAYS, Span, Week
from placescout_common.place import DAY_MINUTES, WEEK_MINUTES, Opening

FIELDS = "openDay", "openTime", "closeDay", "closeTime"

Times = list[tuple[str, str]]
"""Such as `Mo` and `11:00-14:00`, in the order of the week."""


def hours_as_text(openings: Any) -> str:
    try:
        times = _if_apart(openings) or _times(Week.of(map(Opening.model_validate, openings)))
    except ValueError:
        return json.dumps(openings)  # Another program has stored them.
    text, previous = "", None
    for day, time in times:
        text += f",{time}" if day == previous else f", {day} {time}"
        previous = day
    return text[2:].strip() or "closed"


def _if_apart(openings: list[dict[str, Any]]) -> Times | None:
    """Few shops have the same week, but most have intervals that others have, short and apart."""
    times: Times = []
    first = reached = -1
    for opening in openings:
        (start, end), own = _interval(*map(opening.get, FIELDS))
        if start <= reached or end - start >= DAY_MINUTES:
            return None
        first, reached = first if times else start, end
        times += own
    return times if reached - WEEK_MINUTES < first else None


@lru_cache(maxsize=8192)
def _interval(*values: str | None) -> tuple[Span, Times]:
    week = Week.of([Opening.model_validate(dict(zip(FIELDS, values, strict=True)))])
    return week[0], _times(week)


def _times(week: Week) -> Times:
    if week == ALWAYS:
        return [("", "24/7")]
    return [
        (day[:2].title(), "-".join(time))
        for day, times in week.timetable().items()
        for time in times
    ]
