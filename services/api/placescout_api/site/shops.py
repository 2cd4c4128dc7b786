"""A place in words: its name, its address, and whether it is open."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from placescout_api.site.speech import Speech
from placescout_catalog.hours import Week, local_time
from placescout_catalog.read_model.places import Hit
from placescout_common.place import (
    DISCARD,
    WEEKDAYS,
    Address,
    PaymentOptions,
    Photo,
    PhotoState,
    Place,
    Status,
)

SOON = timedelta(minutes=60)
NIGHT_ENDS_AT = 6
"""Before this hour, a shop closes "at 03:00" and not "tomorrow at 03:00"."""

_zones = cache(available_timezones)


@dataclass(frozen=True)
class Standing:
    tone: str
    """`open`, `soon`, `closed`, `gone` or `unknown`."""
    headline: str
    detail: str = ""


@dataclass(frozen=True)
class Shop:
    hit: Hit
    moment: datetime
    say: Speech

    @property
    def place(self) -> Place:
        return self.hit.place

    @property
    def name(self) -> str:
        return self.place.name or self.say("place.unnamed")

    @property
    def address(self) -> str:
        return address_line(self.place.address) or self.place.formatted_address or ""

    @property
    def short_address(self) -> str:
        parts = self.place.address or Address()
        if not parts.street_address:
            return self.address
        named = parts.street_address, parts.sublocality, parts.locality
        return ", ".join(dict.fromkeys(filter(None, named)))

    @property
    def zone(self) -> ZoneInfo:
        """UTC where the source names none that this machine knows."""
        name = self.place.time_zone or ""
        return ZoneInfo(name if name in _zones() else "UTC")

    @property
    def today(self) -> str | None:
        if self.zone.key != self.place.time_zone:
            return None
        return WEEKDAYS[self.moment.astimezone(self.zone).weekday()]

    @property
    def timetable(self) -> dict[str, list[str]]:
        hours = self.place.opening_hours
        return {} if hours is None else timetable(Week.of(hours), self.say)

    @property
    def standing(self) -> Standing:
        say, status = self.say, self.place.status
        if status != Status.OPEN:
            return Standing(
                "unknown" if status == Status.OBSOLETE else "gone", say(f"status.{status}")
            )
        is_open, closes_at, opens_at = self.hit.state(self.moment)
        if is_open is None:
            has_no_zone = self.place.opening_hours is not None
            return Standing("unknown", say("hours.no_zone" if has_no_zone else "hours.unknown"))
        if (change := closes_at or opens_at) is None:
            return (
                Standing("open", say("hours.always"))
                if is_open
                else Standing("closed", say("hours.closed"))
            )
        now = local_time(self.moment, self.zone)
        days, clock = (change.date() - now.date()).days, f"{change:%H:%M}"
        is_tonight = is_open and days == 1 and change.hour < NIGHT_ENDS_AT <= now.hour
        day = "today" if not days or is_tonight else "tomorrow" if days == 1 else "later"
        when = say(f"hours.{day}", time=clock, day=say.weekday(change))
        if not is_open:
            return Standing("closed", say("hours.closed"), say("hours.opens", when=when))
        tone = "soon" if change.timestamp() - now.timestamp() <= SOON.total_seconds() else "open"
        return Standing(tone, say(f"hours.{tone}"), say("hours.closes", when=when))

    @property
    def payment(self) -> dict[str, bool]:
        """The ways to pay that are known to be taken, or known not to be."""
        options = self.place.payment_options or PaymentOptions()
        stated = {
            "CREDIT_CARD": options.accepts_credit_cards,
            "DEBIT_CARD": options.accepts_debit_cards,
            "NFC": options.accepts_nfc,
        }
        refused = {method: False for method, is_taken in stated.items() if is_taken is False}
        return dict.fromkeys(self.place.payment_methods or [], True) | refused

    @property
    def photos(self) -> list[Photo]:
        """The best food and storefront first, without copies and discards."""
        best = self.place.best_photos
        first = [best.food, best.storefront] if best else []
        shown = [
            photo
            for photo in self.place.photos_in(PhotoState.DONE)
            if photo.mime_type and photo.category != DISCARD and not photo.duplicate_of
        ]
        return sorted(shown, key=lambda p: first.index(p.id) if p.id in first else len(first))


def address_line(address: Address | None) -> str:
    parts = address or Address()
    town = " ".join(filter(None, (parts.postal_code, parts.locality)))
    return ", ".join(filter(None, (parts.street_address, town)))


def timetable(week: Week, say: Speech) -> dict[str, list[str]]:
    def words(start: str, end: str) -> str:
        return say("hours.all_day") if (start, end) == ("00:00", "24:00") else f"{start}–{end}"

    return {
        day: [words(*span) for span in spans] or [say("hours.closed")]
        for day, spans in week.timetable().items()
    }
