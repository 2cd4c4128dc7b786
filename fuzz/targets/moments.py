"""The times and dates of `open_at`, `since` and `until`."""

from datetime import UTC
from zoneinfo import ZoneInfo

from fuzz.promises import may_refuse, text_of
from placescout_catalog.hours import Week
from placescout_catalog.selection import read_time
from placescout_common.clock import stamp

SEEDS = ["2027-03-28T02:30", "2027-10-31 02:30:00.5 01:00", "1. 3. 2027", "2999-W52-7T23:59-23:59"]
WORDS = "T|Z|+|-|:|.| |00|24|59|1900|9999|T00:00|٣"
WEEK = Week([(120, 150), (9000, 10_100)])
ZONES = [ZoneInfo(name) for name in ("Europe/Berlin", "Pacific/Apia", "Australia/Lord_Howe")]


def check(data: bytes) -> None:
    moment = None
    with may_refuse(ValueError):
        moment = read_time(text_of(data))
    if moment:
        assert read_time(moment.isoformat()) == moment
        assert stamp(moment.replace(tzinfo=moment.tzinfo or UTC))
        for zone in ZONES:
            state = WEEK.state(zone, moment)
            assert state.closes_at if state.is_open else state.opens_at
