"""OpenStreetMap's `opening_hours`, and the week that the catalog makes of them."""

from datetime import timedelta
from zoneinfo import ZoneInfo

from fuzz.promises import NOW, text_of
from placescout_catalog.hours import Week
from placescout_crawler.osm.hours import weekly_hours

SEEDS = [
    "Mo-Fr 11:00-14:00,17:00-22:00; Sa 22:00-03:00; Su,PH off",
    '24/7; Dec 24-26 off; easter -2 days closed || "by appointment"',
    "Jan 10-Dec 31: Mo-Su 10:00-24:00+, Fr 00:00-02:00; We 12:00-13:00 off; 2027 week 1 off",
]
WORDS = """Mo|Su|PH|SH|-|,|;|:| |+|"|00:00|24:00|48:00|24/7|off|open|unknown|Feb 29|Dec 31|easter
|week 53|2027|9999|/0|/2| days|[1]|sunset|٣"""


def check(data: bytes) -> None:
    openings = weekly_hours(text_of(data), NOW.year)
    if openings is None:
        return
    week = Week.of(openings)
    assert len(week) == len(openings) > 0, "No two intervals touch."
    # Around the night in which the clocks go forward.
    moment = NOW + timedelta(days=26, minutes=37 * len(data) % 2880)
    state = week.state(ZoneInfo("Europe/Berlin"), moment)
    if change := state.closes_at or state.opens_at:
        assert moment < change <= moment + timedelta(days=7, hours=1)
