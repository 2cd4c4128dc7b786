"""Turns the tag `opening_hours` into the intervals of an ordinary week, where it has one.

The `opening_hours` library would end Saturday's 22:00-03:00 at midnight whenever Sunday has a rule
of its own, and reads a bare comment as open all day. So it is only asked about dates.
"""

import re
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from opening_hours import OpeningHours, State, validate

from placescout_common.panics import Panic, panics_as_errors
from placescout_common.place import DAY_MINUTES, WEEK_MINUTES, Opening
from placescout_crawler.notation import ALWAYS, opening

DAYS = ("mo", "tu", "we", "th", "fr", "sa", "su")
LONGEST_EXCEPTION = timedelta(days=21)
"""Rules for so little of a year, such as Christmas, leave the ordinary week true."""
MAX_LENGTH = 255
"""OpenStreetMap's own limit for a value."""

_DAY = f"(?:{'|'.join(DAYS)})"
_DAYS = rf"(?:{_DAY}(?:-{_DAY})?|ph(?: [+-]\d+ days?)?)"
_SPAN = r"\d\d?:[0-5]\d-\d\d?:[0-5]\d\+?"
_RULE = re.compile(
    rf"(?P<dates>.*?):? ?(?P<days>\b{_DAYS}(?:,{_DAYS})*)?:? ?(?P<spans>{_SPAN}(?:,{_SPAN})*|24/7)?"
    r' ?(?P<state>open|off|closed|unknown)? ?(?P<comment>")?'
)
_ADDITIONAL_RULE = re.compile(r'(?:(?<=:\d\d)|(?<=[+"])|(?<=off)|(?<=closed)|(?<=open)),(?=[a-z])')

Span = tuple[int, int]
"""Minutes from a midnight."""


class _NoWeek(Exception):
    """The hours cannot be read, or a weekly table of them would be wrong."""


class _Rule(NamedTuple):
    days: frozenset[int]
    spans: list[Span]
    is_closed: bool
    replaces: bool
    """After `;` a rule replaces what earlier ones say of its days. After `,` it adds to that."""


@lru_cache(maxsize=4096)
def weekly_hours(text: str, year: int) -> tuple[Opening, ...] | None:
    """None unless the shop keeps the same hours nearly all of that year."""
    try:
        with panics_as_errors():
            spans = _week(_rules(text, year)) if len(text) <= MAX_LENGTH else []
    except (_NoWeek, Panic):
        return None
    if any(end - start >= WEEK_MINUTES for start, end in spans):
        return (ALWAYS,)
    return tuple(opening(start, end % WEEK_MINUTES) for start, end in spans) or None


def _rules(text: str, year: int) -> list[_Rule]:
    text = re.sub(r'"[^"]*"', '"', " ".join(text.lower().replace("–", "-").split()))
    text = re.sub(r" ?(,|-(?!\d+ day)) ?", r"\1", text)
    regular, _, fallback = text.partition("||")
    if re.search(r"\d", fallback):
        raise _NoWeek
    rules = (
        _rule(part.strip(" ,"), year, replaces=not index)
        for group in regular.split(";")
        for index, part in enumerate(_ADDITIONAL_RULE.split(group))
    )
    return [rule for rule in rules if rule]


def _rule(text: str, year: int, *, replaces: bool) -> _Rule | None:
    """None for a rule that says nothing about an ordinary week."""
    parts = _RULE.fullmatch(text)
    if not text or not parts:
        return None
    if parts["dates"] and _is_exception(parts["dates"], year):
        return None
    days, state = _days(parts["days"]), parts["state"]
    if not days:
        return None
    is_closed = state in ("off", "closed")
    if state == "unknown" and parts["spans"]:
        raise _NoWeek
    if not (parts["spans"] or is_closed):
        if parts["comment"]:
            return None  # Such as `Sa "by appointment"`.
        raise _NoWeek  # Those who write `Mo-Fr` seldom mean all night too.
    spans = [_span(span) for span in parts["spans"].split(",")] if parts["spans"] else []
    return _Rule(days, spans, is_closed, replaces)


