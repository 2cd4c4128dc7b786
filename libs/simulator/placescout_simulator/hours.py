"""The opening hours of a shop, in Google's fields."""

from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any

from placescout_simulator.addresses import time_zone
from placescout_simulator.shops import Shop, fixed_number

Day = tuple[tuple[float, float], ...]
"""The hours at which each shift of a day starts and ends; an end past 24 is on the next day."""
Week = tuple[Day, ...]
"""Seven days from Sunday, which is Google's day 0."""

_ALWAYS: Week = (((0, 24),),) * 7
_WEEKS: tuple[Week | None, ...] = (
    *[(((11, 22),),) * 7] * 3,
    *[((),) + (((10.5, 21),),) * 6] * 2,
    *[(((12, 22),),) + (((10, 23),),) * 6] * 2,
    (((11, 24),),) * 7,
    *[(((12, 23),),) + (((11, 23),),) * 4 + (((11, 27),),) * 2] * 2,
    *[(((17, 22),), ()) + (((11.5, 14.5), (17, 22.5)),) * 5] * 2,
    _ALWAYS,
    None,
    None,
)
_GERMAN = ("Sonntag", "Montag", "Dienstag", "Mittwoch", "Donnerstag", "Freitag", "Samstag")
_ENGLISH = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")


def hours_fields(shop: Shop, now: datetime, language: str) -> dict[str, Any]:
    week = _WEEKS[fixed_number(shop.id, "hours") % len(_WEEKS)]
    if week is None or not shop.searchable:
        return {}
    minute = now.astimezone(time_zone(shop)).replace(second=0, microsecond=0)
    return _fields(week, minute, str(minute.tzinfo), language.startswith("de"))


# `zone` is part of the key because the same moment in two zones compares equal.
@lru_cache(maxsize=512)
def _fields(week: Week, now: datetime, zone: str, german: bool) -> dict[str, Any]:
    today = now.replace(hour=0, minute=0)
    descriptions = [_describe(week, day % 7, german) for day in range(1, 8)]
    if week == _ALWAYS:
        state: dict[str, Any] = {"openNow": True}
        # Google's schema promises day 0 in one place, and allows the request's day in another.
        regular = [{"open": _moment(today)}]
        last_minute = today + timedelta(days=7, minutes=-1)
        cut = {"truncated": True}
        current = [{"open": _dated(today) | cut, "close": _dated(last_minute) | cut}]
    else:
        state = _state(_shifts(week, today - timedelta(days=1), days=9), now)
        sunday = today - timedelta(days=_weekday(today))
        regular = [{"open": _moment(a), "close": _moment(b)} for a, b in _shifts(week, sunday)]
        current = [{"open": _dated(a), "close": _dated(b)} for a, b in _shifts(week, today)]
    return {
        "regularOpeningHours": state | {"periods": regular, "weekdayDescriptions": descriptions},
        "currentOpeningHours": state | {"periods": current, "weekdayDescriptions": descriptions},
    }


def _shifts(week: Week, first: datetime, days: int = 7) -> list[tuple[datetime, datetime]]:
    return [
        (midnight + timedelta(hours=start), midnight + timedelta(hours=end))
        for midnight in (first + timedelta(days=offset) for offset in range(days))
        for start, end in week[_weekday(midnight)]
    ]


def _state(shifts: list[tuple[datetime, datetime]], now: datetime) -> dict[str, Any]:
    start, end = next(shift for shift in shifts if shift[1] > now)
    if start <= now:
        return {"openNow": True, "nextCloseTime": f"{end.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"}
    return {"openNow": False, "nextOpenTime": f"{start.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"}


def _weekday(time: datetime) -> int:
    return time.isoweekday() % 7


def _moment(time: datetime) -> dict[str, Any]:
    return {"day": _weekday(time), "hour": time.hour, "minute": time.minute}


def _dated(time: datetime) -> dict[str, Any]:
    return _moment(time) | {"date": {"year": time.year, "month": time.month, "day": time.day}}


def _describe(week: Week, day: int, german: bool) -> str:
    if week == _ALWAYS:
        text = "24 Stunden geöffnet" if german else "Open 24 hours"
    elif not week[day]:
        text = "Geschlossen" if german else "Closed"
    else:
        text = ", ".join(f"{_clock(start)}–{_clock(end)}" for start, end in week[day])
        text += " Uhr" if german else ""
    return f"{(_GERMAN if german else _ENGLISH)[day]}: {text}"


def _clock(hours: float) -> str:
    return f"{int(hours) % 24:02}:{round(hours % 1 * 60):02}"