def _is_exception(dates: str, year: int) -> bool:
    """True for a few days, false for nearly all. Anything between is a season."""
    dates = dates.title().replace("Easter", "easter").replace("Week", "week")
    if not re.match(r"\d{4}|[A-Z][a-z]{2}\b|easter|week", dates) or not validate(dates):
        raise _NoWeek
    if re.search(r':|"|\[|\bSh\b|\bPh\b|Sun|Dawn|Dusk', dates):
        raise _NoWeek
    start, end = datetime(year, 1, 1), datetime(year + 1, 1, 1)  # noqa: DTZ001 - local days
    intervals = OpeningHours(dates).intervals(start, end)
    covered = sum((b - a for a, b, state, _ in intervals if state == State.OPEN), timedelta())
    if LONGEST_EXCEPTION < covered < end - start - LONGEST_EXCEPTION:
        raise _NoWeek
    return covered <= LONGEST_EXCEPTION


def _days(text: str | None) -> frozenset[int]:
    days: set[int] = set()
    for part in (text or "mo-su").split(","):
        if not part.startswith("ph"):
            first, last = DAYS.index(part[:2]), DAYS.index(part[-2:])
            days.update((first + step) % 7 for step in range((last - first) % 7 + 1))
    return frozenset(days)


def _span(text: str) -> Span:
    """Of 18:00-22:00+, the part that is certain."""
    if text == "24/7":
        return 0, DAY_MINUTES
    hour, minute, end_hour, end_minute = map(int, re.findall(r"\d+", text))
    start, end = 60 * hour + minute, 60 * end_hour + end_minute
    if start > DAY_MINUTES or end > 2 * DAY_MINUTES:
        raise _NoWeek
    if 7 * 60 <= end <= start < end + 8 * 60:
        raise _NoWeek  # 11:30-10:00 is nearly always ten in the evening, from a 12-hour clock.
    return start, end if end > start else end + DAY_MINUTES


def _week(rules: list[_Rule]) -> list[Span]:
    days: list[list[Span]] = [[] for _ in DAYS]
    for index, rule in enumerate(rules):
        if any(_is_slip(earlier, rule) for earlier in rules[:index]):
            raise _NoWeek
        for day in rule.days:
            if not rule.is_closed:
                days[day] = rule.spans + ([] if rule.replaces else days[day])
            else:
                days[day] = _without(days[day], rule.spans) if rule.spans else []
    return _joined(
        [
            (
                (first := day * DAY_MINUTES + start) % WEEK_MINUTES,
                first % WEEK_MINUTES + end - start,
            )
            for day, spans in enumerate(days)
            for start, end in spans
        ]
    )


def _is_slip(earlier: _Rule, rule: _Rule) -> bool:
    """`Mo-Fr 11:00-14:00; Mo-Fr 17:00-22:00` cancels lunch by the rules, but hardly by intent."""
    return (
        rule.replaces
        and not (rule.is_closed or earlier.is_closed)
        and earlier.days <= rule.days
        and _without(earlier.spans, rule.spans) == earlier.spans
    )


def _without(spans: list[Span], gaps: list[Span]) -> list[Span]:
    for gap_start, gap_end in gaps:
        sides = (((a, min(b, gap_start)), (max(a, gap_end), b)) for a, b in spans)
        spans = [(start, end) for both in sides for start, end in both if start < end]
    return spans


def _joined(spans: list[Span]) -> list[Span]:
    """Spans that touch become one, also from Sunday into Monday."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    while len(joined) > 1 and joined[0][0] + WEEK_MINUTES <= joined[-1][1]:
        _, end = joined.pop(0)
        joined[-1] = joined[-1][0], max(end + WEEK_MINUTES, joined[-1][1])
    return joined
